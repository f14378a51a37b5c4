"""The comparisons of Dimitrijevic, Lepetit and Fua (2006), as curves over labelled scenes."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shapewalk.api.detection import detect
from shapewalk.body.figure import Figure
from shapewalk.body.walker import Walker
from shapewalk.errors import InputError
from shapewalk.io.tables import new_table
from shapewalk.keypose.octave import Candidate
from shapewalk.keypose.options import preset_options
from shapewalk.keypose.relevance import Relevance
from shapewalk.keypose.sequences import SequenceSearch, rescored
from shapewalk.keypose.suppression import Detection, best_in_each_place, suppress
from shapewalk.keypose.templates import TemplateBank
from shapewalk.workflows.evaluation.true_key_poses import Verdict, findable, judge, labelled
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene
from shapewalk.workflows.scenes import Scene, read_scenes

DEFAULT = "default"
# Silhouettes, and whether eq. 6 scores them.
PAPER_VARIANTS = {
    "published: 3 silhouettes, relevance": (3, True),
    "5 silhouettes, relevance": (5, True),
    "5 silhouettes": (5, False),
    "3 silhouettes": (3, False),
    "1 silhouette": (1, False),
}
CURVES_TABLE, CURVES_PICTURE = "keypose-curves.csv", "keypose-curves.png"
RAISED_CAMERA_M = 4.0  # From 6 m away, it looks down by 27°.
RAISED_HEADINGS = (0, 135, 315)

Scored = tuple[float, int, tuple[float, float, float, float]]  # Cost, frame and box


@dataclass(frozen=True, eq=False)
class RocCurve:
    """What is kept as the threshold rises through each detection's cost in turn."""

    costs: np.ndarray
    recall: np.ndarray
    precision: np.ndarray
    false_per_100_frames: np.ndarray

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


def evaluate_key_poses(
    scenes: Sequence[Scene], out: Path, *, raised: bool = True, watcher: Callable | None = None
) -> str:
    """Write `CURVES_TABLE` and `CURVES_PICTURE` into `out`, and return a summary to print.

    With `raised`, the same comparison is also made on scenes rendered from a high camera.
    """
    known = labelled(list(scenes))
    if not any(map(findable, known)):
        raise InputError("None of these scenes is a video with key poses in its keyposes.csv.")
    out.mkdir(parents=True, exist_ok=True)
    curves = {"given scenes": key_pose_curves(known, watcher)}
    if raised:
        with tempfile.TemporaryDirectory() as folder:
            curves["raised camera"] = key_pose_curves(_raised_scenes(Path(folder)), watcher)
    _write_table(curves, out / CURVES_TABLE)
    _draw(curves, out / CURVES_PICTURE)
    lines = []
    for title, group in curves.items():
        lines.append(f"{f'Key poses, {title}':40}{'average precision':>18}{'highest recall':>16}")
        lines += [
            f"  {name:38}{curve.average_precision:18.1%}{curve.recall.max(initial=0):16.1%}"
            for name, curve in group.items()
        ]
    return "\n".join(lines)


def key_pose_curves(
    scenes: Sequence[Scene], watcher: Callable | None = None
) -> dict[str, RocCurve]:
    """A curve for the default and for each of `PAPER_VARIANTS`."""
    judged: dict[str, list[tuple[float, bool, bool]]] = defaultdict(list)
    shown = watcher(iter(scenes), len(scenes), "Key poses") if watcher else scenes
    for scene in shown:
        poses = detect(scene.video())
        found = {DEFAULT: [(pose.cost, pose.frame, pose.box) for pose in poses]}
        for name, detections in (found | _paper_variants(scene)).items():
            judged[name] += _judged(scene, detections)
    wanted = sum(len(findable(scene)) for scene in scenes)
    frames = sum(len(scene.scored_frames) for scene in scenes)
    curves = {}
    for name, rows in judged.items():
        costs, right, counts = np.reshape(sorted(rows), (-1, 3)).T
        precision = right.cumsum() / np.arange(1, len(rows) + 1)
        false = 100 * (1 - right).cumsum() / frames
        curves[name] = RocCurve(costs, counts.cumsum() / max(wanted, 1), precision, false)
    return curves


def _paper_variants(scene: Scene) -> dict[str, list[Scored]]:
    """The middle silhouette picks the matches, so a search with five serves fewer as well."""
    published = replace(preset_options("published"), silhouettes=5)
    banks = {count: published.templates.shortened(count) for count in (1, 3, 5)}
    found: dict[str, list[Detection]] = {name: [] for name in PAPER_VARIANTS}
    for relevance in published.relevance, None:
        search = SequenceSearch(replace(published, relevance=relevance))
        for run in search.runs(scene.video()):
            candidates = search.candidates(run)
            for name, (count, relevant) in PAPER_VARIANTS.items():
                if relevant == (relevance is not None):
                    scored = (_shortened(each, banks[count], relevance) for each in candidates)
                    found[name] += best_in_each_place(scored, run[2].frame)
    return {
        name: [(best.cost, best.frame, best.box) for best, *_ in suppress(detections)]
        for name, detections in found.items()
    }


def _shortened(candidate: Candidate, bank: TemplateBank, relevance: Relevance | None) -> Candidate:
    assert candidate.point_costs is not None
    middle, side = len(candidate.point_costs) // 2, bank.silhouettes // 2
    costs = candidate.point_costs[middle - side : middle + side + 1]
    return rescored(replace(candidate, point_costs=costs), bank, relevance)


def _judged(scene: Scene, detections: Iterable[Scored]) -> list[tuple[float, bool, bool]]:
    """Each one's cost, whether it is right, and whether it adds to the recall."""
    wanted, taken, rows = findable(scene), set[int](), []
    for cost, frame, box in sorted(detections):
        verdict = judge(scene, frame, box)
        if isinstance(verdict, int) and verdict not in taken:
            taken.add(verdict)
            rows.append((cost, True, verdict in wanted))
        elif verdict is not Verdict.UNKNOWN:
            rows.append((cost, False, False))
    return rows


def _raised_scenes(folder: Path) -> list[Scene]:
    for seed, heading in enumerate(RAISED_HEADINGS):
        actor = Actor(
            walk=Walker(), figure=Figure.random(np.random.default_rng(seed)), heading=heading
        )
        RenderedScene(
            actors=[actor],
            seconds=3,
            fps=25,
            size=(320, 240),
            height_px=100,
            camera_height_m=RAISED_CAMERA_M,
            handheld=True,
            seed=seed,
        ).write(folder / str(heading))
    return read_scenes(folder)


def _write_table(curves: Mapping[str, Mapping[str, RocCurve]], path: Path) -> None:
    columns = "scenes", "method", "cost", "recall", "precision", "false_per_100_frames"
    with new_table(path, columns) as table:
        table.write(
            dict(zip(columns, (title, name, *point), strict=True))
            for title, group in curves.items()
            for name, curve in group.items()
            for point in zip(*vars(curve).values(), strict=True)
        )


def _draw(curves: Mapping[str, Mapping[str, RocCurve]], path: Path) -> None:
    from matplotlib.figure import Figure as Chart

    chart = Chart(figsize=(11, 4.5 * len(curves)), layout="constrained")
    rows = chart.subplots(len(curves), 2, squeeze=False)
    for (title, group), (roc, precision) in zip(curves.items(), rows, strict=True):
        for name, curve in group.items():
            roc.step([0, *curve.false_per_100_frames], [0, *curve.recall], where="post", label=name)
            precision.step(curve.recall, curve.precision, where="pre")
        roc.set_xscale("symlog", linthresh=1)
        roc.set(title=f"ROC, {title}", xlabel="False key poses per 100 frames", ylabel="Recall")
        roc.set(xlim=(-0.05, 100), ylim=(0, 1.02))
        roc.legend(loc="lower right", fontsize="small")
        precision.set(title=f"Precision and recall, {title}", xlabel="Recall", ylabel="Precision")
        precision.set(xlim=(0, 1.02), ylim=(0, 1.02))
    chart.savefig(path, dpi=110)
