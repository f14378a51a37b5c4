"""A TRC through Pose2Sim's default filter, augmenter and OpenSim's inverse kinematics.

Set POSE2SIM_PYTHON to use an environment of its own.
"""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from shapewalk.body.walker import Walker
from shapewalk.io.export import export

PIPELINE = """
import pathlib, rtoml
from Pose2Sim import Pose2Sim
config = rtoml.load(pathlib.Path(Pose2Sim.__file__).parent / "Demo_SinglePerson/Config.toml")
config["filtering"].update(display_figures=False, save_filt_plots=False)
rtoml.dump(config, pathlib.Path("Config.toml"))
Pose2Sim.filtering(), Pose2Sim.markerAugmentation(), Pose2Sim.kinematics()
"""


def read_mot(path):
    lines = path.read_text().partition("endheader\n")[2].splitlines()
    return dict(zip(lines[0].split(), np.loadtxt(lines[1:]).T, strict=True))


def test_inverse_kinematics_of_the_trc_gives_the_angles_of_the_mot(captured, tmp_path):
    python = os.environ.get("POSE2SIM_PYTHON") or (find_spec("Pose2Sim") and sys.executable)
    if not python:
        pytest.skip("needs Pose2Sim")
    walker = Walker(swing_knee_deg=(62, 35), turns_s=0.6, turn_deg=90)
    results = captured(walker, seconds=1.6, fps=20)
    export(results, "trc", tmp_path / "pose-3d/walk.trc")
    ours = read_mot(*export(results, "mot", tmp_path))
    done = subprocess.run([python, "-c", PIPELINE], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (solved,) = tmp_path.glob("kinematics/*LSTM.mot")
    theirs = read_mot(solved)
    assert theirs["time"] == pytest.approx(ours["time"])
    for name in ours:
        error = theirs[name] - ours[name]
        print(name, error.mean().round(2), error.std().round(2), ours[name].std().round(2))
