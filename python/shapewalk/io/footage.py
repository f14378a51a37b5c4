"""What a clip is read from, and the kind that is a row of still pictures."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from shapewalk.arguments import bgr_image
from shapewalk.errors import InputError
from shapewalk.io.images import images_in, read_image

Size = tuple[int, int]  # width, height
# A frame's number, its time, and what makes its BGR picture: work that a skipped frame is spared.
Decoded = tuple[int, float | None, Callable[[], np.ndarray]]


class BrokenFootageError(Exception):
    """The frames end here, though there should be more. The message, if any, says why."""


class Orientation(NamedTuple):
    """A quarter turn or a reflection: perhaps a transposition, and then flips."""

    transposed: bool
    flips_x: bool
    flips_y: bool

    def mirrored(self, mirror: bool) -> "Orientation":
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

    def frames(self, wanted: range, size: Size) -> Iterator[Decoded]:
        """Each wanted frame."""
        ...


class Pictures:
    """Arrays or picture files, one a frame."""

    def __init__(self, pictures: Sequence[Any], name: str) -> None:
        if not len(pictures):
            raise InputError(f"There are no pictures in {name}.")
        self.pictures, self.name, self.count = pictures, name, len(pictures)
        self.times: np.ndarray | None = None
        self.focal_35mm: float | None = None
        self.files: Sequence[Path] = pictures if isinstance(pictures[0], Path) else ()
        height, width = self._picture(0).shape[:2]
        self.size = width, height

    @classmethod
    def in_folder(cls, folder: Path) -> "Pictures":
        """The folder's longest numbered series, which leaves out a stray `background.png`."""
        paths, series = images_in(folder), defaultdict(list)
        for path in paths:
            series[re.sub(r"\d+", "0", path.name.casefold())].append(path)
        longest, *others = sorted(series.values(), key=len, reverse=True) or [[]]
        if others and len(others[0]) > len(longest) / 2:
            raise InputError(
                f"{folder} holds more than one series of pictures, such as {longest[0].name} and "
                f"{others[0][0].name}; give a folder with one numbered series."
            )
        return cls(longest, str(folder))

    def frames(self, wanted: range, size: Size) -> Iterator[Decoded]:
        for index in range(wanted.start, min(wanted.stop, self.count)):
            try:
                image = self._picture(index)
            except InputError as error:
                if not self.files:
                    raise
                raise BrokenFootageError(str(error)) from error
            height, width = image.shape[:2]
            if (width, height) != self.size:
                raise InputError(
                    f"{self.files[index] if self.files else f'Frame {index}'} is {width} × "
                    f"{height}, but the first frame is {self.size[0]} × {self.size[1]}."
                )
            yield index, None, partial(_resized, image, size)

    def _picture(self, index: int) -> np.ndarray:
        if self.files:
            return read_image(self.files[index])
        return bgr_image(self.pictures[index], f"frame {index}")


class Turned:
    """Other footage, turned clockwise and then perhaps mirrored."""

    def __init__(self, footage: Footage, degrees: int, mirror: bool) -> None:
        if degrees not in ORIENTATIONS:
            raise InputError(f"rotate is {degrees!r}; expected 0, 90, 180 or 270.")
        self.name, self.count, self.times = footage.name, footage.count, footage.times
        self.files, self.focal_35mm = footage.files, footage.focal_35mm
        self._footage, self._orientation = footage, ORIENTATIONS[degrees].mirrored(mirror)
        self.size = self._orientation.size_of(footage.size)

    def frames(self, wanted: range, size: Size) -> Iterator[Decoded]:
        def turned(picture: Callable[[], np.ndarray]) -> np.ndarray:
            return self._orientation.applied(picture())

        for index, time, picture in self._footage.frames(wanted, self._orientation.size_of(size)):
            yield index, time, partial(turned, picture)


def _resized(image: np.ndarray, size: Size) -> np.ndarray:
    same = size == image.shape[1::-1]
    return image if same else cv2.resize(image, size, interpolation=cv2.INTER_AREA)
