"""Frames as the stages take them, whatever they come from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from shapewalk.scene.camera import STILL
from shapewalk.scene.plate import Plate, crop

WORKING_PIXELS = 960 * 544  # Larger frames are reduced: the network sees a person at 106 px.
MIN_SIDE_PX = 8  # Nobody shows in less, and OpenCV takes the tiniest pictures for colours.


@dataclass(frozen=True, eq=False)
class Frame:
    """One upright BGR picture of a clip, perhaps cropped and reduced.

    `index` counts displayed frames from 0, and `time` is seconds from the first. The pixel
    `(x, y)` of `image` lies at `(x, y) * scale + origin` in the picture as a player shows it.
    `with_plates` adds the background, and the camera's `motion` from the frame before.
    """

    index: int
    time: float
    image: np.ndarray = field(repr=False)
    scale: float = 1.0
    origin: tuple[float, float] = (0.0, 0.0)
    plate: Plate | None = field(default=None, repr=False)
    motion: np.ndarray = field(default_factory=lambda: STILL, repr=False)

    @property
    def is_tiny(self) -> bool:
        return min(self.image.shape[:2]) < MIN_SIDE_PX

    def displayed(self, points: np.ndarray) -> np.ndarray:
        """Where points of `image` lie in the displayed picture."""
        return points * self.scale + self.origin

    def reduced(self, displayed: np.ndarray) -> np.ndarray:
        """Another picture of the displayed size, cropped and reduced as `image` is."""
        size = self.image.shape[1], self.image.shape[0]
        return crop(displayed, np.array(self.origin), self.scale, size)


class FrameSource(Protocol):
    """A clip that can be read from its start any number of times."""

    @property
    def fps(self) -> float:
        """The usual number of frames in a second. Only `Frame.time` is exact."""
        ...

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the picture as displayed."""
        ...

    @property
    def focal_35mm(self) -> float | None:
        """The lens's 35 mm equivalent, if the file names it."""
        ...

    def read(self, *, max_pixels: int | None = None, every: int = 1) -> Iterator[Frame]:
        """The frames in order, reduced if need be to at most `max_pixels` pixels.

        With `every` above 1, they are that many usual intervals apart, by their own times.
        """
        ...
