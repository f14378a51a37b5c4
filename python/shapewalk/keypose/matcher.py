"""The chamfer matcher on its own: every instance of any shapes, at any angles and scales."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapewalk.arguments import finite
from shapewalk.errors import InputError
from shapewalk.kernels.chamfer import Field, oriented_distance_transform, point_costs
from shapewalk.kernels.outlines import EDGE_CONTRAST, edges_from_image, grey_or_bgr
from shapewalk.keypose.alignment import align
from shapewalk.keypose.search import ShapeSet
from shapewalk.keypose.shapes import Outline, outlines_of
from shapewalk.scene.camera import halved

MAX_COST = 0.3  # Clutter alone seldom gets below this; a part with a fifth hidden still does.
SEARCH_MARGIN = 0.1  # What the search's coarse angles, scales and pixels may add to a cost.
SEARCH_POINTS, FINE_POINTS = 64, 128
SEARCH_RADIUS_PX = 28  # A shape is sought on the smallest copy of the picture that leaves it this.
STEP_PX = 2.5  # How far a shape's tip moves, on that copy, from one angle or scale to the next.
RUN_GAP_DEG, RUN_GAP_SCALE = 20, 1.26  # Listed values this close stand for all between them.
OFF_PICTURE_COST = 0.5  # Between a match's and clutter's, so that it decides nothing.
MIN_VISIBLE = 0.5
SAME_EDGE_PX = 2
MAX_VARIANTS, MAX_MATCHES = 100_000, 10_000
SCALE_LIMITS = (0.01, 100.0)
BATCH = 256  # Matches aligned at once.


@dataclass(frozen=True, eq=False, kw_only=True)
class Match:
    """One instance of a template.

    `position` is where the centre of the mask's array lands, or that of an outline's box. `angle`
    is in degrees, counter-clockwise on the screen as in `cv2.getRotationMatrix2D`, from 0 to 360.
    `cost` is the mean chamfer cost, 0 to 1, of the `visible` share of the outline that is in the
    picture. `transform`, 2 × 3, takes the template's coordinates to the picture's.
    """

    position: tuple[float, float]
    angle: float
    scale: float
    cost: float
    template: int
    visible: float
    transform: np.ndarray = field(repr=False)
    outline: np.ndarray = field(repr=False)

    @property
    def x(self) -> float:
        return self.position[0]

    @property
    def y(self) -> float:
        return self.position[1]


@dataclass(frozen=True, eq=False)
class _Level:
    """The variants that are sought on one copy of the picture."""

    shapes: ShapeSet
    templates: np.ndarray
    turns: np.ndarray  # Complex: scale and angle in one.


class Matcher:
    """Templates prepared once, for many pictures. `shapewalk.match` explains the arguments."""

    def __init__(self, template: Any, *, angles: ArrayLike = 0, scales: ArrayLike = 1) -> None:
        self._outlines = outlines_of(template)
        angle_runs = _runs(angles, "angles", RUN_GAP_DEG)
        scale_runs = _runs(scales, "scales", np.log(RUN_GAP_SCALE), logarithmic=True)
        self._free = bool(np.ptp(scale_runs) > 0), bool(np.ptp(angle_runs) > 0)
        self._centres = _complex(np.array([outline.centre for outline in self._outlines]))
        points, orientations = zip(*(o.sample(FINE_POINTS) for o in self._outlines), strict=True)
        self._points = _complex(np.array(points)) - self._centres[:, None]
        self._normals = np.exp(1j * np.array(orientations))

        variants: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
        room = MAX_VARIANTS
        for index, radius in enumerate(np.abs(self._points).max(axis=1)):
            sizes = np.exp(_spaced(scale_runs, STEP_PX / (1.5 * SEARCH_RADIUS_PX)))
            levels = np.log2(radius * sizes / SEARCH_RADIUS_PX).clip(0).astype(int)
            for level in set(levels.tolist()):
                step = STEP_PX * 2**level / (radius * sizes[levels == level].max())
                turns = np.exp(-1j * _spaced(np.radians(angle_runs), step))
                variants[level][index] = np.outer(sizes[levels == level], turns).ravel()
                room -= len(variants[level][index])
            if room < 0:
                raise InputError(
                    f"template, angles and scales make over {MAX_VARIANTS:,} variants to search "
                    "for; expected fewer templates or narrower ranges"
                )
        self._levels = {level: self._level(level, turns) for level, turns in variants.items()}

    def match(
        self,
        image: ArrayLike,
        *,
        max_cost: float = MAX_COST,
        max_matches: int = 100,
        contrast: float = EDGE_CONTRAST,
        exact: bool = False,
    ) -> list[Match]:
        """Every instance in this picture, best first."""
        if not 0 <= finite(max_cost, "max_cost", ()) <= 1:
            raise InputError(f"max_cost is {max_cost}; expected 0 to 1")
        if finite(max_matches, "max_matches", ()) % 1 or not 1 <= max_matches <= MAX_MATCHES:
            raise InputError(f"max_matches is {max_matches}; expected 1 to {MAX_MATCHES}")
        copies = [grey_or_bgr(image)]
        while len(copies) <= max(self._levels) and min(copies[-1].shape[:2]) > 1:
            copies.append(halved(copies[-1]))

        @cache
        def field_at(level: int) -> Field:
            return oriented_distance_transform(*edges_from_image(copies[level], contrast=contrast))

        found = []
        for level, variants in self._levels.items():
            if level >= len(copies):
                continue
            hits = variants.shapes.search(
                [variants.shapes.planes(field_at(level))],
                (0, 0, copies[level].shape[1], copies[level].shape[0]),
                max_cost=min(max_cost + SEARCH_MARGIN, 1),
                max_matches=2 * int(max_matches) + 2,  # Some will turn out worse, or repeats.
                exact=exact,
            )
            shifts = (_complex(hits.places[:, 0]) + 0.5 + 0.5j) * 2**level - (0.5 + 0.5j)
            for first in range(0, len(shifts), BATCH):
                some = hits.shapes[first : first + BATCH]
                poses = variants.templates[some], variants.turns[some], shifts[first:][:BATCH]
                found += self._aligned(copies[0], field_at(0), *poses, 2**level, max_cost)
        return _distinct(found, copies[0].shape[:2], int(max_matches))

    def _level(self, level: int, turns_of: dict[int, np.ndarray]) -> _Level:
        points, orientations = [], []
        for index, turns in turns_of.items():
            outline = self._outlines[index].seen_at(np.abs(turns).mean() / 2**level)
            places, normals = outline.sample(SEARCH_POINTS)
            points.append(np.outer(turns / 2**level, _complex(places) - self._centres[index]))
            orientations.append(np.angle(turns)[:, None] + normals)
        pixels = _pairs(np.concatenate(points))
        shapes = ShapeSet(
            pixels[:, None],
            np.concatenate(orientations)[:, None],
            suppress=np.ptp(pixels, axis=1) / 5,
            outside=OFF_PICTURE_COST,
        )
        templates = np.repeat(list(turns_of), [len(turns) for turns in turns_of.values()])
        return _Level(shapes, templates, np.concatenate(list(turns_of.values())))

    def _aligned(
        self,
        image: np.ndarray,
        edges: Field,
        templates: np.ndarray,
        turns: np.ndarray,
        shifts: np.ndarray,
        error_px: int,
        max_cost: float,
    ) -> list[Match]:
        points, normals = self._points[templates], self._normals[templates]
        turns, shifts = align(
            image, points, normals, turns, shifts, error_px=error_px, free=self._free
        )
        pixels = np.rint(_pairs(points * turns[:, None] + shifts[:, None])).astype(int)
        each = point_costs(edges, pixels, np.angle(normals * turns[:, None]), 1.0)
        visible = np.isfinite(each).mean(axis=1)
        costs = np.nansum(each, axis=1) / np.maximum(visible * FINE_POINTS, 1)
        shifts = shifts - self._centres[templates] * turns
        return [
            _match(self._outlines[templates[k]], templates[k], turns[k], shifts[k], costs[k], share)
            for k, share in enumerate(visible)
            if costs[k] <= max_cost and share >= MIN_VISIBLE
        ]


def _match(
    outline: Outline, template: int, turn: complex, shift: complex, cost: float, visible: float
) -> Match:
    transform = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    x, y = transform @ (*outline.anchor, 1)
    return Match(
        position=(float(x), float(y)),
        angle=round(float(-np.degrees(np.angle(turn))), 9) % 360,
        scale=round(float(abs(turn)), 9),
        cost=float(cost),
        template=int(template),
        visible=float(visible),
        transform=transform,
        outline=outline.points @ transform[:, :2].T + transform[:, 2],
    )


def _distinct(found: list[Match], shape: tuple[int, ...], count: int) -> list[Match]:
    """Drops each match that leans on a better one's edges. Parts may touch, cross and nest."""
    claimed = np.zeros(shape, bool)
    around = np.arange(-SAME_EDGE_PX, SAME_EDGE_PX + 1)
    kept: list[Match] = []
    # What is off the picture counts as middling here, so that a whole match beats part of one.
    for match in sorted(found, key=lambda m: (m.cost - OFF_PICTURE_COST) * m.visible):
        pixels = np.rint(match.outline).astype(int)
        x, y = pixels[((pixels >= 0) & (pixels < shape[::-1])).all(axis=1)].T
        if len(kept) < count and claimed[y, x].sum() < 0.4 * len(x):
            kept.append(match)
            rows = (y + around[:, None, None]).clip(0, shape[0] - 1)
            claimed[rows, (x + around[:, None]).clip(0, shape[1] - 1)] = True
    return sorted(kept, key=lambda match: match.cost)


def _runs(values: ArrayLike, name: str, gap: float, *, logarithmic: bool = False) -> np.ndarray:
    """The `(n, 2)` ends of the ranges that these values stand for."""
    listed = np.unique(finite(np.atleast_1d(values), name, (None,)).astype(float))
    low, high = SCALE_LIMITS if logarithmic else (-720, 720)
    if not len(listed) or listed[0] < low or listed[-1] > high:
        raise InputError(f"{name} is empty or out of range; expected values from {low} to {high}")
    listed = np.log(listed) if logarithmic else listed
    if isinstance(values, tuple) and len(values) == 2:
        return listed[None, [0, -1]]
    breaks = np.flatnonzero(np.diff(listed) > gap)
    return np.column_stack([listed[np.append(0, breaks + 1)], listed[np.append(breaks, -1)]])


def _spaced(runs: np.ndarray, step: float) -> np.ndarray:
    return np.concatenate([np.linspace(a, b, int(np.ceil((b - a) / step)) + 1) for a, b in runs])


def _complex(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1]


def _pairs(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], axis=-1)
