import numpy as np
import pytest

from shapewalk.body.anatomy import ARM, JOINTS, LEG, OTHER_HALF
from shapewalk.body.motion import both, centred, turned
from shapewalk.body.walker import Walker
from shapewalk.scene.frames import Frame
from shapewalk.tracking.paths import joint_paths
from shapewalk.tracking.recording import ROW
from shapewalk.tracking.sides import shows_right
from shapewalk.tracking.timeline import Timeline

TIMES = np.arange(150) / 30
MIDDLE = (320, 330)  # Of the picture, for feet


def blank_rows():
    rows = np.zeros(len(TIMES), ROW)
    rows["frame"], rows["time"], rows["box"] = np.arange(len(TIMES)), TIMES, (0, 0, 70, 170)
    return rows


def timeline_of(motion=None, count=150):
    timeline = Timeline((640, 480))
    for index in range(count):
        frame = Frame(index, index / 30, None, **({} if motion is None else {"motion": motion}))
        timeline.admits(frame)
        timeline.watch(frame)
    return timeline


def test_left_and_right_hold_through_a_full_turn_though_the_network_errs_in_runs():
    rng, headings = np.random.default_rng(0), np.linspace(0, 360, len(TIMES))
    poses = zip(centred(Walker().joints(TIMES)), headings, strict=True)
    true = np.array([turned(pose, heading) for pose, heading in poses]) * (100, -100, -1 / 1.7)
    true[..., :2] += MIDDLE
    true_contacts = both(true, "ankle")[..., 1] > both(true, "ankle")[..., 1].mean()
    rows = blank_rows()
    rows["heading"] = (headings + rng.normal(0, 12, len(TIMES))) % 360
    rows["facing"] = 6 * np.cos(np.radians(headings))
    rows["near_leg"] = rows["near_arm"] = rows["joint_sd"] = rows["seen"] = 1.5
    right_first = np.tile(shows_right(rows["heading"])[:, None], len(JOINTS))
    for limb, run in ((ARM, 1), (LEG, 3)):
        wrong = np.arange(len(TIMES)) // 4 % 5 == run
        right_first ^= np.outer(wrong, [name.endswith(limb) for name in JOINTS])
    said = np.where(right_first[..., None], true[:, OTHER_HALF], true)
    rows["joints"] = said[..., :2] + rng.normal(0, 1, said[..., :2].shape)
    rows["depths"], rows["depth_sd"] = said[..., 2], 0.02
    rows["contacts"] = 8 * np.where(right_first[:, -1:], true_contacts[:, ::-1], true_contacts) - 4

    paths, _ = joint_paths(rows, timeline_of())
    assert abs(paths.positions - true[..., :2]).max() < 6  # Exchanged hips are 17 px off.
    assert abs(paths.depths - true[..., 2]).mean() < 0.005
    assert ((paths.contacts > 0.5) == true_contacts).mean() > 0.97


def test_legs_cross_though_the_network_often_calls_the_leading_one_near():
    true = centred(Walker().joints(TIMES))[..., :2] * (100, -100) + MIDDLE
    rows = blank_rows()
    rows["facing"], rows["depth_sd"], rows["joint_sd"], rows["seen"] = 4, 1, 8, 1
    left, right = both(true, "ankle")[..., 0].T
    opinions = 0.5 + 2.5 * np.tanh((right - left) / 5)  # That the right is near, which it is
    rows["near_leg"], rows["near_arm"] = abs(opinions), 3
    wrong = np.outer(opinions < 0, [name.endswith(LEG) for name in JOINTS])
    rows["joints"] = np.where(wrong[..., None], true, true[:, OTHER_HALF])
    paths, _ = joint_paths(rows, timeline_of())
    assert abs(both(paths.positions - true, "ankle")).max() < 8  # A step is 68 px.


def test_feet_pass_each_other_though_the_network_is_sure_of_the_wrong_names_for_one_step():
    true = centred(Walker().joints(TIMES))[..., :2] * (100, -100) + MIDDLE
    rows = blank_rows()
    rows["facing"], rows["depth_sd"], rows["joint_sd"], rows["seen"] = 4, 1, 12, 1
    rows["near_leg"] = rows["near_arm"] = 3
    passings = np.cumsum(np.diff(np.diff(both(true, "ankle")[..., 0])[:, 0] > 0, prepend=False))
    wrong = np.outer(passings == 4, [name.endswith(LEG) for name in JOINTS])
    rows["joints"] = np.where(wrong[..., None], true, true[:, OTHER_HALF])
    paths, _ = joint_paths(rows, timeline_of())
    assert abs(both(paths.positions - true, "ankle")).max() < 8


@pytest.mark.parametrize("heading", [90, 270])
def test_someone_faces_the_way_they_go_though_the_network_takes_back_for_front(heading):
    sizes = 1 / (1 + 0.1 * TIMES[:: 1 if heading == 90 else -1])
    true = turned(centred(Walker().joints(TIMES)), heading)[..., :2] * (100, -100) + MIDDLE
    true *= sizes[:, None, None]
    rows = blank_rows()
    rows["box"], rows["heading"] = np.outer(sizes, (0, 0, 70, 170)), 360 - heading
    rows["near_leg"] = rows["near_arm"] = 5
    rows["joint_sd"] = rows["depth_sd"] = rows["seen"] = 1
    rows["joints"] = true  # It calls the first limb right, which is the left.
    paths, _ = joint_paths(rows, timeline_of())
    assert abs(paths.positions - true).max() < 3
    assert paths.headings == pytest.approx(heading, abs=1)


def test_hips_stay_on_their_sides_when_the_network_joins_them_to_the_wrong_knees():
    true = turned(centred(Walker().joints(TIMES)), 315)[..., :2] * (100, -100) + MIDDLE
    rows = blank_rows()
    rows["heading"], rows["facing"], rows["depth_sd"] = 315, 4, 1
    rows["near_leg"] = rows["near_arm"] = rows["joint_sd"] = rows["seen"] = 1.5
    crossed = np.outer(np.arange(len(TIMES)) % 30 // 6 == 2, [n.endswith("hip") for n in JOINTS])
    rows["joints"] = np.where(crossed[..., None], true, true[:, OTHER_HALF])  # The right is near.
    paths, _ = joint_paths(rows, timeline_of())
    assert abs(both(paths.positions - true, "hip")).max() < 2  # They are 12 px apart.


def test_a_camera_that_zooms_without_end_leaves_homographies_that_invert():
    to_still = timeline_of(np.diag([1.05, 1.05, 1]), 20_000).to_still(19_990, 19_999)
    assert np.linalg.cond(to_still).max() < 1e10
    onward = np.linalg.solve(to_still[1], to_still[0])
    np.testing.assert_allclose(onward / onward[2, 2], np.diag([1.05, 1.05, 1]), atol=1e-4)
