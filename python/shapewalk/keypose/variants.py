"""The angles and scales at which templates are sought, and the pyramid level for each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shapewalk.arguments import finite
from shapewalk.errors import InputError
from shapewalk.keypose.alignment import as_complex, as_pairs
from shapewalk.keypose.search import ShapeSet
from shapewalk.keypose.shapes import Outline

POINTS = 64
RADIUS_PX = 28  # A shape is sought on the smallest copy of the picture that leaves it this large.
STEP_PX = 2.5  # How far a shape's tip moves, on that copy, from one angle or scale to the next.
SUPPRESS_SHARE = 0.2  # Of a shape's box: a better match this near is taken for the same one.
RUN_GAP_DEG, RUN_GAP_SCALE = 20, 1.26  # Listed values this close stand for all between them.
OFF_PICTURE_COST = 0.5  # Between a match's and clutter's, so that it decides nothing.
USUAL_RADIUS_PX = 1.5 * RADIUS_PX  # Midway through a level's range
MAX_VARIANTS = 100_000
ANGLE_LIMITS, SCALE_LIMITS = (-720.0, 720.0), (0.01, 100.0)


@dataclass(frozen=True, eq=False)
class Variants:
    """Those that are sought on one level of the pyramid."""

    shapes: ShapeSet
    templates: np.ndarray
    turns: np.ndarray  # Complex: scale and angle in one.


def angle_runs(angles: ArrayLike) -> np.ndarray:
    """The `(n, 2)` ends, in radians, of the ranges that a user's degrees stand for."""
    return np.radians(_runs(angles, _listed(angles, "angles", ANGLE_LIMITS), RUN_GAP_DEG))


def scale_runs(scales: ArrayLike) -> np.ndarray:
    """The same for scales, as logarithms."""
    return _runs(scales, np.log(_listed(scales, "scales", SCALE_LIMITS)), np.log(RUN_GAP_SCALE))


def variants_by_level(
    outlines: Sequence[Outline], angles: np.ndarray, scales: np.ndarray
) -> dict[int, Variants]:
    """Each outline, in steps along those runs that suit its size."""
    turns_of: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
    sizes, room = np.exp(_spaced(scales, STEP_PX / USUAL_RADIUS_PX)), MAX_VARIANTS
    for index, outline in enumerate(outlines):
        radii = np.abs(as_complex(outline.points - outline.centre)).max() * sizes
        levels = np.log2(radii / RADIUS_PX).clip(0).astype(int)
        for level in set(levels.tolist()):
            turns = np.exp(-1j * _spaced(angles, STEP_PX * 2**level / radii[levels == level].max()))
            turns_of[level][index] = np.outer(sizes[levels == level], turns).ravel()
            room -= len(turns_of[level][index])
        if room < 0:
            raise InputError(
                f"template, angles and scales make over {MAX_VARIANTS:,} variants to search for; "
                "expected fewer templates or narrower ranges"
            )
    return {level: _variants(outlines, turns, level) for level, turns in turns_of.items()}


def _variants(outlines: Sequence[Outline], turns_of: dict[int, np.ndarray], level: int) -> Variants:
    points, orientations = [], []
    for index, turns in turns_of.items():
        places, normals = outlines[index].seen_at(np.abs(turns).mean() / 2**level).sample(POINTS)
        points.append(np.outer(turns / 2**level, as_complex(places - outlines[index].centre)))
        orientations.append(np.angle(turns)[:, None] + normals)
    pixels = as_pairs(np.concatenate(points))
    shapes = ShapeSet(
        pixels[:, None],
        np.concatenate(orientations)[:, None],
        suppress=SUPPRESS_SHARE * np.ptp(pixels, axis=1),
        outside=OFF_PICTURE_COST,
    )
    templates = np.repeat(list(turns_of), [len(turns) for turns in turns_of.values()])
    return Variants(shapes, templates, np.concatenate(list(turns_of.values())))


def _listed(values: ArrayLike, name: str, limits: tuple[float, float]) -> np.ndarray:
    listed = np.unique(finite(np.atleast_1d(values), name, (None,)).astype(float))
    if not len(listed) or listed[0] < limits[0] or listed[-1] > limits[1]:
        raise InputError(
            f"{name} is empty or out of range; expected {limits[0]:g} to {limits[1]:g}"
        )
    return listed


def _runs(given: ArrayLike, listed: np.ndarray, gap: float) -> np.ndarray:
    if isinstance(given, tuple) and len(given) == 2:
        return listed[None, [0, -1]]
    breaks = np.flatnonzero(np.diff(listed) > gap)
    return np.column_stack([listed[np.append(0, breaks + 1)], listed[np.append(breaks, -1)]])


def _spaced(runs: np.ndarray, step: float) -> np.ndarray:
    return np.concatenate([np.linspace(a, b, int(np.ceil((b - a) / step)) + 1) for a, b in runs])
