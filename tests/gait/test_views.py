"""One walk gives the same means from any camera, and in any gait."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from shapewalk import InputError
from shapewalk.body.motion import Motion
from shapewalk.body.walker import Walker
from shapewalk.gait import measure_motion
from shapewalk.gait.tables import MEANS
from walks import by_phone, column, gait_of

pytestmark = pytest.mark.filterwarnings("error")

KINDS = Walker.kinds()
NORMAL = KINDS["normal"]
TIMES = np.arange(300) / 60
CORE = ("cadence", "speed", "stride_length", "step_width", "stance")
CAMERAS = {
    "side": (0, {}),
    "oblique": (135, {}),
    "corridor": (270, {"size": (720, 1280)}),
    "away": (90, {"size": (720, 1280)}),
    "raised": (180, {"camera_height_m": 5}),
    "raised oblique": (35, {"camera_height_m": 3}),
    "rolled": (0, {"roll_deg": 6}),
    "hand-held": (220, {"handheld": True, "shake_deg": 2}),
    "treadmill": (200, {"treadmill": True}),
}


def assert_true_within_errors(gait, truth, given=(*CORE, "knee_peak")):
    for row, true in zip(gait.summary, truth.summary, strict=True):
        assert all(row[name] is not None for name in given), row["reason"]
        for name in MEANS:
            if row[name] is not None and true[name] is not None:
                assert abs(row[name] - true[name]) <= 3 * row[f"{name}_se"] + 1e-9, name


@pytest.mark.parametrize("kind", ["normal", "stiff-left"])
def test_one_walk_gives_the_same_means_from_every_camera(kind):
    walker, rows = KINDS[kind], []
    truth = measure_motion(Motion(walker.joints(TIMES), 60))
    for seed, (heading, options) in enumerate(CAMERAS.values()):
        gait = gait_of(by_phone(walker, heading, seed=seed, **options)[1], walker.height_m)
        assert_true_within_errors(gait, truth, CORE)
        rows.append(gait.summary[0])
    scores = [
        abs(a[name] - b[name]) / np.hypot(a[f"{name}_se"], b[f"{name}_se"])
        for a, b in combinations(rows, 2)
        for name in MEANS
        if a[name] and b[name]
    ]
    assert len(scores) > 500 and np.mean(np.less(scores, 2)) > 0.95


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"standing"}))
@pytest.mark.parametrize(("heading", "treadmill"), [(0, False), (180, True), (45, False)])
def test_means_hold_for_each_kind_of_walker(kind, heading, treadmill):
    walker, seconds = KINDS[kind], 3 if kind == "run" else 6
    _, paths = by_phone(walker, heading, treadmill=treadmill, seconds=seconds, camera_distance_m=7)
    gait, stride_s = gait_of(paths, walker.height_m), sum(walker.step_time_s)
    assert {step["gait"] for step in gait.steps} == {"run" if kind == "run" else "walk"}
    assert gait.quality == "good"
    for index, row in enumerate(gait.summary):
        assert row["cadence"] == pytest.approx(120 / stride_s, rel=0.02)
        assert row["speed"] == pytest.approx(
            sum(walker.step_length_m) / stride_s, rel=0.06, abs=0.03
        )
        assert row["step_length"] == pytest.approx(walker.step_length_m[index], abs=0.06)
        assert row["step_time"] == pytest.approx(walker.step_time_s[index], abs=0.04)
        assert row["stance"] == pytest.approx(100 * walker.stance_share, abs=4)
        assert row["knee_peak"] == pytest.approx(walker.peak_knee_deg(row["side"]), abs=6)
        assert row["trunk_lean"] == pytest.approx(walker.lean_deg, abs=4)
        assert (row["flight_time"] > 0.08) if kind == "run" else (row["flight_time"] == 0)


@pytest.mark.parametrize("kind", ["normal", "shuffle", "crouch", "run"])
def test_an_oblique_treadmill_has_a_wider_error_of_speed_that_holds(kind):
    walker = KINDS[kind]
    square, oblique = (
        gait_of(by_phone(walker, heading, treadmill=True)[1], walker.height_m).summary[0]
        for heading in (0, 45)
    )
    speed = sum(walker.step_length_m) / sum(walker.step_time_s)
    assert abs(oblique["speed"] - speed) < 2 * oblique["speed_se"] < 0.07 + 0.35 * speed
    assert oblique["speed_se"] > square["speed_se"]


def test_a_backward_walk_has_its_true_speed_and_stance():
    backward = Motion(NORMAL.joints(TIMES)[::-1], 60)
    gait = gait_of(by_phone(backward)[1], NORMAL.height_m)
    assert {step["gait"] for step in gait.steps} == {"backward"}
    assert_true_within_errors(gait, measure_motion(backward))
    for row in gait.summary:
        assert row["speed"] == pytest.approx(1.26, rel=0.04)
        assert row["step_length"] == pytest.approx(0.68, abs=0.04)
        assert row["stance"] == pytest.approx(62, abs=3)


def test_a_raised_camera_does_not_stretch_a_stride():
    gait = gait_of(by_phone(NORMAL, camera_height_m=5)[1], NORMAL.height_m)
    assert gait.summary[0]["stride_length"] == pytest.approx(1.36, rel=0.04)


def test_a_walk_toward_the_camera_is_not_taken_for_a_stiff_knee():
    side, front = (gait_of(by_phone(NORMAL, heading)[1]) for heading in (0, 270))
    assert all(row["knee_peak"] is None or row["knee_peak"] > 50 for row in front.summary)
    assert np.nanmean(column(front.angles, "knee_sd")) > 1.3 * column(side.angles, "knee_sd").mean()
    assert front.summary[0]["speed_se"] > 2 * side.summary[0]["speed_se"]


def test_a_known_lens_narrows_the_error_of_speed_down_a_corridor():
    _, paths = by_phone(NORMAL, 270)
    unknown, known = (gait_of(paths, 1.72, focal=focal).summary[0] for focal in (None, 29.5))
    assert (
        known["speed"] == pytest.approx(1.26, rel=0.04) and known["speed_se"] < unknown["speed_se"]
    )
    assert gait_of(replace(paths, focal_px=0.82 * 1280), 1.72).summary[0]["speed"] == pytest.approx(
        known["speed"], rel=0.002
    )


@pytest.mark.parametrize("handheld", [False, True])
def test_two_marks_on_the_floor_give_the_scale(handheld):
    scene, paths = by_phone(NORMAL, 15, camera_height_m=1.6, handheld=handheld)
    marks = scene.camera.project(np.array([[-2, 0, 0.5], [2, 0, 0.5]]))[:, :2]
    marks = marks @ scene.views[0, :, :2].T + scene.views[0, :, 2]
    gait = gait_of(paths, distance=(*marks.ravel(), 4))
    assert gait.length_unit == "m" and gait.summary[0]["speed"] == pytest.approx(1.26, rel=0.04)
    in_the_sky = gait_of(paths, distance=(0, 0, 500, 0, 4))
    assert in_the_sky.length_unit == "heights" and "horizon" in in_the_sky.notes[0]
    assert "disagree" in gait_of(paths, 1.3, distance=(*marks.ravel(), 4)).notes[0]


def test_a_belts_speed_gives_the_scale_only_on_a_belt():
    on_belt = gait_of(by_phone(NORMAL, 30, treadmill=True)[1], belt_speed=1.26)
    assert on_belt.summary[0]["stride_length"] == pytest.approx(1.36, rel=0.02)
    on_floor = gait_of(by_phone(NORMAL)[1], belt_speed=1.26)
    assert on_floor.length_unit == "heights" and "--belt-speed" in on_floor.notes[0]


@pytest.mark.parametrize(
    "option",
    [
        *({"height": height} for height in (0, 172, np.nan)),
        *({"focal": focal} for focal in (0, 4.2, np.nan)),
        {"belt_speed": -1},
        {"distance": (1, 2, 1, 2, 3)},
        {"distance": (1, 2, 3, 4, 0)},
    ],
    ids=str,
)
def test_a_scale_or_lens_that_cannot_be_is_refused(option):
    with pytest.raises(InputError, match=f"{next(iter(option))} is"):
        gait_of(by_phone(NORMAL, seconds=1)[1], **option)
