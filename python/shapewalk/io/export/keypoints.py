"""Joints as OpenPose and DeepLabCut write them."""

import csv
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.errors import InputError
from shapewalk.io.export.selection import Selection
from shapewalk.results import Body

# The face and the small toes are not measured.
BODY_25 = (
    "nose", "neck", "right_shoulder", "right_elbow", "right_wrist",
    "left_shoulder", "left_elbow", "left_wrist", "mid_hip",
    "right_hip", "right_knee", "right_ankle", "left_hip", "left_knee", "left_ankle",
    "right_eye", "left_eye", "right_ear", "left_ear",
    "left_toe", "left_small_toe", "left_heel", "right_toe", "right_small_toe", "right_heel",
)  # fmt: skip
OPENPOSE_UNUSED = (
    "face_keypoints_2d", "hand_left_keypoints_2d", "hand_right_keypoints_2d", "pose_keypoints_3d",
    "face_keypoints_3d", "hand_left_keypoints_3d", "hand_right_keypoints_3d",
)  # fmt: skip
CONFIDENT_WITHIN = 0.03  # Of the body's height: about half the width of a knee.


def scored_joints(body: Body) -> dict[str, list[float]]:
    """x, y, and the probability that the joint is within `CONFIDENT_WITHIN` of that place."""
    reach = CONFIDENT_WITHIN * body.box[3]
    return {
        name: np.round([x, y, -np.expm1(-(reach**2) / max(xx + yy, 1e-9))], 3).tolist()
        for name, (x, y, xx, _, yy) in body.joints.items()
        if np.isfinite([x, y, xx, yy]).all()
    }


def write_openpose(selection: Selection, folder: Path) -> None:
    for frame, bodies in selection.by_frame().items():
        page = {"version": 1.3, "people": [_openpose_person(body) for body in bodies]}
        (folder / f"{selection.name}_{frame:012}_keypoints.json").write_text(json.dumps(page))


def _openpose_person(body: Body) -> Mapping[str, list[float]]:
    joints = scored_joints(body)
    if "left_hip" in joints and "right_hip" in joints:
        joints["mid_hip"] = np.mean([joints["left_hip"], joints["right_hip"]], 0).round(3).tolist()
    return {
        "person_id": [-1 if body.track is None else body.track],
        "pose_keypoints_2d": [value for name in BODY_25 for value in joints.get(name, (0, 0, 0))],
        **{name: [] for name in OPENPOSE_UNUSED},
    }


def write_deeplabcut(selection: Selection, path: Path) -> None:
    """One person gets the three header rows of a single animal, and several get four."""
    frames = selection.by_frame()
    numbers: list[int | None] = [track.number for track in selection.tracks] or [None]
    if any(len(bodies) > len(numbers) for bodies in frames.values()):
        raise InputError(
            f"Several people share a frame in {selection.results.folder}, and only track tells "
            "them apart; export from its results."
        )
    columns = [
        ("shapewalk", f"track_{number}", joint, coordinate)
        for number in numbers
        for joint in JOINTS
        for coordinate in ("x", "y", "likelihood")
    ]
    header = zip(("scorer", "individuals", "bodyparts", "coords"), *columns, strict=True)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerows(row for row in header if len(numbers) > 1 or row[0] != "individuals")
        # Readers take a row's position for its frame, so the rows start at frame 0.
        for frame in range(max(frames, default=-1) + 1):
            seen = {body.track: scored_joints(body) for body in frames.get(frame, ())}
            points = (seen.get(n, {}).get(joint, ("", "", 0)) for n in numbers for joint in JOINTS)
            table.writerow([frame, *(value for point in points for value in point)])
