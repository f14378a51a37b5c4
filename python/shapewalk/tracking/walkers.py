"""From the tracker's updates to each walker's bodies, joint paths and key poses."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shapewalk.body.motion import both, middle
from shapewalk.keypose.recognition import Recogniser
from shapewalk.network.inference import PartNetwork
from shapewalk.results import Body, JointPaths, KeyPose
from shapewalk.scene.camera import focal_px
from shapewalk.scene.frames import WORKING_PIXELS, Frame, FrameSource
from shapewalk.tracking.key_poses import KeyPoses
from shapewalk.tracking.outlines import Bodies
from shapewalk.tracking.paths import joint_paths
from shapewalk.tracking.reading import probability
from shapewalk.tracking.recording import Recording
from shapewalk.tracking.smoothing import nearest
from shapewalk.tracking.timeline import Timeline, camera_shifts
from shapewalk.tracking.tracker import Update, updates
from shapewalk.tracking.tracklet import Tracklet

MIN_DURATION_S, MIN_READINGS = 0.3, 4
# Signs of walking, in heights: the ankles' swing across the picture and, head on, up and down it;
# the way travelled; and growth on coming nearer.
MIN_SWINGS, MIN_TRAVEL, MIN_GROWTH = (0.1, 0.05), 0.3, 0.07


class Walk(NamedTuple):
    """What tracking knows of one person: the fields of a `Track`."""

    number: int
    bodies: Sequence[Body]
    paths: JointPaths
    key_poses: Sequence[KeyPose]


def follow_walkers(
    network: PartNetwork,
    frames: FrameSource,
    *,
    recogniser: Recogniser | None = None,
    max_pixels: int = WORKING_PIXELS,
    threads: int = 1,
) -> Iterator[Walk]:
    """Each person who walks, numbered from 1 in the order that they are found."""
    lens = frames.focal_35mm and focal_px(frames.focal_35mm, frames.size)
    recorder, number = Recorder(Timeline(frames.size, lens), recogniser), 1
    admitted = _admitted(frames.read(max_pixels=max_pixels), recorder.timeline)
    ended: set[Tracklet] = set()
    for update in itertools.chain(updates(network, admitted, threads, outlined=True), [None]):
        if update:
            recorder.add(update)
        ended.update(update.ended if update else recorder.recordings)
        for tracklet in list(itertools.takewhile(ended.__contains__, recorder.recordings)):
            ended.remove(tracklet)
            if walk := recorder.finish(tracklet, number):
                number += 1
                yield walk


def _admitted(frames: Iterable[Frame], timeline: Timeline) -> Iterator[Frame]:
    """And the last frame in any case, so that every other lies between two that are read."""
    skipped = None
    for frame in frames:
        skipped = None if timeline.admits(frame) else frame
        if not skipped:
            yield frame
    if skipped:
        yield skipped


class Recorder:
    """Keeps each tracklet's readings until it is finished."""

    def __init__(self, timeline: Timeline, recogniser: Recogniser | None = None) -> None:
        self.timeline, self._recogniser = timeline, recogniser or Recogniser()
        self.recordings: dict[Tracklet, Recording] = {}

    def add(self, update: Update) -> None:
        self.timeline.watch(update.frame)
        for tracklet, readings in update.readings.items():
            recording = self.recordings.setdefault(tracklet, Recording())
            recording.is_person = tracklet in update.people
            for reading in readings:
                if reading.parts:
                    recording.add(reading)

    def recent(self, tracklet: Tracklet, count: int) -> Callable[[], JointPaths | None]:
        """What gives, on any thread, the paths of its last so many readings if they show a walk."""
        rows = self.recordings[tracklet].rows(count)
        timeline = self.timeline.since(rows["time"].min(initial=np.inf))

        def walking_paths() -> JointPaths | None:
            paths = joint_paths(rows, timeline)[0] if _lasts(rows) else None
            return paths if paths and _walks(rows, paths) else None

        return walking_paths

    def keep_last(self, count: int, since: float) -> None:
        """Forget each tracklet's earlier readings, and frames before both them and `since`."""
        for recording in self.recordings.values():
            recording.keep_last(count)
            since = recording.rows()["time"].min(initial=since)
        self.timeline = self.timeline.since(since)

    def finish(self, tracklet: Tracklet, number: int) -> Walk | None:
        """Let a tracklet go. It makes a walk if it was a person who walked."""
        recording = self.recordings.pop(tracklet)
        rows = recording.rows()
        if not recording.is_person or not _lasts(rows):
            return None
        paths, exchanged = joint_paths(rows, self.timeline)
        if not _walks(rows, paths):
            return None
        read = nearest(rows["time"], paths.times)
        boxes = np.column_stack([np.interp(paths.times, rows["time"], s) for s in rows["box"].T])
        moves = boxes - rows["box"][read]
        bodies = Bodies(
            track=number,
            paths=paths,
            outlines=[recording.outlines[n] for n in read],
            shifts=moves[:, :2] + moves[:, 2:] / 2,
            exchanged=exchanged[read],
            confidences=probability(rows["person"][read]),
        )
        return Walk(number, bodies, paths, KeyPoses(paths, bodies, boxes[:, 3], self._recogniser))


def _lasts(rows: np.ndarray) -> bool:
    return len(rows) >= MIN_READINGS and bool(np.ptp(rows["time"]) >= MIN_DURATION_S)


def _walks(rows: np.ndarray, paths: JointPaths) -> bool:
    heights, hips = rows["box"][:, 3], middle(paths.positions, "hip")
    gaps = np.diff(both(paths.positions, "ankle"), axis=1)[:, 0]
    way = (hips - camera_shifts(paths.to_still, np.nan_to_num(hips)))[:, 0]
    signs = (*zip(gaps.T, MIN_SWINGS, strict=True), (way, MIN_TRAVEL), (heights, MIN_GROWTH))
    return any(_span(values) > least * np.median(heights) for values, least in signs)


def _span(values: np.ndarray) -> float:
    """The range of the values that are known, but for a few strays."""
    known = values[np.isfinite(values)]
    return float(np.ptp(np.percentile(known, [5, 95]))) if known.size else 0.0
