"""Measures a results folder again, from its stored tracks and `corrections.json`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from shapewalk.errors import InputError
from shapewalk.io.corrections import read_corrections, write_corrections
from shapewalk.io.folder import Revision
from shapewalk.io.poses import KEY_POSES
from shapewalk.io.record import FORMAT_VERSION, read_record
from shapewalk.io.results import GAIT_TABLES, Results, is_measured_with, load_as_found
from shapewalk.measuring.corrections import (
    CORRECTIONS,
    OVERRULES,
    Correction,
    CorrectionError,
)
from shapewalk.measuring.measurement import Measurement, Setup, measure
from shapewalk.workflows.batch.table import is_batch, read_clips, refresh_table
from shapewalk.workflows.job import Outcome, counted
from shapewalk.workflows.measured import REPORT, STILLS, summary_lines, write_page, write_tables


def measure_folder(
    folder: Path, *, reset: bool = False, refresh: bool = True, **given: Any
) -> Outcome:
    """Rewrite the tables and any report of a clip's folder, or of each clip of a batch.

    `given` holds fields of `Setup`. One that is None keeps its earlier value, unless `reset`.
    Whoever measures many clips of a batch turns `refresh` off, and refreshes its table once.
    """
    given = {name: value for name, value in given.items() if value is not None}
    if is_batch(folder):
        return _measure_batch(folder, bool(given or reset))
    outcome = _measure_clip(folder, given, reset)
    if refresh:
        refresh_table(folder)
    return outcome


def is_stale(folder: Path) -> bool:
    """Whether `corrections.json` has changed since the folder's tables were written."""
    try:
        return not is_measured_with(read_record(folder), read_corrections(folder / CORRECTIONS))
    except InputError:
        return True  # Measuring will say what is wrong.


def load_tracks(folder: Path) -> Results:
    """The results of `track`, as found."""
    found = load_as_found(folder)
    if found.run["command"] != "track":
        command = found.run["command"]
        raise InputError(f"{folder} holds the results of {command}; only those of track have gait.")
    return found


def revision_of(folder: Path) -> Revision:
    """Locks the folder for `revise`."""
    report = [REPORT] * (REPORT in read_record(folder)["files"])
    return Revision(folder, [*GAIT_TABLES, KEY_POSES, *report])


def revise(
    revision: Revision,
    found: Results,
    corrections: Sequence[Correction],
    *,
    save_corrections: bool = False,
) -> Measurement:
    """Measure with the setup of `found`, and replace all that follows from it, or else nothing."""
    measurement = measure(found.tracks, found.setup, corrections)
    changes = {
        "version": version("shapewalk"),
        "format_version": FORMAT_VERSION,
        "options": revision.record["options"] | asdict(found.setup),
        **measurement.record(),
    }
    write_tables(revision.staging, measurement)
    if REPORT in revision.names:
        from shapewalk.view.filmstrip import Filmstrips  # OpenCV is slow to load.

        tracks, gaits = measurement.drawn_tracks(), [*measurement.gaits.values()]
        filmstrips = Filmstrips(tracks, gaits, subject=measurement.subject)
        filmstrips.restore(found.folder / STILLS)
        write_page(revision.staging, measurement, filmstrips, revision.record | changes)
    if save_corrections:
        write_corrections(revision.staging / CORRECTIONS, corrections)
    revision.commit(changes)
    return measurement


def _measure_clip(folder: Path, given: Mapping[str, Any], reset: bool) -> Outcome:
    with revision_of(folder) as revision:
        found, corrections = load_tracks(folder), read_corrections(folder / CORRECTIONS)
        for entry, correction in enumerate(corrections, 1):
            if (name := OVERRULES.get(type(correction))) in given:
                why = f"it would overrule --{name}; remove the entry, or leave the option out"
                raise CorrectionError(entry, correction.do, why)
        setup = (
            Setup(person=found.setup.person, slowmo=found.setup.slowmo) if reset else found.setup
        )
        setup = replace(setup, **given)
        setup.check_within(found.size)
        measurement = revise(revision, replace(found, setup=setup), corrections)
    lines = [*summary_lines(measurement), f"Wrote to {folder}: {', '.join(revision.names)}"]
    lines += [f"Kept a file of yours as {path}" for path in revision.set_aside]
    problem = f"The results in {folder} are unfinished: {found.run.get('problem')}"
    return Outcome("\n".join(lines), None if found.run["finished"] else problem)


def _measure_batch(folder: Path, has_options: bool) -> Outcome:
    if has_options:
        raise InputError(
            f"{folder} is a batch, and these options are about one clip; give that clip's folder."
        )
    clips = [folder / clip.folder for clip in read_clips(folder) if clip.folder]
    problems: list[str] = []
    measured = 0
    for clip in clips:
        try:
            problems += filter(None, [_measure_clip(clip, {}, reset=False).problem])
            measured += 1
        except InputError as error:
            problems.append(f"{clip.name}: {error}")
    if clips:
        refresh_table(clips[0])
    return Outcome(f"Measured {counted(measured, 'clip')} again.", "\n".join(problems) or None)
