"""Counts of a mask's pixels inside many triangles."""

import numpy as np
from numpy.typing import ArrayLike

from shapewalk import _core
from shapewalk.arguments import check_size, finite, numbers
from shapewalk.errors import InputError


class MaskTable:
    """The row prefix sums of an `(H, W)` mask, to count in it any number of times.

    The table is a snapshot: later changes to the mask do not reach it. Threads may share it.
    """

    def __init__(self, mask: ArrayLike) -> None:
        pixels = numbers(mask, "mask", (None, None))
        check_size(pixels.shape[1], pixels.shape[0], "mask")
        if pixels.dtype.kind == "f":
            finite(pixels, "mask", (None, None))
        if pixels.itemsize > 1:
            pixels = pixels != 0
        self.shape = pixels.shape
        self._sums = _core.contour.MaskSums(pixels.view(np.uint8))

    def counts(self, triangles: ArrayLike) -> np.ndarray:
        """As `triangle_pixel_counts`, on this table's mask."""
        vertices = numbers(triangles, "triangles", (None, 3, 2))
        counts = self._sums.count(vertices)
        if counts is None:
            furthest = np.abs(finite(vertices, "triangles", (None, 3, 2)).astype(float)).max()
            raise InputError(
                f"triangles holds a coordinate of size {furthest:g}; "
                f"expected at most {_core.contour.MAX_COORDINATE:g}"
            )
        return counts


def triangle_pixel_counts(mask: ArrayLike | MaskTable, triangles: ArrayLike) -> np.ndarray:
    """For `(N, 3, 2)` vertices `(x, y)`, the `(N, 2)` pixels inside where `mask` is zero and not.

    A pixel is inside when its centre is. A centre on an edge counts for the triangle to its right,
    or below a level edge, so triangles that share an edge count it once. Pixels off the image
    count for none. Pass a `MaskTable` to use one mask many times.

    >>> triangle_pixel_counts(np.eye(4), [[(0, 0), (4, 0), (0, 4)]]).tolist()
    [[8, 2]]
    """
    return (mask if isinstance(mask, MaskTable) else MaskTable(mask)).counts(triangles)
