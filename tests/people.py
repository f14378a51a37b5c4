"""Tracks whose bodies stand where their joints are, for tests of picking and correcting them."""

from dataclasses import fields, replace

import numpy as np

from shapewalk.body.anatomy import JOINTS, OTHER_HALF
from shapewalk.body.walker import Walker
from shapewalk.results import Body
from shapewalk.tracks import Track
from walks import filmed

STIFF_RIGHT = Walker(swing_knee_deg=(62, 32))


def person(number, walker=STIFF_RIGHT, *, rows=slice(None), scale=1.0, down_px=0.0):
    """Part of a 4 s walk to the right at 30 frames/s, shrunk by `scale` and moved down."""
    paths = filmed(walker, seconds=4.0)
    arrays = {
        f.name: v for f in fields(paths) if isinstance(v := getattr(paths, f.name), np.ndarray)
    }
    paths = replace(paths, **{name: values[rows] for name, values in arrays.items()})
    paths = replace(paths, positions=paths.positions * scale + (0, down_px), size=(960, 480))
    return track_of(number, paths)


def standing(number, **options):
    paths = person(number, **options).paths
    return track_of(number, replace(paths, positions=paths.positions[[0] * len(paths.times)]))


def mislabelled(track, rows=slice(None)):
    """As a tracker gives it that took left for right in these rows."""
    positions = track.paths.positions.copy()
    positions[rows] = positions[rows][:, OTHER_HALF]
    return track_of(track.number, replace(track.paths, positions=positions))


def track_of(number, paths):
    bodies = []
    for frame, time, joints in zip(paths.frames, paths.times, paths.positions, strict=True):
        (left, top), (right, bottom) = joints.min(axis=0), joints.max(axis=0)
        box = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        bodies.append(
            Body(
                parts={"torso": box, "near_foot": joints[-3:]},
                joints={name: np.r_[xy, 1, 0, 1] for name, xy in zip(JOINTS, joints, strict=True)},
                heading=0.0,
                frame=int(frame),
                time=float(time),
                track=number,
            )
        )
    return Track(number=number, bodies=bodies, paths=paths, key_poses=[])


def point_on(track, row=60):
    """As `--at` takes it."""
    return (*track.paths.positions[row, 1].tolist(), float(track.paths.times[row]))


def blank_frames(count=120):
    """Pictures of the size that these people walk in, each a little lighter than the last."""
    return [np.full((480, 960, 3), 40 + index, np.uint8) for index in range(count)]
