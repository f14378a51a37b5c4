"""The chamfer matcher on its own: every instance of any shapes, at any angles and scales."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapewalk.arguments import finite
from shapewalk.errors import InputError
from shapewalk.kernels.chamfer import Field, oriented_distance_transform, point_costs
from shapewalk.kernels.outlines import EDGE_CONTRAST, edges_from_image, grey_or_bgr
from shapewalk.keypose import variants
from shapewalk.keypose.alignment import align, as_complex, as_pairs
from shapewalk.keypose.search import QUICK, SAFE, Region
from shapewalk.keypose.shapes import Outline, outlines_of
from shapewalk.scene.camera import halved

MAX_COST = 0.3  # Clutter alone seldom gets below this; a part with a fifth hidden still does.
SEARCH_MARGIN = 0.1  # What the search's coarse angles, scales and pixels may add to a cost.
FINE_POINTS = 128
MIN_VISIBLE = 0.5
SAME_EDGE_PX, MAX_SHARED = 2, 0.4  # A match may share this much of its outline with better ones.
MAX_MATCHES = 10_000
BATCH = 256  # Matches aligned at once.

Start = tuple[int, complex]  # A variant's index, and its centre on its level of the pyramid.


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


class Matcher:
    """Templates prepared once, for many pictures. `shapewalk.match` explains the arguments."""

    def __init__(self, template: Any, *, angles: ArrayLike = 0, scales: ArrayLike = 1) -> None:
        self._outlines = outlines_of(template)
        angle_runs, scale_runs = variants.angle_runs(angles), variants.scale_runs(scales)
        self._levels = variants.variants_by_level(self._outlines, angle_runs, scale_runs)
        self._free = bool(np.ptp(scale_runs) > 0), bool(np.ptp(angle_runs) > 0)
        self._centres = as_complex(np.array([outline.centre for outline in self._outlines]))
        points, orientations = zip(*(o.sample(FINE_POINTS) for o in self._outlines), strict=True)
        self._points = as_complex(np.array(points)) - self._centres[:, None]
        self._normals = np.exp(1j * np.array(orientations))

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

        def search(level: int, edges: Field, region: Region, count: int) -> list[Start]:
            shapes, limit = self._levels[level].shapes, min(max_cost + SEARCH_MARGIN, 1)
            planes = [shapes.planes(edges)]
            hits = shapes.search(
                planes,
                region,
                max_cost=limit,
                max_matches=count,
                shortcuts=SAFE if exact else QUICK,
            )
            return list(zip(hits.shapes, as_complex(hits.places[:, 0]), strict=True))

        def aligned(level: int, starts: list[Start]) -> Iterator[Match]:
            for first in range(0, len(starts), BATCH):
                some = starts[first : first + BATCH]
                yield from self._aligned(copies[0], field_at(0), level, some, max_cost)

        found, count = [], int(max_matches)
        for level in (level for level in self._levels if level < len(copies)):
            rows, columns = copies[level].shape[:2]
            # Some will turn out worse, or repeats.
            starts = search(level, field_at(level), (0, 0, columns, rows), 2 * count + 2)
            here = _distinct(list(aligned(level, starts)), copies[0].shape[:2], count)
            # The search keeps one match in a place, but parts may cross or nest there.
            starts = []
            for match in here if len(here) < count else ():
                rest, region, corner = _edges_left_around(match, field_at(level), level)
                starts += [(shape, at + corner) for shape, at in search(level, rest, region, 2)]
            found += [*here, *aligned(level, starts)]
        return _distinct(found, copies[0].shape[:2], count)

    def _aligned(
        self, image: np.ndarray, edges: Field, level: int, starts: list[Start], max_cost: float
    ) -> list[Match]:
        shapes, centres = map(np.array, zip(*starts, strict=True))
        templates, turns = self._levels[level].templates[shapes], self._levels[level].turns[shapes]
        shifts = (centres + 0.5 + 0.5j) * 2**level - (0.5 + 0.5j)
        points, normals = self._points[templates], self._normals[templates]
        turns, shifts = align(
            image, points, normals, turns, shifts, error_px=2**level, free=self._free
        )
        pixels = np.rint(as_pairs(points * turns[:, None] + shifts[:, None])).astype(int)
        each = point_costs(edges, pixels, np.angle(normals * turns[:, None]), 1.0, outside=np.nan)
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


def _edges_left_around(match: Match, edges: Field, level: int) -> tuple[Field, Region, complex]:
    """A piece of the field without this match's edges, where to search in it, and its corner."""
    outline = (match.outline + 0.5) / 2**level - 0.5
    size = np.array(edges.distance.shape[::-1])
    centre = np.clip(np.rint((outline.min(axis=0) + outline.max(axis=0)) / 2), 0, size - 1).astype(
        int
    )
    near = int(variants.SUPPRESS_SHARE * np.ptp(outline, axis=0).max()) + variants.RADIUS_PX // 4
    reach = near + 2 * variants.RADIUS_PX
    corner, end = np.maximum(centre - reach, 0), np.minimum(centre + reach, size)
    window = np.s_[corner[1] : end[1], corner[0] : end[0]]
    taken = np.zeros((end - corner)[::-1], bool)
    _claim(taken, _pixels_in(outline - corner, taken.shape), 1)
    rest = oriented_distance_transform(
        (edges.distance[window] == 0) & ~taken, edges.orientation[window]
    )
    left, top = (np.maximum(centre - near, corner) - corner).tolist()
    right, bottom = (np.minimum(centre + near, end) - corner).tolist()
    return rest, (left, top, right, bottom), complex(*corner)


def _distinct(found: list[Match], shape: tuple[int, ...], count: int) -> list[Match]:
    """Drops each match that leans on a better one's edges."""
    claimed = np.zeros(shape, bool)
    kept: list[Match] = []
    # What is off the picture counts as middling here, so that a whole match beats part of one.
    for match in sorted(found, key=lambda m: (m.cost - variants.OFF_PICTURE_COST) * m.visible):
        pixels = _pixels_in(match.outline, shape)
        if len(kept) < count and claimed[*pixels].sum() < MAX_SHARED * pixels.shape[1]:
            kept.append(match)
            _claim(claimed, pixels, SAME_EDGE_PX)
    return sorted(kept, key=lambda match: match.cost)


def _pixels_in(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The rows, and then the columns, of the points that lie in a picture of this shape."""
    pixels = np.rint(points[:, ::-1]).astype(int)
    return pixels[((pixels >= 0) & (pixels < shape)).all(axis=1)].T


def _claim(claimed: np.ndarray, pixels: np.ndarray, reach: int) -> None:
    around = np.arange(-reach, reach + 1)[:, None]
    rows = (pixels[0] + around[:, None]).clip(0, len(claimed) - 1)
    claimed[rows, (pixels[1] + around).clip(0, claimed.shape[1] - 1)] = True
