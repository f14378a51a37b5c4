import pytest

from shapewalk.keypose.suppression import Detection, between_frames, suppress


def at(frame, cost, x=0.0, height=100.0):
    box = x - 0.2 * height, -height / 2, 0.4 * height, height
    return Detection(frame=frame, time=frame / 25, box=box, cost=cost, template=0)


def test_only_the_best_survives_in_one_place_and_moment_whatever_its_size():
    best, neighbour, later = at(10, 0.2), at(10, 0.4, x=90), at(24, 0.5)
    beaten = [at(8, 0.3), at(11, 0.3, x=10, height=200), at(16, 0.25)]
    kept = [group[0] for group in suppress([*beaten, later, best, neighbour])]
    assert kept == [best, neighbour, later]


def test_clutter_that_lasts_gives_no_match_for_each_moment():
    assert len(suppress([at(frame, 0.2 + frame / 1000) for frame in range(100)])) == 1


def test_the_time_is_that_of_the_lowest_cost_between_frames():
    (group,) = suppress([at(frame, (frame - 10.3) ** 2) for frame in range(8, 13)])
    found = between_frames(*group)
    assert (found.frame, found.time) == (10, pytest.approx(10.3 / 25))
