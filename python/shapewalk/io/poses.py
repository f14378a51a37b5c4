"""`arrays.npz` and `keyposes.csv`: the key poses and joint paths of a results folder."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.io.tables import new_table
from shapewalk.models import Arrays, read_model, write_model
from shapewalk.results import Body, JointPaths, KeyPose

if TYPE_CHECKING:  # It loads all of gait, which `detect` does not need.
    from shapewalk.tracks import Track

KEY_POSES = "keyposes.csv"
ARRAYS = "arrays.npz"  # Key poses and joint paths as found, unrounded.
KEY_POSE_COLUMNS = ("frame", "time", "x", "y", "width", "height", "heading", "cost", "track")


def write_key_poses(folder: Path, key_poses: Sequence[KeyPose]) -> None:
    """Write `keyposes.csv`."""
    with new_table(folder / KEY_POSES, KEY_POSE_COLUMNS) as table:
        table.write(dict(zip(KEY_POSE_COLUMNS, _row(pose), strict=True)) for pose in key_poses)


def _row(pose: KeyPose) -> tuple[Any, ...]:
    measures = map(float, (pose.time, *pose.box, pose.heading, pose.cost))
    return int(pose.frame), *measures, pose.track


def write_poses(folder: Path, key_poses: Sequence[KeyPose], tracks: Sequence[Track] = ()) -> None:
    """Write `keyposes.csv`, and the arrays from which `load` rebuilds key poses and tracks."""
    write_key_poses(folder, key_poses)
    unknown = np.full((len(JOINTS), 3), np.nan)
    arrays = {
        "key_poses": np.array([*map(_row, key_poses)], float),
        "joints_3d": np.array([unknown if p.joints_3d is None else p.joints_3d for p in key_poses]),
        "tracks": np.array([track.number for track in tracks], int),
    }
    for track in tracks:
        known = {f.name: getattr(track.paths, f.name) for f in fields(JointPaths)}
        arrays |= {f"{k}_{track.number}": np.asarray(v) for k, v in known.items() if v is not None}
    write_model(folder / ARRAYS, "results", arrays)


def read_poses(
    folder: Path, bodies_of: Mapping[int, Sequence[Body]], size: tuple[int, int]
) -> tuple[list[KeyPose], list[Track]]:
    """The key poses and tracks that `write_poses` stored, given each track's bodies."""
    arrays = read_model(folder / ARRAYS, "results")
    key_poses = _key_poses(arrays)
    return key_poses, _tracks(arrays, bodies_of, key_poses, size)


def _key_poses(arrays: Arrays) -> list[KeyPose]:
    return [
        KeyPose(
            frame=int(frame),
            time=time,
            box=(x, y, width, height),
            heading=heading,
            cost=cost,
            joints_3d=None if np.isnan(joints).all() else joints,
            track=None if np.isnan(track) else int(track),
        )
        for (frame, time, x, y, width, height, heading, cost, track), joints in zip(
            arrays["key_poses"].tolist(), arrays["joints_3d"], strict=True
        )
    ]


def _tracks(
    arrays: Arrays,
    bodies_of: Mapping[int, Sequence[Body]],
    key_poses: Sequence[KeyPose],
    size: tuple[int, int],
) -> list[Track]:
    from shapewalk.tracks import Track

    poses_of = defaultdict(list)
    for pose in key_poses:
        poses_of[pose.track].append(pose)
    return [
        Track(
            number=number,
            bodies=bodies_of.get(number, ()),
            paths=_paths(arrays, number, size),
            key_poses=poses_of[number],
        )
        for number in arrays["tracks"].tolist()
    ]


def _paths(arrays: Arrays, number: int, size: tuple[int, int]) -> JointPaths:
    """What a folder lacks, as one of format 1 lacks depths and contacts, stays None."""
    keys = {f.name: f"{f.name}_{number}" for f in fields(JointPaths)}
    known: dict[str, Any] = {name: arrays[key] for name, key in keys.items() if key in arrays}
    known = {name: value if value.ndim else value.item() for name, value in known.items()}
    width, height = map(int, known.pop("size", size))
    return JointPaths(**known, size=(width, height))
