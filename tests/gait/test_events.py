import csv

import numpy as np
import pytest

from shapewalk.body.anatomy import JOINT_INDEX, JOINTS, SIDES
from shapewalk.body.walker import Walker
from shapewalk.gait import measure_gait
from walks import filmed, paths_of

# The laboratory's names for the joint centres and the markers of the foot.
MARKERS = {"hip": "FEP", "knee": "FEO", "ankle": "TIO", "heel": "HEE", "toe": "TOE"}


def laboratory_walk(path, every):
    """The legs in a C3D file as a side view, at every nth frame, and the file's frame rate."""
    capture = pytest.importorskip("ezc3d").c3d(str(path))
    labels = capture["parameters"]["POINT"]["LABELS"]["value"]
    points, rate = capture["data"]["points"][:3].T, capture["header"]["points"]["frame_rate"]
    joints = np.full((len(points), len(JOINTS), 3), np.nan)
    for side in SIDES:
        for name, marker in MARKERS.items():
            joints[:, JOINT_INDEX[f"{side}_{name}"]] = points[
                :, labels.index(side[0].upper() + marker)
            ]
    hip = joints[:, JOINT_INDEX["left_hip"]]
    ahead = np.diff(hip[np.isfinite(hip[:, 0])][[0, -1]], axis=0)[0] * (1, 1, 0)
    seen = joints @ np.array([ahead / np.linalg.norm(ahead), (0, 0, -1)]).T / 8
    return paths_of(np.arange(len(seen))[::every] / rate, seen[::every]), rate


@pytest.mark.parametrize("every", [1, 4])
def test_events_agree_with_a_gait_laboratory(shared, every):
    folder = shared / "data/mocap/gait-events"
    with (folder / "events.tsv").open() as file:
        events = list(csv.DictReader(file, delimiter="\t"))
    errors = {"Foot Strike": [], "Foot Off": []}
    for name in sorted({event["file"] for event in events}):
        paths, rate = laboratory_walk(folder / name, every)
        steps = measure_gait(paths).steps
        for event in (event for event in events if event["file"] == name):
            column = "heel_strike" if event["label"] == "Foot Strike" else "toe_off"
            time = float(event["frame_index0"]) / rate
            ankle = paths.positions[:, JOINT_INDEX[f"{event['side'].lower()}_ankle"]]
            seen = paths.times[np.isfinite(ankle[:, 0])]
            # A toe off is given with the landing before it, which must be in the file too.
            if not seen[0] + (0.2 if column == "heel_strike" else 0.9) < time < seen[-1] - 0.2:
                continue
            ours = [s[column] for s in steps if s["side"] == event["side"].lower() and s[column]]
            errors[event["label"]].append(np.abs(np.array(ours) - time).min())
    assert len(errors["Foot Strike"]) >= 18 and len(errors["Foot Off"]) >= 12
    assert np.mean(errors["Foot Strike"]) <= 0.020
    assert np.mean(errors["Foot Off"]) <= 0.030


@pytest.mark.parametrize("kind", sorted(Walker.kinds().keys() - {"standing"}))
@pytest.mark.parametrize("heading", [0, 180])
def test_each_landing_is_found_once_on_its_own_side(kind, heading):
    walker = Walker.kinds()[kind]
    steps = measure_gait(filmed(walker, heading=heading)).steps
    steps = [step for step in steps if 0.3 < step["heel_strike"] < 4.55]
    truth = walker.footsteps(0.3, 4.55)
    assert [step["side"] for step in steps] == [true.side for true in truth]
    for step, true in zip(steps, truth, strict=True):
        assert abs(step["heel_strike"] - true.heel_strike) < 3.5 * step["heel_strike_sd"]


@pytest.mark.parametrize("fps", [15, 240])
def test_steps_do_not_depend_on_the_frame_rate(fps):
    usual, other = (measure_gait(filmed(Walker(), fps=f, noise_px=0)).steps for f in (30, fps))
    for name in ("heel_strike", "step_length"):
        ours, theirs = ([step[name] for step in steps[1:]] for steps in (other, usual))
        assert ours == pytest.approx(theirs, abs=0.015)


def test_someone_who_stands_takes_no_steps_however_noisy_the_joints():
    for seed in range(4):
        paths = filmed(Walker.kinds()["standing"], seconds=60, noise_px=2.5, seed=seed)
        gait = measure_gait(paths)
        assert gait.steps == []
        assert all(row["cadence"] is None and "no steps" in row["reason"] for row in gait.summary)


def test_jumping_with_both_feet_is_not_stepping():
    paths = filmed(Walker.kinds()["standing"], seconds=10)
    feet = [n for n, name in enumerate(JOINTS) if name.endswith(("ankle", "heel", "toe"))]
    reach = np.sin(5 * paths.times)[:, None] * [20, 20, 20, 40, 40, 40]
    paths.positions[:, feet, 0] += reach
    assert measure_gait(paths).steps == []


def test_swaying_on_the_spot_is_not_stepping():
    paths = filmed(Walker.kinds()["standing"], seconds=10)
    upper = [n for n, name in enumerate(JOINTS) if not name.endswith(("ankle", "heel", "toe"))]
    paths.positions[:, upper, 0] += 15 * np.sin(5 * paths.times)[:, None]
    assert measure_gait(paths).steps == []
