"""Frames that can be read only once, as from a camera."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from shapewalk.arguments import bgr_image, finite
from shapewalk.errors import InputError
from shapewalk.io.video import open_video
from shapewalk.scene.frames import Frame


class Numbering:
    """Makes frames of images that are like the first. `options` are `open_video`'s."""

    def __init__(self, first: np.ndarray, **options: Any) -> None:
        first = bgr_image(first, "frame 0")
        self._options, self._shape = options, first.shape
        clip = open_video([first], **options)
        self.fps, self.size, self.slowmo = clip.fps, clip.size, clip.slowmo

    def frame(self, index: int, image: np.ndarray, max_pixels: int | None) -> Frame:
        image = bgr_image(image, f"frame {index}")
        if image.shape != self._shape:
            raise InputError(
                f"Frame {index} is {image.shape[1]} × {image.shape[0]}, "
                f"but the first frame is {self._shape[1]} × {self._shape[0]}."
            )
        (frame,) = open_video([image], **self._options).read(max_pixels=max_pixels)
        return replace(frame, index=index, time=index / self.fps)


class Stream:
    """A `FrameSource` for one pass over any iterable of images."""

    focal_35mm = None

    def __init__(
        self, images: Iterable[np.ndarray], start: float | None, end: float | None, **options: Any
    ) -> None:
        self._start = 0.0 if start is None else float(finite(start, "start", ()))
        self._end = math.inf if end is None else float(finite(end, "end", ()))
        if not 0 <= self._start < self._end:
            raise InputError(f"start is {start} s and end {end} s; expected 0 ≤ start < end.")
        images = iter(images)
        if (first := next(images, None)) is None:
            raise InputError("There are no pictures in the stream of frames.")
        self._images, self._numbering = chain([first], images), Numbering(first, **options)
        self.fps, self.size = self._numbering.fps, self._numbering.size

    def read(self, *, max_pixels: int | None = None, every: int = 1) -> Iterator[Frame]:
        for index, image in enumerate(self._images):
            played_s = index / self.fps * self._numbering.slowmo + 1e-6
            if played_s >= self._end:
                return
            if played_s >= self._start and index % every == 0:
                yield self._numbering.frame(index, image, max_pixels)
