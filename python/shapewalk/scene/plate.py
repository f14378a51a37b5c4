"""A picture of the empty scene, and crops of it or of a frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from shapewalk import _core
from shapewalk.scene.camera import STILL

SAMPLE_PX = 1.7  # Bilinear samples further apart than this would alias.


@dataclass(frozen=True, eq=False)
class Plate:
    """`image` is BGRA, opaque where the background is known. `motion` leads from a frame to it."""

    image: np.ndarray
    motion: np.ndarray

    @classmethod
    def of(cls, background: np.ndarray) -> Plate:
        """From a BGR picture of the empty scene."""
        return cls(cv2.cvtColor(background, cv2.COLOR_BGR2BGRA), STILL)

    def piece(self, origin: np.ndarray, step: float, size: tuple[int, int]) -> np.ndarray:
        """As `crop` cuts from the frame, in BGRA."""
        return crop(self.image, origin, step, size, self.motion)


def crop(
    image: np.ndarray,
    origin: np.ndarray,
    step: float,
    size: tuple[int, int],
    motion: np.ndarray = STILL,
    *,
    smooth: bool = True,
) -> np.ndarray:
    """A picture whose pixel `(x, y)` shows `(x, y) * step + origin` of a `uint8` image, or zero."""
    fine = min(math.ceil(step / SAMPLE_PX), 4) if smooth else 1  # Samples to a pixel's side
    if motion is STILL:
        return _core.network.crop(image, origin[0], origin[1], step, fine, *size)
    x, y = origin - step * (fine - 1) / (2 * fine)
    matrix = np.array([[step / fine, 0, x], [0, step / fine, y], [0, 0, 1]])
    flags, wide = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (size[0] * fine, size[1] * fine)
    piece = cv2.warpPerspective(image, motion @ matrix, wide, flags=flags)
    return piece if fine == 1 else cv2.resize(piece, size, interpolation=cv2.INTER_AREA)
