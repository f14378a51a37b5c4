"""Exchanges left and right in paths, bodies and key poses.

The 3D fit may rename the arms or the legs, and the tables follow the fit. A user corrects what the
tables say, so their exchange comes on top of that renaming.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shapewalk.body.anatomy import ARM, DEPTHS, JOINTS, LEG, OTHER_HALF, PARTS, SIDES
from shapewalk.body.lazy import LazySequence
from shapewalk.reconstruction import Reconstruction
from shapewalk.results import Body, JointPaths, KeyPose

OTHER_SIDE = dict(zip(SIDES, reversed(SIDES), strict=True))
_OTHER = OTHER_SIDE | dict(zip(DEPTHS, reversed(DEPTHS), strict=True))
# Whether each joint, and each part, belongs to the arms or to the legs.
_LIMB_OF = {name: np.array([name.endswith(ARM), name.endswith(LEG)]) for name in JOINTS} | {
    part.name: np.array([part.start.endswith(ARM), part.start.endswith(LEG)]) for part in PARTS
}
_JOINT_LIMBS = np.array([_LIMB_OF[name] for name in JOINTS])


def renamed(paths: JointPaths, limbs: np.ndarray) -> JointPaths:
    """With the names exchanged where `limbs`, `(n, 2)`, says so for the arms and for the legs."""
    order = np.where(limbs @ _JOINT_LIMBS.T, OTHER_HALF, np.arange(len(JOINTS)))
    rows = np.arange(len(order))[:, None]
    columns = {
        name: joints[rows, order]
        for name in ("positions", "covariances", "depths", "depth_sds")
        if (joints := getattr(paths, name)) is not None
    }
    if paths.contacts is not None:
        columns["contacts"] = np.where(limbs[:, 1:], paths.contacts[:, ::-1], paths.contacts)
    return replace(paths, **columns)


def reflected(paths: JointPaths, where: np.ndarray) -> JointPaths:
    """Near becomes far. A body and this reflection of it look alike, and have opposite sides."""
    depths = None if paths.depths is None else np.where(where[:, None], -1, 1) * paths.depths
    headings = np.where(where, -paths.headings % 360, paths.headings)
    return replace(paths, depths=depths, headings=headings)


def renamed_body(body: Body, limbs: np.ndarray, *, reflect: bool) -> Body:
    """As `renamed` and `reflected` do to one frame."""

    def new(name: str) -> str:
        half, *rest = name.partition("_")
        is_renamed = half in _OTHER and name in _LIMB_OF and _LIMB_OF[name] @ limbs
        return "".join([_OTHER[half], *rest]) if is_renamed else name

    return replace(
        body,
        joints={new(name): joint for name, joint in body.joints.items()},
        parts={new(name): polygon for name, polygon in body.parts.items()},
        heading=-body.heading % 360 if reflect else body.heading,
    )


def as_fitted(body: Body, motion: Reconstruction) -> Body:
    """With the sides that the tables give it."""
    limbs = motion.exchanged[motion.frames.searchsorted(body.frame)]
    return renamed_body(body, limbs, reflect=False) if limbs.any() else body


@dataclass(frozen=True, eq=False)
class FittedBodies(LazySequence[Body]):
    bodies: Sequence[Body]
    motion: Reconstruction

    def __len__(self) -> int:
        return len(self.bodies)

    def _item(self, index: int) -> Body:
        return as_fitted(self.bodies[index], self.motion)


def exchanged_pose(pose: KeyPose) -> KeyPose:
    joints = None if pose.joints_3d is None else pose.joints_3d[OTHER_HALF] * (1, 1, -1)
    return replace(pose, heading=-pose.heading % 360, joints_3d=joints)
