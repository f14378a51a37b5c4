"""`LiveTracker`: the engine of `track`, fed by a camera."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from shapewalk.api.network import NetworkFile, open_network
from shapewalk.api.stream import Numbering
from shapewalk.errors import InputError
from shapewalk.gait.scale import check_scales
from shapewalk.results import Body, JointPaths
from shapewalk.scene.frames import WORKING_PIXELS
from shapewalk.scene.median_plates import MedianPlates
from shapewalk.tracking.fits import body_of
from shapewalk.tracking.reading import Reading
from shapewalk.tracking.timeline import MAX_RATE, Timeline
from shapewalk.tracking.tracker import PATIENCE_S, Tracker
from shapewalk.tracking.tracklet import Tracklet
from shapewalk.tracking.walkers import Recorder
from shapewalk.tracks import Track

WINDOW_S = 3.0  # Of a person's latest readings, on which their steps are measured
# The age at which a landing no longer moves with later frames, and the most time that a measuring
# is given beside the frames. A landing may just miss one, so the first and twice the second add up
# to under a second.
SETTLE_S, MEASURING_S = 0.4, 0.29
# After a landing, nothing is measured until the next is due: just over the shortest recent step.
DUE_STEPS, LONGEST_DUE_S = 1.1, 0.6
SAME_LANDING_S = 0.15  # Two windows place one landing this near; no two steps come so close.
HISTORY_S = 0.2  # A newcomer is followed back only this far, since the camera is waiting.
NICENESS = 10  # Where both share a core, frames then get nine tenths of it, and measuring the rest.


@dataclass(frozen=True, eq=False)
class LiveFrame:
    """The people in one frame, and the steps that have become known, as rows of `steps.csv`."""

    bodies: list[Body]
    steps: list[dict[str, Any]]


@dataclass(eq=False)
class _Person:
    number: int
    measured: float  # When their steps were last sent to be measured
    measuring: Future[Sequence[dict[str, Any]]] | None = None
    last_landing: float = -np.inf
    step_s: float = 0.0


class LiveTracker:
    """Tracks frames as they arrive, at `fps`.

    `height`, `focal` and `belt_speed` are as for `Track.gait`, and apply to everyone in view. With
    `keep_tracks=False` memory stays flat, and `close` gives nothing. The rest is as for `track`.
    """

    def __init__(
        self,
        *,
        fps: float,
        height: float | None = None,
        focal: float | None = None,
        belt_speed: float | None = None,
        region: Sequence[float] | None = None,
        rotate: int = 0,
        mirror: bool = False,
        network: NetworkFile = None,
        keep_tracks: bool = True,
    ) -> None:
        check_scales(height, focal, None, belt_speed)
        options: dict[str, Any] = {"fps": fps, "rotate": rotate, "mirror": mirror}
        rate = Numbering(np.zeros((1, 1), np.uint8), **options).fps  # Refuses bad ones now
        self._options = options | {"region": region}
        self._gait = partial(Track.gait, height=height, focal=focal, belt_speed=belt_speed)
        self._window, self._keep_tracks = round(WINDOW_S * min(rate, MAX_RATE)) + 1, keep_tracks
        self._patience_s = MEASURING_S - 1 / min(rate, MAX_RATE)
        self._plates = MedianPlates(lookahead_s=0)
        self._tracker = Tracker(open_network(network), history_s=HISTORY_S)
        self._numbering: Numbering | None = None
        self._recorder = Recorder(Timeline((0, 0)))
        self._people: dict[Tracklet, _Person] = {}
        self._tracks: list[Track] = []
        self._frames = self._numbered = 0
        self._latest: list[Body] = []
        self._pool, self._closed = ThreadPoolExecutor(1, "shapewalk", _give_way), False
        import_module("scipy.optimize")  # Now, rather than while a frame waits

    def push(self, frame: np.ndarray) -> LiveFrame:
        """Take the next BGR or grey image. Its bodies come from this frame alone, unsmoothed."""
        if self._closed:
            raise InputError("This LiveTracker is closed; make another.")
        if self._numbering is None:
            self._numbering = Numbering(frame, **self._options)
            self._recorder = Recorder(Timeline(self._numbering.size))
        numbered = self._numbering.frame(self._frames, frame, WORKING_PIXELS)
        self._frames += 1
        if not self._recorder.timeline.admits(numbered):
            return LiveFrame(self._latest, [])
        self._latest, steps = [], []
        for update in map(self._tracker.update, self._plates.push(numbered)):
            self._recorder.add(update)
            self._latest = [
                body_of(seen.frame, seen.maps, seen.parts, self._person(tracklet, seen).number)
                for tracklet, readings in update.readings.items()
                for seen in readings
                if tracklet in update.people and seen.frame is update.frame and seen.parts
            ]
            for tracklet in update.ended:
                self._finish(tracklet)
        for tracklet in self._people:
            steps += self._new_steps(tracklet, numbered.time)
        if not self._keep_tracks:
            self._recorder.keep_last(self._window, numbered.time - PATIENCE_S)
        return LiveFrame(self._latest, steps)

    def close(self) -> list[Track]:
        """The whole track of each person who walked, under the number that their bodies had."""
        self._closed = True
        self._pool.shutdown(cancel_futures=True)
        for tracklet in list(self._recorder.recordings):
            self._finish(tracklet)
        return sorted(self._tracks, key=lambda track: track.number)

    def _person(self, tracklet: Tracklet, seen: Reading) -> _Person:
        if tracklet not in self._people:
            self._numbered += 1
            self._people[tracklet] = _Person(self._numbered, measured=seen.frame.time)
        return self._people[tracklet]

    def _finish(self, tracklet: Tracklet) -> None:
        person = self._people.pop(tracklet, None)
        if not person or not self._keep_tracks:
            del self._recorder.recordings[tracklet]
        elif walk := self._recorder.finish(tracklet, person.number):
            self._tracks.append(Track(**walk._asdict()))

    def _new_steps(self, tracklet: Tracklet, now: float) -> list[dict[str, Any]]:
        """Steps are measured on another thread, but collected at a set frame, so runs repeat."""
        person = self._people[tracklet]
        if now - person.measured <= self._patience_s:
            return []
        rows = []
        if person.measuring:
            first, last = person.last_landing + SAME_LANDING_S, person.measured - SETTLE_S
            steps, person.measuring = person.measuring.result(), None
            rows = [row for row in steps if first < row["heel_strike"] <= last]
            person.last_landing = rows[-1]["heel_strike"] if rows else person.last_landing
            person.step_s = min(filter(None, (row["step_time"] for row in steps)), default=0)
        if now - SETTLE_S >= person.last_landing + min(DUE_STEPS * person.step_s, LONGEST_DUE_S):
            recent = self._recorder.recent(tracklet, self._window)
            person.measured = now
            person.measuring = self._pool.submit(self._steps, person.number, recent)
        return rows

    def _steps(
        self, number: int, recent: Callable[[], JointPaths | None]
    ) -> Sequence[dict[str, Any]]:
        if not (paths := recent()):
            return []
        return self._gait(Track(number=number, bodies=(), paths=paths, key_poses=())).steps


def _give_way() -> None:
    if sys.platform == "linux":  # Elsewhere it would lower the whole process, not this thread.
        os.nice(NICENESS)
