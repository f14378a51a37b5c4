from functools import cache

import numpy as np
import pytest

import shapewalk as sw
from shapewalk.body.figure import Figure
from shapewalk.body.motion import both, heading_of
from shapewalk.body.walker import Walker
from shapewalk.scene.boxes import overlap
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene

MARGIN_S = 0.2  # A stride this near to either end of a clip may go unseen.


def actor(heading=0, seed=0, **placing):
    figure = Figure.random(np.random.default_rng(seed))
    return Actor(walk=Walker(), figure=figure, heading=heading, **placing)


@cache
def filmed(heading=0, **options):
    settings = {"seconds": 2, "fps": 25, "size": (320, 240), "height_px": 110, **options}
    scene = RenderedScene(actors=[actor(heading)], **settings)
    return scene, list(scene.shots())


def detected(scene, shots, **options):
    return sw.detect([shot.image for shot in shots], fps=scene.fps, **options)


def true_box(shot, person=1):
    y, x = np.nonzero(shot.people == person)
    return x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1


def assert_finds_each_stride(scene, shots, poses, within_s):
    truths = [
        t for t in scene.key_poses() if MARGIN_S < t[0] / scene.fps < scene.seconds - MARGIN_S
    ]
    assert len(truths) >= 3
    assert len(poses) <= len(scene.key_poses()) + len(scene.actors)
    for frame, person, _ in truths:
        box = true_box(shots[round(frame)], person)
        near = [pose for pose in poses if abs(pose.time - frame / scene.fps) < within_s]
        assert sum(overlap(pose.box, box) > 0.7 for pose in near) == 1


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"heading": 135, "handheld": True},
        {"heading": 180, "fps": 15, "size": (160, 120), "height_px": 64},
        {"heading": 315, "fps": 60},
        {"heading": 180, "treadmill": True},
    ],
    ids=str,
)
def test_each_stride_is_found_once_with_its_heading(options):
    scene, shots = filmed(**options)
    poses = detected(scene, shots)
    assert_finds_each_stride(scene, shots, poses, 0.06)
    for pose in poses:
        assert abs(pose.frame - pose.time * scene.fps) <= 0.5
        assert np.cos(np.radians(pose.heading - scene.actors[0].heading)) > np.cos(np.pi / 4)
        # The pelvis swings about the way of travel.
        assert np.cos(np.radians(heading_of(pose.joints_3d) - pose.heading)) > 0.85
        assert np.linalg.norm(np.diff(both(pose.joints_3d, "ankle"), axis=0)) > 0.3


def test_detect_and_track_give_the_same_key_poses():
    scene, shots = filmed()
    (track,) = sw.track([shot.image for shot in shots], fps=scene.fps)
    poses = detected(scene, shots)
    assert [repr(pose) for pose in poses] == [repr(pose) for pose in track.key_poses]
    costs = sorted(pose.cost for pose in poses)
    assert 0 < costs[0] < costs[-1] < 0.5  # What a match in clutter may cost
    assert len(detected(scene, shots, max_cost=costs[1])) == 2


def test_times_fall_between_frames():
    scene, shots = filmed(heading=180, fps=15, size=(160, 120), height_px=64)
    steps = np.diff([pose.time for pose in detected(scene, shots)])
    np.testing.assert_allclose(steps, Walker().step_time_s[0], atol=0.4 / scene.fps)


def test_two_walkers_are_told_apart_at_any_thread_count():
    actors = [actor(0, 1, place=(-1.0, 0)), actor(0, 2, place=(0.9, -0.5))]
    scene = RenderedScene(actors=actors, seconds=2, fps=25, size=(400, 200), height_px=100)
    shots = list(scene.shots())
    one, two = (detected(scene, shots, threads=threads) for threads in (1, 2))
    assert_finds_each_stride(scene, shots, one, 0.06)
    assert [(p.time, p.box, p.cost) for p in one] == [(p.time, p.box, p.cost) for p in two]


def test_boxes_are_in_the_whole_picture_when_a_region_is_reduced():
    scene, shots = filmed()
    poses = detected(scene, shots, region=(30, 20, 270, 210), min_height=72)
    assert_finds_each_stride(scene, shots, poses, 0.06)


def test_the_published_method_finds_a_clear_walker():
    scene, shots = filmed(size=(200, 120), height_px=80, shadow=0)
    assert_finds_each_stride(
        scene, shots, detected(scene, shots, preset="published", threads=2), 0.1
    )


def test_relevance_can_be_left_out_and_the_threshold_set():
    scene, shots = filmed(size=(200, 120), height_px=80, shadow=0)
    poses = detected(scene, shots, preset="published", relevance=False, max_cost=0.45)
    assert poses
    assert all(0 < pose.cost <= 0.45 for pose in poses)


@pytest.mark.parametrize("preset", ["default", "published"])
def test_an_empty_street_holds_no_walker(preset):
    scene = RenderedScene(actors=[], seconds=0.6, fps=25, size=(200, 120), handheld=True)
    assert sw.detect(list(scene.frames()), fps=25, preset=preset) == []


def test_someone_frozen_in_mid_stride_takes_no_step():
    scene, shots = filmed()
    still = shots[round(scene.key_poses()[1][0])].image
    assert sw.detect([np.roll(still, n, axis=1) for n in range(30)], fps=25) == []


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (900, 2)])
@pytest.mark.parametrize("preset", ["default", "published"])
def test_frames_too_small_for_anyone_hold_nobody(size, preset):
    frames = np.random.default_rng(0).integers(0, 256, (8, *size, 3), np.uint8)
    assert sw.detect(list(frames), fps=25, preset=preset) == []


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (4, {}, "too short: a template spans 5 frames, and it has 4"),
        (2, {"preset": "published"}, "too short"),
        (9, {"preset": "fast"}, "preset is 'fast'"),
        (9, {"silhouettes": 2}, "silhouettes is 2"),
        (9, {"min_height": 10}, "min_height is 10"),
        (9, {"max_cost": np.nan}, "max_cost is nan"),
        (9, {"exact": True}, "exact belongs to a search of whole frames"),
        (9, {"preset": "published", "network": "mine.npz"}, "runs no network"),
        (9, {"network": "missing.npz"}, "missing.npz"),
        (9, {"relevance": "ratios.npz"}, "published preset"),
        (9, {"templates": "missing.npz"}, "missing.npz"),
    ],
)
def test_what_cannot_be_done_gets_a_plain_message(count, options, message):
    with pytest.raises(sw.InputError, match=message):
        sw.detect([np.zeros((90, 90), np.uint8)] * count, fps=25, **options)
