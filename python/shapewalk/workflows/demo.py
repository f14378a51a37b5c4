"""Renders a walk whose truth is known, measures it from the pixels, and compares the two."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapewalk.body.anatomy import SIDES
from shapewalk.body.figure import Figure
from shapewalk.body.walker import Walker
from shapewalk.io.encoding import write_video
from shapewalk.io.results import SUMMARY
from shapewalk.io.tables import read_table
from shapewalk.workflows.job import Job, Outcome
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene
from shapewalk.workflows.track_run import track_into

VIDEO = "demo-walk.mp4"
WALKER = Walker(step_length_m=(0.58, 0.58), step_time_s=(0.58, 0.58), swing_knee_deg=(62, 32))
FIGURE_SEED = 6
OBLIQUE_DEG = 35  # From a side view.


def demo_scene() -> RenderedScene:
    """Four strides with a stiff right knee, coming toward a phone at an angle."""
    figure = Figure.random(np.random.default_rng(FIGURE_SEED), girth=1, looseness=0.3)
    actor = Actor(walk=WALKER, figure=figure, heading=-OBLIQUE_DEG, place=(-0.4, 0))
    return RenderedScene.by_phone(
        [actor], size=(854, 480), camera_distance_m=5, seconds=4.8, seed=4
    )


def run_demo(job: Job) -> Outcome:
    """Fill `job.out` as `track` would, and leave the rendered video beside the results."""
    scene = demo_scene()
    with tempfile.TemporaryDirectory() as folder:
        video, frames = Path(folder, VIDEO), zip(scene.times, scene.frames(), strict=True)
        shown = job.watcher(frames, len(scene.times), "Rendering") if job.watcher else frames
        write_video(video, shown, fps=scene.fps, crf=18)
        outcome = track_into(video, job, height=WALKER.height_m)
        if not os.path.lexists(job.out / VIDEO):
            shutil.move(video, job.out / VIDEO)
    lines = [outcome.summary, "", *_comparison(read_table(job.out / SUMMARY)), ""]
    lines += [f"The rendered walk is {job.out / VIDEO}. Open {job.out / 'report.html'}."]
    return replace(outcome, summary="\n".join(lines))


def _comparison(summary: list[dict[str, str]]) -> Iterator[str]:
    rows = {row["side"]: row for row in summary if row["length_unit"] == "m"}
    stride_s, stride_m = sum(WALKER.step_time_s), sum(WALKER.step_length_m)
    lines = [
        ("Cadence, steps/min", "left", "cadence", 120 / stride_s, 0),
        ("Stride length, m", "left", "stride_length", stride_m, 2),
        *((f"Peak {s} knee flexion, °", s, "knee_peak", WALKER.peak_knee_deg(s), 0) for s in SIDES),
    ]
    yield f"{'':28}{'measured':>9}{'true':>7}"
    for label, side, column, true, decimals in lines:
        cell = rows.get(side, {}).get(column)
        measured = f"{float(cell):.{decimals}f}" if cell else "-"
        yield f"{label:28}{measured:>9}{true:>7.{decimals}f}"
