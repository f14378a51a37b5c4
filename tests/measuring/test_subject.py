import pytest

from people import person, point_on, standing
from shapewalk.errors import InputError
from shapewalk.measuring.corrections import Drop, Join, SetSubject
from shapewalk.measuring.measurement import Setup, measure

HEIGHT = Setup(height=1.72)


def in_metres(measurement):
    return [number for number, gait in measurement.gaits.items() if gait.length_unit == "m"]


@pytest.mark.parametrize(
    "other", [{"rows": slice(10, 22)}, {"scale": 0.4}], ids=["brief ghost", "distant passer-by"]
)
def test_a_lone_walker_keeps_their_height_beside_someone_slight(other):
    measurement = measure([person(1, **other), person(2)], HEIGHT)
    assert (measurement.subject, in_metres(measurement), measurement.notes) == (2, [2], [])


def test_the_height_never_goes_to_a_passer_by_because_the_subject_has_no_steps():
    measurement = measure([person(1, scale=0.4), standing(2)], HEIGHT)
    assert measurement.gaits[1].steps
    assert (measurement.subject, in_metres(measurement)) == (None, [])
    assert "whose height" in measurement.notes[0]
    assert measurement.verdict[0] == "check"


def test_a_point_settles_who_of_two_is_the_subject():
    tracks = [person(1), person(2, scale=0.8, down_px=200)]
    assert measure(tracks, HEIGHT).subject is None
    x, y, time = point_on(tracks[1])
    measurement = measure(tracks, Setup(height=1.72, at=(x, y, 4 * time), slowmo=4))
    assert (measurement.subject, in_metres(measurement)) == (2, [2])


def test_a_point_on_nobody_is_refused():
    with pytest.raises(InputError, match="Nobody was tracked at the point"):
        measure([person(1)], Setup(at=(5, 5, 2)))


def test_the_picked_person_is_followed_through_a_join():
    tracks = [person(1, rows=slice(50)), person(2, rows=slice(55, None)), person(3, down_px=150)]
    assert measure(tracks, HEIGHT, [SetSubject(track=2), Join(tracks=(1, 2))]).subject == 1


def test_the_height_of_a_dropped_subject_goes_to_nobody_else():
    corrections = [SetSubject(track=1), Drop(track=1)]
    assert not in_metres(measure([person(1), person(2, down_px=150)], HEIGHT, corrections))
