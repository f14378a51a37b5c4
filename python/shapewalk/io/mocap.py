"""Turns any exporter's BVH skeleton into the project's joints, in metres with y up."""

import os
import re

import numpy as np

from shapewalk.body.anatomy import JOINTS, SIDES
from shapewalk.body.motion import Motion, unit
from shapewalk.errors import InputError
from shapewalk.io.bvh import Capture, read_bvh

# What exporters call the bone that starts at each joint. The first name that a file has wins:
# beside an "arm", a "shoulder" is the collar bone.
BONE_NAMES = {
    "shoulder": ("upperarm", "uparm", "arm", "shldr", "humerus", "shoulder"),
    "elbow": ("forearm", "lowerarm", "lowarm", "elbow", "radius"),
    "wrist": ("wrist", "hand"),
    "hip": ("upleg", "upperleg", "thigh", "femur", "hip"),
    "knee": ("lowerleg", "lowleg", "knee", "shin", "calf", "tibia", "leg"),
    "ankle": ("ankle", "foot"),
}
LEG_LENGTH_M = 0.83  # Hip to ankle of a 1.73 m adult. BVH has no unit, so this sets the scale.
ANKLE_HEIGHT_M, HEEL_BEHIND_M, TOE_AHEAD_M = 0.075, 0.06, 0.19
NECK_ABOVE_SHOULDERS_M, HEAD_ABOVE_NECK_M = 0.05, 0.16
SETTLING_FRAMES = 8  # After a leading T-pose, the solver takes this long to settle.


def read_motion(path: str | os.PathLike[str]) -> Motion:
    """The motion in a BVH file, scaled to an adult of average height, less any leading T-pose."""
    capture = read_bvh(path)
    nodes = _find_joints(capture, path)
    _restore_thorax(capture, nodes["head"])
    positions, rotations = capture.placed()
    first = SETTLING_FRAMES if _starts_with_jump(positions) else 0
    positions, rotations = positions[:, first:], rotations[:, first:]

    hip, knee, ankle = (positions[nodes[f"left_{name}"]] for name in ("hip", "knee", "ankle"))
    leg = np.mean(np.linalg.norm(hip - knee, axis=1) + np.linalg.norm(knee - ankle, axis=1))
    if leg < 1e-6:
        raise InputError(f"The skeleton in {path} has legs of no length.")
    upright = _upright(np.mean(positions[nodes["head"]] - ankle, axis=0))
    positions, rotations = positions @ upright.T * (LEG_LENGTH_M / leg), upright @ rotations

    joints = {name: positions[node] for name, node in nodes.items()}
    shoulders = (joints["left_shoulder"] + joints["right_shoulder"]) / 2
    trunk = unit(shoulders - (joints["left_hip"] + joints["right_hip"]) / 2)
    joints["neck"] = shoulders + NECK_ABOVE_SHOULDERS_M * trunk
    lean = unit(unit(joints["head"] - shoulders) + trunk)
    joints["head"] = joints["neck"] + HEAD_ABOVE_NECK_M * lean
    for side in SIDES:
        node = nodes[f"{side}_ankle"]
        tip = next((n for n, child in enumerate(capture.nodes) if child.parent == node), node)
        joints[f"{side}_heel"], joints[f"{side}_toe"] = _sole(
            positions[node], rotations[node], positions[tip]
        )
    poses = np.stack([joints[name] for name in JOINTS], axis=1)
    poses[..., 1] -= np.median(poses[..., 1].min(axis=1))
    return Motion(poses, capture.fps, first)


def _find_joints(capture: Capture, path: str | os.PathLike[str]) -> dict[str, int]:
    names = [
        re.sub(r"^bip\d*|[^a-z]", "", node.name.lower().rpartition(":")[2])
        for node in capture.nodes
    ]
    wanted = {"head": [name for name in names if name.endswith("head")]}
    for side in SIDES:
        for joint, bones in BONE_NAMES.items():
            wanted[f"{side}_{joint}"] = [
                spelling
                for bone in bones
                for spelling in (side + bone, side[0] + bone, bone + side, bone + side[0])
                if spelling in names
            ]
    if missing := [joint for joint, found in wanted.items() if not found]:
        raise InputError(
            f"The skeleton in {path} has no joint recognisable as {', '.join(missing)}; it needs "
            "Head and a Left and a Right of Arm, ForeArm, Hand, UpLeg, Leg and Foot."
        )
    return {joint: names.index(found[0]) for joint, found in wanted.items()}


def _restore_thorax(capture: Capture, head: int) -> None:
    """The CMU files lack the top bone of the spine: neck and collars sit on the one below it."""
    node = head
    while (node := capture.nodes[node].parent) > 0:
        children = [child for child in capture.nodes if child.parent == node]
        if len(children) == 3 and not any(child.offset.any() for child in children):
            for child in children:
                child.offset = capture.nodes[node].offset


def _starts_with_jump(positions: np.ndarray) -> bool:
    if positions.shape[1] < 4 * SETTLING_FRAMES:
        return False
    moves = np.linalg.norm(np.diff(positions - positions[0], axis=1), axis=2).max(axis=0)
    return bool(moves[0] > 5 * np.percentile(moves, 90))


def _upright(up: np.ndarray) -> np.ndarray:
    """The rotation that takes the axis nearest to `up` onto y."""
    axis = int(np.abs(up).argmax())
    y = np.eye(3)[axis] * (1 if up[axis] > 0 else -1)
    x = np.eye(3)[(axis + 2) % 3]
    return np.array([x, y, np.cross(x, y)])


def _sole(ankle: np.ndarray, turns: np.ndarray, tip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Heel and toe. Files differ in their rest pose, so the foot is taken as flat when lowest."""
    height = ankle[:, 1] + tip[:, 1]
    flat = height <= np.percentile(height, 25)
    inverse = turns[flat].transpose(0, 2, 1)
    up = turns @ unit(inverse[:, :, 1].mean(axis=0))
    level = ((tip - ankle)[flat] * (1, 0, 1))[..., None]
    forward = turns @ unit((inverse @ level).mean(axis=0)[:, 0])
    below = ankle - ANKLE_HEIGHT_M * up
    return below - HEEL_BEHIND_M * forward, below + TOE_AHEAD_M * forward
