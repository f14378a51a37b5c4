"""A bank at each of the sizes in one octave. An image pyramid reaches all larger ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from shapewalk.kernels.chamfer import Field, point_costs
from shapewalk.keypose.search import (
    COARSE_TO_FINE,
    NO_TABLES,
    SAFE,
    Hits,
    PointTables,
    Region,
    ShapeSet,
)
from shapewalk.keypose.templates import TemplateBank
from shapewalk.results import Box
from shapewalk.scene.camera import halved

SIZES = 2 ** (np.arange(7) / 7)  # The paper's seven, each 10% larger than the last.
UNIT_HEIGHT_PX = 64  # Where eq. 2's k is 1.
AREA_PER_S = 1.0  # Eq. 4's area, in heights for each second from the key frame: a brisk walk.
MAX_AREA = 0.12  # Heights. Any more, and each silhouette finds its own piece of clutter.
SUPPRESS = (0.15, 0.25)  # Eq. 5's area within one frame, in heights.
LIKENESS = 0.35  # Of a group's members to their leader. Loose, since every leader scans it all.
LEAST_FIT = 0.9  # Of the smallest template's height, that a pyramid's level must have


@dataclass(frozen=True, eq=False)
class Candidate:
    """A template that matches at one place. `box` is in the pixels of the pyramid's base."""

    template: int
    cost: float
    box: Box
    point_costs: np.ndarray | None = None  # (silhouettes, points) eq. 2


class Octave:
    """The search takes one value of eq. 2's `k` for all sizes, so that they share cost planes.

    With `tables`, which name one for each point of the bank, it minimises eq. 6.
    """

    def __init__(
        self, bank: TemplateBank, heights_px: np.ndarray, tables: PointTables = NO_TABLES
    ) -> None:
        self.bank, self.min_height_px = bank, float(heights_px[0])
        area = min(AREA_PER_S * bank.gap_s * (bank.silhouettes // 2), MAX_AREA)
        self._sizes = {
            height: ShapeSet(
                bank.outlines * height,
                bank.orientations,
                suppress=np.tile(SUPPRESS, (len(bank), 1)) * height,
                areas=area * height,
                scale=heights_px.mean() / UNIT_HEIGHT_PX,
                likeness=LIKENESS,
                tables=tables,
            )
            for height in heights_px.tolist()
        }
        # A frame serves each silhouette in turn.
        self._planes: WeakKeyDictionary[Field, dict[bool, Any]] = WeakKeyDictionary()

    def planes(self, field: Field, *, exact: bool) -> Any:
        """A field's cost planes, which are kept for as long as it is."""
        kept = self._planes.setdefault(field, {})
        if exact not in kept:
            kept[exact] = self._sizes[max(self._sizes)].planes(
                field, SAFE if exact else COARSE_TO_FINE
            )
        return kept[exact]

    def pyramid(self, image: np.ndarray) -> list[np.ndarray]:
        """The image, and each halving of it that most of the smallest template still fits."""
        levels = [image]
        while len(levels[-1]) / 2 >= LEAST_FIT * self.min_height_px and levels[-1].shape[1] > 1:
            levels.append(halved(levels[-1]))
        return levels

    def search(
        self,
        fields: Sequence[Field],
        *,
        max_cost: float,
        max_matches: int,
        level: int = 0,
        region: Region | None = None,
        exact: bool = False,
        itemised: bool = False,
    ) -> list[Candidate]:
        """Each size's best matches, given the silhouettes' fields at this `level` of the pyramid.

        If `itemised`, each comes with the cost of each of its points, at its own size's `k`.
        """
        rows, columns = fields[0].distance.shape
        planes, found = [self.planes(field, exact=exact) for field in fields], []
        for size, shapes in self._sizes.items():
            hits = shapes.search(
                planes,
                region or (0, 0, columns, rows),
                max_cost=max_cost,
                max_matches=max_matches,
                shortcuts=SAFE if exact else COARSE_TO_FINE,
            )
            items: Iterable[np.ndarray | None] = repeat(None)
            if itemised and len(hits.shapes):
                items = _point_costs(shapes, hits, fields, size / UNIT_HEIGHT_PX)
            for template, cost, places, costs in zip(*hits, items, strict=False):
                x, y = ((places[len(places) // 2] + 0.5) * 2**level).tolist()
                height = size * 2**level
                width = self.bank.width(template) * height
                box = x - width / 2, y - height / 2, width, height
                found.append(Candidate(int(template), float(cost), box, costs))
        return found


def _point_costs(shapes: ShapeSet, hits: Hits, fields: Sequence[Field], scale: float) -> np.ndarray:
    points = shapes.points[hits.shapes] + hits.places[:, :, None]
    normals = shapes.orientations[hits.shapes]
    costs = [point_costs(each, points[:, n], normals[:, n], scale) for n, each in enumerate(fields)]
    return np.stack(costs, axis=1).astype(np.float32)
