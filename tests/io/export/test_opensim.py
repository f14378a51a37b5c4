import csv
from dataclasses import fields, replace

import numpy as np
import pytest

from shapewalk import InputError
from shapewalk.body.anatomy import JOINT_INDEX
from shapewalk.io.export import export


def read_trc(path):
    lines = list(csv.reader(path.read_text().splitlines(), delimiter="\t"))
    rows = np.array(lines[5:], float)
    markers = rows[:, 2:].reshape(len(rows), -1, 3).swapaxes(0, 1)
    return (
        dict(zip(*lines[1:3], strict=True)),
        rows[:, 1],
        dict(zip(lines[3][2::3], markers, strict=True)),
    )


def with_paths(results, **changes):
    track = results.tracks[0]
    return replace(results, tracks=[replace(track, paths=replace(track.paths, **changes))])


@pytest.mark.parametrize("track", [1, 2])
def test_a_trc_is_in_metres_with_x_forward_and_the_floor_at_zero(exported, scene, track):
    about, times, markers = read_trc(exported("trc", "walk.trc", track=track))
    truth = scene.actors[track - 1].walk.joints(times)
    truth[..., 0] -= truth[0, JOINT_INDEX["left_hip"], 0] - markers["LHip"][0, 0]
    assert (about["Units"], about["NumFrames"], about["NumMarkers"]) == ("m", "60", "19")
    for marker, joint in (("RHeel", "right_heel"), ("LBigToe", "left_toe"), ("Neck", "neck")):
        error = markers[marker] - truth[:, JOINT_INDEX[joint]]
        assert (error.std(axis=0)[:2] < 0.04).all()  # Perspective sets the two sides apart.
        assert abs(error[:, 1].mean()) < 0.03
    assert (markers["RKnee"][:, 2] > 0).all() and (markers["LKnee"][:, 2] < 0).all()
    assert markers["Head"][:, 1].max() == pytest.approx(1.72, abs=0.04)


def test_a_trc_without_a_height_is_in_pixels(exported, results):
    about, _, markers = read_trc(exported("trc", "walk.trc", run={"heights": {}}, track=1))
    assert about["Units"] == "px"
    knee = results.tracks[0].paths.positions[:, JOINT_INDEX["left_knee"]]
    assert markers["LKnee"][:, :2] == pytest.approx(knee, abs=1e-3)
    assert np.flatnonzero(np.isnan(markers["LWrist"]).all(axis=1)).tolist() == [*range(30, 36)]


def test_a_trc_keeps_its_rate_through_a_dropped_frame_and_a_gap(results, tmp_path):
    paths = results.tracks[0].paths
    kept = ~np.isin(paths.frames, [5, *range(20, 28)])
    thinned = with_paths(results, **{f.name: getattr(paths, f.name)[kept] for f in fields(paths)})
    _, times, markers = read_trc(export(thinned, "trc", tmp_path)[0])
    assert times == pytest.approx(np.arange(60) / 20)
    assert np.flatnonzero(np.isnan(markers["Hip"][:, 0])).tolist() == [*range(20, 28)]


@pytest.mark.parametrize("format", ["trc", "mot"])
def test_an_oblique_walk_is_refused_with_the_reason(results, tmp_path, format):
    with pytest.raises(InputError, match="too oblique"):
        export(with_paths(results, headings=np.full(60, 55.0)), format, tmp_path)
    assert not any(tmp_path.iterdir())


def test_opensim_reads_the_markers(exported):
    opensim = pytest.importorskip("opensim")
    path = exported("trc", "walk.trc", track=1)
    table = opensim.TimeSeriesTableVec3(str(path))
    _, times, markers = read_trc(path)
    assert table.getColumnLabels() == tuple(markers)
    assert table.getIndependentColumn() == pytest.approx(times)
    wrist = table.getDependentColumn("LWrist")
    read = np.array([wrist[row].to_numpy() for row in range(len(times))])
    assert read == pytest.approx(markers["LWrist"], nan_ok=True)
    older = opensim.MarkerData(str(path))  # The scale tool's reader
    assert (older.getNumFrames(), older.getNumMarkers()) == (60, 19)


@pytest.mark.parametrize(("gait2392", "sign"), [(False, 1), (True, -1)])
def test_opensim_reads_the_angles(exported, results, gait2392, sign):
    opensim = pytest.importorskip("opensim")
    path = exported("mot", "walk.mot", track=2, gait2392=gait2392)
    table = opensim.TimeSeriesTable(str(path))
    knees = [row["knee"] for row in results.tracks[1].gait().angles if row["side"] == "left"]
    assert table.getDependentColumn("knee_angle_l").to_numpy() == pytest.approx(
        sign * np.array(knees), abs=1e-5
    )
    assert table.getDependentColumn("pelvis_tilt").to_numpy().mean() == pytest.approx(-3, abs=1)
    assert opensim.Storage(str(path)).isInDegrees()
