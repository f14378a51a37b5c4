"""`shapewalk train relevance`: right and wrong matches from labelled scenes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from shapewalk.errors import InputError
from shapewalk.keypose.options import PLAIN_PUBLISHED, DetectOptions
from shapewalk.keypose.relevance import Example, patch_counts
from shapewalk.keypose.sequences import SequenceSearch
from shapewalk.keypose.suppression import Detection
from shapewalk.keypose.templates import TemplateBank
from shapewalk.workflows.keypose_truth import Verdict, judge, labelled
from shapewalk.workflows.scenes import Scene

RIGHT_S = 0.05  # A match this near to a key pose is right; one a little further is left out.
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
    for run in search.runs():
        frame = run[len(run) // 2].frame
        apart = (abs(pose.frame - frame.index) / clip.fps for pose in scene.key_poses or ())
        if min(apart, default=1) > RIGHT_S / 2 and frame.time - searched_s < OTHER_FRAMES_S:
            continue
        searched_s = frame.time
        for candidate in search.candidates(run, itemised=True):
            assert candidate.point_costs is not None
            box = Detection.of(candidate, frame).box
            right = isinstance(judge(scene, frame.index, box, RIGHT_S), int)
            if right or judge(scene, frame.index, box) is Verdict.WRONG:
                counts = patch_counts(search.bank, candidate.template, candidate.point_costs)
                yield Example(float(search.bank.headings[candidate.template]), counts, right)
