"""Whether a walk's numbers can be used as they are, and what to look at if not."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from shapewalk.body.motion import middle
from shapewalk.gait.steps import follows
from shapewalk.gait.tables import SEPARATOR, Reason, Row
from shapewalk.gait.walk import Walk
from shapewalk.reconstruction.signals import RATE

MIN_STEADY_STEPS = 4
MIN_FRAME_RATE = 14
MAX_GUESSED_SHARE = 0.2
MAX_STRIDE_TIME_CV = 12  # Percent. A false or a missed landing gives more; few patients do.
# A step is missing where someone goes this many heights, and usual strides, with no landing.
MIN_MISSED_TRAVEL, MIN_MISSED_STRIDES = 0.3, 1.1
ANY_STRIDE = 0.9  # Heights, for someone with no stride of their own
MAX_NOTES = 5


def missed_stretches(walk: Walk) -> list[tuple[float, float]]:
    """The start and end of each stretch in which the person travels and no step was found."""
    times, landings = walk.motion.times, walk.landings
    strides = walk.measures["stride_length"].values
    strides = strides[np.isfinite(strides)]
    stride = np.median(strides) if len(strides) else ANY_STRIDE
    pelvis = middle(walk.motion.joints, "hip")[:, ::2]
    gaps = np.flatnonzero(np.diff(times) > 1.5 / RATE)
    edges = np.unique([0, *landings.samples, *gaps, *(gaps + 1), len(times) - 1])
    stepped = set(landings.samples[follows(landings)].tolist()) | set((gaps + 1).tolist())
    return [
        (times[first], times[last])
        for first, last in pairwise(edges)
        if last not in stepped
        and np.linalg.norm(np.ptp(pelvis[first : last + 1], axis=0))
        > max(MIN_MISSED_TRAVEL, MIN_MISSED_STRIDES * stride)
    ]


def notes_on(missed: Sequence[tuple[float, float]]) -> Iterator[str]:
    for start, end in missed[:MAX_NOTES]:
        yield f"From {start:.1f} to {end:.1f} s this person travels, but no step was found."
    if len(missed) > MAX_NOTES:
        yield f"That happens {len(missed) - MAX_NOTES} more times."


def verdict(
    walk: Walk, summary: Sequence[Row], missed: bool, scale_doubted: bool
) -> tuple[str, tuple[str, ...]]:
    """`good`, `check` or `unusable`, and the causes."""
    row, landings = summary[0], walk.landings
    if row["cadence"] is None:
        causes = [c for c in row["reason"].split(SEPARATOR) if c and c != Reason.NO_SPREAD]
        return "unusable", (*causes, *[str(Reason.MISSED_STEPS)] * missed)
    repeated = (np.diff(landings.sides) == 0) & (np.diff(landings.bouts) == 0)
    strides = row["stride_time_sd"] or 0, row["stride_time"] or np.inf
    doubts = {
        Reason.MISSED_STEPS: missed or repeated.any(),
        Reason.IMPOSSIBLE: walk.impossible.any(),
        Reason.IRREGULAR: 100 * strides[0] / strides[1] > MAX_STRIDE_TIME_CV,
        Reason.SIDE_GUESSED: np.mean(~walk.sided) > MAX_GUESSED_SHARE,
        Reason.FEW_STEPS: walk.steady().sum() < MIN_STEADY_STEPS,
        Reason.FEW_FRAMES: np.median(walk.motion.gaps_s) > 1 / MIN_FRAME_RATE,
        Reason.SCALE_DOUBTED: scale_doubted,
    }
    causes = [str(reason) for reason, met in doubts.items() if met]
    return "check" if causes else "good", tuple(causes)
