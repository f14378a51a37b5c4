"""The engine alone, with a stand-in network for which any coloured block is a person."""

from dataclasses import dataclass

import cv2
import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Plate, crop
from shapewalk.tracking.detector import Detector
from shapewalk.tracking.follower import MAX_MISMATCH
from shapewalk.tracking.sightings import in_hindsight
from shapewalk.tracking.tracker import PATIENCE_S, Tracker, matches

FPS, HEIGHT, WIDTH = 20, 80, 26
WALL = np.zeros((120, 400, 3), np.uint8)
RED, BLUE, SUNLIT_RED = (0, 0, 120), (200, 0, 0), (70, 70, 220)


@dataclass(eq=False)
class Maps:
    box: tuple
    person: float
    shows: bool
    origin: np.ndarray
    foreground: np.ndarray
    step, facing, seen, joint_sd = 1.0, 0.0, np.ones(len(JOINTS)), np.ones((len(JOINTS), 2))

    @classmethod
    def of(cls, mask, person):
        x, y, width, _ = cv2.boundingRect(mask)
        origin = np.array([x - 30.0, y - 10])
        foreground = crop(mask, origin, 1, (96, 128)) / np.float32(25) - 5
        return cls((x, y, width, HEIGHT), person, mask.any(), origin, foreground)


class Blocks:
    """Reads the colour of which a box holds most. Blue blocks get the opinion `blue`."""

    def __init__(self, blue=8.0):
        self.blue, self.reads = blue, 0

    def person(self, image, box, plate):
        return self.read(image, box).person

    def read(self, image, box, plate=None, **options):
        self.reads += 1
        middle = round(box[0] + box[2] / 2)
        row = image[60, max(middle - WIDTH // 2, 0) : max(middle + WIDTH // 2, 0)]
        colours, counts = np.unique(row[row.any(axis=1)], axis=0, return_counts=True)
        if not len(colours):
            return Maps.of(WALL[..., 0], -8.0)
        colour = tuple(colours[counts.argmax()].tolist())
        return Maps.of(cv2.inRange(image, colour, colour), self.blue if colour == BLUE else 8.0)


def run(seconds, blocks_at, network=None):
    """`blocks_at(time)` gives each block's left, top and colour, the furthest first."""
    tracker, updates = Tracker(network or Blocks()), []
    for index in range(round(seconds * FPS)):
        image = WALL.copy()
        for x, y, colour in blocks_at(index / FPS):
            cv2.rectangle(image, (round(x), y, WIDTH, HEIGHT), colour, -1)
        updates.append(tracker.update(Frame(index, index / FPS, image, plate=Plate.of(WALL))))
    return updates


def readings_of_each(updates):
    each = {}
    for update in updates:
        for tracklet, readings in update.readings.items():
            each.setdefault(tracklet, []).extend(readings)
    return list(each.values())


def frames_of_each(updates):
    return [[seen.frame.index for seen in readings] for readings in readings_of_each(updates)]


def test_someone_whose_legs_match_the_plate_is_found_whole():
    class WholeOnly(Blocks):
        def person(self, image, box, plate):
            return 8.0 if box[3] > 0.8 * HEIGHT else -8.0

    image = cv2.rectangle(WALL.copy(), (50, 20, WIDTH, HEIGHT), RED, -1)
    plate = Plate.of(np.vstack([WALL[:62], image[62:]]))
    (found,) = Detector(WholeOnly()).newcomers(Frame(0, 0, image, plate=plate))
    assert found.maps.box == (50, 20, WIDTH, HEIGHT)


def test_a_newcomer_is_followed_back_to_their_first_frame():
    updates = run(1, lambda t: [(50 + 60 * t, 20, RED)] if t >= 0.25 else [])
    assert not updates[5].readings
    assert frames_of_each(updates) == [list(range(5, 20))]


def test_someone_who_passes_behind_another_is_left_out_there_and_stays_who_they_were():
    updates = run(3, lambda t: [(290 - 60 * t, 15, BLUE), (110 + 60 * t, 25, RED)])
    behind, front = sorted(readings_of_each(updates), key=len)
    assert [seen.frame.index for seen in front] == list(range(60))
    assert {seen.maps.box[1] for seen in behind} == {15}
    assert {*range(60)} - {seen.frame.index for seen in behind} <= {*range(26, 35)}
    assert min(seen.maps.box[2] for seen in behind) > WIDTH / 3


def test_a_step_into_sunlight_keeps_the_tracklet():
    updates = run(2, lambda t: [(50 + 60 * t, 20, RED if t < 1 else SUNLIT_RED)])
    assert frames_of_each(updates) == [list(range(40))]


def test_after_an_absence_only_the_same_colours_resume_a_tracklet():
    def returning(colour):
        return lambda t: [] if 1 <= t < 1.6 else [(50 + 60 * t, 20, RED if t < 1 else colour)]

    assert len(frames_of_each(run(2.5, returning(RED)))) == 1
    assert len(frames_of_each(run(2.5, returning(BLUE)))) == 2


def test_a_tracklet_ends_once_when_patience_runs_out():
    updates = run(3.5, lambda t: [(50 + 60 * t, 20, RED)] if t < 1 else [])
    (last,) = [update for update in updates if update.ended]
    assert abs(last.frame.time - 1 - PATIENCE_S) < 2 / FPS
    assert last.people == {*last.ended}


def test_a_place_that_holds_nobody_is_tried_ever_more_rarely():
    network = Blocks(blue=-8.0)
    assert not readings_of_each(run(6, lambda t: [(50, 20, BLUE)], network))
    assert 5 <= network.reads / 2 <= 8  # Of thirty searches, each of which tries two boxes


def test_hindsight_gives_frames_in_order_though_newcomers_are_found_late():
    updates = run(3, lambda t: [(20 + 60 * t, 20, RED), *[(250 + 30 * t, 20, BLUE)] * (t >= 0.5)])
    assert [seen.frame.index for seen in in_hindsight(updates)] == sorted(
        [*range(60), *range(10, 60)]
    )


def test_what_fails_later_opinions_is_nobody_from_its_first_frame():
    network = Blocks()

    def doubted(time):
        network.blue = 0.5 if time else 6.0
        return [(50 + 60 * time, 20, BLUE)]

    updates = run(2, doubted, network)
    assert updates[0].people
    assert not list(in_hindsight(updates))


def test_matching_takes_the_best_total_and_no_pair_past_the_limit():
    assert matches(np.array([[1, 2], [2, 20.0]])) == [(0, 1), (1, 0)]
    assert matches(np.array([[1, 20], [2, MAX_MISMATCH]])) == [(0, 0)]
    assert matches(np.empty((2, 0))) == []


def test_someone_in_the_plate_is_found_by_the_scraps_of_their_rim_and_read_without_it():
    image = cv2.rectangle(WALL.copy(), (100, 20, WIDTH, HEIGHT), RED, -1)
    behind = image.copy()
    behind[20:100:13, 100 : 100 + WIDTH : 6] = 255  # Each is too small to be a piece of anyone.
    frame = Frame(0, 0, image, plate=Plate.of(behind))
    (found,) = Detector(Blocks()).newcomers(frame)
    assert (found.maps.box[0], found.plate) == (100, None)
    assert not Detector(Blocks()).newcomers(Frame(0, 0, image, plate=Plate.of(image)))
