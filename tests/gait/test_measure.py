from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk import InputError
from shapewalk.body.anatomy import JOINT_INDEX, JOINTS, OTHER_HALF, SIDES
from shapewalk.body.walker import Walker
from shapewalk.gait import ANGLE_COLUMNS, STEP_COLUMNS, SUMMARY_COLUMNS, measure_gait
from walks import filmed

pytestmark = pytest.mark.filterwarnings("error")

KINDS = Walker.kinds()
NORMAL = KINDS["normal"]


def column(rows, name, side=None):
    return np.array([row[name] for row in rows if side in (None, row["side"])], float)


def only(paths, kept):
    return replace(paths, **{f.name: getattr(paths, f.name)[kept] for f in fields(paths)})


def assert_empty_cells_have_reasons(gait):
    for rows, columns in (
        (gait.angles, ANGLE_COLUMNS),
        (gait.steps, STEP_COLUMNS),
        (gait.summary, SUMMARY_COLUMNS),
    ):
        for row in rows:
            assert tuple(row) == columns
            assert row["reason"] or all(v is not None for k, v in row.items() if k != "track")
            assert all(np.isfinite(value) for value in row.values() if isinstance(value, float))


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"standing"}))
@pytest.mark.parametrize("treadmill", [False, True])
def test_means_hold_for_each_kind_of_walker(kind, treadmill):
    walker = KINDS[kind]
    gait = measure_gait(filmed(walker, seconds=7, treadmill=treadmill), height=walker.height_m)
    stride_s = sum(walker.step_time_s)
    for index, row in enumerate(gait.summary):
        assert row["reason"] == ""
        assert row["cadence"] == pytest.approx(120 / stride_s, rel=0.03)
        speed = sum(walker.step_length_m) / stride_s
        assert abs(row["speed"] - speed) < 2 * row["speed_se"] < 0.12
        assert row["step_length"] == pytest.approx(walker.step_length_m[index], abs=0.03)
        assert row["step_time"] == pytest.approx(walker.step_time_s[index], abs=0.04)
        assert row["stance"] == pytest.approx(100 * walker.stance_share, abs=5)
        assert row["double_support"] == pytest.approx(200 * walker.stance_share - 100, abs=9)
        assert row["knee_peak"] == pytest.approx(walker.peak_knee_deg(row["side"]), abs=5)


def test_a_stiff_knee_shows_in_the_symmetry_of_its_own_side():
    left, right = measure_gait(filmed(KINDS["stiff-right"], heading=180)).summary
    assert right["knee_range_symmetry"] < -3 * right["knee_range_symmetry_se"]
    assert left["knee_range_symmetry"] == pytest.approx(-right["knee_range_symmetry"])


def test_angles_have_the_same_signs_in_both_directions():
    there, back = (measure_gait(filmed(NORMAL, heading=h, noise_px=0)) for h in (0, 180))
    for name in ("hip", "thigh", "knee", "ankle"):
        assert np.abs(column(there.angles, name) - column(back.angles, name)).mean() < 2.5
    landing = there.angles[1]  # The right foot, at time 0
    assert landing["thigh"] > 15
    assert landing["hip"] - landing["thigh"] == pytest.approx(NORMAL.lean_deg, abs=1.5)
    tiptoe = measure_gait(filmed(KINDS["toe-walking"])).curves["left"]["ankle"]
    assert tiptoe.mean.mean() < -10


def test_deviations_match_the_errors_of_the_angles():
    exact, noisy = (measure_gait(filmed(NORMAL, seconds=9, noise_px=n)).angles for n in (0, 1.5))
    for name in ("hip", "thigh", "knee", "ankle"):
        scores = (column(noisy, name) - column(exact, name)) / column(noisy, f"{name}_sd")
        assert 0.75 < np.nanstd(scores) < 1.25


def test_lengths_survive_a_camera_that_pans_rolls_and_drifts():
    paths = filmed(NORMAL)
    times, roll = paths.times, 0.03 * np.sin(4 * paths.times)
    cos, sin, zero = np.cos(roll), np.sin(roll), 0 * roll
    shift = [-120 * times + 8 * np.sin(7 * times), 6 * np.sin(5 * times)]
    moved = np.array([[cos, -sin, shift[0]], [sin, cos, shift[1]], [zero, zero, zero + 1]])
    moved = moved.transpose(2, 0, 1)
    to_still = np.linalg.inv(moved)
    to_still[:, 0, 2] += 40 * times  # Parallax that the camera's estimate knows nothing of
    positions = paths.positions @ moved[:, :2, :2].mT + moved[:, None, :2, 2]
    gait = measure_gait(replace(paths, positions=positions, to_still=to_still), height=1.72)
    assert gait.summary[0]["stride_length"] == pytest.approx(1.36, rel=0.03)
    steady = measure_gait(paths).angles
    assert np.abs(column(gait.angles, "thigh") - column(steady, "thigh")).mean() < 0.6


def test_the_thigh_is_measured_against_the_floor_when_the_camera_is_tilted():
    paths = filmed(NORMAL, noise_px=0)
    cos, sin = np.cos(0.12), np.sin(0.12)
    tilted = replace(paths, positions=paths.positions @ np.array([[cos, -sin], [sin, cos]]))
    ours, level = (column(measure_gait(each).angles, "thigh") for each in (tilted, paths))
    assert ours == pytest.approx(level, abs=0.3)


def test_a_slanted_walk_keeps_its_lengths_as_the_person_shrinks():
    steps = measure_gait(filmed(NORMAL, heading=18, noise_px=0), height=1.72).steps
    strides = column(steps, "stride_length")
    assert np.isfinite(strides).sum() >= 4
    assert (
        np.nanmax(np.abs(strides / 1.36 - 1)) < 0.04
    )  # So slight a slant is only partly believed.


def test_someone_who_grows_quickly_is_oblique_whatever_their_heading_says():
    paths = filmed(NORMAL, heading=315)
    gait = measure_gait(replace(paths, headings=0 * paths.headings))
    assert np.isnan(column(gait.angles, "knee")).all() and "oblique" in gait.summary[0]["reason"]


def test_an_oblique_view_gives_times_but_no_angles_or_lengths():
    gait = measure_gait(filmed(NORMAL, heading=45))
    assert all(row["knee"] is None and "oblique" in row["reason"] for row in gait.angles)
    assert np.isnan(column(gait.steps, "step_length")).all()
    assert gait.summary[0]["cadence"] == pytest.approx(111, abs=3)
    assert "oblique" in gait.summary[0]["reason"]


def test_walking_at_the_camera_gives_no_steps():
    gait = measure_gait(filmed(NORMAL, seconds=3, heading=270))
    assert gait.steps == []
    assert "oblique" in gait.summary[0]["reason"]


def test_guessed_sides_leave_only_what_belongs_to_the_whole_walk():
    paths = filmed(KINDS["stiff-left"])
    gait = measure_gait(replace(paths, side_confidence=np.full(len(paths.times), 0.55)))
    assert np.isnan(column(gait.angles, "knee")).all()
    assert {step["side"] for step in gait.steps} == {None}
    for row in gait.summary:
        assert row["cadence"] and row["knee_peak"] is None and row["step_time"] is None
        assert "guess" in row["reason"]


@pytest.mark.parametrize("crossings", [[0], [3], [2, 3, 6], range(12)])
@pytest.mark.parametrize("confidence", [0.6, 1.0])
def test_legs_exchanged_as_they_cross_do_not_change_the_cadence(crossings, confidence):
    paths = filmed(NORMAL, seconds=6)
    left, right = (paths.positions[:, JOINT_INDEX[f"{side}_ankle"], 0] for side in SIDES)
    at = np.flatnonzero(np.diff(left > right))
    exchanged = (
        np.isin(paths.frames - 1, at[[n for n in crossings if n < len(at)]]).cumsum() % 2 > 0
    )
    paths.positions[exchanged] = paths.positions[exchanged][:, OTHER_HALF]
    gait = measure_gait(replace(paths, side_confidence=np.full(len(left), confidence)))
    assert gait.summary[0]["cadence"] in (None, pytest.approx(111, abs=3))
    assert gait.summary[0]["stride_length"] in (None, pytest.approx(0.79, abs=0.03))
    if len(crossings) > 3:
        assert np.isnan(column(gait.angles, "knee")).mean() > 0.8
    assert_empty_cells_have_reasons(gait)


def test_no_step_is_measured_across_a_time_when_the_legs_are_hidden():
    paths = filmed(NORMAL, seconds=7)
    hidden = (paths.times > 2.5) & (paths.times < 3.7)
    legs = [n for n, name in enumerate(JOINTS) if name.endswith(("knee", "ankle", "heel", "toe"))]
    paths.positions[np.ix_(hidden, legs)] = np.nan
    gait = measure_gait(paths)
    assert all("hidden" in row["reason"] for row in gait.angles if hidden[row["frame"]])
    assert not any(2.5 < step["heel_strike"] < 3.7 for step in gait.steps)
    assert np.nanmax(np.abs(column(gait.steps, "step_time") - 0.54)) < 0.05
    assert all(step["steady"] for step in gait.steps)


def test_a_vague_knee_is_left_empty():
    paths = filmed(NORMAL)
    paths.covariances[:, JOINT_INDEX["left_knee"]] *= 100
    gait = measure_gait(paths)
    assert np.isnan(column(gait.angles, "knee", "left")).all()
    assert [row["knee_peak"] is None for row in gait.summary] == [True, False]


def test_dropped_frames_leave_step_times_unchanged():
    paths = filmed(NORMAL, noise_px=0)
    kept = np.random.default_rng(1).random(len(paths.times)) > 0.25
    times = column(measure_gait(only(paths, kept)).steps, "step_time")
    assert times[1:] == pytest.approx(0.54, abs=0.025)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"starts_s": 1.5, "stops_s": 6.5}, {"starting", "stopping"}),
        ({"turns_s": 3.2}, {"turning"}),
    ],
)
def test_starts_stops_and_turns_stay_out_of_the_means(change, words):
    gait = measure_gait(filmed(replace(NORMAL, **change), seconds=9), height=1.72)
    assert {s["reason"].split(";")[0] for s in gait.steps if not s["steady"]} == words
    for row in gait.summary:
        assert row["step_length"] == pytest.approx(0.68, abs=0.025)


@pytest.mark.parametrize("factor", [2, 4, 8, 0.25])
def test_a_cadence_that_nobody_walks_at_names_slowmo(factor):
    paths = filmed(NORMAL, fps=120)
    gait = measure_gait(replace(paths, times=paths.times * factor))
    for row in (*gait.summary, *gait.steps):
        assert row["stride_time"] is None and "--slowmo" in row["reason"]
    assert gait.summary[0]["cadence"] is None and gait.summary[0]["speed"] is None


@pytest.mark.parametrize("height", [0, 172, float("nan")])
def test_a_height_that_is_not_in_metres_is_refused(height):
    with pytest.raises(InputError, match="metres"):
        measure_gait(filmed(NORMAL, seconds=1), height=height)


@given(seed=st.integers(0, 10**6), frames=st.integers(1, 150), hidden=st.sampled_from([0, 0.3, 1]))
def test_any_track_gives_whole_tables_with_a_reason_for_each_empty_cell(seed, frames, hidden):
    rng = np.random.default_rng(seed)
    paths = filmed(Walker.random(rng), heading=rng.choice([0, 20, 50, 180]), seed=seed)
    paths.positions[rng.random(paths.positions.shape[:2]) < hidden] = np.nan
    gait = measure_gait(only(paths, slice(frames)))
    assert len(gait.angles) == len(SIDES) * frames
    assert_empty_cells_have_reasons(gait)
