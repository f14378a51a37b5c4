from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contour_scenes import BACKGROUND, picture
from shapewalk import _core
from shapewalk.body.anatomy import PART_NAMES
from shapewalk.network.inference import shipped_network
from shapewalk.network.outline import MATTING, outline
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Plate
from shapewalk.workflows.evaluation.contours import filled

pytestmark = pytest.mark.usefixtures("each_instruction_set")
PLATE = Plate.of(BACKGROUND)


@pytest.fixture(scope="module")
def maps():
    return shipped_network().read(picture().image, picture().box, PLATE)


def test_the_outline_is_closer_to_the_truth_than_the_networks_own(maps):
    truth = picture()
    onto = np.c_[maps.step * np.eye(2), maps.origin]
    coarse = cv2.warpAffine(maps.foreground, onto, truth.mask.shape[::-1], borderValue=-9) > 0
    refined = truth.overlap(outline(Frame(0, 0, truth.image), PLATE, maps))
    assert refined > max((coarse & truth.mask).sum() / (coarse | truth.mask).sum(), 0.93)


def test_hidden_legs_keep_a_shape(maps):
    foreground = maps.foreground.copy()
    foreground[80:] = -20
    hidden = replace(maps, foreground=foreground, seen=0 * maps.seen)
    parts = outline(Frame(0, 0, picture().image), None, hidden)
    assert {*parts} >= {name for name in PART_NAMES if "arm" not in name}
    assert parts["far_foot"][:, 1].max() > picture().box[1] + 0.85 * picture().box[3]


@given(st.integers(0, 2**32))
def test_the_parts_of_any_blob_cover_it_without_cracks(seed):
    rng = np.random.default_rng(seed)
    field = cv2.resize(rng.normal(0.5, 1, (6, 7)), (70, 60), interpolation=cv2.INTER_CUBIC)
    field = np.pad(field, 2, constant_values=-1)
    pieces = cv2.connectedComponents(np.uint8(field > 0), connectivity=4)[1]
    field[pieces != 1 + np.bincount(pieces.ravel())[1:].argmax()] = -1
    bones = np.c_[rng.uniform(0, 70, (5, 4)), np.full(5, 3), np.zeros((5, 2))]
    points, ends = _core.contour.part_polygons(
        field, rng.normal(size=(9, 9, 5)), 0, 0, 0.12, 0.05, bones
    )
    union = filled([polygon for polygon in np.split(points, ends) if len(polygon)], field.shape)
    assert union[cv2.erode(np.uint8(field > 0), np.ones((3, 3))) > 0].all()


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 9))
def test_matting_equals_its_formula(seed, width, height):
    rng = np.random.default_rng(seed)
    image, plate = (rng.integers(0, 256, (height, width, n), np.uint8) for n in (3, 4))
    plate[..., 3] = rng.choice([0, 255], (height, width))
    odds = rng.uniform(-5, 5, (height, width))

    def local_mean(side):
        t = np.clip((side * odds - MATTING.sure) / 4 + 0.5, 0, 1)
        weights = (t * t * (3 - 2 * t) + 1e-4)[..., None]
        window = (2 * MATTING.radius + 1,) * 2
        sums = cv2.blur(
            np.dstack([image * weights, weights]), window, borderType=cv2.BORDER_CONSTANT
        )
        return sums[..., :3] / sums[..., 3:]

    def vote(other):
        mine, theirs = (((image - 1.0 * c) ** 2).sum(axis=2) for c in (local_mean(1), other))
        return (theirs - mine) / (theirs + mine + MATTING.noise)

    expected = odds + MATTING.local_gain * vote(local_mean(-1))
    expected += MATTING.plate_gain * vote(plate[..., :3]) * (plate[..., 3] > 0)
    sharp = _core.contour.sharpen_foreground(odds, image, plate, *MATTING)
    assert sharp == pytest.approx(expected, abs=2e-3)
