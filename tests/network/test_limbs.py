from dataclasses import replace

import numpy as np
import pytest

from shapewalk.body.anatomy import JOINTS, PARTS, near_side
from shapewalk.network.layout import ANKLES, ARMS, KNEES, LEGS, LOWER_LEGS, crossing
from shapewalk.network.limbs import exchanged, named_by_heading
from shapewalk.network.merging import merged, pooled
from shapewalk.network.part_maps import PartMaps


def some_maps(**changes):
    rng, count = np.random.default_rng(0), len(JOINTS)
    maps = PartMaps(
        origin=np.zeros(2),
        step=1.0,
        foreground=rng.normal(size=(128, 96)).astype(np.float32),
        parts=rng.normal(size=(64, 48, len(PARTS))).astype(np.float32),
        joints=rng.uniform(0, 96, (count, 2)),
        joint_sd=np.ones((count, 2)),
        seen=rng.random(count),
        depths=rng.normal(size=count),
        depth_sd=np.ones(count),
        contacts=np.array([2.0, -1.0]),
        box=(20, 10, 50, 106),
        person=5.0,
        near_leg=2.0,
        near_arm=3.0,
        heading=10.0,
        facing=4.0,
    )
    return replace(maps, **changes)


@pytest.mark.parametrize("heading", [*range(0, 360, 15), 89, 91, 269, 271])
@pytest.mark.parametrize("first", ["left", "right"])
def test_limbs_are_named_rightly_from_every_side(heading, first):
    cos, sin = np.cos(np.radians(heading)), np.sin(np.radians(heading))
    rightward = 1 if first == "left" else -1  # From the first limb to the second
    near, gap = -3 * rightward * cos, 0.1 * rightward * sin
    log_odds = named_by_heading(heading, 5 * cos, 5 * sin, near, gap)
    assert log_odds * (1 if first == near_side(heading) else -1) > 2


@pytest.mark.parametrize("limbs", [ARMS, LEGS])
def test_readings_that_name_limbs_differently_merge_to_one_pose_with_more_doubt(limbs):
    maps = some_maps()
    other = replace(exchanged(maps, limbs), near_leg=1.0, near_arm=1.0)
    both = merged([maps, other])
    for name in ("joints", "depths", "seen", "contacts", "parts"):
        np.testing.assert_allclose(getattr(both, name), getattr(maps, name), atol=1e-6)
    assert (both.near_leg, both.near_arm) == ((0.5, 2) if limbs is LEGS else (1.5, 1))


def test_readings_either_side_of_head_on_agree_on_left_and_right():
    maps = some_maps(heading=275.0, facing=0.5)
    other = replace(exchanged(exchanged(maps, ARMS), LEGS), heading=268.0, facing=-0.1)
    both = merged([maps, replace(other, near_leg=2.0, near_arm=3.0)])
    np.testing.assert_allclose(both.joints, maps.joints)
    assert (both.near_leg, both.near_arm, near_side(both.heading)) == (2, 3, "right")


def test_shanks_join_each_knee_to_its_ankle_where_the_other_is_nearer():
    joints, shanks = np.zeros((2, len(JOINTS), 2))
    joints[KNEES], joints[ANKLES] = [(14, 20), (11, 21)], [(9, 26), (13, 28)]  # In mid swing
    shanks[KNEES] = shanks[ANKLES] = joints[ANKLES] - joints[KNEES]
    order = LOWER_LEGS.joints_exchanged
    assert crossing(joints, shanks) < 0 < crossing(joints[order], shanks[order])


def test_the_surer_reading_of_a_joint_wins_and_disagreement_widens_the_spread():
    joints = np.array([[[0.0, 0]], [[10, 0]]])
    mean, _ = pooled(joints, np.array([[[1.0, 1]], [[3, 3]]]))
    assert mean[0, 0] < 0.2
    _, spread = pooled(joints, np.ones((2, 1, 2)))
    np.testing.assert_allclose(spread, [[np.sqrt(26), 1]])
