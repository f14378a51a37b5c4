"""`shapewalk train relevance`: right and wrong matches from labelled or rendered scenes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from shapewalk.body.figure import Figure
from shapewalk.body.motion import Motion
from shapewalk.errors import InputError
from shapewalk.io.images import read_image
from shapewalk.kernels.chamfer import point_costs
from shapewalk.keypose.octave import SIZES, UNIT_HEIGHT_PX
from shapewalk.keypose.options import plain_published
from shapewalk.keypose.relevance import LabelledMatch, patch_counts
from shapewalk.keypose.rendering import BankOptions
from shapewalk.keypose.sequences import Picture, SequenceSearch
from shapewalk.keypose.suppression import Detection
from shapewalk.keypose.templates import TemplateBank
from shapewalk.results import Box
from shapewalk.scene.boxes import overlap
from shapewalk.scene.frames import Frame
from shapewalk.workflows.evaluation.true_key_poses import MIN_OVERLAP, Verdict, judge, labelled
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene
from shapewalk.workflows.scenes import Scene
from shapewalk.workflows.train_shape import pictures_under
from shapewalk.workflows.train_templates import capture_files, stride_frames

RIGHT_S = 0.05  # A match this near to a key pose is right; one a little further is left out.
# Ordinary background, for each searched frame. The matcher's own false matches were picked for
# their low cost, and ratios learned from them alone are nearly flat.
RANDOM_PLACES = 6
OTHER_FRAMES_S = 1.0  # Apart from key poses, one frame in this long: the rest repeat its clutter.
RENDERED_SIZE, RENDERED_HEIGHTS_PX = (320, 240), (64, 190)
VIEW_SD_DEG = 10  # Of a rendered walker from a template's view


# The pictures for a template's silhouettes, and the verdict on a box in the middle one.
Trial = tuple[list[Picture], Callable[[Box], int | Verdict]]


def relevance_examples(
    scenes: list[Scene],
    templates: Path | None = None,
    watcher: Callable | None = None,
    *,
    rendered: int = 0,
    captures: Sequence[Path] = (),
    backgrounds: Sequence[Path] = (),
    seed: int = 0,
) -> list[LabelledMatch]:
    """The plain matcher's matches, labelled by the truth.

    `rendered` strides from the BVH `captures` are added, before the photographs in `backgrounds`.
    """
    scenes = labelled(scenes)
    if not rendered and not any(scene.key_poses for scene in scenes):
        raise InputError("None of these scenes is a video with key poses in its keyposes.csv.")
    if not bool(rendered) == bool(captures) == bool(backgrounds):
        raise InputError("--rendered, --mocap and --backgrounds go together; give all or none.")
    options = plain_published()
    if templates is not None:
        options = replace(options, templates=TemplateBank.load(templates))
    search, rng = SequenceSearch(options), np.random.default_rng(seed)
    sources: list[Iterable[Trial]] = [_trials(scene, search) for scene in scenes]
    keys = stride_frames(capture_files(captures), BankOptions())
    photographs = [path for folder in backgrounds for path in pictures_under(folder)]
    for count in range(rendered):
        backdrop = photographs[rng.integers(len(photographs))]
        sources.append(_rendered_trial(*keys[count % len(keys)], backdrop, search, rng))
    shown = watcher(iter(sources), len(sources), "Matching") if watcher else sources
    return [each for trials in shown for trial in trials for each in _examples(trial, search, rng)]


def _trials(scene: Scene, search: SequenceSearch) -> Iterator[Trial]:
    def verdict(frame: int, box: Box) -> int | Verdict:
        near = judge(scene, frame, box, RIGHT_S)
        is_wrong = judge(scene, frame, box) is Verdict.WRONG
        return near if isinstance(near, int) or is_wrong else Verdict.UNKNOWN

    clip, searched_s = scene.video(), -OTHER_FRAMES_S
    for run in search.runs(clip):
        frame = run[len(run) // 2].frame
        apart = (abs(pose.frame - frame.index) / clip.fps for pose in scene.key_poses or ())
        if min(apart, default=1) <= RIGHT_S / 2 or frame.time - searched_s >= OTHER_FRAMES_S:
            searched_s = frame.time
            yield run, partial(verdict, frame.index)


def _rendered_trial(
    motion: Motion, key: int, photograph: Path, search: SequenceSearch, rng: np.random.Generator
) -> Iterator[Trial]:
    bank = search.bank
    first = max(key - round(bank.silhouettes // 2 * bank.gap_s * motion.fps), 0)
    heading = rng.choice(bank.headings) + rng.normal(0, VIEW_SD_DEG)
    actor = Actor(
        walk=Motion(motion.joints[first:], motion.fps), figure=Figure.random(rng), heading=heading
    )
    backdrop = read_image(photograph)
    scene = RenderedScene(
        actors=[actor],
        seconds=bank.silhouettes * bank.gap_s,
        fps=1 / bank.gap_s,
        size=RENDERED_SIZE,
        height_px=np.exp(rng.uniform(*np.log(RENDERED_HEIGHTS_PX))),
        handheld=True,
        seed=int(rng.integers(2**32)),
        backdrop=backdrop,
    )
    shots = list(scene.shots())
    true_box = cv2.boundingRect(shots[len(shots) // 2].people)
    run = [Picture(Frame(0, 0, shot.image), search.octave) for shot in shots]
    yield run, lambda box: 0 if overlap(box, true_box) >= MIN_OVERLAP else Verdict.WRONG


def _examples(
    trial: Trial, search: SequenceSearch, rng: np.random.Generator
) -> Iterator[LabelledMatch]:
    (run, verdict_on), bank = trial, search.bank
    met: set[int | Verdict] = set()
    for candidate in sorted(search.candidates(run), key=lambda each: each.cost):
        assert candidate.point_costs is not None
        verdict = verdict_on(Detection.of(candidate, run[len(run) // 2].frame).box)
        # Only a pose's best match is what a detection of it looks like.
        right = isinstance(verdict, int) and verdict not in met
        met.add(verdict)
        if right or verdict is Verdict.WRONG:
            yield _example(bank, candidate.template, candidate.point_costs, right=right)
    for template in rng.integers(len(bank), size=RANDOM_PLACES):
        yield _example(bank, template, _costs_anywhere(bank, template, run, rng), right=False)


def _example(bank: TemplateBank, template: int, costs: np.ndarray, *, right: bool) -> LabelledMatch:
    return LabelledMatch(float(bank.headings[template]), patch_counts(bank, template, costs), right)


def _costs_anywhere(
    bank: TemplateBank, template: int, run: list[Picture], rng: np.random.Generator
) -> np.ndarray:
    size = rng.choice(SIZES)
    place = rng.uniform(0, run[0].frame.image.shape[1::-1])
    outlines = np.rint(bank.outlines[template] * size * UNIT_HEIGHT_PX + place).astype(int)
    silhouettes = zip(run, outlines, bank.orientations[template], strict=True)
    return np.array([point_costs(p.fields[0], at, normals, size) for p, at, normals in silhouettes])
