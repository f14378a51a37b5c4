"""The error that users can mend."""


class InputError(ValueError):
    """Bad input. Its message is one plain sentence, which the command line prints as it is."""
