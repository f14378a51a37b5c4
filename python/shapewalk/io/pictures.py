"""Footage that is a row of still pictures: arrays, a folder of files, or the pages of a TIFF."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from shapewalk.arguments import bgr_image
from shapewalk.errors import InputError
from shapewalk.io.footage import BrokenFootageError, Decoded, Size
from shapewalk.io.images import as_bgr, images_in, levels_of, opened, read_levels, white_of

DEPTH_SAMPLES = 5  # Frames through the clip that say how many of 16 bits are used.
MAX_PAGES = 20_000  # Pillow's time to find a page grows with their number.


class Pictures:
    """Arrays or picture files, one a frame."""

    times: np.ndarray | None = None
    focal_35mm: float | None = None

    def __init__(self, pictures: Sequence[Any], name: str) -> None:
        if not len(pictures):
            raise InputError(f"There are no pictures in {name}.")
        self.pictures, self.name, self.count = pictures, name, len(pictures)
        self.files: Sequence[Path] = pictures if isinstance(pictures[0], Path) else ()
        self._read_first()

    @classmethod
    def in_folder(cls, folder: Path) -> Pictures:
        """The folder's longest numbered series, which leaves out a stray `background.png`."""
        paths, series = images_in(folder), defaultdict(list)
        for path in paths:
            series[re.sub(r"\d+([.,]\d+)?", "0", path.name.casefold())].append(path)
        longest, *others = sorted(series.values(), key=len, reverse=True) or [[]]
        if others and len(others[0]) > len(longest) / 2:
            raise InputError(
                f"{folder} holds more than one series of pictures, such as {longest[0].name} and "
                f"{others[0][0].name}; give a folder with one numbered series."
            )
        return cls(longest, str(folder))

    def begin_at(self, index: int) -> None:
        """Every picture must be of the first one's size."""

    def frames(self, wanted: range, size: Size) -> Iterator[Decoded]:
        indices = range(wanted.start, min(wanted.stop, self.count))
        for index, levels in zip(indices, self._until_broken(indices), strict=True):
            height, width = levels.shape[:2]
            if (width, height) != self.size:
                which = self.files[index] if len(self.files) > 1 else f"Frame {index}"
                raise InputError(
                    f"{which} is {width} × {height}, "
                    f"but the first frame is {self.size[0]} × {self.size[1]}."
                )
            yield Decoded(index, None, partial(self._picture, levels, size))

    def _read_first(self) -> None:
        samples = list(self._levels([0]))
        self.size = samples[0].shape[1], samples[0].shape[0]
        if samples[0].dtype != np.uint8:
            with suppress(InputError):  # A pass will meet the fault in its place.
                spread = np.linspace(0, self.count - 1, DEPTH_SAMPLES).astype(int)
                samples += self._levels(sorted({*spread.tolist()} - {0}))
        self._white = 255 if samples[0].dtype == np.uint8 else white_of(samples)

    def _levels(self, indices: Iterable[int]) -> Iterator[np.ndarray]:
        for index in indices:
            picture = self.pictures[index]
            yield read_levels(picture) if self.files else bgr_image(picture, f"frame {index}")

    def _until_broken(self, indices: Iterable[int]) -> Iterator[np.ndarray]:
        try:
            yield from self._levels(indices)
        except InputError as error:
            if not self.files:
                raise
            raise BrokenFootageError(str(error)) from error

    def _picture(self, levels: np.ndarray, size: Size) -> np.ndarray:
        """A copy of the caller's array, which a camera may fill again."""
        image = _resized(as_bgr(levels, self._white), size)
        return image.copy() if image is levels and not self.files else image


class Pages(Pictures):
    """A TIFF with a frame on each page."""

    def __init__(self, path: Path) -> None:
        self.name, self.files, self.count = str(path), (path,), 1
        # A page that can't be found is counted, so that a pass ends there as cut short.
        with suppress(InputError), opened(path) as stack:
            for page in range(1, MAX_PAGES + 1):
                self.count = page + 1
                try:
                    stack.seek(page)
                except EOFError:
                    self.count = page
                    break
        if self.count > MAX_PAGES:
            raise InputError(f"{path} has over {MAX_PAGES:,} pages; save it as a video.")
        self._read_first()

    def _levels(self, indices: Iterable[int]) -> Iterator[np.ndarray]:
        with opened(self.files[0]) as stack:
            for index in indices:
                stack.seek(index)
                yield levels_of(stack, self.files[0])


def _resized(image: np.ndarray, size: Size) -> np.ndarray:
    """OpenCV averages quickly only by whole factors. What is left is under 2, and interpolated."""
    factor = max(image.shape[1] // size[0], 1)
    for step, method in ((factor, cv2.INTER_LINEAR), (1, cv2.INTER_AREA)):
        if image.shape[1::-1] != (wanted := (step * size[0], step * size[1])):
            image = cv2.resize(image, wanted, interpolation=method)
    return image
