"""One walk gives the same steps, however it was filmed and stored."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from footage import encode
from shapewalk.body.figure import Figure
from shapewalk.body.walker import Walker
from shapewalk.io.tables import read_table
from shapewalk.io.video import open_video
from shapewalk.workflows.job import Job
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene
from shapewalk.workflows.track_run import track_into

ACTOR = Actor(walk=Walker(), figure=Figure.random(np.random.default_rng(6), girth=1))
SCENE = RenderedScene(actors=[ACTOR], seconds=3, fps=120, size=(480, 240), height_px=150, seed=4)
SAME_S = 0.05  # Under a frame at 15 frames/s, and a tenth of a step.


@pytest.fixture(scope="module")
def frames():
    return np.array(list(SCENE.frames()))


def landings(video, **options):
    job = Job(out=video.with_suffix(""), data_only=True, threads=1)
    track_into(video, replace(job, **options))
    rows = read_table(job.out / "steps.csv")
    return [(row["side"], float(row["heel_strike"])) for row in rows]


@pytest.fixture(scope="module")
def expected(frames, tmp_path_factory):
    clean = landings(encode(tmp_path_factory.mktemp("clean") / "a.mp4", frames[::4], fps=30))
    assert len(clean) >= 4
    return [(side, pytest.approx(time, abs=SAME_S)) for side, time in clean]


@pytest.mark.parametrize("fps", [15, 120])
def test_at_any_frame_rate(frames, expected, tmp_path, fps):
    assert landings(encode(tmp_path / "a.mp4", frames[:: 120 // fps], fps=fps)) == expected


def test_in_slow_motion(frames, expected, tmp_path):
    assert landings(encode(tmp_path / "a.mp4", frames, fps=30), slowmo=4) == expected


def test_with_dropped_frames_and_a_late_clock(frames, expected, tmp_path):
    kept = np.cumsum(np.random.default_rng(0).choice([2, 4, 4, 8], 200))
    kept = np.r_[0, kept[kept < len(frames)]]
    assert landings(encode(tmp_path / "a.mkv", frames[kept], times=7 + kept / 120)) == expected


def test_stored_sideways(frames, expected, tmp_path):
    stored = np.rot90(frames[::4], axes=(1, 2))
    assert landings(encode(tmp_path / "a.mov", stored, fps=30, matrix=(-90,))) == expected


@pytest.mark.parametrize("size", [(241, 121), (1920, 960)])
def test_small_and_odd_or_large(frames, expected, tmp_path, size):
    resized = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames[::4]]
    video = encode(
        tmp_path / "a.mp4", resized, fps=30, pix_fmt="yuv444p", options={"preset": "ultrafast"}
    )
    assert open_video(video).size == size
    assert landings(video) == expected
