"""A motion as the coordinates of OpenSim's gait models, whose axes are forward, up and right."""

import numpy as np
from scipy.spatial.transform import Rotation

from shapewalk.body.anatomy import JOINT_INDEX, SIDES
from shapewalk.body.motion import middle, rightward, unit
from shapewalk.gait import Gait
from shapewalk.io.export.markers import TRUNK, known

# From between the hips to the pelvis's origin in Rajagopal's model, in lengths of the thigh.
PELVIS_ORIGIN = np.array([0.138, 0.192, 0.0])
FROM_TABLE = {"hip_flexion": "hip", "knee_angle": "knee", "ankle_angle": "ankle"}


def coordinates(gait: Gait) -> dict[str, np.ndarray]:
    """Degrees and metres at each frame, NaN where unknown. A leg's flexions are `angles.csv`'s.

    The pelvis is not seen apart from the trunk, so it tilts as the trunk leans.
    """
    joints, seen = gait.motion.joints, known(gait.motion)
    up = joints[:, JOINT_INDEX["neck"]] - middle(joints, "hip")
    pelvis, chest = (_axes(up, rightward(joints, name)) for name in ("hip", "shoulder"))

    def bone(side: str, start: str, end: str) -> np.ndarray:
        first, last = JOINT_INDEX[f"{side}_{start}"], JOINT_INDEX[f"{side}_{end}"]
        both_seen = (seen[:, first] & seen[:, last])[:, None]
        return np.where(both_seen, joints[:, last] - joints[:, first], np.nan)

    turns = np.unwrap(pelvis.as_euler("ZXY", degrees=True), period=360, axis=0)
    columns = dict(zip(("pelvis_tilt", "pelvis_list", "pelvis_rotation"), turns.T, strict=True))
    if gait.length_unit == "m":
        thigh_m = np.linalg.norm(middle(joints, "knee") - middle(joints, "hip"), axis=1).max()
        origin = middle(joints, "hip") + pelvis.apply(thigh_m * PELVIS_ORIGIN)
        columns |= dict(zip(("pelvis_tx", "pelvis_ty", "pelvis_tz"), origin.T, strict=True))
    columns["lumbar_rotation"] = (pelvis.inv() * chest).as_euler("ZXY", degrees=True)[:, 2]

    for side, inward in zip(reversed(SIDES), (-1, 1), strict=True):
        rows = [row for row in gait.angle_rows if row["side"] == side]
        own = {
            name: np.array([r[angle] for r in rows], float) for name, angle in FROM_TABLE.items()
        }
        own["hip_adduction"] = inward * _swing(pelvis, bone(side, "hip", "knee"))[1]
        upper_arm, forearm = bone(side, "shoulder", "elbow"), bone(side, "elbow", "wrist")
        flexion, aside = _swing(chest, upper_arm)
        own |= {"arm_flex": flexion, "arm_add": inward * aside}
        straightness = np.sum(unit(upper_arm) * unit(forearm), axis=1)
        own["elbow_flex"] = np.degrees(np.arccos(np.clip(straightness, -1, 1)))
        columns |= {f"{name}_{side[0]}": values for name, values in own.items()}
    trunk_seen = seen[:, TRUNK[1:]].all(axis=1)
    return {
        name: values if name[:-2] in FROM_TABLE else np.where(trunk_seen, values, np.nan)
        for name, values in columns.items()
    }


def _axes(up: np.ndarray, right: np.ndarray) -> Rotation:
    ahead = unit(np.cross(up, right))
    return Rotation.from_matrix(np.stack([ahead, np.cross(right, ahead), right], axis=2))


def _swing(parent: Rotation, bone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far a hanging bone has swung forward, and then to the right, in degrees."""
    ahead, up, right = parent.apply(unit(bone), inverse=True).T
    return np.degrees(np.arctan2(ahead, -up)), np.degrees(np.arcsin(np.clip(right, -1, 1)))
