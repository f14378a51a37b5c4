import json
import os
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from shapewalk.body.motion import Motion
from shapewalk.gait import measure_motion
from shapewalk.io.export import export
from shapewalk.io.results import Results, load
from shapewalk.workflows.job import Job
from shapewalk.workflows.track_run import track_into
from walks import small_scene, true_tracks

UNSEEN = range(30, 36)  # Frames in which the first person's left wrist is hidden.


@pytest.fixture(scope="session")
def scene():
    return small_scene("stiff-right", "normal", seconds=3)


@pytest.fixture(scope="session")
def results(scene, tmp_path_factory):
    """Two people going opposite ways, both said to be 1.72 m tall."""
    folder = tmp_path_factory.mktemp("export")
    scene.write_video(folder / "my walk.mp4")
    tracks, _ = true_tracks(scene)
    for frame in UNSEEN:
        tracks[0].paths.positions[frame, 4] = float("nan")
        del tracks[0].bodies[frame].joints["left_wrist"]
    job = Job(out=folder / "results", data_only=True)
    track_into(folder / "my walk.mp4", job, height=1.72, people={1, 2}, stage=lambda _: tracks)
    return load(job.out)


@pytest.fixture
def captured(results, monkeypatch):
    """Gives results whose one person has a walker's true motion, less any changes to it."""

    def measured(walker, seconds=3.0, fps=20, **changes):
        gait = measure_motion(Motion(walker.joints(np.arange(round(seconds * fps)) / fps), fps))
        gait = replace(gait, motion=replace(gait.motion, **changes))
        monkeypatch.setattr(Results, "gait_of", lambda *_: gait)
        run = results.run | {"input": results.run["input"] | {"fps": fps}}
        return replace(results, run=run, tracks=results.tracks[:1])

    return measured


@pytest.fixture
def exported(results, tmp_path):
    """Exports the results, perhaps with changes to `run.json`, and gives the path."""

    def write(format, name, run=None, **options):
        export(replace(results, run=results.run | (run or {})), format, tmp_path / name, **options)
        return tmp_path / name

    return write


@pytest.fixture
def read_by(tmp_path):
    """Runs code in the environment that `.ci/readers` makes, and gives the `found` that it sets."""
    if not (python := os.environ.get("READERS_PYTHON")):
        pytest.skip("needs READERS_PYTHON")

    def run(code, path=""):
        script = f"path = {str(path)!r}\n{code}\nimport json\nprint('\\n', json.dumps(found))"
        done = subprocess.run([python, "-c", script], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return run
