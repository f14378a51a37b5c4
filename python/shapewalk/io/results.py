"""The files of a results folder, and `load`, which reads one back."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.errors import CutShortError, InputError
from shapewalk.gait import ANGLE_COLUMNS, STEP_COLUMNS, SUMMARY_COLUMNS, Gait
from shapewalk.io.contours import read_contours
from shapewalk.io.folder import checksum, read_record
from shapewalk.io.tables import new_table
from shapewalk.models import Arrays, read_model, write_model
from shapewalk.results import Body, JointPaths, KeyPose
from shapewalk.tracks import Track

CONTOURS = "contours.jsonl"
KEY_POSES = "keyposes.csv"
ANGLES, STEPS, SUMMARY, CYCLES = "angles.csv", "steps.csv", "summary.csv", "cycles.csv"
GAIT_TABLES = ANGLES, STEPS, SUMMARY, CYCLES
CYCLE_COLUMNS = ("track", "side", "angle", "percent", "mean", "sd")
ARRAYS = "arrays.npz"  # Key poses and joint paths, unrounded.
KEY_POSE_COLUMNS = ("frame", "time", "x", "y", "width", "height", "heading", "cost", "track")


@dataclass(frozen=True, eq=False, kw_only=True)
class Results:
    """What a run found. `run` is its `run.json`. `tracks` is empty unless the run was `track`."""

    folder: Path
    run: dict[str, Any] = field(repr=False)
    bodies: Sequence[Body] = field(repr=False)
    key_poses: Sequence[KeyPose] = field(repr=False)
    tracks: Sequence[Track]

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the picture as displayed."""
        return self.run["input"]["width"], self.run["input"]["height"]

    @property
    def fps(self) -> float | None:
        """The usual number of frames in a second of `time`, if the input has one."""
        return self.run["input"]["fps"]

    def height_of(self, track: Track) -> float | None:
        """The standing height in metres that the run was given for this person."""
        return self.run.get("heights", {}).get(str(track.number))


def load(folder: str | os.PathLike[str], *, unfinished: bool = False) -> Results:
    """Read back the output folder of `fit`, `detect` or `track`.

    If the video was cut short, this raises a `CutShortError` whose `results` holds what there is,
    unless `unfinished` is true.
    """
    folder = Path(folder)
    run = read_record(folder)
    if "input" not in run:
        raise InputError(
            f"{folder} holds no single clip's results; for a batch, give a folder in it."
        )
    if "incoming" in run:
        raise InputError(f"The run in {folder} was stopped while saving; run it again.")
    for name in {CONTOURS, ARRAYS} & {*run["files"]}:
        if checksum(folder / name) != run["files"][name]:
            raise InputError(f"{folder / name} is missing or has changed since the run wrote it.")
    try:
        bodies = list(read_contours(folder / CONTOURS)) if CONTOURS in run["files"] else []
        key_poses, tracks = [], []
        if ARRAYS in run["files"]:
            arrays = read_model(folder / ARRAYS, "results")
            key_poses = _key_poses(arrays)
            tracks = _tracks(
                arrays, bodies, key_poses, (run["input"]["width"], run["input"]["height"])
            )
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"The results in {folder} are damaged.") from error
    results = Results(folder=folder, run=run, bodies=bodies, key_poses=key_poses, tracks=tracks)
    if not run.get("finished") and not unfinished:
        message = f"The results in {folder} are unfinished: {run.get('problem')}"
        raise CutShortError(message, run.get("broke_at", 0.0), results)
    return results


def write_poses(folder: Path, key_poses: Sequence[KeyPose], tracks: Sequence[Track] = ()) -> None:
    """Write `keyposes.csv`, and the arrays from which `load` rebuilds key poses and tracks."""
    rows = [
        (int(p.frame), *map(float, (p.time, *p.box, p.heading, p.cost)), p.track) for p in key_poses
    ]
    with new_table(folder / KEY_POSES, KEY_POSE_COLUMNS) as table:
        table.write(dict(zip(KEY_POSE_COLUMNS, row, strict=True)) for row in rows)
    unknown = np.full((len(JOINTS), 3), np.nan)
    arrays = {
        "key_poses": np.array(rows, float),
        "joints_3d": np.array([unknown if p.joints_3d is None else p.joints_3d for p in key_poses]),
        "tracks": np.array([track.number for track in tracks], int),
    }
    for track in tracks:
        known = {f.name: getattr(track.paths, f.name) for f in fields(JointPaths)}
        arrays |= {f"{k}_{track.number}": np.asarray(v) for k, v in known.items() if v is not None}
    write_model(folder / ARRAYS, "results", arrays)


def write_gait(folder: Path, gaits: Sequence[Gait]) -> None:
    """Write the gait tables."""
    with (
        new_table(folder / ANGLES, ANGLE_COLUMNS) as angles,
        new_table(folder / STEPS, STEP_COLUMNS) as steps,
        new_table(folder / SUMMARY, SUMMARY_COLUMNS) as summary,
        new_table(folder / CYCLES, CYCLE_COLUMNS) as cycles,
    ):
        for gait in gaits:
            angles.write(gait.angles)
            steps.write(gait.steps)
            summary.write(gait.summary)
            cycles.write(getattr(gait, "cycles", ()))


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
    arrays: Arrays, bodies: Sequence[Body], key_poses: Sequence[KeyPose], size: tuple[int, int]
) -> list[Track]:
    bodies_of, poses_of = defaultdict(list), defaultdict(list)
    for body in bodies:
        bodies_of[body.track].append(body)
    for pose in key_poses:
        poses_of[pose.track].append(pose)
    return [
        Track(
            number=number,
            bodies=bodies_of[number],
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
