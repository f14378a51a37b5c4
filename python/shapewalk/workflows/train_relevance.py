"""`shapewalk train relevance`: right and wrong matches from labelled scenes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapewalk.errors import InputError
from shapewalk.kernels.chamfer import point_costs
from shapewalk.keypose.octave import SIZES, UNIT_HEIGHT_PX
from shapewalk.keypose.options import PLAIN_PUBLISHED, DetectOptions
from shapewalk.keypose.relevance import Example, patch_counts
from shapewalk.keypose.sequences import Picture, SequenceSearch
from shapewalk.keypose.suppression import Detection
from shapewalk.keypose.templates import TemplateBank
from shapewalk.workflows.evaluation.true_key_poses import Verdict, judge, labelled
from shapewalk.workflows.scenes import Scene

RIGHT_S = 0.05  # A match this near to a key pose is right; one a little further is left out.
# Ordinary background, for each searched frame. The matcher's own false matches were picked for
# their low cost, and ratios learned from them alone are nearly flat.
RANDOM_PLACES = 60
OTHER_FRAMES_S = 1.0  # Apart from key poses, one frame in this long: the rest repeat its clutter.


def relevance_examples(
    scenes: list[Scene], templates: Path | None = None, watcher: Callable | None = None
) -> list[Example]:
    """The plain matcher's matches, labelled by the scenes' truth."""
    scenes = labelled(scenes)
    if not any(scene.key_poses for scene in scenes):
        raise InputError("None of these scenes is a video with key poses in its keyposes.csv.")
    options = DetectOptions(**PLAIN_PUBLISHED)
    if templates is not None:
        options = replace(options, templates=TemplateBank.load(templates))
    shown: Iterable[Scene] = watcher(iter(scenes), len(scenes), "Matching") if watcher else scenes
    return [example for scene in shown for example in _examples(scene, options)]


def _examples(scene: Scene, options: DetectOptions) -> Iterator[Example]:
    clip = scene.video()
    search, searched_s = SequenceSearch(clip, options), -OTHER_FRAMES_S
    bank, rng = search.bank, np.random.default_rng(0)
    for run in search.runs():
        frame = run[len(run) // 2].frame
        apart = (abs(pose.frame - frame.index) / clip.fps for pose in scene.key_poses or ())
        if min(apart, default=1) > RIGHT_S / 2 and frame.time - searched_s < OTHER_FRAMES_S:
            continue
        searched_s = frame.time
        found = sorted(search.candidates(run, itemised=True), key=lambda each: each.cost)
        met: set[int | Verdict] = set()
        for candidate in found:
            assert candidate.point_costs is not None
            box = Detection.of(candidate, frame).box
            verdict = judge(scene, frame.index, box, RIGHT_S)
            # Only a pose's best match is what a detection of it looks like.
            if isinstance(verdict, int) and verdict not in met:
                met.add(verdict)
                yield _example(bank, candidate.template, candidate.point_costs, right=True)
            elif judge(scene, frame.index, box) is Verdict.WRONG:
                yield _example(bank, candidate.template, candidate.point_costs, right=False)
        for template in rng.integers(len(bank), size=RANDOM_PLACES):
            yield _example(bank, template, _costs_anywhere(bank, template, run, rng), right=False)


def _example(bank: TemplateBank, template: int, costs: np.ndarray, *, right: bool) -> Example:
    return Example(float(bank.headings[template]), patch_counts(bank, template, costs), right)


def _costs_anywhere(
    bank: TemplateBank, template: int, run: list[Picture], rng: np.random.Generator
) -> np.ndarray:
    size = rng.choice(SIZES)
    place = rng.uniform(0, run[0].frame.image.shape[1::-1])
    outlines = np.rint(bank.outlines[template] * size * UNIT_HEIGHT_PX + place).astype(int)
    silhouettes = zip(run, outlines, bank.orientations[template], strict=True)
    return np.array([point_costs(p.fields[0], at, normals, size) for p, at, normals in silhouettes])
