from dataclasses import fields

import numpy as np

from shapewalk.network.part_maps import PartMaps
from shapewalk.tracking.reading import Reading


def standing(left, top):
    """A block of 40 × 100 pixels, and a faint claim on everything around it."""
    foreground = np.full((128, 96), -0.5, np.float32)
    foreground[14:114, 28:68] = 6
    known = {
        "foreground": foreground,
        "origin": np.array([left - 28.0, top - 14]),
        "step": 1.0,
        "box": (left, top, 40, 100),
    }
    return Reading(None, PartMaps(**{f.name: known.get(f.name) for f in fields(PartMaps)}), None)


def among(person, *others):
    return person.among([each.foreground for each in (person, *others)])


def test_a_neighbours_pixels_count_against_a_person_and_no_others_do():
    person = standing(100, 50)
    change = among(person, standing(135, 50)).maps.foreground - person.maps.foreground
    np.testing.assert_array_equal(np.argwhere(change < 0)[[0, -1]], [(14, 63), (113, 95)])
    assert change.max() == 0
    assert among(person, standing(300, 50)) is person


def test_of_two_in_one_place_the_further_is_hidden():
    far, near = standing(100, 50), standing(105, 60)
    assert among(far, near) is None
    assert among(near, far).maps.area == near.maps.area
