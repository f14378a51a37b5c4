"""Oriented chamfer matching: eqs. 1 and 2 of Dimitrijevic, Lepetit and Fua (2006)."""

import dataclasses
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapewalk import _core
from shapewalk.arguments import check_size, finite, numbers
from shapewalk.errors import InputError

ORIENTATION_WEIGHT = 20.0  # The paper's K.
CUTOFF = ORIENTATION_WEIGHT / 3  # Tukey's c. It is K·tan²(30°), so that 30° cancels a point.
MAP_BINS = 32
MAX_MAP_PIXELS = 50_000_000  # Half as much again as 8K video. Each pixel takes MAP_BINS bytes.
MAX_CONSTANT = 1e6  # Products of the formula's constants must stay within single precision.


@dataclass(frozen=True, eq=False)
class Field:
    """At each pixel, the distance to a nearest edge pixel and that pixel's orientation.

    Both are `(height, width)` `float32`. They are read-only: the field keeps tables made of them.
    """

    distance: np.ndarray
    orientation: np.ndarray
    _planes: dict[tuple[float, float, float], Any] = dataclasses.field(
        default_factory=dict, init=False, repr=False
    )

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, np.ndarray]]:
        return Field, (self.distance, self.orientation)


def oriented_distance_transform(edges: ArrayLike, orientation: ArrayLike) -> Field:
    """The exact Euclidean distance transform of the non-zero pixels of `edges`.

    `orientation` has the same shape, is in radians, and is read only at those pixels. With no edge
    at all, every distance is infinite.

    >>> edges = np.zeros((4, 5), bool)
    >>> edges[0, 0] = True
    >>> field = oriented_distance_transform(edges, np.full((4, 5), 0.5))
    >>> float(field.distance[3, 4]), float(field.orientation[3, 4])
    (5.0, 0.5)
    """
    edges = numbers(edges, "edges", (None, None))
    check_size(edges.shape[1], edges.shape[0], "edges")
    orientation = numbers(orientation, "orientation", edges.shape)
    if edges.itemsize > 1:
        edges = finite(edges, "edges", edges.shape) != 0
    with np.errstate(over="ignore"):
        orientation = orientation.astype(np.float32, copy=False)
    distance, nearest, usable = _core.chamfer.oriented_distance_transform(
        edges.view(np.uint8), orientation
    )
    if not usable:
        raise InputError("orientation holds NaN or infinity at an edge pixel; expected radians")
    distance.flags.writeable = nearest.flags.writeable = False
    return Field(distance, nearest)


def chamfer_cost_map(
    field: Field,
    points: ArrayLike,
    orientations: ArrayLike,
    *,
    scale: float = 1.0,
    orientation_weight: float = ORIENTATION_WEIGHT,
    cutoff: float = CUTOFF,
) -> np.ndarray:
    """A silhouette's mean cost, from 0 to 1, with its origin at each `[y, x]` where it fits.

    `points` are `(n, 2)` whole, non-negative `x, y`, and `orientations` their normals in radians,
    which are rounded to 32 bins. A point costs Tukey's `1 − (1 − (r / cutoff)²)³`, and 1 past the
    cutoff, where `r = distance / scale + orientation_weight · tan²(difference in orientation)`.
    The map is `float32`, of shape `(height − max y, width − max x)`.

    The field keeps its tables for the last `scale` and constants, so match all the silhouettes of
    one scale before the next.
    """
    if not isinstance(field, Field):
        raise TypeError(
            f"field is a {type(field).__name__}; expected what oriented_distance_transform returns"
        )
    if field.distance.size > MAX_MAP_PIXELS:
        raise InputError(
            f"field has {field.distance.size:,} pixels; expected at most {MAX_MAP_PIXELS:,}"
        )
    points = _pixels_within(points, *field.distance.shape[::-1])
    bins = orientation_bins(finite(orientations, "orientations", (len(points),)), MAP_BINS)
    formula = (
        _constant(scale, "scale", 1 / MAX_CONSTANT),
        _constant(orientation_weight, "orientation_weight", 0),
        _constant(cutoff, "cutoff", 1 / MAX_CONSTANT),
    )
    planes = field._planes.get(formula)
    if planes is None:
        field._planes.clear()
        planes = _core.chamfer.CostPlanes(
            field.distance, field.orientation, MAP_BINS, 0, formula, 1, False
        )
        field._planes[formula] = planes
    return planes.cost_map(np.column_stack([points, bins]))


def orientation_bins(orientations: np.ndarray, bins: int) -> np.ndarray:
    """The nearest of `bins` orientations, the first of which is 0."""
    return np.rint(orientations.astype(float) % np.pi * (bins / np.pi)).astype(np.int32) % bins


def point_costs(
    field: Field, points: np.ndarray, orientations: np.ndarray, scale: float, outside: float = 1
) -> np.ndarray:
    """Eq. 2 at single `(..., 2)` pixels, with no rounding. Those off the picture cost `outside`."""
    height, width = field.distance.shape
    x, y = points[..., 0], points[..., 1]
    at = y.clip(0, height - 1), x.clip(0, width - 1)
    turn = np.tan(field.orientation[at] - orientations)
    r = np.minimum((field.distance[at] / scale + ORIENTATION_WEIGHT * turn**2) / CUTOFF, 1)
    return np.where((at[0] == y) & (at[1] == x), 1 - (1 - r**2) ** 3, outside)


def _pixels_within(value: ArrayLike, width: int, height: int) -> np.ndarray:
    points = finite(value, "points", (None, 2)).astype(float)
    if not len(points):
        raise InputError("points is empty; expected at least one point")
    if points.min() < 0 or (points % 1).any():
        raise InputError("points holds negative or fractional values; expected whole pixels from 0")
    x, y = points.max(axis=0)
    if x >= width or y >= height:
        raise InputError(
            f"points reach x = {x:g} and y = {y:g}; expected them to fit a field of "
            f"{width} × {height}"
        )
    return points.astype(np.int32)


def _constant(value: float, name: str, least: float) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"{name} is a {type(value).__name__}; expected a number")
    if not least <= float(value) <= MAX_CONSTANT:
        raise InputError(f"{name} is {value}; expected {least:g} to {MAX_CONSTANT:g}")
    return float(value)
