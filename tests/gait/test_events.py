import csv
from dataclasses import replace

import numpy as np
import pytest

from shapewalk import InputError
from shapewalk.body.anatomy import JOINT_INDEX, JOINTS, SIDES
from shapewalk.body.contacts import contacts
from shapewalk.body.motion import Motion, centred
from shapewalk.body.walker import Walker
from shapewalk.gait import LandingEdit, measure_motion
from shapewalk.reconstruction.skeleton import LEGS
from walks import by_phone, column, gait_of, only

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

KINDS = Walker.kinds()
NORMAL, STANDING = KINDS["normal"], KINDS["standing"]
TINY = replace(KINDS["shuffle"], step_length_m=(0.05, 0.05), swing_knee_deg=(24, 24))
DRAGGING = replace(KINDS["step-to"], swing_knee_deg=(8, 50))


def test_the_rule_for_contact_agrees_with_a_gait_laboratory(shared):
    folder = shared / "data/mocap/gait-events"
    with (folder / "events.tsv").open() as file:
        events = list(csv.DictReader(file, delimiter="\t"))
    errors = {"Foot Strike": [], "Foot Off": []}
    for name in sorted({event["file"] for event in events}):
        capture = pytest.importorskip("ezc3d").c3d(str(folder / name))
        labels = capture["parameters"]["POINT"]["LABELS"]["value"]
        points, rate = capture["data"]["points"][:3].T, capture["header"]["points"]["frame_rate"]
        joints = np.zeros((len(points), len(JOINTS), 3))
        for side in SIDES:
            markers = [labels.index(side[0].upper() + marker) for marker in ("HEE", "TOE")]
            heel, ball = points[:, markers][..., [0, 2, 1]].swapaxes(0, 1) / 1700
            # The toes reach a quarter further than the marker on the ball of the foot.
            for joint, path in (("heel", heel), ("toe", ball + (ball - heel) / 4)):
                joints[:, JOINT_INDEX[f"{side}_{joint}"]] = path - np.nanmin(path, 0) * (0, 1, 0)
        whole = np.flatnonzero(np.isfinite(joints).all(axis=(1, 2)))
        changes = np.diff(1 * (contacts(joints[whole], rate)[0] > 0.5), axis=0)
        for event in (event for event in events if event["file"] == name):
            frame, way = float(event["frame_index0"]), 1 if event["label"] == "Foot Strike" else -1
            if whole[0] + 0.2 * rate < frame < whole[-1] - 0.2 * rate:
                ours = whole[:-1][changes[:, SIDES.index(event["side"].lower())] == way] + 0.5
                errors[event["label"]].append(np.abs(ours - frame).min() / rate)
    assert len(errors["Foot Strike"]) >= 18 and len(errors["Foot Off"]) >= 12
    # Laboratories' own ways of marking an event differ by about a frame of video.
    assert np.mean(errors["Foot Strike"]) <= 0.030 and np.mean(errors["Foot Off"]) <= 0.030


def assert_each_landing_is_found_once(walker, paths):
    steps = [step for step in gait_of(paths).steps if 0.3 < step["heel_strike"] < 4.55]
    truth = walker.footsteps(0.3, 4.55)
    assert [step["side"] for step in steps] == [true.side for true in truth]
    for step, true in zip(steps, truth, strict=True):
        assert abs(step["heel_strike"] - true.heel_strike) < 0.07  # Two frames


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"standing"}))
@pytest.mark.parametrize("heading", [0, 135, 270])
def test_each_landing_is_found_once_on_its_own_side(kind, heading):
    _, paths = by_phone(KINDS[kind], heading, treadmill=kind == "run")
    assert_each_landing_is_found_once(KINDS[kind], paths)


@pytest.mark.parametrize("walker", [TINY, DRAGGING], ids=["5 cm shuffle", "dragged foot"])
def test_feet_that_hardly_leave_the_floor_are_timed(walker):
    assert_each_landing_is_found_once(walker, by_phone(walker, noise=0.002)[1])


@pytest.mark.parametrize("fps", [15, 240])
def test_steps_do_not_depend_on_the_frame_rate(fps):
    usual, other = (gait_of(by_phone(NORMAL, fps=f, noise=0)[1]).steps for f in (30, fps))
    for name in ("heel_strike", "step_length"):
        assert column(other[-7:], name) == pytest.approx(column(usual[-7:], name), abs=0.02)


def test_errors_widen_as_the_frame_rate_falls():
    sds = []
    for fps in (30, 8, 4):
        steps = gait_of(by_phone(NORMAL, fps=fps)[1]).steps
        errors = (column(steps, "heel_strike") + 0.27) % 0.54 - 0.27
        assert len(steps) >= 7 and np.all(np.abs(errors) < 3 * column(steps, "heel_strike_sd"))
        sds.append(column(steps, "heel_strike_sd").mean())
    assert sds[0] < sds[1] < sds[2] and sds[2] > 0.035


def test_dropped_frames_leave_step_times_unchanged():
    _, paths = by_phone(NORMAL, noise=0)
    kept = np.random.default_rng(1).random(len(paths.times)) > 0.25
    times = column(gait_of(only(paths, kept)).steps, "step_time")
    assert times[-7:] == pytest.approx(0.54, abs=0.025)


def test_a_window_of_three_seconds_has_its_newest_landing():
    _, paths = by_phone(NORMAL, 30, seconds=7, treadmill=True)
    for end in np.arange(3, 5, 0.17):
        steps = gait_of(only(paths, (end - 3 < paths.times) & (paths.times <= end))).steps
        newest = min(steps, key=lambda step: abs(step["heel_strike"] - (end - 0.3) // 0.54 * 0.54))
        assert end - newest["heel_strike"] < 0.9
        assert newest["stride_time"] == pytest.approx(1.08, abs=0.04)


@pytest.mark.parametrize("heading", [0, 50, 270])
def test_someone_who_stands_takes_no_steps_however_noisy_the_joints(heading):
    gait = gait_of(by_phone(STANDING, heading, seconds=20, noise=0.012)[1])
    assert gait.steps == [] and gait.quality == "unusable" and gait.notes == ()
    assert all(row["cadence"] is None and "no steps" in row["reason"] for row in gait.summary)


def test_jumping_with_both_feet_is_not_stepping():
    times = np.arange(150) / 30
    hops = np.stack(
        [0.4 * times - 0.08 * np.sin(5 * times), 0.2 * np.sin(2.5 * times) ** 4, 0 * times]
    )
    motion = Motion(STANDING.joints(times) + hops.T[:, None], 30)
    assert gait_of(by_phone(motion)[1]).steps == measure_motion(motion).steps == []


def test_swaying_on_the_spot_is_not_stepping():
    _, paths = by_phone(STANDING)
    upper = [n for n in range(len(JOINTS)) if n not in LEGS[:, 2:]]
    paths.positions[:, upper, 0] += 20 * np.sin(5 * paths.times)[:, None]
    assert gait_of(paths).steps == []


def test_marching_on_the_spot_gives_no_step_of_no_length():
    marching = replace(NORMAL, step_length_m=(1e-4, 1e-4))
    _, paths = by_phone(Motion(centred(marching.joints(np.arange(150) / 30)), 30))
    assert gait_of(paths).steps == []


def test_travel_with_no_steps_is_reported():
    times = np.arange(240) / 30
    joints = NORMAL.joints(np.minimum(times, 4))
    joints[..., 0] += 1.2 * (times - 4).clip(0)[:, None]
    joints[..., 1] += 0.15 * (times - 4).clip(0, 1)[:, None]
    gait = measure_motion(Motion(joints, 30))
    assert gait.quality == "check" and "some steps were not found" in gait.causes
    assert gait.notes == ("From 3.8 to 8.0 s this person travels, but no step was found.",)


def test_a_foot_that_is_lost_as_it_lands_gives_a_time_but_no_length():
    motion = Motion(NORMAL.joints(np.arange(150) / 30), 30)
    last = measure_motion(motion).steps[-2]
    end = int(np.ceil(30 * last["heel_strike"])) + 2
    cut = measure_motion(Motion(motion.joints[:end], 30)).steps[-1]
    assert cut["heel_strike"] == pytest.approx(last["heel_strike"], abs=0.04)
    assert last["step_length"] and cut["step_length"] is None


def test_a_landing_is_moved_removed_and_added():
    _, paths = by_phone(NORMAL)
    found = gait_of(paths).steps

    def step_at(time, *edits):
        steps = gait_of(paths, edits=edits).steps
        return len(steps) - len(found), [s for s in steps if abs(s["heel_strike"] - time) < 0.2]

    more, (moved,) = step_at(2.16, LandingEdit("right", 2.2, 2.25, 2.9))
    assert (more, moved["heel_strike"], moved["toe_off"]) == (0, 2.25, 2.9)
    assert moved["step_time"] == pytest.approx(0.63, abs=0.02)
    removal = LandingEdit("right", near=2.2)
    assert step_at(2.16, removal) == (-1, [])
    assert step_at(2.7, removal)[1][0]["step_time"] is None
    more, (added,) = step_at(2.16, removal, LandingEdit("right", heel_strike=2.16))
    assert more == 0 and added["stride_length"] == pytest.approx(0.79, abs=0.04)
    with pytest.raises(InputError, match=r"no left landing .* 2\.16 s"):
        gait_of(paths, edits=[LandingEdit("left", near=2.16)])
