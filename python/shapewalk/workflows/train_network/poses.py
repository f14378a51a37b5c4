"""Poses to train on: captured and procedural ones, bent and stretched at random."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from shapewalk.body.anatomy import ARM, JOINT_INDEX, LEG, SIDES
from shapewalk.body.motion import Motion, centred, heading_of, middle, turned
from shapewalk.body.walker import Walker

# Clinical gaits come from the procedural walker, so that normal gait is not the only answer.
PROCEDURAL_SHARE = 0.4
# Captured skeletons often put the wrist part of the way down the forearm.
ARM_BONES_M = np.array([0.275, 0.25])
FORWARD, SIDEWAYS = np.eye(3)[0], np.eye(3)[2]


def random_pose(motions: Sequence[Motion], rng: np.random.Generator) -> np.ndarray:
    """A pose at the origin, facing +x."""
    if rng.random() < PROCEDURAL_SHARE:
        pose = Walker.random(rng).joints(rng.uniform(0, 4))[0]
    else:
        poses = motions[int(rng.integers(len(motions)))].joints
        pose = poses[rng.integers(len(poses))]
    pose = centred(pose)
    pose = turned(pose, -float(heading_of(pose)))
    floor = pose[:, 1].min()
    _vary_legs(pose, rng)
    _vary_upper_body(pose, rng)
    pose[:, 1] += floor - pose[:, 1].min()
    return pose


def _vary_legs(pose: np.ndarray, rng: np.random.Generator) -> None:
    boldness = rng.choice([0.5, 2.0], p=[0.7, 0.3])
    stretches = rng.normal(1, 0.035, 3)
    for side in SIDES:
        chain = [JOINT_INDEX[f"{side}_{name}"] for name in LEG]
        for n, (spread, stretch) in enumerate(zip((3, 5, 6), stretches, strict=True)):
            swing = SIDEWAYS * rng.normal(0, spread * boldness)
            _move(pose, pose[chain[n]], chain[n + 1 :], swing, stretch)


def _vary_upper_body(pose: np.ndarray, rng: np.random.Generator) -> None:
    head, neck = JOINT_INDEX["head"], JOINT_INDEX["neck"]
    lengths, upper = ARM_BONES_M * rng.normal(1, 0.05, 2), [head, neck]
    for side, outward in zip(SIDES, (1, -1), strict=True):
        chain = [JOINT_INDEX[f"{side}_{name}"] for name in ARM]
        busy = rng.random() < 0.25  # Holding a phone, a strap or a rail
        lift = SIDEWAYS * rng.normal(0, 22 if busy else 7) + FORWARD * outward * rng.normal(1, 4)
        bend = SIDEWAYS * (rng.uniform(0, 110) if busy else rng.normal(0, 8))
        for n, turn in enumerate((lift, bend)):
            stretch = lengths[n] / np.linalg.norm(pose[chain[n + 1]] - pose[chain[n]])
            _move(pose, pose[chain[n]], chain[n + 1 :], turn, float(stretch))
        upper += chain
    _move(pose, pose[neck], [head], SIDEWAYS * rng.normal(-6, 9), rng.normal(1, 0.06))
    _move(pose, middle(pose, "hip"), upper, SIDEWAYS * rng.normal(-1, 4), rng.normal(0.97, 0.05))


def _move(
    pose: np.ndarray, pivot: np.ndarray, joints: list[int], degrees: np.ndarray, stretch: float
) -> None:
    pose[joints] = pivot + stretch * Rotation.from_rotvec(degrees, True).apply(pose[joints] - pivot)
