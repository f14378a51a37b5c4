"""Runs `track` on many clips, and gathers one table of them all."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from shapewalk.errors import InputError
from shapewalk.io.folder import OutputFolder
from shapewalk.io.staging import tidy
from shapewalk.models import read_model
from shapewalk.workflows.batch.plan import Task, plan
from shapewalk.workflows.batch.table import DONE, FAILED, NOT_RUN, TABLE, BatchClip, write_table
from shapewalk.workflows.job import Job, Outcome, counted, usable_cores
from shapewalk.workflows.measure import is_stale, measure_folder


def track_task(task: Task) -> str | None:
    """What a worker does with a clip. Returns the sentence that `track` would fail with, if any."""
    import cv2

    from shapewalk.workflows.track_run import track_into

    cv2.setNumThreads(1)  # The workers already fill the cores.
    try:
        return track_into(task.source, task.job, **task.arguments()).problem
    except InputError as error:
        return str(error)


def run_batch(
    videos: Sequence[Path],
    job: Job,
    *,
    manifest: Path | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    work: Callable[[Task], str | None] = track_task,
    **defaults: Any,
) -> Outcome:
    """Give each clip a folder under `job.out`, skipping those that are done, and write the table.

    The table is written however the batch ends. `job` and `defaults`, such as `height`, hold the
    options for clips whose row in the manifest does not say otherwise.
    """
    if job.network:
        read_model(job.network, "network")  # Once here, and not as a failure of every clip.
    inputs = [*videos, *([manifest] if manifest else [])]
    with OutputFolder(job.out, [TABLE], inputs, command="batch", overwrite=job.overwrite) as output:
        tasks = plan(videos, manifest, job, **defaults)
        problems = {task: _measured_if_corrected(task) for task in tasks if task.is_done()}
        skipped, waiting = len(problems), [task for task in tasks if task not in problems]
        moved = [place for task in waiting if (place := task.make_room())]
        try:
            if waiting:
                workers = min(workers or max(usable_cores() // job.threads, 1), len(waiting))
                with closing(_run(work, waiting, scheduler, workers)) as ended:
                    shown = job.watcher(ended, len(waiting), "Clips") if job.watcher else ended
                    problems.update(shown)
        finally:
            for task in waiting:
                tidy(task.job.out)
            clips = [_clip(task, task in problems, problems.get(task)) for task in tasks]
            record = write_table(output.staging / TABLE, job.out, clips)
            output.commit({"command": "batch", **record}, keep_others=True)
    counts = ", ".join(f"{number} {status}" for status, number in record["clips"].items())
    lines = [f"{counted(len(tasks), 'clip')}: {counts}; {skipped} needed no new run."]
    lines += [f"Wrote {job.out / TABLE}, and a folder for each clip."]
    lines += [f"Kept a file of yours as {path}" for path in output.set_aside]
    lines += [f"A video has changed, so its earlier results are now in {path}" for path in moved]
    failures = [f"{task.entry.video}: {problems[task]}" for task in tasks if problems.get(task)]
    return Outcome("\n".join(lines), "\n".join(failures) or None)


def _measured_if_corrected(task: Task) -> str | None:
    """Apply any new corrections to a clip that is done. Returns what is wrong with them."""
    try:
        if is_stale(task.job.out):
            measure_folder(task.job.out, refresh=False)
    except InputError as error:
        return str(error)
    return None


def _run(
    work: Callable[[Task], str | None], tasks: Sequence[Task], scheduler: str | None, workers: int
) -> Generator[tuple[Task, str | None]]:
    from shapewalk.workflows.batch.cluster import connected, run_each

    with connected(scheduler, workers) as client:
        for task, problem in run_each(client, work, tasks):
            if problem is None and task.record() is None:
                problem = f"The worker's results are not in {task.job.out}; is that folder shared?"
            yield task, problem


def _clip(task: Task, was_run: bool, problem: str | None) -> BatchClip:
    """The task as the table lists it. Whether results are whole or empty is read from them."""
    run = task.record() if was_run else None
    failed = problem and (run is None or run["finished"])
    problem = (problem or "").replace(str(task.source), task.name)
    return BatchClip(
        video=task.name,
        subject=task.entry.subject,
        labels=task.entry.labels,
        start=task.job.start,
        end=task.job.end,
        folder=task.job.out.name if run else None,
        status=FAILED if failed else DONE if run else NOT_RUN,
        problem=problem.replace(f"{task.job.out.parent}{os.sep}", ""),
        clip=task.ticket["clip"],
        sha256=run["input"].get("sha256", "") if run else "",
    )
