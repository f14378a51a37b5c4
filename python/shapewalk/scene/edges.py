"""Which pixels and edges move against the background."""

from typing import NamedTuple

import cv2
import numpy as np

from shapewalk.kernels.outlines import Edges, edges_from_image
from shapewalk.scene.camera import STILL, WORKING_PIXELS, halved, rescaled

# Grey levels. Compression and a camera estimate that is a little off stay below this.
MIN_CHANGE = 6
SLIP_SHARE = 0.2  # Of the contrast in a pixel's 3 × 3 block: what a slight slip changes.
MOVING_CONTRAST = 15.0  # Motion weeds out the texture, so fainter edges than usual can count.
GRAIN_FACTOR = 1.5  # Of the median change, which is added to that
CROWDED = 70  # The mean of a block of 0 and 255 passes this with three in nine.
_BLOCK = np.ones((3, 3), np.uint8)


class Neighbour(NamedTuple):
    """Another frame, and the camera's motion from the present one to it."""

    image: np.ndarray
    motion: np.ndarray


def motion_mask(image: np.ndarray, before: Neighbour, after: Neighbour) -> tuple[np.ndarray, int]:
    """A 0/255 mask of what moves in a BGR image, and how many times smaller the mask is.

    A pixel must differ from both neighbours. One that differs from one alone is where the mover
    was, or will be.
    """
    copies, factor = [image, before.image, after.image], 1
    while copies[0].size > 3 * WORKING_PIXELS and min(copies[0].shape[:2]) > 1:
        copies, factor = [halved(copy) for copy in copies], 2 * factor
    image, earlier, later = copies
    changes = cv2.min(
        _change(image, earlier, rescaled(before.motion, 1 / factor)),
        _change(image, later, rescaled(after.motion, 1 / factor)),
    )
    contrast = cv2.morphologyEx(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.MORPH_GRADIENT, _BLOCK)
    # A change of exposure, or grain, raises the bar everywhere.
    usual = float(np.median(changes[::8, ::8]))
    floor = cv2.convertScaleAbs(contrast, alpha=SLIP_SHARE, beta=MIN_CHANGE + GRAIN_FACTOR * usual)
    changed = cv2.compare(changes, floor, cv2.CMP_GT)
    crowded = cv2.compare(cv2.blur(changed, (3, 3)), CROWDED, cv2.CMP_GT)
    return changed & crowded, factor


def moving_edges(image: np.ndarray, mask: np.ndarray) -> Edges:
    """The image's edges on or beside a `motion_mask` of the same ground, at any resolution."""
    edges, orientation = edges_from_image(image, contrast=MOVING_CONTRAST)
    near = cv2.resize(cv2.dilate(mask, _BLOCK), image.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    return Edges(edges & (near > 0), orientation)


def _change(image: np.ndarray, other: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """How far each pixel differs, in the channel that differs most; 0 where `other` saw nothing."""
    if motion is not STILL:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = image.shape[1::-1]
        other = cv2.warpPerspective(
            other, motion, size, image.copy(), flags, cv2.BORDER_TRANSPARENT
        )
    blue, green, red = cv2.split(cv2.absdiff(image, other))
    return cv2.max(cv2.max(blue, green), red)
