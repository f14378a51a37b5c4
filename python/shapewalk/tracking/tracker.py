"""The engine: a `Frame` goes in, and an `Update` says what it adds to each person's tracklet."""

import copy
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from shapewalk.network.inference import PartNetwork
from shapewalk.scene.boxes import overlap
from shapewalk.scene.camera import inverse
from shapewalk.scene.frames import Frame
from shapewalk.scene.median_plates import LOOKAHEAD_BYTES, with_plates
from shapewalk.scene.threads import in_runs, map_in_thread, shared_map
from shapewalk.tracking.detector import SAME_PLACE, Detector
from shapewalk.tracking.follower import MAX_MISMATCH, Follower
from shapewalk.tracking.occlusion import Foreground
from shapewalk.tracking.reading import Reading
from shapewalk.tracking.tracklet import Tracklet

# Between searches for newcomers, who are then followed back in time. The longer is for a lone
# person who is being followed: in company, someone may show only between two others.
SEARCH_GAP_S, CALM_SEARCH_GAP_S = 0.195, 0.395
HISTORY_S = 1.5  # How far back
LOOK_AGAIN_S = 0.3  # After this long unseen, a person is only looked for with each search.
PATIENCE_S = 2.0  # After this long, their tracklet ends. Passing behind someone takes about 1 s.
MAX_TRACKLETS = 64  # At once. In a denser crowd, nobody's legs show.


@dataclass(frozen=True, eq=False)
class Update:
    """Each tracklet's new readings, in order of time, and the tracklets that end at `frame`.

    Someone who is mostly hidden by another is followed, but has no reading.
    """

    frame: Frame
    readings: dict[Tracklet, list[Reading]]
    ended: list[Tracklet]
    people: set[Tracklet]  # Those of either that are by now believed to be a person
    settled: float  # No later update has a reading from before this time.


def updates(
    network: PartNetwork, frames: Iterable[Frame], threads: int = 1, *, outlined: bool = False
) -> Iterator[Update]:
    """Run a tracker through a clip. With several `threads`, it has one to itself.

    If the readings are to be `outlined`, that thread starts on them whenever no frame waits for it.
    """
    newest: Frame | None = None

    def offered() -> Iterator[Frame]:
        nonlocal newest
        for frame in in_runs(with_plates(in_runs(frames))):
            newest = frame
            yield frame

    def work(frame: Frame) -> Update:
        update = tracker.update(frame)
        for reading in chain.from_iterable(update.readings.values()):
            if outlined and threads > 1 and frame is newest:
                _ = reading.parts
        return update

    with shared_map(threads) as each:
        tracker = Tracker(network, each=each)
        yield from in_runs(map_in_thread(work, offered(), threads > 1))


class Tracker:
    """Follows everybody, through crossings and short absences. `each` may map over threads."""

    def __init__(
        self, network: PartNetwork, *, history_s: float = HISTORY_S, each: Callable = map
    ) -> None:
        self._network, self._history_s, self._each = network, history_s, each
        self._detector, self._searched = Detector(network), -np.inf
        self._tracklets: list[Tracklet] = []
        self._calm = False
        self._history: deque[tuple[Frame, list[Foreground]]] = deque()

    def update(self, frame: Frame) -> Update:
        """Pass each frame in turn, with its plate."""
        while self._history and (
            frame.time - self._history[0][0].time > self._history_s
            or (len(self._history) - 2) * frame.image.nbytes > LOOKAHEAD_BYTES / 2
        ):
            self._history.popleft()
        for tracklet in self._tracklets:
            tracklet.follower.advance(frame.time, frame.motion)
        ended = [each for each in self._tracklets if each.follower.unseen_s > PATIENCE_S]
        self._tracklets = [each for each in self._tracklets if each not in ended]

        searching = frame.time - self._searched >= (
            CALM_SEARCH_GAP_S if self._calm else SEARCH_GAP_S
        )
        found = self._look_for_each(frame, searching)
        if searching and len(self._tracklets) < MAX_TRACKLETS:
            self._searched = frame.time
            found |= self._search(frame, found)
        readings, taken = {}, [reading.foreground for reading in found.values()]
        for tracklet, reading in found.items():
            if tracklet.follower.unseen_s:
                tracklet.follower.accept(reading)
            readings[tracklet] = self._follow_back(tracklet, frame)
            if shown := reading.among(taken):
                readings[tracklet].append(shown)
            tracklet.add(reading, self._network)
        self._history.append((frame, taken))
        people = {each for each in (*readings, *ended) if each.is_person}
        self._calm = len(self._tracklets) == 1 and self._tracklets[0] in people
        return Update(frame, readings, ended, people, self._history[0][0].time)

    def _look_for_each(self, frame: Frame, searching: bool) -> dict[Tracklet, Reading]:
        """Look for each person where expected. Two that land on one body: the likelier keeps it."""
        sought = [t for t in self._tracklets if searching or t.follower.unseen_s < LOOK_AGAIN_S]
        looks = self._each(lambda tracklet: tracklet.follower.look(self._network, frame), sought)
        claims = [
            (look[0] + tracklet.doubt - look[1].maps.person / 2, tracklet, look[1])
            for tracklet, look in zip(sought, looks, strict=True)
            if look
        ]
        found: dict[Tracklet, Reading] = {}
        for _, tracklet, reading in sorted(claims, key=lambda claim: claim[0]):
            if reading.foreground.is_apart(other.foreground for other in found.values()):
                found[tracklet] = reading
        return found

    def _search(self, frame: Frame, known: dict[Tracklet, Reading]) -> dict[Tracklet, Reading]:
        """Give newcomers to the lost tracklets that they match, and new ones to the rest."""
        newcomers = self._detector.newcomers(frame, [each.foreground for each in known.values()])
        lost = [tracklet for tracklet in self._tracklets if tracklet not in known]
        mismatches = np.array([[t.follower.mismatch(new) for new in newcomers] for t in lost])
        found = {lost[row]: newcomers[column] for row, column in matches(mismatches)}
        for reading in newcomers:
            if reading not in found.values():
                self._tracklets.append(Tracklet(Follower(reading)))
                found[self._tracklets[-1]] = reading
        return found

    def _follow_back(self, tracklet: Tracklet, frame: Frame) -> list[Reading]:
        """The readings of the frames before this one, as far back as the tracklet's last."""
        follower, later, earlier = copy.copy(tracklet.follower), frame, []
        for past, taken in reversed(self._history):
            if past.time <= tracklet.until or follower.unseen_s > LOOK_AGAIN_S / 2:
                break
            follower.advance(past.time, inverse(later.motion))
            later = past
            look = follower.look(self._network, past)
            # Not by pixels: an earlier reading may have taken in someone who was not yet known.
            if look and all(overlap(look[1].maps.box, other.box) < SAME_PLACE for other in taken):
                reading = look[1]
                follower.accept(reading)
                taken.append(reading.foreground)
                if shown := reading.among(taken):
                    earlier.append(shown)
        return earlier[::-1]


def matches(mismatches: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of a row and a column of least total mismatch, where no pair costs the limit."""
    if not (mismatches < MAX_MISMATCH).any():
        return []
    from scipy.optimize import linear_sum_assignment  # Slow to load, and most clips lose nobody.

    pairs = zip(*linear_sum_assignment(np.minimum(mismatches, MAX_MISMATCH)), strict=True)
    return [(row, column) for row, column in pairs if mismatches[row, column] < MAX_MISMATCH]
