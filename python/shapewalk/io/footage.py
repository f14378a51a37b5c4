"""What a clip is read from."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from shapewalk.errors import InputError

Size = tuple[int, int]  # width, height


class Decoded(NamedTuple):
    number: int
    time: float | None
    picture: Callable[[], np.ndarray]  # Makes a new BGR array: work that a skipped frame is spared.
    damaged: bool = False  # It is patched up, or frames were lost just before it.


class BrokenFootageError(Exception):
    """The frames end here, though there should be more. `fault` and `advice` tell the user why."""

    def __init__(self, advice: str = "", fault: str = "is cut short or damaged") -> None:
        self.advice, self.fault = advice, fault


class Orientation(NamedTuple):
    """A quarter turn or a reflection: perhaps a transposition, and then flips."""

    transposed: bool
    flips_x: bool
    flips_y: bool

    def mirrored(self, mirror: bool) -> Orientation:
        return self._replace(flips_x=self.flips_x != bool(mirror))

    def size_of(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transposed else size

    def applied(self, image: np.ndarray) -> np.ndarray:
        if self.transposed:
            image = cv2.transpose(image)
        if self.flips_x or self.flips_y:
            image = cv2.flip(image, -1 if self.flips_x and self.flips_y else int(self.flips_x))
        return image


ORIENTATIONS = {
    0: Orientation(False, False, False),
    90: Orientation(True, True, False),
    180: Orientation(False, True, True),
    270: Orientation(True, False, True),
}


class Footage(Protocol):
    """Numbered frames in displayed order and proportions."""

    name: str
    size: Size
    count: int
    times: np.ndarray | None  # Of each frame, in seconds from the first; None without timestamps.
    files: Sequence[Path]
    focal_35mm: float | None

    def begin_at(self, index: int) -> None:
        """Take `size` from this frame, where it may have changed since the first."""
        ...

    def frames(self, wanted: range, size: Size) -> Iterator[Decoded]:
        """Each wanted frame."""
        ...


class Turned:
    """Other footage, turned clockwise and then perhaps mirrored."""

    def __init__(self, footage: Footage, degrees: int, mirror: bool) -> None:
        if degrees not in ORIENTATIONS:
            raise InputError(f"rotate is {degrees!r}; expected 0, 90, 180 or 270.")
        self.name, self.count, self.times = footage.name, footage.count, footage.times
        self.files, self.focal_35mm = footage.files, footage.focal_35mm
        self._footage, self._orientation = footage, ORIENTATIONS[degrees].mirrored(mirror)
        self.size = self._orientation.size_of(footage.size)

    def begin_at(self, index: int) -> None:
        self._footage.begin_at(index)
        self.size = self._orientation.size_of(self._footage.size)

    def frames(self, wanted: range, size: Size) -> Iterator[Decoded]:
        def turned(picture: Callable[[], np.ndarray]) -> np.ndarray:
            return self._orientation.applied(picture())

        for frame in self._footage.frames(wanted, self._orientation.size_of(size)):
            yield frame._replace(picture=partial(turned, frame.picture))
