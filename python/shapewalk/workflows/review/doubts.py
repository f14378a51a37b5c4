"""The moments of a track that are worth a look, the worst kinds first."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import find_objects, label

from shapewalk.body.anatomy import SIDES
from shapewalk.gait import Gait
from shapewalk.gait.tables import Reason, Row

BRIEF_S = 0.1  # A shorter doubt about the sides is a crossing of the legs.
ODD_STEP_SHARE = 0.25  # Of a side's usual step time. Healthy steps vary by a few percent.
VAGUE_LANDING_S = 0.06  # Two frames at the usual rate
LONG_GAP_S = 0.3


class Doubt(NamedTuple):
    start: float
    end: float
    why: str


def doubts_of(gait: Gait) -> list[Doubt]:
    """Each with its stretch of time. One about a landing starts and ends at it."""
    steps = sorted(gait.steps, key=lambda step: step["heel_strike"])
    return [
        *_repeated_feet(steps),
        *_unsure_sides(gait),
        *_odd_landings(steps),
        *_gaps(gait.motion.times),
    ]


def _repeated_feet(steps: Sequence[Row]) -> Iterator[Doubt]:
    for before, step in pairwise(steps):
        if step["side"] and before["side"] == step["side"]:
            why = f"The {step['side']} foot lands twice: a missed landing, or the wrong side"
            yield Doubt(before["heel_strike"], step["heel_strike"], why)


def _unsure_sides(gait: Gait) -> Iterator[Doubt]:
    guessed = [row["time"] for row in gait.angle_rows if Reason.SIDE_GUESSED in row["reason"]]
    times = gait.motion.times
    for (rows,) in find_objects(label(np.isin(times, guessed))[0]):
        start, end = times[rows][[0, -1]].tolist()
        if end - start >= BRIEF_S:
            yield Doubt(start, end, "Left and right are a guess: exchange them, or confirm them")


def _odd_landings(steps: Sequence[Row]) -> Iterator[Doubt]:
    for side in SIDES:
        own = [step for step in steps if step["side"] == side]
        durations = [step["step_time"] for step in own if step["step_time"]]
        usual_s = float(np.median(durations)) if durations else 0
        for step in own:
            time, step_s, sd_s = step["heel_strike"], step["step_time"], step["heel_strike_sd"]
            if step["steady"] and step_s and abs(step_s / usual_s - 1) > ODD_STEP_SHARE:
                yield Doubt(
                    time, time, f"A {side} step of {step_s:.2f} s; {usual_s:.2f} s is usual"
                )
            elif (sd_s or 0) > VAGUE_LANDING_S:
                yield Doubt(time, time, f"A {side} landing known only to ± {sd_s:.2f} s")


def _gaps(times: np.ndarray) -> Iterator[Doubt]:
    for row in np.flatnonzero(np.diff(times) > LONG_GAP_S):
        start, end = times[row : row + 2].tolist()
        yield Doubt(start, end, "No frames: the person was lost, or the stretch was dropped")
