"""Cues that users add to the sweep."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from shapewalk.arguments import numbers
from shapewalk.errors import InputError


class CompiledCue:
    """A `nogil` function and whatever owns its data. `compiled_cue` in cue.pxd makes one."""

    def __init__(self, capsule: object, owner: object) -> None:
        self.capsule, self.owner = capsule, owner


# From `(n, 3, 2)` triangles in the picture, one for each particle, and the name of their part, to
# `(n,)` log potentials.
type PythonCue = Callable[[np.ndarray, str], ArrayLike]
type Cue = PythonCue | CompiledCue


def for_core(cues: Sequence[Cue], part_names: Sequence[str]) -> tuple[object, ...]:
    def checked(cue: PythonCue) -> Callable[[np.ndarray, int], np.ndarray]:
        def call(triangles: np.ndarray, part: int) -> np.ndarray:
            said = numbers(cue(triangles, part_names[part]), "a cue's result", (len(triangles),))
            if np.isnan(said).any():
                raise InputError(f"a cue's result for {part_names[part]} holds NaN; expected none")
            return said

        return call

    return tuple(cue.capsule if isinstance(cue, CompiledCue) else checked(cue) for cue in cues)
