"""Means over the steady steps of each side, and how the sides compare."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from shapewalk.gait.steps import Measure, Step
from shapewalk.gait.tables import LENGTHS, WHOLE_WALK

TIMES = ("cadence", "speed", "step_time", "stride_time")


@dataclass(frozen=True)
class Mean:
    """A mean, the spread between the steps or cycles behind it, and its standard error.

    `random_se` leaves out the error of scale, which both sides share.
    """

    value: float = np.nan
    sd: float = np.nan
    se: float = np.nan
    random_se: float = np.nan


def mean_of(measures: Iterable[Measure], scale_sd: float = 0) -> Mean:
    """The mean of those that are known. More steps do not shrink an error of scale."""
    values, sds = np.array([m for m in measures if np.isfinite(m[0])]).reshape(-1, 2).T
    if not len(values):
        return Mean()
    spread = values.std(ddof=1) if len(values) > 1 else np.nan
    random_se = np.fmax(spread, np.sqrt(np.mean(sds**2))) / np.sqrt(len(values))
    return Mean(values.mean(), spread, np.hypot(random_se, scale_sd * values.mean()), random_se)


def step_means(steps: Sequence[Step], side: str, names: Iterable[str]) -> dict[str, Mean]:
    """One side's means, without turns, starts and stops."""
    means = {}
    for name in names:
        used = [
            step
            for step in steps
            if (step.steady if name.startswith("step_") else step.steady_stride)
            and (step.side == side or name in WHOLE_WALK)
        ]
        scale_sd = max((step.scale_sd for step in used), default=0) * (name in LENGTHS)
        means[name] = mean_of((step.measures[name] for step in used), scale_sd)
    return means


def symmetry(own: Mean, other: Mean) -> Measure:
    """By what percent of their mean this side exceeds the other, and the standard error."""
    middle = (own.value + other.value) / 2
    if not middle > 0:
        return np.nan, np.nan
    error = np.hypot(other.value * own.random_se, own.value * other.random_se) / middle**2
    return 100 * (own.value - other.value) / middle, 100 * error
