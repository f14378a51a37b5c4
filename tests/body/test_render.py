import numpy as np
import pytest

from shapewalk import _core
from shapewalk.body.anatomy import JOINT_INDEX, PART_NAMES
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import centred, heading_of, turned
from shapewalk.body.render import render
from shapewalk.body.walker import Walker

CAMERA, SIZE = Pinhole(centre=(100, 120), pixels_per_m=100), (200, 240)
POSE = centred(Walker().joints(0.0)[0])
FIGURE = Figure.random(np.random.default_rng(0), girth=1, looseness=0)


def labels_of(pose):
    drawn, labels = render(FIGURE, pose, CAMERA, SIZE), np.zeros(SIZE[::-1], int)
    labels[drawn.window] = drawn.labels
    return labels


@pytest.mark.parametrize(("heading", "near"), [(0, "right"), (180, "left")])
def test_the_near_shank_lies_between_the_knee_and_ankle_of_the_near_side(heading, near):
    pose = turned(POSE, heading)
    shin = pose[[JOINT_INDEX[f"{near}_knee"], JOINT_INDEX[f"{near}_ankle"]]].mean(axis=0)
    x, y = CAMERA.project(shin)[:2].round().astype(int)
    assert PART_NAMES[labels_of(pose)[y, x] - 1] == "near_shank"


def test_a_figure_is_as_tall_as_its_walker():
    standing = centred(Walker.kinds()["standing"].joints(0.0)[0])
    assert labels_of(standing).any(axis=1).sum() == pytest.approx(100 * Walker().height_m, rel=0.03)


def test_a_figure_beyond_the_picture_leaves_it_untouched():
    image = np.full((*SIZE[::-1], 3), 90, np.uint8)
    render(FIGURE, POSE + np.array([9, 0, 0]), CAMERA, SIZE).draw_over(image)
    assert (image == 90).all()


def test_turning_adds_to_the_heading():
    assert heading_of(turned(POSE, 70)) == pytest.approx((heading_of(POSE) + 70) % 360)


def test_the_nearer_face_hides_the_further_in_either_order(each_instruction_set):
    corners = [(-1, -1), (9, -1), (-1, 9)]
    vertices = np.array([(x, y, depth) for depth in (2, 1) for x, y in corners])
    for faces, nearer in (([[0, 1, 2], [3, 4, 5]], 1), ([[3, 4, 5], [0, 1, 2]], 0)):
        image, nearest = _core.figure.draw_faces(vertices, np.array(faces), 3, 3)
        assert (nearest == nearer).all()
        np.testing.assert_allclose(image[2, 1], (1, 2, 1), atol=1e-6)


def test_wild_vertices_draw_nothing_and_missing_ones_are_refused(each_instruction_set):
    vertices = np.array([(np.nan, 0, 1), (1e30, 1e30, 1), (-1e30, np.inf, 1)])
    assert (_core.figure.draw_faces(vertices, np.array([[0, 1, 2]]), 4, 4)[1] == -1).all()
    with pytest.raises(ValueError, match="missing vertex"):
        _core.figure.draw_faces(vertices, np.array([[0, 1, 3]]), 4, 4)
