"""The error that users can mend."""


class InputError(ValueError):
    """Bad input. Its message is one plain sentence, which the command line prints as it is."""


class CutShortError(InputError):
    """A video broke off at `time`, in seconds. `results` holds what was found up to there."""

    def __init__(self, message: str, time: float = 0.0, results: object = None) -> None:
        super().__init__(message)
        self.time = time
        self.results = results
