import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import shapewalk as sw
from bodies import a_track
from footage import encode, numbered_frames
from shapewalk.body.anatomy import JOINTS
from shapewalk.body.walker import Walker
from shapewalk.io.tables import read_table
from shapewalk.workflows.job import Job
from shapewalk.workflows.measure import measure_folder
from shapewalk.workflows.track_run import track_into

# What release 0.1.0 wrote for a rendered `Walker()`: 48 frames of 560 × 240, `--height 1.75`.
FORMAT_1 = Path(__file__).with_name("data") / "results-format-1.zip"


@pytest.fixture
def format_1(tmp_path):
    shutil.unpack_archive(FORMAT_1, tmp_path / "old")
    return tmp_path / "old"


def test_a_folder_of_format_1_loads_whole(format_1):
    results = sw.load(format_1)
    (track,) = results.tracks
    assert len(results.bodies) == len((format_1 / "contours.jsonl").read_bytes().splitlines())
    assert [body.frame for body in track.bodies] == track.paths.frames.tolist()
    assert len(track.key_poses) == len(read_table(format_1 / "keyposes.csv")) > 0
    assert (track.paths.size, results.height_of(track)) == ((560, 240), 1.75)
    assert track.paths.depths is track.paths.contacts is track.paths.focal_px is None


def test_a_folder_of_format_1_is_measured_again(format_1):
    assert sw.load(format_1).subject.number == 1
    measure_folder(format_1, height=Walker().height_m)
    left, _ = read_table(format_1 / "summary.csv")
    # The tolerances are the errors that matter in a clinic; the clip is 150 px at 15 frames/s.
    assert float(left["cadence"]) == pytest.approx(120 / sum(Walker().step_time_s), rel=0.03)
    assert float(left["stride_length"]) == pytest.approx(sum(Walker().step_length_m), rel=0.06)
    assert read_table(format_1 / "cycles.csv")
    assert sw.load(format_1).run["format_version"] == 2


def test_the_lens_and_the_networks_opinions_read_back(tmp_path):
    track, rng = a_track(1, [5, 6, 9]), np.random.default_rng(0)
    depths, depth_sds = rng.random((2, 3, len(JOINTS)))
    opinions = {"depths": depths, "depth_sds": depth_sds, "contacts": rng.random((3, 2))}
    bodies = [replace(body, confidence=0.75) for body in track.bodies]
    track = replace(track, bodies=bodies, paths=replace(track.paths, focal_px=1050.5, **opinions))
    video = encode(tmp_path / "walk.mp4", numbered_frames(10))
    track_into(video, Job(out=tmp_path / "out", data_only=True), stage=lambda clip: [track])
    results = sw.load(tmp_path / "out")
    np.testing.assert_equal(vars(results.tracks[0].paths), vars(track.paths))
    assert [body.confidence for body in results.bodies] == [0.75] * 3
