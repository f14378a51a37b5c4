"""Runs the tracker on a video, and writes its outlines, gait tables, overlay and report."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from shapewalk.api.tracking import tracks_in
from shapewalk.errors import InputError
from shapewalk.io.contours import CONTOURS
from shapewalk.io.corrections import read_corrections
from shapewalk.io.poses import ARRAYS, KEY_POSES, write_poses
from shapewalk.io.results import GAIT_TABLES, key_poses_of, load_as_found
from shapewalk.io.video import Clip
from shapewalk.measuring.corrections import Correction, CorrectionError
from shapewalk.measuring.measurement import Measurement, Setup, measure
from shapewalk.measuring.rerun import check_fit, check_marks
from shapewalk.measuring.sides import as_fitted
from shapewalk.reconstruction import Reconstruction
from shapewalk.results import Body
from shapewalk.tracks import Track
from shapewalk.view.filmstrip import Filmstrips
from shapewalk.workflows.job import Job, Outcome
from shapewalk.workflows.measured import REPORT, STILLS, summary_lines, write_page, write_tables
from shapewalk.workflows.run import Run, started


def track_into(
    source: Path,
    job: Job,
    *,
    height: float | None = None,
    people: Collection[int] = (),
    ticket: Mapping[str, Any] | None = None,
    at: tuple[float, float, float] | None = None,
    focal: float | None = None,
    distance: tuple[float, float, float, float, float] | None = None,
    belt_speed: float | None = None,
    anonymise: bool = False,
    show_faces: bool = False,
    stage: Callable[[Clip], Iterable[Track]] | None = None,
) -> Outcome:
    """Write everything about the tracks numbered `people`, or about all of them.

    `Setup` has the options of measuring. `ticket` is a batch's note in `run.json`. `stage` stands
    in for the tracker.
    """
    setup = Setup(
        height=height,
        person=sorted(people),
        at=at,
        focal=focal,
        distance=distance,
        belt_speed=belt_speed,
        slowmo=job.slowmo,
    )
    names = [CONTOURS, KEY_POSES, ARRAYS, *GAIT_TABLES, *[REPORT, STILLS] * (not job.data_only)]
    options = {**asdict(setup), "anonymise": anonymise, "show_faces": show_faces}
    with started("track", source, job, names, options) as run:
        corrections = read_corrections(run.output.corrections)
        setup.check_within(run.clip.size)
        stage = stage or partial(tracks_in, network=job.network, threads=job.threads)
        found = _stored_tracks(run, stage, people)
        measurement = _measured(run, found, setup, corrections)
        run.record |= {"first_time": float(frame_times(run.clip)[0]), **measurement.record()}
        run.record |= {"batch": ticket} if ticket else {}

        poses = key_poses_of(found)
        write_poses(run.staging, poses, found)
        write_tables(run.staging, measurement)
        if not job.data_only:
            tracks, gaits = measurement.drawn_tracks(), [*measurement.gaits.values()]
            subject = measurement.subject
            filmstrips = Filmstrips(tracks, gaits, subject=subject, show_faces=show_faces)
            run.draw_overlay(
                poses, filmstrips.watching, anonymise=anonymise, subject=subject,
                renaming=_renaming(found, setup),
            )  # fmt: skip
            filmstrips.save(run.staging / STILLS)
            write_page(run.staging, measurement, filmstrips, run.described())
        return run.finish(*summary_lines(measurement))


def frame_times(clip: Clip) -> np.ndarray:
    """The tables' `time` of each frame that a pass over the clip gives."""
    own = clip.footage.times if clip.own_times else None
    times = np.arange(clip.footage.count) / clip.fps if own is None else own / clip.slowmo
    return times[clip.wanted.start : clip.wanted.stop]


def _renaming(found: Sequence[Track], setup: Setup) -> Callable[[Body], Body]:
    """Gives a body the left and right of its track's 3D fit, before any correction."""
    motions: dict[int | None, Reconstruction] = {
        track.number: setup.gait(track, height=None, is_subject=False).motion for track in found
    }
    return lambda body: as_fitted(body, motions[body.track])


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
    run: Run, found: Sequence[Track], setup: Setup, corrections: Sequence[Correction]
) -> Measurement:
    """With the corrections that were made to the folder's earlier run, if they still fit."""
    earlier, folder = None, run.job.out
    with suppress(InputError):  # Then there is nothing to compare with.
        earlier = load_as_found(folder) if corrections else None
    try:
        if earlier:
            check_fit(corrections, earlier.tracks, found)
            check_marks(corrections, earlier.run["options"], run.record["options"], found)
        return measure(found, setup, corrections)
    except CorrectionError as error:
        raise InputError(
            f"The corrections in {folder} no longer fit the tracks, so nothing was changed; mend "
            f"the file, or move it away and run again. {error}"
        ) from None
