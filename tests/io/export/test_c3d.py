import numpy as np
import pytest

from shapewalk.body.anatomy import JOINT_INDEX, JOINTS
from shapewalk.body.walker import Walker
from shapewalk.io.export import export

ezc3d = pytest.importorskip("ezc3d")


def events_in(file):
    group = file["parameters"]["EVENT"]
    times = np.array([60, 1]) @ group["TIMES"]["value"]
    return list(zip(group["CONTEXTS"]["value"], group["LABELS"]["value"], times, strict=True))


def test_ezc3d_reads_the_markers_their_gaps_and_the_events(captured, tmp_path):
    seen = np.ones((60, len(JOINTS)), bool)
    seen[:4] = seen[20:50, JOINT_INDEX["left_wrist"]] = False
    results = captured(Walker(), seen=seen)
    gait = results.gait_of(results.tracks[0])
    file = ezc3d.c3d(str(*export(results, "c3d", tmp_path / "é 歩.C3D")))
    about, points = file["parameters"]["POINT"], file["data"]["points"][:3].T
    assert (about["UNITS"]["value"], about["RATE"]["value"][0]) == (["mm"], 20)
    assert file["header"]["points"]["first_frame"] == 4
    knee, wrist = (points[:, about["LABELS"]["value"].index(n)] for n in ("RKnee", "LWrist"))
    assert knee == pytest.approx(1000 * gait.motion.joints[4:, JOINT_INDEX["right_knee"]], abs=0.01)
    assert np.flatnonzero(np.isnan(wrist[:, 0])).tolist() == [*range(16, 46)]
    for label, column in (("Foot Strike", "heel_strike"), ("Foot Off", "toe_off")):
        read = [(side.lower(), time) for side, name, time in events_in(file) if name == label]
        steps = [step for step in gait.steps if (step[column] or 0) >= 0.2]
        assert len(read) >= 3
        assert read == [(step["side"], pytest.approx(step[column], abs=1e-4)) for step in steps]


def test_a_walk_with_too_many_events_for_one_file_goes_on_in_another(captured, tmp_path):
    results = captured(Walker(), seconds=80)
    paths = export(results, "c3d", tmp_path / "walk.c3d")
    assert {path.name for path in paths} == {"walk.c3d", "walk-2.c3d"}
    files = [ezc3d.c3d(str(path)) for path in paths]
    assert sum(file["data"]["points"].shape[2] for file in files) == 1600
    strikes = [time for f in files for _, name, time in events_in(f) if name == "Foot Strike"]
    steps = results.gait_of(results.tracks[0]).steps
    assert sorted(strikes) == pytest.approx([step["heel_strike"] for step in steps], abs=1e-4)
