"""Runs each paper's evaluation on the scenes that have labels for it."""

from collections.abc import Sequence
from pathlib import Path

from shapewalk.errors import InputError
from shapewalk.io.folder import OutputFolder
from shapewalk.workflows.evaluation.contours import TABLE, evaluate_contours
from shapewalk.workflows.evaluation.key_poses import (
    CURVES_PICTURE,
    CURVES_TABLE,
    evaluate_key_poses,
)
from shapewalk.workflows.job import Job, Outcome
from shapewalk.workflows.scenes import Scene, read_scenes


def evaluate(
    folders: Sequence[Path], job: Job, *, only: str | None, images: int, raised: bool
) -> Outcome:
    """Write the table of outline errors and the key-pose curves, or `only` one of them."""
    scenes = read_scenes(*folders)
    outlined = [scene for scene in scenes if _has_outlines(scene) and only != "keyposes"]
    posed = only != "contours" and any(scene.key_poses for scene in scenes)
    if not outlined and not posed:
        raise InputError(
            f"The scenes in {', '.join(map(str, folders))} lack the labels for this: contours need "
            "masks or parts, and a fixed camera; key poses need keyposes.csv."
        )
    tables = []
    with OutputFolder(
        job.out, [TABLE, CURVES_TABLE, CURVES_PICTURE], command="evaluate", overwrite=job.overwrite
    ) as output:
        staging, watcher = output.staging, job.watcher
        if outlined:
            tables.append(
                evaluate_contours(outlined, staging, images=images, seed=job.seed, watcher=watcher)
            )
        if posed:
            tables.append(evaluate_key_poses(scenes, staging, raised=raised, watcher=watcher))
        options = {"only": only, "images": images, "raised": raised, "seed": job.seed}
        names = output.commit({"command": "evaluate", "options": options, "finished": True})
    return Outcome("\n\n".join([*tables, f"Wrote to {job.out}: {', '.join(names)}"]))


def _has_outlines(scene: Scene) -> bool:
    drawn = any((scene.folder / kind).is_dir() for kind in ("masks", "parts"))
    return drawn and not scene.about.get("handheld")
