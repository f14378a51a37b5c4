"""Runs `track` on many clips, and gathers one table of them all."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from shapewalk.errors import InputError
from shapewalk.io.folder import OutputFolder, read_record
from shapewalk.io.results import SUMMARY
from shapewalk.io.tables import new_table, read_table
from shapewalk.workflows.batch.plan import Task, plan
from shapewalk.workflows.job import Job, Outcome, counted, usable_cores

DONE, NOBODY, CUT_SHORT, FAILED, NOT_RUN = "done", "nobody walks", "cut short", "failed", "not run"
COLUMNS = ("video", "subject", "start", "end", "folder", "status", "problem", "track", "height")


def track_task(task: Task) -> str | None:
    """What a worker does with a clip. Returns the sentence that `track` would fail with, if any."""
    import cv2

    from shapewalk.workflows.track_run import track_into

    cv2.setNumThreads(1)  # The workers already fill the cores.
    entry = task.entry
    try:
        return track_into(
            task.source, task.job, height=entry.height, people=entry.person, ticket=task.ticket
        ).problem
    except InputError as error:
        return str(error)


def run_batch(
    videos: Sequence[Path],
    job: Job,
    *,
    manifest: Path | None = None,
    height: float | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    work: Callable[[Task], str | None] = track_task,
) -> Outcome:
    """Give each clip a folder under `job.out`, skipping those that are done, and write the table.

    The table is written however the batch ends. `job` holds the options for clips whose row in
    the manifest does not say otherwise.
    """
    tasks = plan(videos, manifest, job, height)
    inputs = [*(task.source for task in tasks), *([manifest] if manifest else [])]
    problems: dict[Task, str | None] = {task: None for task in tasks if task.is_done()}
    skipped, waiting = len(problems), [task for task in tasks if task not in problems]
    with OutputFolder(
        job.out, [SUMMARY], inputs, command="batch", overwrite=job.overwrite
    ) as output:
        try:
            if waiting:
                workers = min(workers or max(usable_cores() // job.threads, 1), len(waiting))
                with closing(_run(work, waiting, scheduler, workers)) as ended:
                    shown = job.watcher(ended, len(waiting), "Clips") if job.watcher else ended
                    problems.update(shown)
        finally:
            statuses = _write_summary(output, tasks, problems)
    counts = ", ".join(f"{number} {status}" for status, number in statuses.items())
    lines = [f"{counted(len(tasks), 'clip')}: {counts}; {skipped} needed no new run."]
    lines += [f"Wrote {job.out / SUMMARY}, and a folder for each clip."]
    lines += [f"Kept an earlier table that was edited: {path}" for path in output.set_aside]
    failures = [f"{task.entry.video}: {problems[task]}" for task in tasks if problems.get(task)]
    return Outcome("\n".join(lines), "\n".join(failures) or None)


def _run(
    work: Callable[[Task], str | None], tasks: Sequence[Task], scheduler: str | None, workers: int
) -> Generator[tuple[Task, str | None], None, None]:
    from shapewalk.workflows.batch.cluster import connected, run_each

    with connected(scheduler, workers) as client:
        for task, problem in run_each(client, work, tasks):
            if problem is None and _own_record(task) is None:
                problem = f"The worker's results are not in {task.job.out}; is that folder shared?"
            yield task, problem


def _write_summary(
    output: OutputFolder, tasks: Sequence[Task], problems: dict[Task, str | None]
) -> Counter[str]:
    rows, statuses = [], Counter[str]()
    for task in tasks:
        run = _own_record(task) if task in problems else None
        people = _people(task, run) if run else []
        if task not in problems:
            status = NOT_RUN
        elif problems[task]:
            status = CUT_SHORT if run and not run["finished"] else FAILED
        else:
            status = DONE if people else NOBODY
        statuses[status] += 1
        clip = {
            "video": task.entry.video,
            "subject": task.entry.subject,
            "start": task.job.start,
            "end": task.job.end,
            "folder": task.job.out.name if run else None,
            "status": status,
            "problem": problems.get(task) or " ".join(run["notes"] if run else ()),
        }
        labels = {f"{k} (manifest)" if k in COLUMNS else k: v for k, v in task.entry.labels.items()}
        rows += [{**labels, **clip, **person} for person in people or [{}]]
    columns = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)]))
    with new_table(output.staging / SUMMARY, columns, bom=True) as table:
        table.write(rows)
    finished = statuses.keys() <= {DONE, NOBODY}
    output.commit({"command": "batch", "clips": statuses, "finished": finished})
    return statuses


def _own_record(task: Task) -> dict[str, Any] | None:
    """The `run.json` in a clip's folder, unless it is from another input or other options."""
    try:
        run = read_record(task.job.out)
    except InputError:
        return None
    whole = "incoming" not in run and (task.job.out / SUMMARY).is_file()
    return run if whole and run.get("batch") == task.ticket else None


def _people(task: Task, run: dict[str, Any]) -> list[dict[str, Any]]:
    """A clip's summary, with each person's two sides on one row."""
    people: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in read_table(task.job.out / SUMMARY):
        track, side = row.pop("track"), row.pop("side")
        people[track] |= {"track": int(track), "height": run["heights"].get(track)}
        people[track] |= {f"{side}_{name}": cell for name, cell in row.items()}
    return list(people.values())
