"""From frames to tracks: find, link, fit, smooth."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from shapewalk.body.motion import both, middle
from shapewalk.keypose.hints import TemplateHints
from shapewalk.keypose.templates import shipped_templates
from shapewalk.results import JointPaths, KeyPose
from shapewalk.scene.camera import focal_px
from shapewalk.scene.frames import FrameSource
from shapewalk.scene.plate import with_plates
from shapewalk.tracking.key_poses import widest_moments
from shapewalk.tracking.linking import Linker, Tracklet
from shapewalk.tracking.outlines import Bodies
from shapewalk.tracking.paths import joint_paths
from shapewalk.tracking.people import WORKING_PIXELS
from shapewalk.tracking.sighting import Sighting, sighting_of
from shapewalk.tracking.timeline import Timeline, camera_shifts
from shapewalk.tracks import Track

TEMPLATE_GAP_S = 0.35  # Between template searches of the whole frame, while nobody is followed
MIN_DURATION_S, MIN_SIGHTINGS = 0.3, 4
# Signs of walking, in heights: the ankles' swing, the way travelled, and growth on coming nearer.
MIN_SWING, MIN_TRAVEL, MIN_GROWTH = 0.1, 0.3, 0.15


def follow_people(frames: FrameSource, *, threads: int = 1) -> Iterator[Track]:
    """Each person who walks, numbered from 1 in the order that they are found."""
    lens = getattr(frames, "focal_35mm", None)
    timeline = Timeline(frames.size, lens and focal_px(lens, frames.size))
    numbers = itertools.count(1)
    for sightings in _sightings_of_each(frames, timeline, threads):
        if _lasts(sightings):
            paths, exchanged = joint_paths(sightings, timeline)
            if _walks(sightings, paths):
                yield _track(next(numbers), sightings, paths, exchanged)


def _sightings_of_each(
    frames: FrameSource, timeline: Timeline, threads: int
) -> Iterator[list[Sighting]]:
    moments = with_plates(timeline.thinned(frames.read(max_pixels=WORKING_PIXELS)))
    linker = Linker(hints=TemplateHints(shipped_templates(), TEMPLATE_GAP_S), threads=threads)
    trails: dict[Tracklet, list[Sighting]] = {}
    ended: dict[Tracklet, bool] = {}  # Whether each was a person
    for news in linker.follow(timeline.watched(moments)):
        for trail, readings in news.readings.items():
            trails.setdefault(trail, []).extend(filter(None, map(sighting_of, readings)))
        ended |= {trail: trail in news.people for trail in news.ended}
        while trails and (first := next(iter(trails))) in ended:
            sightings = trails.pop(first)
            if ended.pop(first):
                yield sightings


def _lasts(sightings: Sequence[Sighting]) -> bool:
    return (
        len(sightings) >= MIN_SIGHTINGS and sightings[-1].time - sightings[0].time >= MIN_DURATION_S
    )


def _walks(sightings: Sequence[Sighting], paths: JointPaths) -> bool:
    heights = np.array([sighting.box[3] for sighting in sightings])
    gap = np.diff(both(paths.positions, "ankle")[..., 0], axis=1)
    hips = middle(paths.positions, "hip")
    way = (hips - camera_shifts(paths.to_still, np.nan_to_num(hips)))[:, 0]
    signs = ((gap, MIN_SWING), (way, MIN_TRAVEL), (heights, MIN_GROWTH))
    return any(_span(values) > least * np.median(heights) for values, least in signs)


def _span(values: np.ndarray) -> float:
    """The range of the values that are known, but for a few strays."""
    known = values[np.isfinite(values)]
    return float(np.ptp(np.percentile(known, [5, 95]))) if known.size else 0.0


def _track(
    number: int, sightings: Sequence[Sighting], paths: JointPaths, exchanged: np.ndarray
) -> Track:
    times = np.array([sighting.time for sighting in sightings])
    boxes = np.array([sighting.box for sighting in sightings])

    def boxes_at(wanted: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(wanted, times, side) for side in boxes.T])

    nearest = _nearest(times, paths.times)
    moves = boxes_at(paths.times) - boxes[nearest]
    bodies = Bodies(
        track=number,
        paths=paths,
        outlines=[sightings[n].outline for n in nearest],
        shifts=moves[:, :2] + moves[:, 2:] / 2,
        exchanged=exchanged[nearest],
        confidences=0.5 + 0.5 * np.tanh([sightings[n].person / 2 for n in nearest]),
    )
    widest = np.array(widest_moments(paths, float(np.median(boxes[:, 3]))))
    key_poses = [
        KeyPose(
            frame=int(paths.frames[n]),
            time=time,
            box=bodies[n].box,
            heading=float(paths.headings[n]),
            cost=float(1 / (1 + np.exp(sightings[nearest[n]].person))),
            track=number,
        )
        for time, n in zip(widest.tolist(), _nearest(paths.times, widest).tolist(), strict=True)
    ]
    return Track(number=number, bodies=bodies, paths=paths, key_poses=key_poses)


def _nearest(times: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.searchsorted((times[1:] + times[:-1]) / 2, wanted)
