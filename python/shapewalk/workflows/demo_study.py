"""Renders the clips of a small study, with their manifest, for the manual's tutorial."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shapewalk.body.figure import Figure
from shapewalk.errors import InputError
from shapewalk.io.encoding import write_video
from shapewalk.io.tables import new_table
from shapewalk.workflows.demo import WALKER
from shapewalk.workflows.job import Job, Outcome
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene

MANIFEST = "clips.csv"
HEIGHTS_M = {"P1": 1.72, "P2": 1.64}


class Take(NamedTuple):
    subject: str
    visit: str
    number: int
    right_knee_deg: float
    mirrored: bool = False  # As by a front camera, which gives the tutorial something to correct.

    @property
    def video(self) -> str:
        return f"{self.subject}-{self.visit}-{self.number}.mp4"

    def scene(self, seed: int) -> RenderedScene:
        swing = WALKER.swing_knee_deg[0], self.right_knee_deg
        walker = replace(WALKER, height_m=HEIGHTS_M[self.subject], swing_knee_deg=swing)
        rng = np.random.default_rng(list(HEIGHTS_M).index(self.subject))
        actor = Actor(walk=walker, figure=Figure.random(rng, girth=1, looseness=0.3))
        return RenderedScene.by_phone([actor], size=(640, 360), seconds=4.2, fps=25, seed=seed)


TAKES = (
    Take("P1", "before", 1, 32),
    Take("P1", "before", 2, 34, mirrored=True),
    Take("P1", "after", 1, 50),
    Take("P1", "after", 2, 48),
    Take("P2", "before", 1, 60),
    Take("P2", "after", 1, 60),
)


def render_study(job: Job) -> Outcome:
    """P1's stiff right knee bends 16° more at the second visit. P2 does not change."""
    for name in (MANIFEST, *(take.video for take in TAKES)):
        if os.path.lexists(job.out / name):
            raise InputError(f"{job.out / name} already exists; choose another --out.")
    job.out.mkdir(parents=True, exist_ok=True)
    rendering = _rendered(job)
    rows = list(job.watcher(rendering, len(TAKES), "Rendering") if job.watcher else rendering)
    with new_table(job.out / MANIFEST, list(rows[0])) as table:
        table.write(rows)
    batch = f"shapewalk batch --manifest {job.out / MANIFEST} --out results"
    return Outcome(f"Rendered {len(TAKES)} clips into {job.out}. Next: {batch}")


def _rendered(job: Job) -> Iterator[dict[str, object]]:
    """Each clip's row of the manifest, once its video is written."""
    for seed, take in enumerate(TAKES):
        scene = take.scene(seed)
        frames = (image[:, ::-1].copy() if take.mirrored else image for image in scene.frames())
        write_video(
            job.out / take.video, zip(scene.times, frames, strict=True), fps=scene.fps, crf=18
        )
        yield {
            "video": take.video,
            "subject": take.subject,
            "height": HEIGHTS_M[take.subject],
            "visit": take.visit,
        }
