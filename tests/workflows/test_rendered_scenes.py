from dataclasses import replace

import numpy as np
import pytest

from shapewalk.body.anatomy import JOINT_INDEX
from shapewalk.body.motion import Motion, turned
from shapewalk.body.walker import Walker
from shapewalk.workflows.rendered_scenes import RenderedScene
from shapewalk.workflows.scenes import read_scenes
from walks import small_scene


@pytest.mark.parametrize("heading", [0, 180])
def test_a_written_scene_reads_back_with_labels_that_agree(tmp_path, heading):
    rendered = small_scene("normal", seconds=1, handheld=True)
    rendered = replace(rendered, actors=[replace(rendered.actors[0], heading=heading)])
    rendered.write(tmp_path / "walk")
    (scene,) = read_scenes(tmp_path)
    assert len(list(scene.video().read())) == scene.about["frames"] == 20
    assert scene.key_poses[-1].frame / 20 == pytest.approx(0.54, abs=0.06)
    frame = round(scene.key_poses[-1].frame)
    assert scene.people[frame][0].scored
    assert scene.people[frame][0].box[3] == pytest.approx(scene.about["height"], rel=0.06)
    joints = scene.joints[frame, 1]
    for side, shank in (("left", 6), ("right", 11)):
        x, y = np.rint((joints[f"{side}_knee"] + joints[f"{side}_ankle"]) / 2).astype(int)
        assert scene.parts(frame)[y, x] == shank


def test_the_same_scene_gives_the_same_pixels():
    first, second = (next(small_scene("crouch", handheld=True).frames()) for _ in range(2))
    assert np.array_equal(first, second)


def test_a_nearer_person_hides_a_farther_one():
    shot = next(small_scene("standing", "standing").shots())
    assert shot.whole == [True, False]


def test_on_a_treadmill_the_pelvis_stays_put_and_a_carer_keeps_behind():
    scene = small_scene("normal", treadmill=True)
    actor = scene.actors[0]
    walker, carer = replace(scene, actors=actor.with_carer(actor.figure)).poses[
        :, :, JOINT_INDEX["neck"]
    ]
    assert np.ptp(walker[:, 0]) < 0.01
    assert (carer - walker)[:, 0] == pytest.approx(-0.55)


def test_a_captured_walk_is_turned_to_its_heading():
    scene = small_scene("normal", seconds=2)
    captured = Motion(turned(Walker().joints(np.arange(240) / 120), 70), 120)
    poses = replace(scene, actors=[replace(scene.actors[0], walk=captured)]).poses
    assert poses == pytest.approx(scene.poses, abs=1e-3)


@pytest.mark.parametrize("size", [(320, 180), (180, 320)])
def test_a_raised_and_rolled_phone_draws_the_joints_where_it_says(size):
    actor = replace(small_scene("normal").actors[0], heading=40)
    scene = RenderedScene.by_phone([actor], size=size, camera_height_m=2.5, roll_deg=6, seconds=0.1)
    shot = next(scene.shots())
    head, ankle = shot.joints[0, [JOINT_INDEX["head"], JOINT_INDEX["left_ankle"]]]
    assert shot.parts[round(head[1]), round(head[0])] == 1
    level = replace(scene, roll_deg=0).joints_px[0, 0]
    lean = complex(*(head - ankle)) / complex(*(level[0] - level[JOINT_INDEX["left_ankle"]]))
    assert np.angle(lean, deg=True) == pytest.approx(-6)
