"""Many templates against one field, or against one field for each of their silhouettes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapewalk import _core
from shapewalk.kernels.chamfer import CUTOFF, ORIENTATION_WEIGHT, Field, orientation_bins

BINS = 16  # Rounding turns a normal by 5.6° at most, which costs a point on its edge 0.003.
LIKENESS = 0.5  # The share of an outline that must lie along a leader's, to join its group.
TABLE_LEVELS = _core.chamfer.LEVELS
FULL_COST = 255  # The byte that stands for a cost of 1

Region = tuple[int, int, int, int]  # left, top, right, bottom


class Shortcuts(NamedTuple):
    """Unsafe ways to prune, all off by default."""

    group_slack: float = 1.0  # A shape's bound is taken to be within this of its leader's.
    strips_per_member: int = 0  # A shape tries only this many strips of cells: its leader's best.
    bound_share: float = 1.0  # A match's bound is taken to be at most this share of its cost.
    shapes_per_cell: int = 0  # Each 4 × 4 cell tries only this many, those of lowest bound.
    middle_first: bool = False  # The middle silhouette alone picks the matches.
    estimates: bool = False  # A cell's mean cost stands in for its least, so bounds are estimates.


SAFE = Shortcuts()
QUICK = Shortcuts(group_slack=0.1, bound_share=0.6, shapes_per_cell=4, middle_first=True)
# For a bank of hundreds of look-alikes, of which only the best few matches are wanted.
COARSE_TO_FINE = Shortcuts(
    strips_per_member=8, bound_share=1.1, shapes_per_cell=3, middle_first=True, estimates=True
)


class PointTables(NamedTuple):
    """What each point costs at each of `TABLE_LEVELS` of eq. 2. No row may fall."""

    costs: np.ndarray  # (tables, TABLE_LEVELS) from 0 to 1
    table_of: np.ndarray  # (shapes, silhouettes, n)


NO_TABLES = PointTables(np.zeros((0, TABLE_LEVELS)), np.zeros(0))


class Hits(NamedTuple):
    """Matches, best first."""

    shapes: np.ndarray  # (n,) indices
    costs: np.ndarray  # (n,) eq. 3
    places: np.ndarray  # (n, silhouettes, 2) each silhouette's centre


class ShapeSet:
    """Templates at the sizes and angles at which they are looked for, grouped by likeness.

    `points` is `(shapes, silhouettes, n, 2)` about each shape's centre, and `orientations` has one
    for each. `suppress`, `(shapes, 2)`, is the half-width and half-height of eq. 5's area, and
    `areas` the half-side of eq. 4's. `scale` is eq. 2's `k`. Points off the picture cost
    `outside`.
    """

    def __init__(
        self,
        points: np.ndarray,
        orientations: np.ndarray,
        *,
        suppress: np.ndarray,
        areas: np.ndarray | float = 0,
        scale: float = 1.0,
        outside: float = 1.0,
        likeness: float = LIKENESS,
        tables: PointTables = NO_TABLES,
    ) -> None:
        self.points = np.rint(points).astype(np.int32)
        self.orientations = orientations
        self.scale, self._outside = scale, outside
        self._tree = _core.chamfer.ShapeTree(
            np.concatenate([self.points, orientation_bins(orientations, BINS)[..., None]], axis=-1),
            np.broadcast_to(np.rint(areas), len(points)),
            np.rint(suppress),
            np.rint(tables.costs * FULL_COST),
            tables.table_of,
            BINS,
            likeness,
        )

    def planes(self, field: Field, shortcuts: Shortcuts = SAFE) -> _core.chamfer.CostPlanes:
        """A field as the planes that `search` reads, with the same `shortcuts`."""
        formula = (self.scale, ORIENTATION_WEIGHT, CUTOFF)
        return _core.chamfer.CostPlanes(
            field.distance,
            field.orientation,
            BINS,
            self._tree.margin,
            formula,
            self._outside,
            shortcuts.estimates,
        )

    def search(
        self,
        planes: Sequence[_core.chamfer.CostPlanes],
        region: Region,
        *,
        max_cost: float,
        max_matches: int,
        shortcuts: Shortcuts = SAFE,
    ) -> Hits:
        """The best matches with their centres in `region`, widened to whole 4 × 4 cells.

        Without `shortcuts`, only safe bounds prune, and the result is that of trying everything.
        """
        return Hits(
            *self._tree.search(tuple(planes), region, max_cost, max_matches, shortcuts[:-1])
        )
