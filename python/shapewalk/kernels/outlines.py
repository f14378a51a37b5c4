"""Oriented edges of a picture and oriented outlines of a mask: what chamfer matching compares.

An orientation is that of the edge's normal, `atan2(gy, gx)` modulo π, in radians.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from shapewalk import _core
from shapewalk.arguments import bgr_image, check_size, finite
from shapewalk.errors import InputError

EDGE_CONTRAST = 20.0  # Grey levels. Steps under half of this are mostly noise and texture.
SOBEL_GAIN = 2.5  # What Sobel answers to a step of one grey level, after the 3 × 3 blur.
OUTLINE_BLUR_PX = 1.5  # A raw chain of pixels has only eight directions.


class Edges(NamedTuple):
    """A picture's edge pixels, and the orientation at each; it is 0 elsewhere."""

    edges: np.ndarray  # (height, width) bool
    orientation: np.ndarray  # (height, width) float32


class Silhouette(NamedTuple):
    """An outline as oriented pixels."""

    points: np.ndarray  # (n, 2) integer x, y
    orientations: np.ndarray  # (n,)


def edges_from_image(image: ArrayLike, *, contrast: float = EDGE_CONTRAST) -> Edges:
    """Canny edges of a grey or BGR `uint8` image, from the colour channel that changes most.

    An edge starts at a step of `contrast` grey levels, and goes on down to half of that.
    """
    if not 0 < contrast < np.inf:
        raise InputError(f"contrast is {contrast}; expected a positive number of grey levels")
    gx, gy = _gradients(grey_or_bgr(image))
    strong = SOBEL_GAIN * contrast
    edges = cv2.Canny(gx, gy, strong / 2, strong, L2gradient=True) > 0
    at = np.flatnonzero(edges)
    x, y = gx.take(at), gy.take(at)
    orientation = np.zeros(edges.shape, np.float32)
    orientation.ravel()[at] = np.arctan2(np.abs(y), np.where(y, x * np.sign(y), np.abs(x)))
    return Edges(edges, orientation)


def silhouette_from_mask(mask: ArrayLike, *, max_points: int | None = None) -> Silhouette:
    """The border pixels of a mask's non-zero part, holes included, where they lie in the mask.

    With `max_points`, no more than that many, evenly spaced along the border.
    """
    inside = finite(mask, "mask", (None, None)) != 0
    check_size(inside.shape[1], inside.shape[0], "mask")
    if not inside.any():
        raise InputError("mask is zero everywhere; expected a shape")
    if max_points is not None and max_points < 1:
        raise InputError(f"max_points is {max_points}; expected 1 or more")
    margin = int(4 * OUTLINE_BLUR_PX)
    padded = cv2.copyMakeBorder(inside.astype(np.uint8), *[margin] * 4, cv2.BORDER_CONSTANT)
    borders, _ = cv2.findContours(padded, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    points = np.concatenate(borders).reshape(-1, 2)
    # A stroke one pixel wide is walked along twice.
    _, first = np.unique(points[:, 1] * padded.shape[1] + points[:, 0], return_index=True)
    points = points[np.sort(first)]
    if max_points is not None and len(points) > max_points:
        points = points[np.arange(max_points) * len(points) // max_points]
    return Silhouette(points - margin, _border_normals(padded, points))


def grey_or_bgr(value: ArrayLike) -> np.ndarray:
    """A checked, contiguous image. A grey one stays grey, which is a third of the work."""
    image = np.asarray(value)
    if image.ndim != 2 or image.dtype != np.uint8:
        return bgr_image(image, "image")
    check_size(image.shape[1], image.shape[0], "image")
    return np.ascontiguousarray(image)


def _gradients(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return _core.chamfer.steepest_gradients(np.atleast_3d(image))


def _border_normals(mask: np.ndarray, points: np.ndarray) -> np.ndarray:
    """From the structure tensor, in which the two sides of a thin stroke add up, not cancel."""
    gx, gy = (slope.astype(np.float32) for slope in _gradients(mask * np.uint8(255)))
    cosine, sine = (
        cv2.GaussianBlur(term, (0, 0), OUTLINE_BLUR_PX)[points[:, 1], points[:, 0]]
        for term in (gx * gx - gy * gy, 2 * gx * gy)
    )
    return (np.arctan2(sine, cosine, dtype=float) / 2) % np.pi
