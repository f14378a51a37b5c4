"""`detect` beside the exhaustive matcher: every silhouette's whole cost map, at every size.

The exhaustive matcher runs on the same vectorised kernel, and is not charged for eqs. 3 to 5.
"""

import numpy as np
import pytest

import shapewalk as sw
from shapewalk import kernels
from shapewalk.body.figure import Figure
from shapewalk.body.walker import Walker
from shapewalk.keypose.octave import SIZES, UNIT_HEIGHT_PX
from shapewalk.keypose.templates import shipped_templates
from shapewalk.scene.camera import halved
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene

JOB = "Key poses in 20 hand-held frames of 640 × 480"


@pytest.fixture(scope="module")
def frames():
    actor = Actor(walk=Walker(), figure=Figure.random(np.random.default_rng(0)), heading=45)
    scene = RenderedScene(actors=[actor], seconds=0.8, fps=25, height_px=140, handheld=True)
    return list(scene.frames())


@pytest.mark.parametrize("preset", ["default", "published"])
def test_detect(compare, frames, preset):
    who = "shapewalk" if preset == "default" else "shapewalk, published preset"
    rounds = None if preset == "default" else 1
    poses = compare(JOB, who, lambda: sw.detect(frames, fps=25, preset=preset), rounds=rounds)
    compare.notes["key poses"] = len(poses)


def test_exhaustive(compare, frames):
    bank = shipped_templates().shortened(3)
    outlines = np.concatenate(bank.outlines - bank.outlines.min(axis=2, keepdims=True))
    orientations = np.concatenate(bank.orientations)

    def search(image):
        while len(image) >= UNIT_HEIGHT_PX:
            field = kernels.oriented_distance_transform(*kernels.edges_from_image(image))
            for size in SIZES:
                resized = np.rint(outlines * size * UNIT_HEIGHT_PX)
                for points, normals in zip(resized, orientations, strict=True):
                    if (points.max(axis=0) < image.shape[1::-1]).all():
                        kernels.chamfer_cost_map(field, points, normals, scale=size).argmin()
            image = halved(image)

    compare(JOB, "exhaustive", lambda: [search(image) for image in frames], rounds=1)
