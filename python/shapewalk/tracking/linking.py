"""Links what each frame shows into trails, one a person, through crossings and short absences."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np

from shapewalk.scene.camera import inverse
from shapewalk.scene.plate import LOOKAHEAD_BYTES, Moment
from shapewalk.scene.threads import map_in_thread, shared_map
from shapewalk.tracking.follower import MAX_MISMATCH, Follower, Reading
from shapewalk.tracking.people import Box, Detector, covered, is_apart

SEARCH_GAP_S = 0.2  # Between searches for newcomers, who are then followed back in time
HISTORY_S = 1.5  # How far back
LOOK_AGAIN_S = 0.3  # After this long unseen, a person is only looked for with each search.
PATIENCE_S = 2.0  # After this long, their trail ends. Passing behind someone takes about 1 s.
OPINION_GAP_S = 0.07  # Second opinions start this far apart, and grow rarer.
MIN_BELIEF = 2.0  # Log odds. In the training clips, animals stay under 1.5 and people over 4.
HINDSIGHT = 48  # Frames. From some angles, an animal passes for a person for over a second.
HIDDEN_SHARE = 0.7  # Of a box. Going back in time, only the boxes of the others are known.
MAX_TRAILS = 64  # At once. In a denser crowd, nobody's legs show.

# From the latest moments and the boxes of the people in the last: other boxes worth a look.
Hints = Callable[[Sequence[Moment], Sequence[Box]], Iterable[Box]]


@dataclass(eq=False)
class Tracklet:
    """One person. Whoever follows them keeps what they need of each reading."""

    follower: Follower
    until: float = -np.inf  # The time of the last reading
    belief: float = 0.0  # The mean of the second opinions so far
    opinions: int = 0
    next_opinion: float = -np.inf

    def add(self, reading: Reading) -> None:
        self.until = reading.time
        if reading.time >= self.next_opinion:
            self.opinions += 1
            self.belief += (reading.second_opinion() - self.belief) / self.opinions
            self.next_opinion = reading.time + OPINION_GAP_S * min(self.opinions, 10)


@dataclass(frozen=True, eq=False)
class News:
    """What one moment adds to each trail, in order of time, and which trails have ended."""

    readings: dict[Tracklet, list[Reading]]
    ended: list[Tracklet]
    people: set[Tracklet]  # Those of either that are by now believed to be a person


class Linker:
    """Follows everybody through one clip. With several `threads`, it has one to itself."""

    def __init__(
        self,
        *,
        hints: Hints = lambda moments, known: (),
        search_gap_s: float = SEARCH_GAP_S,
        history_s: float = HISTORY_S,
        threads: int = 1,
    ) -> None:
        self._hints, self._threads = hints, threads
        self._search_gap_s, self._history_s = search_gap_s, history_s
        self._lookout, self._next_search = Detector(), -np.inf
        self._trails: list[Tracklet] = []
        self._history: deque[tuple[Moment, list[Box]]] = deque()

    def follow(self, moments: Iterable[Moment]) -> Iterator[News]:
        """The news of each moment, and then the end of every trail that is left."""
        with shared_map(self._threads) as each:
            yield from map_in_thread(partial(self._step, each), moments, self._threads > 1)
        yield _news({}, self._trails)

    def _step(self, each: Callable, moment: Moment) -> News:
        frame = moment.frame
        while self._history and (
            frame.time - self._history[0][0].frame.time > self._history_s
            or (len(self._history) - 2) * frame.image.nbytes > LOOKAHEAD_BYTES / 2
        ):
            self._history.popleft()
        for trail in self._trails:
            trail.follower.advance(frame.time, moment.motion)
        ended = [trail for trail in self._trails if trail.follower.unseen_s > PATIENCE_S]
        self._trails = [trail for trail in self._trails if trail not in ended]

        searching = frame.time >= self._next_search
        found = self._look_for_each(moment, searching, each)
        if searching and len(self._trails) < MAX_TRAILS:
            self._next_search = frame.time + 0.99 * self._search_gap_s
            found |= self._search(moment, found)
        readings = {}
        for trail, reading in found.items():
            if trail.follower.unseen_s:
                trail.follower.accept(reading)
            readings[trail] = [*self._follow_back(trail, moment), reading]
            trail.add(reading)
        self._history.append((moment, [reading.maps.box for reading in found.values()]))
        return _news(readings, ended)

    def _look_for_each(
        self, moment: Moment, searching: bool, each: Callable
    ) -> dict[Tracklet, Reading]:
        """Look for each person where expected. Two that land on one body: the likelier keeps it."""
        sought = [
            trail
            for trail in self._trails
            if (searching or trail.follower.unseen_s < LOOK_AGAIN_S)
            and trail.follower.is_in(moment.frame.image)
        ]
        looks = each(lambda trail: trail.follower.look(moment), sought)
        claims = [
            (look[0] + _doubt(trail.follower) - look[1].maps.person / 2, trail, look[1])
            for trail, look in zip(sought, looks, strict=True)
            if look
        ]
        found: dict[Tracklet, Reading] = {}
        for _, trail, reading in sorted(claims, key=lambda claim: claim[0]):
            if is_apart(reading.maps, (other.maps for other in found.values())):
                found[trail] = reading
        return found

    def _search(self, moment: Moment, known: dict[Tracklet, Reading]) -> dict[Tracklet, Reading]:
        """Give newcomers to the lost trails that they match, best first, and the rest new ones."""
        people = [reading.maps for reading in known.values()]
        latest = [*(earlier for earlier, _ in self._history), moment]
        hints = self._hints(latest, [maps.box for maps in people])
        newcomers = [
            Reading(moment, maps, moment.plate)
            for maps in self._lookout.newcomers(moment, people, hints)
        ]
        pairs = [
            (trail.follower.mismatch(reading), trail, reading)
            for trail in self._trails
            for reading in newcomers
            if trail not in known
        ]
        found: dict[Tracklet, Reading] = {}
        for mismatch, trail, reading in sorted(pairs, key=lambda pair: pair[0]):
            if mismatch < MAX_MISMATCH and trail not in found and reading not in found.values():
                found[trail] = reading
        for reading in newcomers:
            if reading not in found.values():
                self._trails.append(Tracklet(Follower(reading)))
                found[self._trails[-1]] = reading
        return found

    def _follow_back(self, trail: Tracklet, moment: Moment) -> list[Reading]:
        """The readings of the frames before this one, as far back as the trail's last."""
        follower, later, earlier = trail.follower.twin(), moment, []
        for past, taken in reversed(self._history):
            if past.frame.time <= trail.until or follower.unseen_s > LOOK_AGAIN_S / 2:
                break
            follower.advance(past.frame.time, inverse(later.motion))
            later = past
            look = follower.look(past) if follower.is_in(past.frame.image) else None
            if look and all(covered(look[1].maps.box, box) < HIDDEN_SHARE for box in taken):
                follower.accept(look[1])
                taken.append(look[1].maps.box)
                earlier.append(look[1])
        return earlier[::-1]


def in_hindsight(stream: Iterable[News]) -> Iterator[Reading]:
    """The readings of people, held back until later opinions have had their say."""
    waiting: deque[News] = deque()
    is_person: WeakKeyDictionary[Tracklet, bool] = WeakKeyDictionary()
    for news in chain(stream, [_news({}, [])] * HINDSIGHT):
        is_person.update({trail: trail in news.people for trail in news.readings})
        waiting.append(news)
        if len(waiting) > HINDSIGHT:
            for trail, readings in waiting.popleft().readings.items():
                yield from readings * is_person[trail]


def _news(readings: dict[Tracklet, list[Reading]], ended: list[Tracklet]) -> News:
    return News(readings, ended, {t for t in (*readings, *ended) if t.belief > MIN_BELIEF})


def _doubt(follower: Follower) -> float:
    """What counts against a claim to a body: being new, or having been lost."""
    return 2 * (follower.time - follower.first_seen < 0.5) + min(4 * follower.unseen_s, 2)
