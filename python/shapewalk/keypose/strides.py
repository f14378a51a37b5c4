"""Finds the widest strides of a followed walker, and the template that matches each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from shapewalk.body.anatomy import DEPTHS, VIEW_JOINT_INDEX
from shapewalk.kernels.chamfer import oriented_distance_transform
from shapewalk.kernels.outlines import edges_from_image
from shapewalk.keypose.following import Sighting, Walk
from shapewalk.keypose.octave import Candidate, Octave
from shapewalk.keypose.suppression import Detection, frame_at, vertex
from shapewalk.keypose.templates import TemplateBank
from shapewalk.scene.edges import MOVING_CONTRAST
from shapewalk.scene.plate import piece_of

AROUND_S = 0.42  # The feet pass each other within this of the widest stride, even at a slow walk.
PEAK_S = 0.21  # The widest stride is the widest this far either way.
MIN_GAP = 0.11  # Heights between the ankles. Standing feet are closer.
MIN_SWING = 0.07  # Heights by which that gap closes, on one side of the peak at least.
MIN_PERSON = 2.0  # The network's log odds, at their median around the peak.
HEIGHT_PX, CROP_PX, SLACK_PX = 72, (88, 96), 4  # The person as matched, the crop, and the search.
FEET = [[VIEW_JOINT_INDEX[f"{d}_{name}"] for name in ("ankle", "heel", "toe")] for d in DEPTHS]


class StrideFinder:
    """Turns walks into detections. `bank` holds the silhouettes that are to be matched."""

    def __init__(self, bank: TemplateBank) -> None:
        self._bank = bank
        self._views: dict[float, tuple[np.ndarray, Octave]] = {}

    def detections(self, walk: Walk) -> Iterator[Detection]:
        """Those that enough of the walk has been seen to judge, and that were not judged before."""
        sightings = walk.sightings
        times = np.array([sighting.time for sighting in sightings])
        ready = (times > walk.judged_s) & (walk.ended | (times <= times[-1] - AROUND_S))
        if not ready.any():
            return
        walk.judged_s = times[ready][-1]
        gaps = _ankle_gaps(sightings)
        for n in (np.flatnonzero(ready[1:-1]) + 1).tolist():
            around = np.abs(times - times[n]) <= AROUND_S
            near = [sightings[k] for k in np.flatnonzero(around)]
            person = np.median([sighting.maps.person for sighting in near])
            if person < MIN_PERSON or not _is_widest(n, times, gaps, around):
                continue
            heading = _heading(near)
            template, cost = self._best_template(sightings, n, heading)
            time = vertex(times[n - 1 : n + 2], -gaps[n - 1 : n + 2])
            frame = frame_at(time, [(s.time, s.moment.frame.index) for s in near])
            box = [
                np.interp(time, times, side) for side in np.array([s.maps.box for s in sightings]).T
            ]
            found = Candidate(template, cost, (box[0], box[1], box[2], box[3]))
            detection = Detection.of(found, sightings[n].moment.frame)
            yield replace(detection, time=time, frame=frame, heading=heading)

    def _best_template(
        self, sightings: Sequence[Sighting], peak: int, heading: float
    ) -> tuple[int, float]:
        """Eq. 3 for the nearest view's templates, on crops that travel with the walker."""
        templates, octave = self._view(heading)
        times = np.array([sighting.time for sighting in sightings])
        side = self._bank.silhouettes // 2
        wanted = times[peak] + self._bank.gap_s * np.arange(-side, side + 1)
        step = sightings[peak].maps.box[3] / HEIGHT_PX
        fields = []
        for n in np.abs(times - wanted[:, None]).argmin(axis=1):
            x, y, width, height = sightings[n].maps.box
            origin = np.array([x + width / 2, y + height / 2]) - 0.5 - step * np.array(CROP_PX) / 2
            crop = piece_of(sightings[n].moment.frame.image, origin, step, CROP_PX)
            edges = edges_from_image(crop, contrast=MOVING_CONTRAST)
            fields.append(oriented_distance_transform(*edges))
        x, y = CROP_PX[0] // 2, CROP_PX[1] // 2
        region = x - SLACK_PX, y - SLACK_PX, x + SLACK_PX, y + SLACK_PX
        found = octave.search(fields, max_cost=1, max_matches=1, region=region, exact=True)
        return (int(templates[found[0].template]), found[0].cost) if found else (templates[0], 1.0)

    def _view(self, heading: float) -> tuple[np.ndarray, Octave]:
        headings = self._bank.headings
        view = float(headings[np.cos(np.radians(headings - heading)).argmax()])
        if view not in self._views:
            templates = np.flatnonzero(headings == view)
            octave = Octave(self._bank.only(templates), np.array([HEIGHT_PX]))
            self._views[view] = templates, octave
        return self._views[view]


def _ankle_gaps(sightings: Sequence[Sighting]) -> np.ndarray:
    """Across the picture, in heights. Each foot's three joints err less than its ankle alone."""
    feet = np.array([sighting.maps.joints[FEET, 0] for sighting in sightings]) @ (0.6, 0.2, 0.2)
    height = np.median([sighting.maps.box[3] for sighting in sightings])
    return np.abs(feet[:, 0] - feet[:, 1]) / height


def _is_widest(n: int, times: np.ndarray, gaps: np.ndarray, around: np.ndarray) -> bool:
    if gaps[n] < max(MIN_GAP, *gaps[np.abs(times - times[n]) <= PEAK_S], *gaps[n - 1 : n + 2]):
        return False
    return bool(gaps[n] - gaps[around].min() >= MIN_SWING)


def _heading(sightings: Sequence[Sighting]) -> float:
    votes = np.exp(1j * np.radians([sighting.maps.heading for sighting in sightings]))
    return float(np.degrees(np.angle(votes.sum())) % 360)
