import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from shapewalk import InputError
from shapewalk.body.anatomy import JOINT_INDEX, JOINTS
from shapewalk.body.walker import Walker
from shapewalk.io.export import export
from shapewalk.io.export.markers import resampled
from shapewalk.io.results import load


def read_trc(path):
    lines = list(csv.reader(path.read_text().splitlines(), delimiter="\t"))
    rows = np.array(lines[5:], float)
    markers = rows[:, 2:].reshape(len(rows), -1, 3).swapaxes(0, 1)
    return (
        dict(zip(*lines[1:3], strict=True)),
        rows[:, 1],
        dict(zip(lines[3][2:-1:3], markers, strict=True)),
    )


@pytest.mark.parametrize("track", [1, 2])
def test_a_trc_is_in_metres_with_x_forward_and_the_floor_at_zero(exported, scene, track):
    about, times, markers = read_trc(exported("trc", "walk.trc", track=track))
    truth = scene.actors[track - 1].walk.joints(times)
    truth[..., 0] -= truth[0, JOINT_INDEX["left_hip"], 0] - markers["LHip"][0, 0]
    assert (about["Units"], about["NumFrames"], about["NumMarkers"]) == ("m", "60", "21")
    for marker, joint in (("RHeel", "right_heel"), ("LBigToe", "left_toe"), ("Neck", "neck")):
        error = markers[marker] - truth[:, JOINT_INDEX[joint]]
        assert (error.std(axis=0)[:2] < 0.04).all()  # Z lies along the line of sight.
        assert abs(error[:, 1].mean()) < 0.03
    for right, left in (("RKnee", "LKnee"), ("RSmallToe", "RBigToe"), ("LBigToe", "LSmallToe")):
        assert np.mean(markers[right] - markers[left], axis=0)[2] > 0.03
    assert markers["Head"][:, 1].max() == pytest.approx(1.72, abs=0.04)


def test_a_trc_follows_a_turn_in_three_dimensions(captured, tmp_path):
    walker = Walker(turns_s=0.6, turn_deg=90)
    _, times, markers = read_trc(*export(captured(walker), "trc", tmp_path))
    knee = walker.joints(times)[:, JOINT_INDEX["left_knee"]]
    assert pdist(markers["LKnee"]) == pytest.approx(pdist(knee), abs=0.01)
    assert np.ptp(markers["LKnee"][:, 2]) > 0.2


def test_a_trc_without_a_height_is_in_pixels(results, tmp_path):
    unscaled = replace(results, run=results.run | {"heights": {}})
    about, _, markers = read_trc(*export(unscaled, "trc", tmp_path, track=1))
    assert about["Units"] == "px"
    knee = results.tracks[0].paths.positions[:, JOINT_INDEX["left_knee"]]
    assert markers["LKnee"][:, :2] == pytest.approx(knee, abs=1e-3)
    assert np.flatnonzero(np.isnan(markers["LWrist"]).all(axis=1)).tolist() == [*range(30, 36)]


def test_rows_keep_their_rate_through_a_dropped_frame_and_a_gap():
    times = np.delete(np.arange(60), [5, *range(20, 28)]) / 20
    steady, rows = resampled(times.round(3), times[:, None], 20)
    assert steady == pytest.approx(np.arange(60) / 20)
    assert np.flatnonzero(np.isnan(rows)).tolist() == [*range(20, 28)]
    assert rows[5] == pytest.approx(0.25)


def test_a_joint_is_carried_while_briefly_hidden_and_half_a_body_is_cut_off(captured, tmp_path):
    seen = np.ones((60, len(JOINTS)), bool)
    seen[:4, JOINT_INDEX["left_toe"]] = seen[10:16, JOINT_INDEX["right_knee"]] = False
    seen[:, JOINT_INDEX["left_shoulder"]] = seen[20:50, JOINT_INDEX["left_wrist"]] = False
    _, times, markers = read_trc(*export(captured(Walker(), seen=seen), "trc", tmp_path))
    assert times[[0, -1]] == pytest.approx([4 / 20, 59 / 20])
    assert np.flatnonzero(np.isnan(markers.pop("LWrist")[:, 0])).tolist() == [*range(16, 46)]
    assert np.isfinite([*markers.values()]).all()


def test_the_line_of_names_ends_as_pose2sim_needs(exported):
    assert exported("trc", "walk.trc", track=1).read_text().split("\n")[3].endswith("LWrist\t\t\t")


def test_an_export_follows_the_corrections(results, tmp_path):
    folder = shutil.copytree(results.folder, tmp_path / "results")
    (folder / "corrections.json").write_text('[{"do": "drop", "track": 1, "start": 2}]')
    _, times, _ = read_trc(*export(load(folder), "trc", tmp_path, track=1))
    assert times[-1] == pytest.approx(1.95)


def test_a_mot_with_no_leg_angle_is_refused_with_the_reason(results, tmp_path):
    track = results.tracks[0]
    positions = track.paths.positions.copy()
    positions[:, [name.endswith(("knee", "ankle", "heel", "toe")) for name in JOINTS]] = np.nan
    legless = replace(track, paths=replace(track.paths, positions=positions))
    with pytest.raises(InputError, match=r"no leg angles to export: \w+"):
        export(replace(results, tracks=[legless]), "mot", tmp_path)
    assert not any(tmp_path.iterdir())


MARKERS = """
import opensim
table, older = opensim.TimeSeriesTableVec3(path), opensim.MarkerData(path)  # The scale tool's
times, wrist = table.getIndependentColumn(), table.getDependentColumn("LWrist")
wrist = [wrist[row].to_numpy().tolist() for row in range(len(times))]
found = table.getColumnLabels(), times, wrist, (older.getNumFrames(), older.getNumMarkers())
"""
ANGLES = """
import opensim
table, names = opensim.TimeSeriesTable(path), ("knee_angle_l", "pelvis_tilt")
found = [table.getDependentColumn(name).to_numpy().tolist() for name in names]
found.append(opensim.Storage(path).isInDegrees())
"""


def test_opensim_reads_the_markers(exported, read_by):
    path = exported("trc", "walk.trc", track=1)
    _, times, markers = read_trc(path)
    names, read_times, wrist, size = read_by(MARKERS, path)
    assert names == [*markers]
    assert read_times == pytest.approx(times)
    assert np.array(wrist) == pytest.approx(markers["LWrist"], nan_ok=True)
    assert size == [60, 21]


@pytest.mark.parametrize(("gait2392", "sign"), [(False, 1), (True, -1)])
def test_opensim_reads_the_angles(captured, read_by, tmp_path, gait2392, sign):
    results = captured(Walker())
    knee, tilt, in_degrees = read_by(ANGLES, *export(results, "mot", tmp_path, gait2392=gait2392))
    knees = [row["knee"] for row in results.gait_of(results.tracks[0]).angles[::2]]
    assert knee == pytest.approx(sign * np.array(knees), abs=1e-5)
    assert np.mean(tilt) == pytest.approx(-3, abs=1)
    assert in_degrees
