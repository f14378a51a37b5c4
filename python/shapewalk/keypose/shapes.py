"""A user's template as an outline that lies between pixels, where the shape's edge really is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from shapewalk.arguments import MAX_SIDE_PX, check_size, finite
from shapewalk.errors import InputError
from shapewalk.kernels.outlines import OUTLINE_BLUR_PX, Silhouette, silhouette_from_mask

UNCHANGED_FACTOR, KEPT_AREA = 0.7, 0.8  # A shape is redrawn below this size, if this share stays.
MIN_SPAN_PX = 4  # Anything smaller matches every corner.
MAX_PERIMETER_PX = 64 * MAX_SIDE_PX


@dataclass(frozen=True, eq=False)
class Outline:
    """Points about a pixel apart, in the template's own coordinates, and their normals."""

    points: np.ndarray
    orientations: np.ndarray
    anchor: np.ndarray  # The point whose place a match reports.
    mask: np.ndarray | None = None

    @cached_property
    def centre(self) -> np.ndarray:
        return (self.points.min(axis=0) + self.points.max(axis=0)) / 2

    def sample(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """`count` points, evenly spaced, and their orientations."""
        chosen = np.arange(count) * len(self.points) // count
        return self.points[chosen], self.orientations[chosen]

    def seen_at(self, factor: float) -> Outline:
        """Without the teeth and pinholes that vanish when the shape is this much smaller."""
        if (
            self.mask is None
            or factor > UNCHANGED_FACTOR
            or factor * min(self.mask.shape) < MIN_SPAN_PX
        ):
            return self
        grey = self.mask * np.uint8(255)
        small = cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA) > 127
        if (
            small.sum() < KEPT_AREA * factor**2 * self.mask.sum()
        ):  # Thin strokes, which are the shape.
            return self
        outline = _of_mask(small)
        return Outline((outline.points + 0.5) / factor - 0.5, outline.orientations, self.anchor)


def outlines_of(template: Any) -> list[Outline]:
    """From a mask, a polygon or a `Silhouette`, or from a sequence of them."""
    return [_checked(_of_one(each)) for each in ([template] if _is_one(template) else template)]


def _is_one(template: Any) -> bool:
    if not isinstance(template, list | tuple | np.ndarray):
        raise TypeError(
            f"template is a {type(template).__name__}; expected a mask, an outline or a list"
        )
    if isinstance(template, Silhouette) or getattr(template, "ndim", None) == 0:
        return True
    if not len(template):
        raise InputError("template is empty; expected a mask, an outline or a list of them")
    first = template[0]
    if isinstance(first, Silhouette):
        return False
    # A row of a colour picture, or a point of one of OpenCV's contours, also has two dimensions.
    shape = np.shape(first)
    return len(shape) < 2 or shape == (1, 2) or (len(shape) == 2 and shape[1] in (1, 3, 4))


def _of_one(template: Any) -> Outline:
    if isinstance(template, Silhouette):
        points = finite(template.points, "template", (None, 2)).astype(float)
        return _of_points(points, finite(template.orientations, "template", (len(points),)))
    array = np.asarray(template)
    if array.ndim == 3:
        array = array[:, 0] if array.shape[1:] == (1, 2) else array[..., :3].max(axis=2)
    array = finite(array, "template", (None, None))
    if array.shape[1] == 2:
        return _of_polygon(array.astype(float))
    check_size(array.shape[1], array.shape[0], "template")
    if not array.min() >= 0 or not array.any():
        raise InputError("template is zero everywhere, or negative; expected the mask of a shape")
    return _of_mask(array > array.max() / 2)


def _of_mask(mask: np.ndarray) -> Outline:
    pixels, orientations = silhouette_from_mask(mask)
    normals = np.column_stack([np.cos(orientations), np.sin(orientations)])
    # A border pixel lies inside the edge by half a step. A thin stroke has no inside, and stays.
    steps = np.rint(normals).astype(int)
    padded = np.pad(mask, 1).view(np.int8)
    behind, ahead = (padded[*(pixels + 1 + way * steps).T[::-1]] for way in (-1, 1))
    outward = (behind - ahead) * np.abs(normals).max(axis=1) / 2
    anchor = (np.array(mask.shape[::-1]) - 1) / 2
    return Outline(pixels + normals * outward[:, None], orientations, anchor, mask)


def _of_polygon(vertices: np.ndarray) -> Outline:
    closed = np.vstack([vertices, vertices[:1]])
    along = np.append(0, np.hypot(*np.diff(closed, axis=0).T).cumsum())
    if not MIN_SPAN_PX <= along[-1] <= MAX_PERIMETER_PX:
        raise InputError(
            f"template is {along[-1]:g} pixels round; expected {MIN_SPAN_PX} to {MAX_PERIMETER_PX}"
        )
    steps = np.arange(along[-1]) + np.array([[-OUTLINE_BLUR_PX], [0], [OUTLINE_BLUR_PX]])
    before, points, after = np.stack(
        [np.interp(steps % along[-1], along, coordinate) for coordinate in closed.T], axis=-1
    )
    dx, dy = (after - before).T
    return _of_points(points, np.arctan2(dx, -dy) % np.pi)


def _of_points(points: np.ndarray, orientations: np.ndarray) -> Outline:
    if not len(points):
        raise InputError("template has no points; expected an outline")
    return Outline(points, orientations, (points.min(axis=0) + points.max(axis=0)) / 2)


def _checked(outline: Outline) -> Outline:
    span = np.ptp(outline.points, axis=0).max()
    if not MIN_SPAN_PX <= span <= MAX_SIDE_PX:
        raise InputError(f"template spans {span:g} pixels; expected {MIN_SPAN_PX} to {MAX_SIDE_PX}")
    return outline
