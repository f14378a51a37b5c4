"""Which pixels and edges move against the background.

`shapewalk.kernels.outlines` finds the edges themselves.
"""

import cv2
import numpy as np

from shapewalk.scene.camera import STILL

# Grey levels. Compression and a camera estimate that is a little off stay below this.
MIN_CHANGE = 9
SLIP_SHARE = 0.3  # Of the contrast in a pixel's 3 × 3 block: what a slip of half a pixel changes.


def change(image: np.ndarray, other: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """How far each pixel of `image` differs from `other`, in the channel that differs most.

    `motion` is the camera's, from `image` to `other`. Where `other` saw nothing, the change is 0.
    """
    if motion is not STILL:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = image.shape[1::-1]
        other = cv2.warpPerspective(
            other, motion, size, image.copy(), flags, cv2.BORDER_TRANSPARENT
        )
    difference = cv2.absdiff(image, other)
    if difference.ndim == 2:
        return difference
    blue, green, red = cv2.split(difference)
    return cv2.max(cv2.max(blue, green), red)


def moving_pixels(image: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """A 0/255 mask of what moves in a grey `image`, from its `change` against two other frames.

    A pixel must differ from both: one that differs from only one is where the mover was or will be.
    """
    contrast = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    floor = cv2.convertScaleAbs(contrast, alpha=SLIP_SHARE, beta=MIN_CHANGE)
    return cv2.compare(cv2.min(before, after), floor, cv2.CMP_GT)
