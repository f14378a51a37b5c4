import cv2
import numpy as np
import pytest

import shapewalk as sw
from machine_parts import bracket, clutter, gear, lever, place, with_noise
from shapewalk.kernels import silhouette_from_mask
from shapewalk.keypose.matcher import Matcher

PARTS = [gear(), bracket(), lever()]
PLACES = [(130, 130), (400, 140), (250, 350), (615, 360)]  # The last is partly off the picture.


@pytest.fixture(scope="module")
def matcher():
    return Matcher(PARTS, angles=(0, 360), scales=(0.7, 1.3))


def on_grey(mask, position=(150.3, 120.6), angle=0.0, scale=1.0, size=(240, 320)):
    image = np.full(size, 60, np.uint8)[..., None]
    place(image, mask, np.array(position), angle, scale, 200)
    return image[..., 0]


@pytest.mark.parametrize("seed", range(6))
def test_turned_parts_in_clutter_are_each_found_once_to_a_fraction_of_a_pixel(matcher, seed):
    rng = np.random.default_rng(seed)
    image, truths = clutter(rng, (640, 480)), []
    for centre in PLACES:
        kind, position = rng.integers(3), centre + rng.uniform(-8, 8, 2)
        truths.append((kind, position, rng.uniform(0, 360), rng.uniform(0.7, 1.3)))
        place(image, PARTS[kind], *truths[-1][1:], rng.integers(0, 256, 3))
    found = matcher.match(with_noise(rng, image))

    assert len(found) == len(truths)
    assert [match.cost for match in found] == sorted(match.cost for match in found)
    for kind, position, angle, scale in truths:
        match = min(found, key=lambda match: np.hypot(*(match.position - position)))
        assert match.template == kind
        assert np.hypot(*(match.position - position)) < 0.3
        assert abs((match.angle - angle + 180) % 360 - 180) < 0.4  # Half a pixel at a part's tip
        assert match.scale == pytest.approx(scale, rel=0.007)


@pytest.mark.parametrize("seed", range(3))
def test_clutter_alone_holds_no_part(matcher, seed):
    assert matcher.match(clutter(np.random.default_rng(seed), (640, 480))) == []


def test_a_mask_its_outline_and_its_polygon_find_the_same_place():
    mask = bracket().astype(np.uint8)
    (contour,), _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    stroke = cv2.polylines(np.zeros_like(mask), [contour], True, 255)
    image = on_grey(mask, angle=31)
    expected = sw.match(image, mask, angles=range(0, 360, 10))[0].transform @ (80, 80, 1)
    np.testing.assert_allclose(expected, (150.3, 120.6), atol=0.2)
    for template in (
        stroke,
        contour,
        contour[:, 0].tolist(),
        silhouette_from_mask(mask),
        np.dstack([mask * 255] * 3),
        np.asfortranarray(mask, float),
        np.stack([gear(), mask]),
    ):
        (match,) = sw.match(image, template, angles=range(0, 360, 10))
        np.testing.assert_allclose(match.transform @ (80, 80, 1), expected, atol=0.6)


def test_angle_and_scale_stay_as_given_unless_they_are_ranges():
    (match,) = sw.match(on_grey(lever(), angle=21, scale=0.81), lever(), angles=20, scales=0.8)
    assert (match.angle, match.scale) == (20, 0.8)
    assert sw.match(on_grey(lever(), angle=45), lever(), angles=[0, 90, 180]) == []


def test_a_part_with_a_third_off_the_picture_is_placed_as_well():
    (match,) = sw.match(on_grey(gear(), (20.4, 100.7), 50), gear(), angles=(0, 360))
    np.testing.assert_allclose(match.position, (20.4, 100.7), atol=0.3)
    assert 0.55 < match.visible < 0.75


def test_a_large_part_is_found_up_the_pyramid():
    image = on_grey(gear(), (700.4, 500.2), 77, 6.0, (1000, 1400))
    (match,) = sw.match(image, gear(), angles=(0, 360), scales=(5, 7), contrast=10)
    np.testing.assert_allclose(match.position, (700.4, 500.2), atol=0.5)


def test_parts_that_nest_or_cross_are_both_found():
    image = np.full((240, 320, 3), 40, np.uint8)
    place(image, lever(), np.array((160, 120)), 0, 1, (200, 200, 200))
    place(image, lever(), np.array((162, 120)), 90, 1, (0, 120, 255))
    found = sw.match(image, lever(), angles=(0, 360))
    assert sorted(round(match.angle) % 360 for match in found) == [0, 90]


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (40, 40)])
def test_a_blank_or_tiny_picture_holds_nothing(shape):
    assert sw.match(np.zeros(shape, np.uint8), PARTS, scales=(1, 4)) == []


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"template": np.zeros((9, 9))}, "template"),
        ({"template": []}, "template"),
        ({"template": "part.png"}, "template"),
        ({"template": np.array(3)}, "template"),
        ({"template": np.full((9, 9), np.nan)}, "template"),
        ({"template": [(0, 0), (1e30, 0), (0, 5)]}, "template"),
        ({"template": [gear()] * 50, "angles": (0, 360), "scales": (0.1, 10)}, "template"),
        ({"angles": []}, "angles"),
        ({"angles": np.nan}, "angles"),
        ({"scales": (0, 1)}, "scales"),
        ({"max_cost": 2}, "max_cost"),
        ({"max_matches": 0}, "max_matches"),
        ({"image": np.zeros((9, 9))}, "image"),
    ],
)
def test_bad_arguments_are_refused_by_name(given, named):
    with pytest.raises((TypeError, ValueError), match=f"^{named}"):
        sw.match(**{"image": np.zeros((9, 9), np.uint8), "template": gear(), **given})
