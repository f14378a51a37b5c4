"""Poses in three dimensions: `(…, len(JOINTS), 3)` metres, y up, the floor at 0."""

from dataclasses import dataclass

import numpy as np

from shapewalk.body.anatomy import JOINT_INDEX, SIDES

FORWARD, UP, SIDEWAYS = np.eye(3)  # Of a pose at heading 0


@dataclass(frozen=True, eq=False)
class Motion:
    """A pose for each frame. `first_frame` is the number of the first in the file it came from."""

    joints: np.ndarray
    fps: float
    first_frame: int = 0


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def both(pose: np.ndarray, name: str) -> np.ndarray:
    """The left and the right joint of this name, `(…, 2, coordinates)`."""
    return pose[..., [JOINT_INDEX[f"{side}_{name}"] for side in SIDES], :]


def middle(pose: np.ndarray, name: str) -> np.ndarray:
    return both(pose, name).mean(axis=-2)


def rightward(pose: np.ndarray, name: str = "hip") -> np.ndarray:
    """The direction from the left joint of this name to the right."""
    pair = both(pose, name)
    return unit(pair[..., 1, :] - pair[..., 0, :])


def heading_of(pose: np.ndarray) -> np.ndarray:
    """Where the pelvis faces, in degrees: 0 along +x, 90 along -z."""
    right = rightward(pose)
    return np.degrees(np.arctan2(right[..., 0], right[..., 2])) % 360


def turned(pose: np.ndarray, degrees: float) -> np.ndarray:
    """The pose turned about the y axis, so that its heading grows by this much."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return pose @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


def centred(pose: np.ndarray) -> np.ndarray:
    """Each pose moved along the floor until its pelvis is above the origin."""
    return pose - middle(pose, "hip")[..., None, :] * (1, 0, 1)
