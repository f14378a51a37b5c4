"""Oriented edges of a picture and oriented outlines of a mask: what chamfer matching compares.

An orientation is that of the edge's normal, `atan2(gy, gx)` modulo π, in radians.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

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
    image = np.asarray(image)
    checked = bgr_image(image, "image")
    gx, gy = gradients(np.ascontiguousarray(image) if image.ndim == 2 else checked)
    strong = SOBEL_GAIN * contrast
    edges = cv2.Canny(gx, gy, strong / 2, strong, L2gradient=True) > 0
    at = np.flatnonzero(edges)
    x, y = (g.reshape(edges.size, -1).take(at, axis=0).astype(np.float32) for g in (gx, gy))
    strongest = np.arange(len(at)), (x * x + y * y).argmax(axis=1)
    orientation = np.zeros(edges.shape, np.float32)
    orientation.ravel()[at] = _normal(x[strongest], y[strongest])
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
    padded = np.pad(inside, margin).astype(np.uint8, order="C")
    borders, _ = cv2.findContours(padded, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    points = np.concatenate(borders).reshape(-1, 2)
    # A stroke one pixel wide is walked along twice.
    _, first = np.unique(points[:, 1] * padded.shape[1] + points[:, 0], return_index=True)
    points = points[np.sort(first)]
    if max_points is not None and len(points) > max_points:
        points = points[np.arange(max_points) * len(points) // max_points]
    return Silhouette(points - margin, _border_normals(padded, points))


def gradients(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's smoothed slope along x and along y, as `int16`."""
    smooth = cv2.GaussianBlur(image, (3, 3), 0)
    return cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)


def _border_normals(mask: np.ndarray, points: np.ndarray) -> np.ndarray:
    """From the structure tensor, in which the two sides of a thin stroke add up, not cancel."""
    gx, gy = (slope.astype(np.float32) for slope in gradients(mask * np.uint8(255)))
    cosine, sine = (
        cv2.GaussianBlur(term, (0, 0), OUTLINE_BLUR_PX)[points[:, 1], points[:, 0]]
        for term in (gx * gx - gy * gy, 2 * gx * gy)
    )
    return (np.arctan2(sine, cosine, dtype=float) / 2) % np.pi


def _normal(gx: np.ndarray, gy: np.ndarray) -> np.ndarray:
    angle = np.arctan2(gy, gx)
    angle[angle < 0] += np.pi
    angle[angle >= np.float32(np.pi)] = 0
    return angle
