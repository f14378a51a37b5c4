"""`track`, from the pixels of rendered scenes."""

import numpy as np
import pytest

import shapewalk as sw
from shapewalk.body.anatomy import JOINT_INDEX
from shapewalk.body.figure import Figure
from shapewalk.body.motion import middle
from shapewalk.body.walker import Walker
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene

LEGS = [JOINT_INDEX[f"{side}_{name}"] for side in ("left", "right") for name in ("knee", "ankle")]


def actor(seed, walk=None, **placing):
    return Actor(
        walk=walk or Walker(), figure=Figure.random(np.random.default_rng(seed)), **placing
    )


def filmed(*actors, **options):
    """The frames, and `(frames, actors, joints, 2)` true joints."""
    options = {"seconds": 3, "fps": 25, "size": (480, 240), "height_px": 140, **options}
    shots = list(RenderedScene(actors=actors, **options).shots())
    return [shot.image for shot in shots], np.array([shot.joints for shot in shots])


@pytest.fixture(scope="module")
def crossing():
    frames, joints = filmed(actor(1), actor(2, heading=180, place=(0, -1)))
    return frames, joints, sw.track(frames, fps=25)


def test_two_who_cross_keep_their_numbers(crossing):
    _, joints, tracks = crossing
    assert [track.number for track in tracks] == [1, 2]
    for track in tracks:
        true = middle(joints[track.paths.frames], "hip")
        errors = np.linalg.norm(true - middle(track.paths.positions, "hip")[:, None], axis=2)
        assert np.nanmax(errors, axis=0).min() < 20  # A seventh of a height
        assert (track.paths.frames[0], track.paths.frames[-1]) == (0, len(joints) - 1)


def test_threads_change_nothing(crossing):
    frames, _, tracks = crossing
    for one, two in zip(tracks, sw.track(frames, fps=25, threads=2), strict=True):
        np.testing.assert_array_equal(one.paths.positions, two.paths.positions)
        np.testing.assert_array_equal(one.bodies[9].parts["head"], two.bodies[9].parts["head"])


def test_bodies_are_a_sequence_that_agrees_with_the_paths(crossing):
    track = crossing[2][0]
    assert [body.frame for body in track.bodies] == track.paths.frames.tolist()
    assert [body.track for body in track.bodies[-2:]] == [1, 1]
    knee = track.paths.positions[3, JOINT_INDEX["left_knee"]]
    np.testing.assert_array_equal(track.bodies[3].joints["left_knee"][:2], knee)


@pytest.mark.parametrize("heading", [0, 180, 45])
def test_left_and_right_are_the_persons_own_from_a_hand_held_camera(heading):
    frames, joints = filmed(actor(3, heading=heading), handheld=True)
    (track,) = sw.track(frames, fps=25)
    errors = track.paths.positions[:, LEGS] - joints[track.paths.frames, 0][:, LEGS]
    assert np.nanmean(np.linalg.norm(errors, axis=2)) < 3  # Exchanged, they would be 25 px off.
    assert np.cos(np.radians(track.paths.headings - heading)).mean() > np.cos(np.radians(25))


def test_key_poses_fall_at_the_widest_strides():
    frames, _ = filmed(actor(4), fps=15)
    times = np.arange(0, 3, 0.002)
    gap = abs(np.subtract(*Walker().joints(times)[:, LEGS[1::2], 0].T))
    widest = times[1:-1][(gap[1:-1] > gap[:-2]) & (gap[1:-1] > gap[2:]) & (gap[1:-1] > 0.3)]
    (track,) = sw.track(frames, fps=15)
    found = np.array([pose.time for pose in track.key_poses])
    assert len(found) >= 4
    assert abs(found[:, None] - widest).min(axis=1).max() < 0.04  # Frames are 0.067 s apart.


def test_someone_is_followed_from_entering_to_leaving_and_no_further():
    frames, joints = filmed(actor(5), size=(200, 200), seconds=4)
    (track,) = sw.track(frames, fps=25)
    across = middle(joints[:, 0], "hip")[:, 0]
    assert {*np.flatnonzero(abs(across - 100) < 85)} <= {*track.paths.frames}
    assert abs(across[track.paths.frames] - 100).max() < 130
    assert not (abs(track.paths.positions[..., 0] - 100) > 110).any()


def test_someone_who_only_stands_is_no_track():
    frames, _ = filmed(actor(6, Walker.kinds()["standing"]), handheld=True, seconds=1.5)
    assert sw.track(frames, fps=25) == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 3), (30, 30)])
def test_tiny_frames_hold_nobody(shape):
    frames = list(np.random.default_rng(0).integers(0, 256, (12, *shape, 3), np.uint8))
    assert sw.track(frames, fps=25) == []
    assert list(sw.fit_frames(frames)) == []
