"""Made-up results, for tests of what writes and draws them."""

import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.results import Body, JointPaths, KeyPose
from shapewalk.tracks import Track


def square(x, y, side):
    return np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float) * side + (x, y)


def a_body(frame=0, track=None, x=20.0, y=20.0, side=20.0):
    return Body(
        parts={"head": square(x, y, side), "near_foot": square(x, y + side, side)},
        joints={"left_knee": np.array([x + 0.25, y + 0.5, 2.0, 0.5, 1.0])},
        heading=180.0,
        frame=frame,
        time=frame / 25,
        track=track,
    )


def a_key_pose(frame=3, track=None, box=(10.0, 8.0, 30.0, 50.0)):
    joints = np.random.default_rng(frame).random((len(JOINTS), 3))
    return KeyPose(
        frame=frame, time=frame / 25, box=box, heading=0.0, cost=0.25, joints_3d=joints, track=track
    )


def a_track(number, frames):
    frames, shape = np.array(frames), (len(frames), len(JOINTS))
    paths = JointPaths(
        frames=frames,
        times=frames / 25,
        positions=np.where(
            np.arange(2 * len(JOINTS)).reshape(-1, 2) < 4, np.nan, np.ones((*shape, 2))
        ),
        covariances=np.tile(np.eye(2), (*shape, 1, 1)),
        headings=np.zeros(len(frames)),
        side_confidence=np.ones(len(frames)),
        to_still=np.tile(np.eye(3), (len(frames), 1, 1)),
        size=(640, 480),
    )
    bodies = [a_body(frame, number) for frame in frames]
    return Track(
        number=number, bodies=bodies, paths=paths, key_poses=[a_key_pose(frames[1], number)]
    )
