"""A TRC through Pose2Sim and OpenSim's inverse kinematics must give the angles of the MOT."""

import numpy as np

from shapewalk.body.walker import Walker
from shapewalk.io.export import export

PIPELINE = """
import pathlib, rtoml
from Pose2Sim import Pose2Sim
config = rtoml.load(pathlib.Path(Pose2Sim.__file__).parent / "Demo_SinglePerson/Config.toml")
config["filtering"].update(display_figures=False, save_filt_plots=False)
rtoml.dump(config, pathlib.Path("Config.toml"))
Pose2Sim.filtering(), Pose2Sim.markerAugmentation(), Pose2Sim.kinematics()
config["kinematics"].update(use_augmentation=False, use_simple_model=True)
rtoml.dump(config, pathlib.Path("Config.toml"))
Pose2Sim.kinematics()
found = None
"""
# For each run's file, the offset and the spread of an angle's error. Pose2Sim's model wears its
# markers off the joints' centres, most at the elbow, and its augmenter bends the legs further.
TOLERANCES = {"LSTM": (16, 7), "butterworth": (7, 3)}


def read_mot(path):
    lines = path.read_text().partition("endheader\n")[2].splitlines()
    return dict(zip(lines[0].split(), np.loadtxt(lines[1:]).T, strict=True))


def test_inverse_kinematics_of_the_trc_gives_the_angles_of_the_mot(captured, read_by, tmp_path):
    walker = Walker(swing_knee_deg=(62, 35), turns_s=0.3, turn_deg=90, step_width_m=0.3)
    results = captured(walker, seconds=1.3, fps=20)
    export(results, "trc", tmp_path / "pose-3d/walk.trc")
    ours = read_mot(*export(results, "mot", tmp_path))
    read_by(PIPELINE)
    for ending, (offset_deg, spread_deg) in TOLERANCES.items():
        (solved,) = tmp_path.glob(f"kinematics/*{ending}.mot")
        theirs = read_mot(solved)
        assert len(theirs["time"]) >= len(ours["time"]) - 1  # Rounding may lose it the last row.
        for name in ours.keys() - {"time", "lumbar_rotation"}:  # Its spine has other joints.
            error = theirs[name] - np.interp(theirs["time"], ours["time"], ours[name])
            if name.startswith("pelvis_t") and name != "pelvis_tilt":
                assert np.abs(error).max() < 0.05, (ending, name)
            else:
                assert error.std() < spread_deg, (ending, name)
                assert abs(error.mean()) < offset_deg or "elbow" in name, (ending, name)
