"""Runs the tracker on a video, and writes its outlines, gait tables, overlay and report."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from shapewalk.api.tracking import tracks_in
from shapewalk.errors import InputError
from shapewalk.gait import Gait
from shapewalk.gait.tables import SEPARATOR
from shapewalk.io.results import ARRAYS, CONTOURS, GAIT_TABLES, KEY_POSES, write_gait, write_poses
from shapewalk.io.video import Clip
from shapewalk.tracks import Track
from shapewalk.view.filmstrip import Filmstrips
from shapewalk.workflows.job import Job, Outcome, counted
from shapewalk.workflows.run import Run, started

REPORT = "report.html"
WHOSE_HEIGHT = (
    "It is not clear whose height was given, so lengths are not in metres: choose with --person, "
    "by the number in the overlay."
)
MAX_LISTED = 8  # Tracks in the printed summary; the tables hold them all.


def track_into(
    source: Path,
    job: Job,
    *,
    height: float | None = None,
    people: Collection[int] = (),
    ticket: Mapping[str, Any] | None = None,
    stage: Callable[[Clip], Iterable[Track]] | None = None,
) -> Outcome:
    """Write everything about the tracks numbered `people`, or about all of them.

    `height` is that of the chosen people, or else of the only one who walks steadily. `ticket` is a
    batch's note in `run.json`. `stage` stands in for the tracker.
    """
    names = [CONTOURS, KEY_POSES, ARRAYS, *GAIT_TABLES, *[REPORT] * (not job.data_only)]
    with started("track", source, job, names, {"height": height, "person": sorted(people)}) as run:
        tracks = _stored_tracks(
            run, stage or partial(tracks_in, network=job.network, threads=job.threads), people
        )
        gaits, notes = _measured(tracks, height, chosen=bool(people))
        heights = {str(gait.track): height for gait in gaits if gait.length_unit == "m"}
        run.record |= {"heights": heights, "notes": notes}
        run.record |= {"batch": ticket} if ticket else {}

        poses = sorted((p for track in tracks for p in track.key_poses), key=lambda p: p.time)
        write_poses(run.staging, poses, tracks)
        write_gait(run.staging, gaits)
        if not job.data_only:
            from shapewalk.view.report import write_report  # Its libraries are slow to load.

            filmstrips = Filmstrips(tracks, gaits)
            run.draw_overlay(poses, filmstrips.watching)
            write_report(run.staging / REPORT, gaits, filmstrips, run.described())
        return run.finish(*_summary(gaits, len(run.clip)), *notes)


def _stored_tracks(
    run: Run, stage: Callable[[Clip], Iterable[Track]], people: Collection[int]
) -> list[Track]:
    """The chosen tracks, with their bodies moved from memory to the staged contours."""
    tracks, numbers = [], []
    with run.contours() as contours:
        for track in run.until_broken(stage):
            numbers.append(track.number)
            if not people or track.number in people:
                contours.write(track.bodies)
                tracks.append(replace(track, bodies=()))
        stored = contours.finish(run.staging / CONTOURS)
    if missing := sorted({*people} - {*numbers}):
        found = ", ".join(map(str, sorted(numbers))) or "none"
        raise run.clip.broken or InputError(
            f"There is no person {missing[0]} in {run.clip.footage.name}; the tracks are: {found}."
        )
    tracks.sort(key=lambda track: track.number)
    return [replace(track, bodies=stored.get(track.number, ())) for track in tracks]


def _measured(
    tracks: Sequence[Track], height: float | None, *, chosen: bool
) -> tuple[list[Gait], list[str]]:
    """Each track's gait, in metres if the height must be theirs, and a note if it is unclear."""
    if chosen or len(tracks) == 1 or height is None:
        return [track.gait(height) for track in tracks], []
    gaits = [track.gait() for track in tracks]
    walkers = [at for at, gait in enumerate(gaits) if any(row["cadence"] for row in gait.summary)]
    if len(walkers) != 1:
        return gaits, [WHOSE_HEIGHT] * any(gait.steps for gait in gaits)
    gaits[walkers[0]] = tracks[walkers[0]].gait(height)
    return gaits, []


def _summary(gaits: Sequence[Gait], frames: int) -> list[str]:
    if not gaits:
        return [f"Nobody walks in these {counted(frames, 'frame')}, so the tables are empty."]
    lines = [f"Followed {counted(len(gaits), 'track')} through {counted(frames, 'frame')}."]
    for gait in sorted(gaits, key=lambda gait: -len(gait.steps))[:MAX_LISTED]:
        facts = [counted(len(gait.steps), "step")]
        for name, unit in (("cadence", "{:.0f} steps/min"), ("speed", "{:.2f} {}/s")):
            if sides := [row[name] for row in gait.summary if row[name] is not None]:
                facts.append(unit.format(sum(sides) / len(sides), gait.length_unit))
        reason = (
            f" ({gait.summary[0]['reason'].partition(SEPARATOR)[0]})" if len(facts) == 1 else ""
        )
        lines.append(f"  Track {gait.track}: {', '.join(facts)}{reason}")
    return lines
