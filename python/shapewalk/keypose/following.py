"""Follows each proposed walker with the part network, for as long as it sees a person there."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from shapewalk.body.results import Box
from shapewalk.keypose.candidates import search_moment
from shapewalk.keypose.templates import TemplateBank
from shapewalk.scene.camera import inverse, moved
from shapewalk.scene.edges import Neighbour
from shapewalk.scene.part_maps import PartMaps
from shapewalk.scene.people import LIKELY, Lookout, is_apart, overlap, settle
from shapewalk.scene.plate import Moment

SEARCH_GAP_S = 0.23  # Twice a step, so that one search falls near the widest stride.
MEMORY_S = 1.6  # How far back a newcomer is traced, and how long a walk keeps its frames.
MAX_DOUBTS = 2  # Sightings in a row, as behind a pole, that a walk survives.
MAX_WALKS = 24
MIN_AREA = 0.06  # Of a height squared. A whole body covers 0.15; a crop off the picture, nothing.
LEG_BAND = 0.22  # The share of a height that lies below the knees.


@dataclass(eq=False)
class Sighting:
    moment: Moment
    maps: PartMaps
    sure: bool = True

    @property
    def time(self) -> float:
        return self.moment.frame.time

    @property
    def area(self) -> float:
        return np.count_nonzero(self.maps.foreground > 0) * (self.maps.step / self.maps.box[3]) ** 2

    @cached_property
    def leg_gap(self) -> float:
        """Twice the sideways spread of the foreground below the knees, in heights.

        That is the gap between the ankles, found with no need to tell one leg from the other.
        """
        _, y, _, height = self.maps.box
        knees = (y + (1 - LEG_BAND) * height - self.maps.origin[1]) / self.maps.step
        odds = self.maps.foreground[max(round(knees), 0) :]
        weights = np.clip(0.5 + odds / 4, 0, 1).sum(axis=0)
        if not weights.any():
            return 0.0
        spread = np.sqrt(np.cov(np.arange(len(weights)), aweights=weights, ddof=0))
        return float(2 * spread * self.maps.step / height)


@dataclass(eq=False)
class Walk:
    """One person's latest sightings, a moment apart."""

    sightings: list[Sighting]
    doubts: int = 0
    ended: bool = False
    judged_s: float = -np.inf  # Key poses have been sought up to this time.
    pace: np.ndarray = field(default_factory=lambda: np.zeros(2))  # Over the background, a moment

    def look(self, moment: Moment, motion: np.ndarray) -> Sighting:
        """Read the next moment, to which the camera moved by `motion`."""
        box = self.sightings[-1].maps.box
        height = float(np.median([each.maps.box[3] for each in self.sightings[-3:]]))
        carried = moved(_centre(box), motion)
        x, y = carried + self.pace - (box[2] / 2, height / 2)
        maps = settle(moment.frame.image, (x, y, box[2], height), moment.plate, looks=2)
        if maps.person > LIKELY:
            self.pace = 0.6 * self.pace + 0.4 * (_centre(maps.box) - carried) * (1, 0)
        return Sighting(moment, maps)

    def take(self, sighting: Sighting, others: Iterable[PartMaps]) -> None:
        """Go on with this sighting, or end if the person is lost or is one of the `others`."""
        last, maps = self.sightings[-1].maps, sighting.maps
        sighting.sure = maps.person > LIKELY and sighting.area > MIN_AREA and is_apart(maps, others)
        self.doubts = 0 if sighting.sure else self.doubts + 1
        self.ended = self.doubts > MAX_DOUBTS or overlap(last.box, maps.box) < 0.1
        if not self.ended:
            self.sightings.append(sighting)


def follow_walks(
    moments: Iterable[Moment], bank: TemplateBank, each: Callable = map
) -> Iterator[Walk]:
    """Every walk again at each moment that adds to it, and a last time when it has `ended`."""
    lookout, searched_s = Lookout(), -np.inf
    recent: deque[Moment] = deque()
    walks: list[Walk] = []
    for moment in moments:
        now = moment.frame.time
        recent.append(moment)
        while len(recent) > 3 and now - recent[0].frame.time > MEMORY_S:
            recent.popleft()
        if len(recent) >= 3 and now - searched_s >= SEARCH_GAP_S and len(walks) < MAX_WALKS:
            searched_s = now
            walks += _new_walks(recent, walks, lookout, bank)

        sightings = each(Walk.look, walks, [moment] * len(walks), [moment.motion] * len(walks))
        taken: list[PartMaps] = []
        for walk, sighting in sorted(zip(walks, sightings, strict=True), key=_surest_first):
            walk.take(sighting, taken)
            taken += [sighting.maps] * (not walk.doubts)
            yield walk
            del walk.sightings[: -len(recent)]
        walks = [walk for walk in walks if not walk.ended]
    for walk in walks:
        walk.ended = True
        yield walk


def _new_walks(
    recent: Sequence[Moment], walks: list[Walk], lookout: Lookout, bank: TemplateBank
) -> list[Walk]:
    """Those who are new at the last moment but one, each traced back from there."""
    before, moment, after = recent[-3], recent[-2], recent[-1]
    known = [walk.sightings[-1].maps for walk in walks]
    candidates = search_moment(
        moment.frame.image,
        Neighbour(before.frame.image, inverse(moment.motion)),
        Neighbour(after.frame.image, after.motion),
        bank,
        known=[maps.box for maps in known],
    )
    found = []
    for maps in lookout.newcomers(moment, known, [each.box for each in candidates[:3]]):
        back = Walk([Sighting(moment, maps)])
        for earlier in islice(reversed(recent), 2, None):
            sighting = back.look(earlier, inverse(back.sightings[-1].moment.motion))
            back.take(sighting, [s.maps for w in walks for s in w.sightings if s.moment is earlier])
            if back.ended:
                break
        found.append(Walk(back.sightings[::-1], pace=-back.pace))
    return found


def _surest_first(pair: tuple[Walk, Sighting]) -> tuple[int, float]:
    return pair[0].doubts, -pair[1].maps.person


def _centre(box: Box) -> np.ndarray:
    return np.array([box[0] + box[2] / 2, box[1] + box[3] / 2])
