"""Finds the widest strides of a followed walker, and the template that matches each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from shapewalk.kernels.chamfer import oriented_distance_transform
from shapewalk.kernels.outlines import edges_from_image
from shapewalk.keypose.following import Walk
from shapewalk.keypose.octave import Candidate, Octave
from shapewalk.keypose.suppression import Detection, frame_at, vertex
from shapewalk.keypose.templates import TemplateBank
from shapewalk.scene.camera import STILL, chain, inverse, moved
from shapewalk.scene.edges import MOVING_CONTRAST
from shapewalk.scene.plate import crop
from shapewalk.tracking.follower import Reading

STEP_S = 0.75  # Even a slow walker's next step comes within this.
AROUND_S = 0.42  # And the feet pass each other within this of the widest stride.
PEAK_S = 0.21  # The widest stride is the widest this far either way.
# In heights: the least gap between the legs, and how far it must close nearby. Standing legs make
# a gap of 0.1 at most. From an oblique view every other step looks narrow, so one that follows or
# leads a clear step needs less.
CLEAR_STEP, NARROW_STEP = (0.125, 0.05), (0.06, 0.012)
# Sines of headings. Head on, legs that part and close are not striding.
OBLIQUE, HEAD_ON = 0.55, 0.975
MIN_STEADINESS = 0.7  # The length of `_way`. Someone who turns on the spot has less.
USUAL_SPEED = 0.75  # Heights a second
FOCAL_LENGTH = 1.0  # A phone's, over the picture's longer side. Longer lenses err sideways.
# The network's log odds of a person, at their median around the peak: the least for any match, and
# the least for one of the usual cost. An animal's legs pass for a person's, but fit no template.
MIN_PERSON, USUAL_PERSON = 0.5, 2.0
USUAL_COST, ODDS_PER_COST = 0.52, 40.0
HEIGHT_PX, CROP_PX, SLACK_PX = 72, (88, 96), 4  # The person as matched, the crop, and the search.


class StrideFinder:
    """Turns walks into detections. `bank` holds the silhouettes that are to be matched."""

    def __init__(self, bank: TemplateBank) -> None:
        self._bank = bank
        self._views: dict[float, tuple[np.ndarray, Octave]] = {}

    def detections(self, walk: Walk) -> Iterator[Detection]:
        """Those that enough of the walk has been seen to judge, and that were not judged before."""
        readings = walk.readings
        times = np.array([reading.time for reading in readings])
        ready = (times > walk.judged_s) & (walk.ended | (times <= times[-1] - STEP_S))
        if not ready.any() or len(readings) < 3:
            return
        walk.judged_s = times[ready][-1]
        gaps = np.convolve(np.pad(walk.leg_gaps, 1, mode="edge"), (0.2, 0.6, 0.2), "valid")
        for n in (np.flatnonzero(ready[1:-1]) + 1).tolist():
            apart = np.abs(times - times[n])
            if gaps[n] < max(*gaps[apart <= PEAK_S], *gaps[n - 1 : n + 2]):
                continue
            near = [readings[k] for k in np.flatnonzero(apart <= AROUND_S)]
            person = np.median([reading.maps.person for reading in near])
            if person < MIN_PERSON or not _legs_in_view(readings[n]):
                continue
            way = _way([readings[k] for k in np.flatnonzero(apart <= STEP_S)])
            heading = float(np.degrees(np.angle(way)) % 360)
            if abs(way) >= MIN_STEADINESS and _is_step(gaps[n], gaps, apart, heading):
                time = vertex(times[n - 1 : n + 2], -gaps[n - 1 : n + 2])
                found = self._detection(readings, n, time, heading)
                if person >= USUAL_PERSON + ODDS_PER_COST * (found.cost - USUAL_COST):
                    yield found

    def _detection(
        self, readings: Sequence[Reading], peak: int, time: float, heading: float
    ) -> Detection:
        three = readings[peak - 1 : peak + 2]
        boxes = np.array([reading.maps.box for reading in three])
        x, y, width, height = (float(np.interp(time, [s.time for s in three], v)) for v in boxes.T)
        found = Candidate(*self._best_template(readings, peak, heading), (x, y, width, height))
        return replace(
            Detection.of(found, readings[peak].moment.frame),
            time=time,
            frame=frame_at(time, [(s.time, s.moment.frame.index) for s in three]),
            heading=heading,
        )

    def _best_template(
        self, readings: Sequence[Reading], peak: int, heading: float
    ) -> tuple[int, float]:
        """Eq. 3 for the nearest view's templates, on crops that travel with the walker."""
        templates, octave = self._view(heading)
        times = np.array([reading.time for reading in readings])
        side = self._bank.silhouettes // 2
        wanted = times[peak] + self._bank.gap_s * np.arange(-side, side + 1)
        step = readings[peak].maps.box[3] / HEIGHT_PX
        fields = []
        for n in np.abs(times - wanted[:, None]).argmin(axis=1):
            x, y, width, height = readings[n].maps.box
            origin = np.array([x + width / 2, y + height / 2]) - 0.5 - step * np.array(CROP_PX) / 2
            piece = crop(readings[n].moment.frame.image, origin, step, CROP_PX)
            edges = edges_from_image(piece, contrast=MOVING_CONTRAST)
            fields.append(oriented_distance_transform(*edges))
        x, y = CROP_PX[0] // 2, CROP_PX[1] // 2
        region = x - SLACK_PX, y - SLACK_PX, x + SLACK_PX, y + SLACK_PX
        found = octave.search(fields, max_cost=1, max_matches=1, region=region, exact=True)
        return int(templates[found[0].template]), found[0].cost

    def _view(self, heading: float) -> tuple[np.ndarray, Octave]:
        headings = self._bank.headings
        view = float(headings[np.cos(np.radians(headings - heading)).argmax()])
        if view not in self._views:
            templates = np.flatnonzero(headings == view)
            octave = Octave(self._bank.only(templates), np.array([HEIGHT_PX]))
            self._views[view] = templates, octave
        return self._views[view]


def _is_step(peak: float, gaps: np.ndarray, apart_s: np.ndarray, heading: float) -> bool:
    beside_a_step = gaps[apart_s <= STEP_S].max() >= 1.5 * CLEAR_STEP[0]
    sine = abs(np.sin(np.radians(heading)))
    least, swing = NARROW_STEP if beside_a_step and sine >= OBLIQUE else CLEAR_STEP
    return bool(
        sine < HEAD_ON and peak >= least and peak - gaps[apart_s <= AROUND_S].min() >= swing
    )


def _legs_in_view(reading: Reading) -> bool:
    x, y, width, height = reading.maps.box
    rows, columns = reading.moment.frame.image.shape[:2]
    return 0.2 * height <= x + width / 2 <= columns - 0.2 * height and y + 0.92 * height <= rows


def _way(readings: Sequence[Reading]) -> complex:
    """Where the body faces plus where it goes, each at most 1 long."""
    facing = np.exp(1j * np.radians([reading.maps.heading for reading in readings])).mean()
    travel = _travel(readings) / USUAL_SPEED
    return complex(facing + travel / max(abs(travel), 1))


def _travel(readings: Sequence[Reading]) -> complex:
    """Heights a second over the background: to the right, plus i times away from the camera."""
    ends, to_first = [], STILL
    for n, reading in enumerate(readings):
        to_first = chain([inverse(reading.moment.motion), to_first]) if n else STILL
        x, y, width, height = reading.maps.box
        ends.append(moved(np.array([[x + width / 2, y], [x + width / 2, y + height]]), to_first))
    top, bottom = np.swapaxes(ends, 0, 1)
    heights = np.linalg.norm(bottom - top, axis=1)
    times = [reading.time for reading in readings]
    across, growth = np.polyfit(times, np.column_stack([bottom[:, 0], np.log(heights)]), 1)[0]
    focal_px = FOCAL_LENGTH * max(readings[0].moment.frame.image.shape)
    return complex(across, -growth * focal_px) / float(heights.mean())
