"""One person's fit: the two presets, the last refinement, and a user's cue written both ways."""

import runpy
from pathlib import Path

import pytest

import shapewalk as sw
from shapewalk.network.inference import read_parts
from shapewalk.network.outline import outline
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Plate

scenes = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "contour_scenes.py"))
PRESETS = {
    "shapewalk": lambda *image, **hint: sw.fit(*image, **hint).parts,
    "default, with its samples": lambda *image, **hint: sw.fit(*image, **hint).samples,
    "published: 10⁴ particles, four cues": lambda *i, **hint: sw.fit(
        *i, **hint, preset="published"
    ),
}


@pytest.mark.parametrize("who", PRESETS)
def test_fit_with_a_mask(compare, who):
    truth = scenes["picture"]()
    assert (
        compare("fit, given a mask", who, lambda: PRESETS[who](truth.image, mask=truth.mask))
        is not None
    )


def test_fit_a_still_from_a_box(compare):
    truth = scenes["picture"]()
    fit = compare("fit, given a box", "shapewalk", lambda: sw.fit(truth.image, box=truth.box))
    compare.notes["iou"] = round(truth.overlap(fit.parts), 3)


def test_outline(compare):
    truth, plate = scenes["picture"](), Plate.of(scenes["BACKGROUND"])
    maps = read_parts(truth.image, truth.box, plate)
    job = "The last refinement, for a person 190 px tall"
    parts = compare(job, "shapewalk", lambda: outline(Frame(0, 0, truth.image), plate, maps))
    compare.notes["iou"] = round(truth.overlap(parts), 3)


@pytest.mark.parametrize("who", ["shapewalk", "vectorised Python"])
def test_a_depth_cue(compare, who, tmp_path):
    example = scenes["example"]("depth_cue/in_python.py")
    make_cue, scene = example["depth_cue"], example["scene"]()
    if who == "shapewalk":
        pytest.importorskip("Cython")
        make_cue, compare.notes["written in"] = scenes["compiled_depth_cue"](tmp_path), "Cython"
    job = "A sweep of 10⁴ particles with a depth map as its cue"
    assert compare(job, who, lambda: example["fit_by_depth"](make_cue, *scene)).parts
