"""Means over the steady steps of each side, and how the sides compare."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from shapewalk.body.anatomy import SIDES
from shapewalk.gait.angles import FAULTS
from shapewalk.gait.limits import too_uncertain
from shapewalk.gait.tables import COMPARED, LENGTHS, MEANS, WHOLE_WALK, Reason, Row, cell, worded
from shapewalk.gait.uncertainty import Measured, gains
from shapewalk.gait.walk import Walk

MIN_VARYING_STRIDES = 4
COMMON_FAULT_SHARE = 0.1  # A fault in this share of the samples is named when a mean is missing.
OPTIONAL = ("stride_time_cv", "turn_time")  # A short, straight walk has neither.


@dataclass(frozen=True)
class Mean:
    """A mean, the spread between the steps or cycles behind it, and its standard error.

    `own_se` leaves out the errors that both sides share.
    """

    value: float = np.nan
    sd: float = np.nan
    se: float = np.nan
    own_se: float = np.nan
    count: int = 0


def mean_of(name: str, measured: Measured, wanted: np.ndarray) -> Mean:
    used = wanted & np.isfinite(measured.values)
    if not (count := int(used.sum())):
        return Mean()
    values, noise = measured.values[used], gains()[name][0] * measured.noise[used]
    spread = values.std(ddof=1) if count > 1 else np.nan
    # A spread of few steps may be small by chance.
    random_se = np.fmax(spread, np.sqrt(np.mean(noise**2))) / np.sqrt(count)
    lasting = (each(name)[used].mean() for each in (measured.lasting, measured.own_lasting))
    se, own_se = (np.hypot(random_se, each) for each in lasting)
    return Mean(values.mean(), spread, se, own_se, count)


def means_of(walk: Walk, side: int) -> dict[str, Mean]:
    """One side's means, in heights, however uncertain."""
    means = {
        name: mean_of(name, each, walk.steady(name) & (walk.of_side(side) | (name in WHOLE_WALK)))
        for name, each in walk.measures.items()
    }
    means["turn_time"] = mean_of("turn_time", walk.turns, np.isfinite(walk.turns.values))
    return means | {"stride_time_cv": _variation(walk, means["stride_time"])}


def summary_rows(walk: Walk, height: float) -> Iterator[Row]:
    """Each side's counts, means and reason."""
    found = [means_of(walk, side) for side in range(len(SIDES))]
    given = [
        {n: Mean() if too_uncertain(n, m.value, m.se) else m for n, m in each.items()}
        for each in found
    ]
    for side, name in enumerate(SIDES):
        strides = walk.steady("stride_time") & walk.of_side(side)
        yield {
            "side": name,
            "steps": found[side]["step_length"].count,
            "cycles": int(np.isfinite(walk.measures["stride_length"].values[strides]).sum()),
            **_cells(given[side], given[1 - side], height),
            "reason": worded(_why_empty(walk, side, found[side], given[side])),
        }


def _variation(walk: Walk, stride: Mean) -> Mean:
    """The error of timing each landing adds to the spread, so it counts as a lasting error."""
    if stride.count < MIN_VARYING_STRIDES:
        return Mean()
    strides = walk.measures["stride_time"]
    noise = np.median(strides.sds("stride_time")[np.isfinite(strides.values)])
    added = stride.sd - np.sqrt(max(stride.sd**2 - noise**2, 0))
    se = 100 * np.hypot(max(stride.sd, noise) / np.sqrt(stride.count - 1), added) / stride.value
    return Mean(100 * stride.sd / stride.value, np.nan, se, se, stride.count)


def _cells(own: Mapping[str, Mean], other: Mapping[str, Mean], height: float) -> Row:
    cells: dict[str, float] = {}
    for name in MEANS:
        mean, unit = own[name], height if name in LENGTHS else 1
        cells |= {
            name: unit * mean.value,
            f"{name}_sd": unit * mean.sd,
            f"{name}_se": unit * mean.se,
        }
    for name in COMPARED:
        cells[f"{name}_symmetry"], cells[f"{name}_symmetry_se"] = _symmetry(own[name], other[name])
    return {name: cell(value) for name, value in cells.items()}


def _symmetry(own: Mean, other: Mean) -> tuple[float, float]:
    """By what percent of their mean this side exceeds the other, and the standard error."""
    middle = (own.value + other.value) / 2
    if not middle > 0:
        return np.nan, np.nan
    error = np.hypot(other.value * own.own_se, own.value * other.own_se) / middle**2
    return 100 * (own.value - other.value) / middle, 100 * error


def _why_empty(
    walk: Walk, side: int, found: Mapping[str, Mean], given: Mapping[str, Mean]
) -> Iterator[Reason | None]:
    faults = walk.angles.faults[:, side]
    common = [
        r for n, r in enumerate(FAULTS) if (faults == n).mean(axis=0).max() >= COMMON_FAULT_SHARE
    ]
    missing = [name for name in MEANS if not found[name].count and name not in OPTIONAL]
    if not len(walk.sided):
        yield from (Reason.NO_STEPS, *(r for r in common if r is Reason.HIDDEN))
        return
    yield walk.clock_fault
    if missing and not walk.clock_fault:
        if (
            not (found["stance"].count and found["step_width"].count)
            and Reason.SIDE_GUESSED not in common
        ):
            yield Reason.FEW_STEPS
        yield from common if any(common) else [Reason.FEW_STEPS]
        yield Reason.IMPOSSIBLE if walk.impossible.any() else None
    if any(found[name].count and not given[name].count for name in MEANS):
        yield Reason.UNCERTAIN
    if any(given[name].count == 1 for name in MEANS if name not in OPTIONAL):
        yield Reason.NO_SPREAD
