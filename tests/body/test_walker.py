from dataclasses import replace

import numpy as np
import pytest

from shapewalk.body.anatomy import JOINT_INDEX, SIDES
from shapewalk.body.walker import Walker

TIMES = np.arange(0, 6, 0.01)
WALKERS = [*Walker.kinds().values(), *(Walker.random(np.random.default_rng(n)) for n in range(30))]
BONES = [("hip", "knee"), ("knee", "ankle"), ("ankle", "toe"), ("heel", "toe"), ("elbow", "wrist")]


def joint(joints, side, name):
    return joints[:, JOINT_INDEX[f"{side}_{name}"]]


def test_limbs_keep_their_length_and_move_without_jumps():
    for walker in WALKERS:
        joints = walker.joints(TIMES)
        assert np.linalg.norm(np.diff(joints, axis=0), axis=2).max() < 0.12  # A runner's 12 m/s
        for side in SIDES:
            for start, end in BONES:
                bone = joint(joints, side, start) - joint(joints, side, end)
                assert np.ptp(np.linalg.norm(bone, axis=1)) < 1e-6


def test_a_foot_in_stance_rests_on_the_floor_without_sliding():
    for walker in WALKERS:
        joints = walker.joints(TIMES)
        assert joints[..., 1].min() > -1e-9
        for step in walker.footsteps(0, 4):
            stance = (step.heel_strike <= TIMES) & ~(step.toe_off <= TIMES)
            ends = np.array([joint(joints, step.side, end)[stance] for end in ("heel", "toe")])
            down = ends[..., 1] < 1e-9
            assert down.any(axis=0).all()
            for end, touching in zip(ends, down, strict=True):
                assert not touching.any() or np.ptp(end[touching], axis=0).max() < 1e-6


@pytest.mark.parametrize("kind", ["normal", "crouch", "stiff-left", "stiff-right", "shuffle"])
def test_each_knee_folds_as_far_as_asked(kind):
    walker = Walker.kinds()[kind]
    # Clearing the floor can take a little more.
    assert [walker.peak_knee_deg(side) for side in SIDES] == pytest.approx(
        walker.swing_knee_deg, abs=7
    )


def test_someone_standing_takes_no_steps_and_stays_still():
    walker = Walker.kinds()["standing"]
    assert walker.footsteps(0, 6) == []
    assert np.ptp(walker.joints(TIMES), axis=0).max() < 1e-9


def test_a_pose_does_not_depend_on_which_other_times_are_asked_for():
    walker = replace(Walker(), turns_s=1.0)
    assert np.allclose(walker.joints([5.0])[0], walker.joints(TIMES)[500])
    assert walker.headings([0, 5]) == pytest.approx([0, 180])
