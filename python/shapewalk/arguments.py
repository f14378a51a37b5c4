"""Checks that turn what a caller passes into what the core needs."""

import numpy as np
from numpy.typing import ArrayLike

from shapewalk.errors import InputError

type Box = tuple[float, float, float, float]  # x, y, width, height
type Seed = int | np.random.Generator | None

MAX_SIDE_PX = 16384  # Twice the width of 8K video.
MAX_PIXELS = 2**27  # Above a 108-megapixel phone photograph.


def numbers(value: ArrayLike, name: str, shape: tuple[int | None, ...]) -> np.ndarray:
    """`value` as an array of real numbers of this shape, where `None` is any length."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} holds {array.dtype}; expected real numbers")
    if array.ndim != len(shape) or any(
        want not in (None, got) for want, got in zip(shape, array.shape, strict=True)
    ):
        expected = ", ".join("any" if length is None else str(length) for length in shape)
        raise InputError(f"{name} has shape {array.shape}; expected ({expected})")
    return array


def finite(value: ArrayLike, name: str, shape: tuple[int | None, ...]) -> np.ndarray:
    """As `numbers`, and with no NaN or infinity."""
    array = numbers(value, name, shape)
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity; expected finite numbers")
    return array


def check_size(width: int, height: int, name: str) -> None:
    """Refuse a picture that is empty or past the limit."""
    if min(width, height) < 1 or max(width, height) > MAX_SIDE_PX or width * height > MAX_PIXELS:
        raise InputError(
            f"{name} is {width} × {height}; expected 1 to {MAX_SIDE_PX} pixels a side "
            f"and at most {MAX_PIXELS:,} in all"
        )


def bgr_image(value: ArrayLike, name: str) -> np.ndarray:
    """A grey, BGR or BGRA `uint8` image as contiguous BGR."""
    image = np.asarray(value)
    if image.dtype != np.uint8:
        raise InputError(f"{name} holds {image.dtype}; expected uint8")
    if image.ndim == 2:
        image = image[..., None]
    if image.ndim != 3 or image.shape[2] not in (1, 3, 4):
        raise InputError(f"{name} has shape {image.shape}; expected (height, width[, 3])")
    check_size(image.shape[1], image.shape[0], name)
    return np.ascontiguousarray(np.broadcast_to(image[..., :3], (*image.shape[:2], 3)))


def thread_count(threads: int) -> int:
    if not 1 <= finite(threads, "threads", ()) < 2**31:
        raise InputError(f"threads is {threads}; expected 1 or more.")
    return int(threads)
