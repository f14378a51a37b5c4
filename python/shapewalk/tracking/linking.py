"""Links what each frame shows into trails, one a person, through crossings and short absences."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from shapewalk.body.results import Box
from shapewalk.keypose import search_moment
from shapewalk.keypose.templates import shipped_templates
from shapewalk.scene.camera import chain, inverse
from shapewalk.scene.edges import Neighbour
from shapewalk.scene.part_maps import PartMaps
from shapewalk.scene.people import SAME_PERSON, Lookout, is_apart, overlap
from shapewalk.scene.plate import LOOKAHEAD_BYTES, Moment
from shapewalk.tracking.follower import MAX_MISMATCH, Follower
from shapewalk.tracking.sighting import Sighting, sighting_of

SEARCH_GAP_S = 0.2  # Between searches for newcomers, who are then followed back in time
KEY_POSE_GAP_S = 0.35  # Between template searches; three times this once somebody is followed
NEIGHBOUR_S = 0.075  # To the frames that tell a template search what moves
HISTORY_S = 1.5  # How far back
LOOK_AGAIN_S = 0.3  # After this long unseen, a person is only looked for with each search
PATIENCE_S = 2.0  # After this long, their trail ends. Passing behind someone takes about 1 s.


@dataclass(eq=False)
class Trail:
    """One person's sightings in order of time."""

    follower: Follower
    sightings: list[Sighting | None] = field(default_factory=list)
    until: float = -np.inf
    ended: bool = False


class Linker:
    """Follows everybody through one clip."""

    def __init__(self) -> None:
        self._lookout = Lookout()
        self._trails: list[Trail] = []
        self._history: deque[tuple[Moment, list[Box]]] = deque()
        self._next_search = self._last_key_pose_search = -np.inf

    def trails(self, moments: Iterable[Moment]) -> Iterator[Trail]:
        """Each trail once it has ended, in the order that they were found."""
        for moment in moments:
            self._step(moment)
            while self._trails and self._trails[0].ended:
                yield self._trails.pop(0)
        yield from self._trails

    def _step(self, moment: Moment) -> None:
        frame = moment.frame
        searching = frame.time >= self._next_search
        for trail in self._open():
            trail.follower.advance(frame.time, moment.motion)
            trail.ended = trail.follower.unseen_s > PATIENCE_S
        found = self._follow(moment, searching)
        if searching:
            self._next_search = frame.time + 0.99 * SEARCH_GAP_S
            known = list(found.values())
            newcomers = self._lookout.newcomers(moment, known, self._key_poses(moment, known))
            lost = [trail for trail in self._open() if trail not in found]
            found |= self._recognise(moment, newcomers, lost)
        for trail, maps in found.items():
            if trail.follower.unseen_s:
                trail.follower.accept(moment, maps)
            self._follow_back(trail, moment)
            trail.sightings.append(sighting_of(moment, maps))
            trail.until = frame.time
        self._history.append((moment, [maps.box for maps in found.values()]))
        while (
            frame.time - self._history[0][0].frame.time > HISTORY_S
            or (len(self._history) - 1) * frame.image.nbytes > LOOKAHEAD_BYTES / 2
        ):
            self._history.popleft()

    def _key_poses(self, moment: Moment, known: list[PartMaps]) -> list[Box]:
        """Where the templates match a moment ago. They need no plate, so a treadmill suits them."""
        now, past = moment.frame.time, [earlier for earlier, _ in self._history] + [moment]
        times = np.array([earlier.frame.time for earlier in past])
        first, mid = np.searchsorted(times, now - NEIGHBOUR_S * np.array([2, 1]), "right") - 1
        gap_s = KEY_POSE_GAP_S * (3 if known else 1)
        if not 0 <= first < mid or now - self._last_key_pose_search < gap_s:
            return []
        self._last_key_pose_search = now
        motions = [earlier.motion for earlier in past]
        candidates = search_moment(
            past[mid].frame.image,
            Neighbour(past[first].frame.image, inverse(chain(motions[first + 1 : mid + 1]))),
            Neighbour(moment.frame.image, chain(motions[mid + 1 :])),
            shipped_templates(),
            known=[maps.box for maps in known],
        )
        return [candidate.box for candidate in candidates[:2]]

    def _open(self) -> list[Trail]:
        return [trail for trail in self._trails if not trail.ended]

    def _follow(self, moment: Moment, searching: bool) -> dict[Trail, PartMaps]:
        """Look for each person where expected. Two that land on one body: the likelier keeps it."""
        looks = [
            (look, trail)
            for trail in self._open()
            if (searching or trail.follower.unseen_s < LOOK_AGAIN_S)
            and trail.follower.is_in(moment.frame.image)
            and (look := trail.follower.look(moment))
        ]
        found: dict[Trail, PartMaps] = {}
        for (_, maps), trail in sorted(looks, key=lambda pair: pair[0][0] + _doubt(pair[1])):
            if is_apart(maps, found.values()):
                found[trail] = maps
        return found

    def _recognise(
        self, moment: Moment, newcomers: list[PartMaps], lost: list[Trail]
    ) -> dict[Trail, PartMaps]:
        """Give newcomers to the lost trails that they match, best first, and the rest new ones."""
        pairs = [
            (trail.follower.mismatch(moment, maps), trail, maps)
            for trail in lost
            for maps in newcomers
        ]
        found: dict[Trail, PartMaps] = {}
        for mismatch, trail, maps in sorted(pairs, key=lambda pair: pair[0]):
            if mismatch < MAX_MISMATCH and trail not in found and maps not in found.values():
                found[trail] = maps
        for maps in newcomers:
            if maps not in found.values():
                self._trails.append(Trail(Follower(moment, maps)))
                found[self._trails[-1]] = maps
        return found

    def _follow_back(self, trail: Trail, moment: Moment) -> None:
        """Fill in the frames before this one, as far as the trail's last sighting."""
        follower, later, earlier = trail.follower.twin(), moment, []
        for past, taken in reversed(self._history):
            if past.frame.time <= trail.until:
                break
            follower.advance(past.frame.time, inverse(later.motion))
            later = past
            if follower.unseen_s > LOOK_AGAIN_S / 2 or not follower.is_in(past.frame.image):
                break
            look = follower.look(past)
            if look and all(overlap(look[1].box, box) < SAME_PERSON for box in taken):
                follower.accept(past, look[1])
                taken.append(look[1].box)
                earlier.append(sighting_of(past, look[1]))
        trail.sightings += reversed(earlier)


def _doubt(trail: Trail) -> float:
    """What counts against a trail's claim to a body: being new, or having been lost."""
    follower = trail.follower
    return 2 * (follower.time - follower.first_seen < 0.5) + min(4 * follower.unseen_s, 2)
