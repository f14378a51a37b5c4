"""The compass operator, the background model and the colour models."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from contour_scenes import BACKGROUND, picture
from shapewalk import _core
from shapewalk.scene.background import BackgroundModel, blobs
from shapewalk.scene.colour import back_projected_mask, shipped_skin
from shapewalk.scene.compass import compass_edges


@pytest.mark.usefixtures("each_instruction_set")
@pytest.mark.parametrize("degrees", [0, 20, 75, 90, 140])
def test_the_compass_points_along_an_edge(degrees):
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    y, x = np.mgrid[-15:16, -15:16]
    share = np.clip(y * along[0] - x * along[1] + 0.5, 0, 1)[..., None]
    edges = compass_edges(np.uint8(share * (200, 60, 40) + (1 - share) * (30, 90, 220)))
    assert abs(edges[15, 15] @ along) > 0.85
    assert np.hypot(*edges[15 + round(9 * along[0]), 15 - round(9 * along[1])]) < 0.01


def test_the_compass_sees_a_change_of_texture_with_the_same_mean():
    image = np.full((20, 20, 3), 128, np.uint8)
    image[:, :10] = (np.indices((20, 10)).sum(axis=0) % 2 * 255)[..., None]
    strength = np.hypot(*compass_edges(image)[10].T)
    assert strength[9:11].min() > 0.7 > 0.3 > strength[4]


@pytest.mark.usefixtures("each_instruction_set")
@given(st.integers(0, 2**32))
def test_greedy_transport_is_near_the_earth_movers_distance(seed):
    rng, count = np.random.default_rng(seed), _core.contour.COMPASS_COLOURS
    colours, palette = rng.integers(0, count, (3, 3), np.uint8), rng.uniform(0, 60, (count, 3))
    ground = 1 - np.exp(-np.linalg.norm(palette[:, None] - palette, axis=2) / 14)
    halves = np.outer([1, 0, -1], [0.25, 0.5, 0.25])
    flows = np.vstack([np.repeat(np.eye(3), 3, axis=1), np.tile(np.eye(3), 3)])
    costs = ground[np.ix_(colours[0], colours[2])].ravel()
    exact = linprog(costs, A_eq=flows, b_eq=np.tile(halves[0], 2)).fun
    greedy = _core.contour.compass_distances(colours, halves, ground)[0, 0]
    assert exact - 1e-6 <= greedy <= exact + 0.15


def test_the_background_forgives_what_each_pixel_usually_does():
    images = np.full((40, 12, 24, 3), 100, np.uint8)
    images[:, :, :12, 2] += np.uint8(np.arange(40) % 3 * 18)[:, None, None]  # A red flicker
    model = BackgroundModel.of_clip(images)
    redder = np.full((12, 24, 3), (100, 100, 140), np.uint8)
    assert not model.mask(redder)[:, :10].any()
    assert model.mask(redder)[:, 14:].all()
    assert not model.mask(images[0] + 2).any()  # Pixels that never changed have a floor.


@pytest.mark.parametrize("pictures", [1, 5])
def test_a_shadow_is_background_and_dark_clothes_are_not(pictures):
    floor = np.full((9, 9, 3), (120, 150, 170), np.uint8)
    model = BackgroundModel([floor] * pictures)
    assert not model.mask(np.uint8(0.72 * floor)).any()
    assert model.mask(np.uint8(0.5 * floor)).all()


def test_a_walker_is_left_out_of_the_background():
    model = BackgroundModel.of_clip(picture(round(t, 1)).image for t in np.arange(0.2, 2.25, 0.2))
    assert not model.mask(BACKGROUND).any()
    (box, _), *others = blobs(model.mask(picture().image))
    assert box == pytest.approx(picture().box, abs=3)
    assert not others


def test_back_projection_finds_the_person_in_a_box():
    truth = picture()
    mask = back_projected_mask(truth.image, truth.box) > 0
    assert (mask & truth.mask).sum() / (
        mask | truth.mask
    ).sum() > 0.6  # Colour alone is a rough cue.


def test_skin_of_several_tones_is_told_from_grass_and_sky():
    skins, others = (
        [(150, 175, 225), (100, 135, 190), (55, 80, 125)],
        [(40, 160, 60), (235, 180, 120)],
    )
    assert shipped_skin().mask(np.uint8(skins + others)).tolist() == [True] * 3 + [False] * 2
