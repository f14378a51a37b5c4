"""The direction of travel at each sample, and the body's angles in the upright plane along it."""

from dataclasses import dataclass

import numpy as np

from shapewalk.body.motion import middle
from shapewalk.reconstruction import Stretch
from shapewalk.reconstruction.bearing import facing_of, travel_of
from shapewalk.reconstruction.signals import Samples
from shapewalk.reconstruction.skeleton import NECK, TO_BONES, pair

POSTURES = ("hip", "thigh", "knee", "ankle", "arm", "trunk")


@dataclass(frozen=True, eq=False, kw_only=True)
class Kinematics(Samples):
    ahead: np.ndarray  # (n, 3) along the line of travel, the way that the person faces
    speed: np.ndarray  # (n,) along that, so negative when walking backward
    facing: np.ndarray  # (n,) degrees, unwrapped
    degrees: np.ndarray  # (n, side, len(POSTURES))
    sds: np.ndarray  # From the joints' deviations, which are largest along the line of sight
    seen: np.ndarray  # Whether the joints of each angle were seen


def kinematics(motion: Stretch) -> Kinematics:
    """Forward, flexion and dorsiflexion are positive."""
    joints = motion.joints
    facing = facing_of(joints)
    velocity, ahead = travel_of(middle(joints, "hip"), facing)

    bones, seen = TO_BONES @ joints, ~motion.seen @ np.abs(TO_BONES.T) == 0
    bones[:, pair("toe")] -= bones[:, pair("heel")]
    seen[:, pair("toe")] &= seen[:, pair("heel")]
    bones[:, NECK] *= -1
    forward, up = np.einsum("nji,ni->nj", bones, ahead), bones[..., 1]
    angles = np.degrees(np.arctan2(forward, -up))
    # A bone turns when an end moves square to it, which the line of sight may hide.
    lengths = np.hypot(forward, up).clip(1e-3)
    sight = np.sum(motion.sight * ahead, axis=1, keepdims=True), motion.sight[:, 1:2]
    hidden = ((forward * sight[1] - up * sight[0]) / lengths) ** 2
    variances = motion.sds**2 @ np.abs(TO_BONES.T) * (1 - hidden) + motion.depth_sds**2 * hidden
    variances = np.degrees(np.sqrt(variances) / lengths) ** 2

    thigh, shank, sole, arm, trunk = (
        pair("knee"),
        pair("ankle"),
        pair("toe"),
        pair("elbow"),
        [NECK] * 2,
    )
    degrees = [
        angles[:, thigh] - angles[:, trunk],
        angles[:, thigh],
        angles[:, thigh] - angles[:, shank],
        angles[:, sole] - angles[:, shank] - 90,
        angles[:, arm] - angles[:, trunk],
        -angles[:, trunk],
    ]
    parts = [(thigh, trunk), (thigh,), (thigh, shank), (sole, shank), (arm, trunk), (trunk,)]
    return Kinematics(
        ahead=ahead,
        speed=np.sum(velocity * ahead, axis=1),
        facing=np.degrees(np.unwrap(np.arctan2(-facing[:, 2], facing[:, 0]))),
        degrees=(np.dstack(degrees) + 180) % 360 - 180,
        sds=np.sqrt(np.dstack([variances[:, each].sum(axis=1) for each in parts])),
        seen=np.dstack([seen[:, each].all(axis=1) for each in parts]),
    )
