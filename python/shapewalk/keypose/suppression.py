"""One detection for each person and moment: eq. 5 of Dimitrijevic, Lepetit and Fua (2006)."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shapewalk.keypose.octave import Candidate
from shapewalk.results import Box
from shapewalk.scene.frames import Frame

SAME_MOMENT_S = 0.3  # Eq. 5's δt. The quickest walkers' steps are 0.4 s apart.
SAME_PLACE = (0.35, 0.5)  # Eq. 5's area, in heights: across, as far as a walker gets in δt.


@dataclass(frozen=True, kw_only=True)
class Detection:
    """A match in a clip, with its box as displayed."""

    frame: int
    time: float
    box: Box
    cost: float
    template: int

    @classmethod
    def of(cls, candidate: Candidate, frame: Frame) -> Self:
        x, y = (frame.displayed(np.array(candidate.box[:2]) - 0.5) + 0.5).tolist()
        return cls(
            frame=frame.index,
            time=frame.time,
            box=(x, y, candidate.box[2] * frame.scale, candidate.box[3] * frame.scale),
            cost=candidate.cost,
            template=candidate.template,
        )


def same_place(a: Box, b: Box) -> bool:
    """Compares centres, since corners differ with the size."""
    height = max(a[3], b[3])
    return all(
        abs(a[axis] + a[axis + 2] / 2 - b[axis] - b[axis + 2] / 2) < reach * height
        for axis, reach in enumerate(SAME_PLACE)
    )


def best_in_each_place(candidates: Iterable[Candidate], frame: Frame) -> list[Detection]:
    """Eq. 5 within one frame."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.cost):
        if not any(same_place(candidate.box, other.box) for other in kept):
            kept.append(candidate)
    return [Detection.of(candidate, frame) for candidate in kept]


def suppress(detections: Iterable[Detection]) -> list[list[Detection]]:
    """In order of time, each that has no better one nearby, followed by those near it."""
    ordered = sorted(detections, key=lambda detection: detection.time)
    times = [detection.time for detection in ordered]
    kept = []
    for each in ordered:
        first = bisect_right(times, each.time - SAME_MOMENT_S)
        during = ordered[first : bisect_left(times, each.time + SAME_MOMENT_S)]
        near = [other for other in during if same_place(other.box, each.box)]
        if min(near, key=lambda other: other.cost) is each:
            kept.append([each, *near])
    return kept


def between_frames(best: Detection, *near: Detection) -> Detection:
    """At the lowest point of a parabola through the costs of this frame and those beside it."""
    earlier = [each for each in near if each.time < best.time]
    later = [each for each in near if each.time > best.time]
    if not earlier or not later:
        return best
    three = earlier[-1], best, later[0]
    time = vertex(np.array([each.time for each in three]), np.array([each.cost for each in three]))
    return replace(best, time=time, frame=frame_at(time, [(d.time, d.frame) for d in three]))


def vertex(times: np.ndarray, costs: np.ndarray) -> float:
    """The lowest point of the parabola through three costs, no further than halfway to a side."""
    halfway, slopes = (times[1:] + times[:-1]) / 2, np.diff(costs) / np.diff(times)
    return float(np.interp(0, slopes, halfway) if slopes[0] < slopes[1] else times[1])


def frame_at(time: float, known: list[tuple[float, int]]) -> int:
    """The number of the frame nearest to `time`, from the times and numbers of some around it."""
    times, frames = zip(*known, strict=True)
    return round(float(np.interp(time, times, frames)))
