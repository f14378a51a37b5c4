"""The measures that a study pools, in the order of every array in this package."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from shapewalk.body.anatomy import SIDES
from shapewalk.gait.cycles import PERCENT
from shapewalk.gait.tables import ANGLES, COMPARED, LENGTHS, MEANS, WHOLE_WALK

BOTH = "both"
CURVES_SHAPE = (len(SIDES), len(ANGLES), len(PERCENT))


class Measure(NamedTuple):
    name: str
    side: str


# The right side's symmetry is the left's with the other sign.
MEASURES = (
    *(Measure(name, side) for name in MEANS for side in ([BOTH] if name in WHOLE_WALK else SIDES)),
    *(Measure(f"{name}_symmetry", "left") for name in COMPARED),
)
IS_LENGTH = np.array([name in LENGTHS for name, _ in MEASURES])

# As `Gait` holds them, or as text from their file.
Rows = Sequence[Mapping[str, Any]]


def means_in(summary: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each measure's value, its standard error, and the part of that from the steps' scatter.

    A measure with no spread of its own is given half of its variance as scatter.
    """
    rows = {row["side"]: row for row in summary}
    counts = {side: max(int(row["steps"]), int(row["cycles"]), 1) for side, row in rows.items()}
    rows[BOTH], counts[BOTH] = rows["left"], sum(counts.values())
    value, error, spread = (
        np.array([_number(rows[side].get(name + suffix)) for name, side in MEASURES])
        for suffix in ("", "_se", "_sd")
    )
    scatter = spread / np.sqrt([counts[side] for _, side in MEASURES])
    scatter = np.where(np.isnan(scatter), error / np.sqrt(2), np.minimum(scatter, error))
    return np.where(np.isnan(error), np.nan, value), error, scatter


def curves_in(summary: Rows, cycles: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The mean curves, NaN where there is none, and the inverse of each one's mean variance."""
    means, sds = np.full((2, *CURVES_SHAPE), np.nan)
    for row in cycles:
        at = SIDES.index(row["side"]), ANGLES.index(row["angle"]), int(row["percent"])
        means[at], sds[at] = _number(row["mean"]), _number(row["sd"])
    counts = {row["side"]: int(row["cycles"]) for row in summary}
    # No curve is better than this, in degrees.
    variances = np.mean(np.fmax(sds, 0.5) ** 2, axis=2)
    return means, np.array([[max(counts[side], 1)] for side in SIDES]) / variances


def _number(cell: str | float | None) -> float:
    return np.nan if cell is None or cell == "" else float(cell)
