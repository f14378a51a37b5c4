"""A leg's angles over its gait cycle, from one landing to its next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapewalk.gait.angles import LegAngles
from shapewalk.gait.side_view import SideView
from shapewalk.gait.signals import bridged
from shapewalk.gait.steps import Measure, Step
from shapewalk.gait.tables import ANGLES, CYCLE_MEASURES

PERCENT = np.linspace(0, 100, 101)
MAX_GAP_SHARE = 0.15  # Of a cycle. A longer gap could hide the peak.


@dataclass(frozen=True, eq=False)
class Curve:
    """An angle at each whole percent of the cycle, over the steady cycles of one side.

    `sd` is the spread between cycles, or the error of one measurement where that is larger.
    """

    mean: np.ndarray
    sd: np.ndarray
    cycles: int


def cycles_of(view: SideView, angles: LegAngles, steps: Sequence[Step]) -> np.ndarray:
    """`(angle, cycle, 2, percent)` values and deviations, for the strides that end in these steps.

    An angle with a long gap in a cycle is NaN all through it.
    """
    cycles = np.full((len(ANGLES), len(steps), 2, len(PERCENT)), np.nan)
    for index, step in enumerate(steps):
        stride_s, end = step.measures["stride_time"][0], step.landing.heel_strike
        gap_s = MAX_GAP_SHARE * stride_s
        span, at = (
            view.between(end - stride_s - gap_s, end + gap_s),
            end + stride_s * (PERCENT / 100 - 1),
        )
        for angle in range(len(ANGLES)):
            pair = [
                bridged(view.times[span], v[span, angle], at, gap_s)
                for v in (angles.degrees, angles.sd)
            ]
            if np.isfinite(pair).all():
                cycles[angle, index] = pair
    return cycles


def mean_curves(cycles: np.ndarray) -> dict[str, Curve]:
    """A curve for each angle that was seen through a whole cycle."""
    curves = {}
    for name, each in zip(ANGLES, cycles, strict=True):
        values, sds = each[np.isfinite(each[:, 0, 0])].transpose(1, 0, 2)
        if len(values):
            spread = values.std(axis=0, ddof=min(len(values) - 1, 1))
            curves[name] = Curve(
                values.mean(axis=0), np.maximum(spread, sds.mean(axis=0)), len(values)
            )
    return curves


def cycle_measures(cycles: np.ndarray) -> dict[str, list[Measure]]:
    """Each cycle's ranges of motion and peak knee flexion."""

    def measure(kind: str, values: np.ndarray, sds: np.ndarray) -> Measure:
        high, low = values.argmax(), values.argmin()
        if kind == "peak":
            return values[high], sds[high]
        return values[high] - values[low], np.hypot(sds[high], sds[low])

    named = (name.split("_") for name in CYCLE_MEASURES)
    return {
        f"{angle}_{kind}": [measure(kind, *cycle) for cycle in cycles[ANGLES.index(angle)]]
        for angle, kind in named
    }
