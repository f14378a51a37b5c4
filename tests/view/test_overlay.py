from dataclasses import replace

import numpy as np
import pytest

from bodies import a_body, a_key_pose
from shapewalk.body.anatomy import PARTS
from shapewalk.scene.frames import Frame
from shapewalk.view.overlay import FILL_OPACITY, SIDE_COLOURS, draw_overlay, overlay_frames

BLACK = np.zeros((400, 400, 3), np.uint8)
BLACK.flags.writeable = False
FRAME = Frame(0, 0.0, BLACK)
COLOURS = {part.name: np.array(part.colour) for part in PARTS}


def test_each_part_has_its_colour_where_it_lies_in_a_reduced_region():
    frame = Frame(0, 0.0, BLACK, scale=2.0, origin=(1000.5, 500.5))
    image = draw_overlay(frame, [a_body(x=1200, y=600, side=100)])
    assert image[75, 125] == pytest.approx(FILL_OPACITY * COLOURS["head"], abs=1)
    assert image[125, 125] == pytest.approx(FILL_OPACITY * COLOURS["near_foot"], abs=1)
    assert not image[:, 153:].any()


def test_left_and_right_differ():
    joints = {
        f"{side}_{name}": np.array([x, y, 1, 0, 1])
        for side, x in (("left", 200), ("right", 300))
        for name, y in (("hip", 100), ("knee", 200))
    }
    image = draw_overlay(FRAME, [replace(a_body(), joints=joints)])
    assert image[150, 200] == pytest.approx(SIDE_COLOURS["left"], abs=30)
    assert image[150, 300] == pytest.approx(SIDE_COLOURS["right"], abs=30)


def test_an_ellipse_holds_ninety_percent_of_its_joint():
    joints = {"neck": np.array([250, 250, 900, 400, 400])}
    image = draw_overlay(FRAME, [replace(a_body(), joints=joints)])
    offsets = np.argwhere(image[100:, 100:, 0] > 128)[:, ::-1] - 150
    radii = np.einsum("ni,ij,nj->n", offsets, np.linalg.inv([[900, 400], [400, 400]]), offsets)
    assert radii.mean() == pytest.approx(4.605, rel=0.08)  # It is drawn as a twelve-sided figure.


def test_a_track_shows_its_number():
    one, two = (draw_overlay(FRAME, [a_body(track=n, y=100)])[:98] for n in (1, 2))
    assert one.any()
    assert not np.array_equal(one, two)


def test_bodies_show_in_their_frames_and_key_poses_around_theirs():
    frames = [Frame(index, index / 25, BLACK) for index in range(2, 14)]
    drawn = overlay_frames(frames, [a_body(0), a_body(3), a_body(3)], [a_key_pose(10)])
    marked = [frame.index for frame, (_, image) in zip(frames, drawn, strict=True) if image.any()]
    assert marked == [3, 8, 9, 10, 11, 12]


def test_a_key_pose_shows_its_template_beside_its_box():
    pose = a_key_pose(box=(100, 100, 60, 200))
    assert draw_overlay(FRAME, key_poses=[pose])[:, 165:].any()
    assert not draw_overlay(FRAME, key_poses=[replace(pose, joints_3d=None)])[:, 165:].any()


@pytest.mark.parametrize("x", [-500, 1e30, np.nan])
def test_a_body_off_the_picture_is_harmless(x):
    assert not draw_overlay(FRAME, [a_body(x=x, track=1)])[100:].any()
