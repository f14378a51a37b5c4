"""The bones of the fitted body. Lengths are in standing heights."""

import numpy as np

from shapewalk.body.anatomy import ARM, JOINT_INDEX, JOINTS, LEG, SIDES
from shapewalk.body.motion import middle

HEAD, NECK = JOINT_INDEX["head"], JOINT_INDEX["neck"]


def pair(name: str) -> list[int]:
    """The indices of the left and the right joint of this name."""
    return [JOINT_INDEX[f"{side}_{name}"] for side in SIDES]


HIPS = pair("hip")
ARMS, LEGS = (np.array([pair(name) for name in limb]).T for limb in (ARM, LEG))  # (side, joint)
SOLES = np.array([pair("heel"), pair("toe")]).T  # (side, end)

_PARENT_NAMES = {
    "elbow": "shoulder", "wrist": "elbow", "knee": "hip", "ankle": "knee", "heel": "ankle",
    "toe": "ankle",
}  # fmt: skip


def _to_bones() -> np.ndarray:
    bones = np.eye(len(JOINTS))
    bones[[HEAD, *pair("shoulder")], NECK] = -1
    bones[np.ix_([NECK, *HIPS], HIPS)] -= 0.5
    for name, parent in _PARENT_NAMES.items():
        bones[pair(name), pair(parent)] = -1
    return bones


# `TO_BONES @ pose` is the bone that ends at each joint. The neck's and hips' start at the pelvis.
TO_BONES = _to_bones()

# The bones that stack up to 89% of standing height, and the share of each. People differ less in
# the sum than in any one, and the sum holds in a crouch.
STACK = np.zeros(len(JOINTS))
STACK[[HEAD, NECK]], STACK[[*pair("knee"), *pair("ankle")]] = 1, 0.5
SHARES = np.zeros(len(JOINTS))
SHARES[[HEAD, NECK]], SHARES[[*pair("knee"), *pair("ankle")]] = (0.095, 0.315), 0.24
STACKED_SHARE = float(STACK @ SHARES)


def stature(poses: np.ndarray) -> float:
    """The standing height of the person in `(n, joints, 3)` poses."""
    return float(np.linalg.norm(TO_BONES @ poses, axis=-1).mean(axis=0) @ STACK / STACKED_SHARE)


def from_pelvis(poses: np.ndarray) -> np.ndarray:
    return poses - middle(poses, "hip")[..., None, :]
