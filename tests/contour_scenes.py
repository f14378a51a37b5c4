"""Rendered walkers with known outlines, and the examples, for the contour fitter's tests."""

import runpy
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import cv2
import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.render import render
from shapewalk.body.walker import Walker
from shapewalk.workflows.evaluation.contours import filled

EXAMPLES = Path(__file__).parents[1] / "examples"
SIZE = (400, 260)
_TEXTURE = np.random.default_rng(3).integers(
    (130, 150, 110), (190, 210, 170), (13, 20, 3), np.uint8
)
BACKGROUND = cv2.resize(_TEXTURE, SIZE, interpolation=cv2.INTER_CUBIC)


@dataclass(frozen=True)
class Picture:
    image: np.ndarray
    mask: np.ndarray
    joints: dict

    @property
    def box(self):
        return cv2.boundingRect(self.mask.astype(np.uint8))

    def overlap(self, parts):
        found = filled(parts.values(), self.mask.shape)
        return (found & self.mask).sum() / (found | self.mask).sum()


@cache
def picture(time=1.1):
    """A walker 190 px tall who goes right, and is in view from 0.2 to 2.2 s."""
    walker, camera = Walker(), Pinhole(centre=(200, 130), pixels_per_m=110)
    pose = walker.joints(time)[0] - walker.joints(1.2)[0].mean(axis=0) * (1, 0, 1)
    drawn = render(Figure.random(np.random.default_rng(4), looseness=0.2), pose, camera, SIZE)
    image, mask = BACKGROUND.copy(), np.zeros(SIZE[::-1], bool)
    drawn.draw_over(image)
    mask[drawn.window] = drawn.coverage > 0.5
    return Picture(image, mask, dict(zip(JOINTS, camera.project(pose)[:, :2], strict=True)))


def example(name):
    return runpy.run_path(EXAMPLES / name)


def compiled_depth_cue(folder):
    """Builds the Cython example as a user would, against whichever shapewalk is installed."""
    shutil.copy(EXAMPLES / "depth_cue" / "depth_cue.pyx", folder)
    command = [sys.executable, "-m", "Cython.Build.Cythonize", "-i", "depth_cue.pyx"]
    subprocess.run(command, cwd=folder, check=True)
    built = next(path for path in folder.iterdir() if path.suffix in (".so", ".pyd"))
    spec = spec_from_file_location("depth_cue", built)
    spec.loader.exec_module(module := module_from_spec(spec))
    return module.depth_cue
