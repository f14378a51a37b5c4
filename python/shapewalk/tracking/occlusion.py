"""How the people in one frame overlap: the same body twice, or one behind another."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import cv2
import numpy as np

from shapewalk.arguments import Box
from shapewalk.network.part_maps import PartMaps
from shapewalk.scene.boxes import ASPECT, MIN_HEIGHT_PX, overlap
from shapewalk.scene.plate import crop

SAME_BODY = 0.4  # The share of a foreground that another claims


class Foreground(NamedTuple):
    """The pixels that show one person, as 0 and 255. The other fields are those of `PartMaps`."""

    mask: np.ndarray
    origin: np.ndarray
    step: float
    box: Box

    @classmethod
    def of(cls, maps: PartMaps) -> Self:
        return cls(cv2.compare(maps.foreground, 0, cv2.CMP_GT), maps.origin, maps.step, maps.box)

    def on(self, origin: np.ndarray, step: float, size: tuple[int, int]) -> np.ndarray:
        """On the grid that `crop` would cut from the image."""
        at = (origin - self.origin) / self.step
        return crop(self.mask, at, step / self.step, size, smooth=False)

    def is_apart(self, others: Iterable[Self]) -> bool:
        """Whether this is a whole person who is none of the others, nor a piece of one."""
        shares = (self._shared(other) for other in others if overlap(self.box, other.box))
        return self.box[3] >= MIN_HEIGHT_PX and max(shares, default=0) < SAME_BODY

    def is_beside(self, other: Self) -> bool:
        """Whether the two boxes touch."""
        (x, y, width, height), (left, top, across, down) = self.box, other.box
        return -width < x - left < across and -height < y - top < down

    def is_hidden(self, others: Iterable[Self]) -> bool:
        """Whether more of this person's box shows those who stand nearer than shows them."""
        x, y, width, height = self.box
        nearer = [
            other
            for other in others
            if other.box[1] + other.box[3] > y + height and overlap(self.box, other.box)
        ]
        if not nearer:
            return False
        origin = np.array([x + (width - ASPECT * height) / 2, y])
        grid = origin, self.step, (round(ASPECT * height / self.step), round(height / self.step))
        theirs = claimed(nearer, *grid)
        return bool(theirs.sum() > np.count_nonzero(self.on(*grid)[~theirs]))

    def _shared(self, other: Self) -> float:
        """The share of the smaller of two foregrounds that the other claims too."""
        small, large = sorted((self, other), key=lambda f: cv2.countNonZero(f.mask) * f.step**2)
        theirs = large.on(small.origin, small.step, small.mask.shape[::-1])
        return cv2.countNonZero(small.mask & theirs) / (cv2.countNonZero(small.mask) or 1)


def claimed(
    people: Iterable[Foreground], origin: np.ndarray, step: float, size: tuple[int, int]
) -> np.ndarray:
    """Which pixels of this grid show any of them."""
    return np.max([person.on(origin, step, size) for person in people], axis=0) > 0
