"""The widest moment of each step, from the paths of the ankles, and the template that fits it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from shapewalk.body.lazy import LazySequence
from shapewalk.body.motion import both
from shapewalk.keypose.recognition import Recogniser
from shapewalk.keypose.suppression import vertex
from shapewalk.results import Body, JointPaths, KeyPose
from shapewalk.tracking.smoothing import local_mean, nearest

MIN_SWING = 0.05  # Of height: how far the ankles must close again. A 15 cm step gives 0.17.
MIN_END_SWING = 0.01  # Near either end of a track, only one side of the swing shows in full.
MIN_GAP = 0.025  # Of height. Feet that meet side by side, as in a step-to gait, are no key pose.
PEAK_WIDTH_S = 0.04  # A peak is flat, so three frames alone would place it by their noise.
MAX_HOLD_S = 0.6  # Ankles that stay apart for longer than this on either side are standing.


@dataclass(frozen=True, eq=False)
class KeyPoses(LazySequence[KeyPose]):
    """Found when they are first asked for: measuring gait needs none."""

    paths: JointPaths
    bodies: Sequence[Body]
    heights_px: np.ndarray
    recogniser: Recogniser

    def __len__(self) -> int:
        return len(self._found)

    def _item(self, index: int) -> KeyPose:
        return self._found[index]

    @cached_property
    def _found(self) -> list[KeyPose]:
        return [self._at(time) for time in widest_moments(self.paths, self.heights_px)]

    def _at(self, time: float) -> KeyPose:
        around = nearest(self.paths.times, time + self.recogniser.offsets_s)
        bodies = [self.bodies[n] for n in around.tolist()]
        body = bodies[len(bodies) // 2]
        cost, joints_3d = self.recogniser.best_template(bodies)
        return KeyPose(
            frame=body.frame,
            time=time,
            box=body.box,
            heading=body.heading,
            cost=cost,
            joints_3d=joints_3d,
            track=body.track,
        )


def widest_moments(paths: JointPaths, heights_px: np.ndarray) -> list[float]:
    """The times, between frames, at which the ankles are furthest apart."""
    ankles = both(paths.positions, "ankle")
    # Seen obliquely the feet also differ in height, but a lifted foot would pass for that.
    gaps = (ankles[:, 0, 0] - ankles[:, 1, 0]) / heights_px
    seen = np.flatnonzero(np.isfinite(gaps))
    breaks = np.flatnonzero(np.diff(paths.frames[seen]) > 1) + 1
    moments = []
    for start, end in pairwise([0, *breaks, len(seen)]):
        if len(times := paths.times[seen[start:end]]) < 3:
            continue
        gap = local_mean(times, gaps[seen[start:end]], times, PEAK_WIDTH_S)
        reach = max(round(MAX_HOLD_S / np.diff(times).mean()), 1)
        for lead in gap, -gap:
            rises = np.diff(lead) > 0
            for n in np.flatnonzero(rises[:-1] & ~rises[1:] & (lead[1:-1] >= MIN_GAP)) + 1:
                less, more = sorted(_fall(lead[n::way][: reach + 1]) for way in (-1, 1))
                if less >= MIN_END_SWING and more > MIN_SWING:
                    moments.append(vertex(times[n - 1 : n + 2], -lead[n - 1 : n + 2]))
    return sorted(moments)


def _fall(values: np.ndarray) -> float:
    """From the first value to the lowest that comes before any higher one."""
    return float(values[0] - values[np.maximum.accumulate(values) <= values[0]].min())
