import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk.body.anatomy import JOINT_INDEX, OTHER_HALF, SIDES
from shapewalk.body.motion import Motion
from shapewalk.body.walker import Walker
from shapewalk.gait import (
    ANGLE_COLUMNS,
    CYCLE_COLUMNS,
    STEP_COLUMNS,
    SUMMARY_COLUMNS,
    LandingEdit,
    measure_gait,
    measure_motion,
)
from shapewalk.gait.scale import Scale
from shapewalk.reconstruction import Fit
from shapewalk.reconstruction.skeleton import LEGS
from walks import by_phone, column, gait_of, only

pytestmark = pytest.mark.filterwarnings("error")

KINDS = Walker.kinds()
NORMAL = KINDS["normal"]
TIMES = np.arange(360) / 60


def assert_empty_cells_have_reasons(gait):
    for rows, columns in (
        (gait.angles, ANGLE_COLUMNS),
        (gait.steps, STEP_COLUMNS),
        (gait.summary, SUMMARY_COLUMNS),
        (gait.cycles, CYCLE_COLUMNS),
    ):
        assert json.loads(json.dumps(rows, allow_nan=False)) == rows
        for row in rows:
            assert tuple(row) == columns
            needed = (k for k in row if not k.startswith(("turn_time", "stride_time_cv")))
            assert row.get("reason") or all(row[name] is not None for name in needed)
    assert bool(gait.causes) == (gait.quality != "good")


def test_an_exact_motion_gives_the_measures_that_it_was_made_with():
    walker = replace(
        NORMAL, step_length_m=(0.6, 0.7), step_time_s=(0.5, 0.6), arm_swing_deg=(5, 20)
    )
    gait = measure_motion(Motion(walker.joints(TIMES), 60))
    for index, row in enumerate(gait.summary):
        true = {
            "cadence": 120 / 1.1, "speed": 1.3 / 1.1, "step_width": 0.11, "stance": 62,
            "step_time": walker.step_time_s[index], "step_length": walker.step_length_m[index],
            "contact_time": 0.682, "double_support": 24, "trunk_lean": 3, "flight_time": 0,
            "knee_peak": walker.peak_knee_deg(row["side"]),
        }  # fmt: skip
        assert {name: row[name] for name in true} == pytest.approx(true, rel=0.03)
        assert row["arm_swing"] == pytest.approx(2 * walker.arm_swing_deg[index], rel=0.15)
        assert 0 < row["knee_at_landing"] < 25 and 0.01 < row["toe_clearance"] < 0.05
        assert row["stride_time_cv"] < 0.3 and row["turn_time"] is None and row["reason"] == ""
    assert len(gait.cycles) == 2 * 4 * 101 and gait.quality == "good"


def test_a_stiff_knee_shows_in_the_symmetry_of_its_own_side():
    left, right = gait_of(by_phone(KINDS["stiff-right"], 140)[1]).summary
    assert right["knee_range_symmetry"] < -2 * right["knee_range_symmetry_se"]  # The manual's rule
    assert left["knee_range_symmetry"] == pytest.approx(-right["knee_range_symmetry"])


def test_angles_have_the_same_signs_in_both_directions():
    there, back = (gait_of(by_phone(NORMAL, heading, noise=0)[1]) for heading in (0, 180))
    for name in ("hip", "thigh", "knee", "ankle"):
        assert np.abs(column(there.angles, name) - column(back.angles, name)).mean() < 1.5
    landing = there.angles[1]  # The right foot, at time 0
    assert landing["thigh"] > 15
    assert landing["hip"] - landing["thigh"] == pytest.approx(NORMAL.lean_deg, abs=1.5)
    assert gait_of(by_phone(KINDS["toe-walking"])[1]).curves["left"]["ankle"].mean.mean() < -10


@pytest.mark.parametrize("heading", [0, 45])
def test_deviations_cover_the_errors_of_the_angles(heading):
    scene, paths = by_phone(NORMAL, heading, noise=0.007)
    ours, true = gait_of(paths).angles, measure_motion(scene.motion()).angles
    for name in ("hip", "thigh", "knee", "ankle"):
        scores = (column(ours, name) - column(true, name)) / column(ours, f"{name}_sd")
        assert 0.3 < np.sqrt(np.nanmean(scores**2)) < 1.2  # They allow for lasting errors too.


def test_lengths_survive_a_camera_that_pans_rolls_and_drifts():
    _, paths = by_phone(NORMAL)
    times, roll = paths.times, 0.03 * np.sin(4 * paths.times)
    cos, sin, zero = np.cos(roll), np.sin(roll), 0 * roll
    shift = [400 - 160 * times + 8 * np.sin(7 * times), 6 * np.sin(5 * times)]
    moved = np.array([[cos, -sin, shift[0]], [sin, cos, shift[1]], [zero, zero, zero + 1]])
    moved = moved.transpose(2, 0, 1)
    to_still = np.linalg.inv(moved)
    to_still[:, 0, 2] += 40 * times  # Parallax that the camera's estimate knows nothing of
    positions = paths.positions @ moved[:, :2, :2].mT + moved[:, None, :2, 2]
    gait = gait_of(replace(paths, positions=positions, to_still=to_still), 1.72)
    assert gait.summary[0]["stride_length"] == pytest.approx(1.36, rel=0.03)
    steady = gait_of(paths).angles
    assert np.abs(column(gait.angles, "thigh") - column(steady, "thigh")).mean() < 1


def test_the_thigh_is_measured_against_the_floor_when_the_camera_is_rolled():
    rolled, level = (gait_of(by_phone(NORMAL, noise=0, roll_deg=r)[1]).angles for r in (7, 0))
    assert np.abs(column(rolled, "thigh") - column(level, "thigh")).mean() < 0.5


def test_guessed_sides_leave_only_what_belongs_to_the_whole_walk():
    fit, height = Fit.exactly(Motion(KINDS["stiff-left"].joints(TIMES), 60))
    fit.stretches[0].side_confidence[:] = 0.55
    gait = measure_gait(fit, Scale(height), track=1)
    assert np.isnan(column(gait.angles, "knee")).all()
    assert {step["side"] for step in gait.steps} == {None} and gait.quality == "check"
    for row in gait.summary:
        assert row["cadence"] and row["knee_peak"] is None and row["step_time"] is None
        assert row["reason"] == "left and right are a guess"


@pytest.mark.parametrize("crossings", [[0], [3], [2, 3, 6], range(12)])
def test_legs_exchanged_as_they_cross_do_not_change_the_cadence(crossings):
    _, paths = by_phone(NORMAL, seconds=6)
    left, right = (paths.positions[:, JOINT_INDEX[f"{side}_ankle"], 0] for side in SIDES)
    at = np.flatnonzero(np.diff(left > right))
    exchanged = (
        np.isin(paths.frames - 1, at[[n for n in crossings if n < len(at)]]).cumsum() % 2 > 0
    )
    paths.positions[exchanged] = paths.positions[exchanged][:, OTHER_HALF]
    gait = gait_of(replace(paths, side_confidence=np.full(len(left), 0.7)))
    assert gait.summary[0]["cadence"] == pytest.approx(111, abs=3)
    assert gait.summary[0]["stride_length"] == pytest.approx(0.79, abs=0.03)
    assert_empty_cells_have_reasons(gait)


def test_no_step_is_measured_across_a_time_when_the_legs_are_hidden():
    _, paths = by_phone(NORMAL, seconds=7, camera_distance_m=8)
    hidden = (paths.times > 2.5) & (paths.times < 3.7)
    paths.positions[np.ix_(hidden, LEGS[:, 1:].ravel())] = np.nan
    gait = gait_of(paths)
    assert all("hidden" in row["reason"] for row in gait.angles if hidden[row["frame"]])
    assert not any(2.65 < step["heel_strike"] < 3.55 for step in gait.steps)
    assert np.nanmax(np.abs(column(gait.steps, "step_time") - 0.54)) < 0.05
    assert all(step["steady"] for step in gait.steps)


def test_a_knee_whose_error_is_too_wide_is_left_empty():
    fit, height = Fit.exactly(Motion(NORMAL.joints(TIMES), 60))
    fit.stretches[0].sds[:, JOINT_INDEX["left_knee"]] = 0.1
    gait = measure_gait(fit, Scale(height))
    assert np.isnan(column(gait.angles, "knee", "left")).all()
    assert [row["knee_peak"] is None for row in gait.summary] == [True, False]
    assert "error is too wide" in gait.summary[0]["reason"]


def test_a_knee_bent_backward_and_a_foot_turned_round_are_left_empty():
    joints = NORMAL.joints(TIMES)
    joints[90:100, JOINT_INDEX["left_knee"], 0] -= 0.3
    heel, toe = JOINT_INDEX["right_heel"], JOINT_INDEX["right_toe"]
    joints[170:178, [heel, toe]] = joints[170:178, [toe, heel]]
    gait = measure_motion(Motion(joints, 60))
    for row, name in ((gait.angles[2 * 95], "knee"), (gait.angles[2 * 174 + 1], "ankle")):
        assert row[name] is None and "not physically possible" in row["reason"]
    assert np.nanmin(column(gait.angles, "knee")) > -25
    usual = measure_motion(Motion(NORMAL.joints(TIMES), 60)).summary[1]["ankle_range"]
    assert gait.summary[1]["ankle_range"] == pytest.approx(usual, abs=5)


def test_a_step_too_quick_to_be_one_stays_out_of_the_means():
    gait = gait_of(by_phone(NORMAL)[1], edits=[LandingEdit("left", 2.7, 2.3)])
    (false,) = (step for step in gait.steps if step["heel_strike"] == 2.3)
    assert false["step_time"] is None and "not physically possible" in false["reason"]
    assert gait.summary[0]["step_time"] == pytest.approx(0.54, abs=0.02)
    assert gait.summary[0]["cadence"] == pytest.approx(111, abs=2) and gait.quality == "check"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"starts_s": 1.5, "stops_s": 6.5}, {"starting", "stopping"}),
        ({"turns_s": 3.2}, {"turning"}),
    ],
)
def test_starts_stops_and_turns_stay_out_of_the_means(change, words):
    scene, paths = by_phone(replace(NORMAL, **change), seconds=9, camera_distance_m=8)
    gait = gait_of(paths, 1.72)
    assert {s["reason"].split(";")[0] for s in gait.steps if not s["steady"]} == words
    for row in gait.summary:
        assert row["step_length"] == pytest.approx(0.68, abs=0.03)
        # The turn takes four steps.
        assert row["turn_time"] == (pytest.approx(2.1, abs=0.4) if "turning" in words else None)
    assert len(gait.steps) == pytest.approx(len(measure_motion(scene.motion()).steps), abs=1)


@pytest.mark.parametrize("factor", [2, 4, 8, 0.4])
def test_a_cadence_that_nobody_walks_at_names_slowmo(factor):
    _, paths = by_phone(NORMAL, fps=30 * factor, seconds=3.5, noise=0.002)
    gait = gait_of(replace(paths, times=paths.times * factor))
    for row in (*gait.summary, *gait.steps):
        assert row["stride_time"] is None and "--slowmo" in row["reason"]
    assert gait.summary[0]["cadence"] is None and gait.summary[0]["speed"] is None


def test_a_slow_patient_is_measured_and_not_told_of_slow_motion():
    slow = replace(KINDS["stiff-right"], step_time_s=(1.0, 1.3), step_length_m=(0.3, 0.2))
    gait = gait_of(by_phone(replace(slow, stance_share=0.72), seconds=9)[1])
    assert gait.summary[0]["cadence"] == pytest.approx(120 / 2.3, rel=0.03)
    assert not any("slowmo" in row["reason"] for row in (*gait.summary, *gait.steps))


@given(seed=st.integers(0, 10**6), frames=st.integers(1, 150), hidden=st.sampled_from([0, 0.3, 1]))
def test_any_track_gives_whole_tables_with_a_reason_for_each_empty_cell(seed, frames, hidden):
    rng = np.random.default_rng(seed)
    options = {
        "fps": rng.choice([1, 5, 30, 30]),
        "treadmill": True,
        "noise": rng.choice([0.004, 0.2]),
    }
    _, paths = by_phone(Walker.random(rng), rng.uniform(0, 360), seed=seed, **options)
    paths.positions[rng.random(paths.positions.shape[:2]) < hidden] = np.nan
    paths = only(paths, slice(frames))
    gait = gait_of(paths)
    assert len(gait.angles) == len(SIDES) * len(paths.frames)
    assert np.isfinite(gait.motion.joints).all()
    assert_empty_cells_have_reasons(gait)
