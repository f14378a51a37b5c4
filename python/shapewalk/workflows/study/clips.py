"""Reads each clip of a batch as one pass of its subject, or says why it can't be used."""

import os
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapewalk.errors import InputError
from shapewalk.gait.tables import SEPARATOR
from shapewalk.io.poses import ARRAYS
from shapewalk.io.record import RECORD, checksum, read_record
from shapewalk.io.results import CYCLES, SUMMARY, load
from shapewalk.io.tables import read_table
from shapewalk.models import read_model
from shapewalk.workflows.batch.table import FAILED, BatchClip, refresh_table
from shapewalk.workflows.measure import is_stale, measure_folder
from shapewalk.workflows.study.measures import IS_LENGTH, Rows
from shapewalk.workflows.study.pooling import Pass

IN_DOUBT = "It is not clear who the subject is: choose them in shapewalk review."
NOBODY = "Nobody walks in it."
NO_SCALE = "It has no height or other scale, so its lengths are left out."


@dataclass(frozen=True, eq=False, kw_only=True)
class Clip:
    """A clip that is left out has no `walk`, and its `remarks` say why."""

    listed: BatchClip
    level: str
    walk: Pass | None = None
    length_unit: str = ""
    remarks: Sequence[str] = ()
    corrections: Sequence[str] = ()


def folded(text: str) -> str:
    """The same for labels that differ only in letter case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def column(listed: Sequence[BatchClip], name: str) -> list[str]:
    """Each clip's cell under a heading of the manifest, spelt as where it first appears."""
    headings = {folded(heading): heading for clip in listed for heading in clip.labels}
    if folded(name) not in headings:
        known = ", ".join(map(repr, headings.values())) or "none"
        raise InputError(
            f"The batch's manifest has no column of labels called {name!r}; it has {known}. "
            "After a change to the manifest, run shapewalk batch again."
        )
    spellings: dict[str, str] = {}
    cells = (clip.labels.get(headings[folded(name)], "") for clip in listed)
    return [spellings.setdefault(folded(cell), cell) for cell in cells]


def read_passes(batch: Path, listed: Sequence[BatchClip], levels: Sequence[str]) -> Iterator[Clip]:
    """A clip whose corrections have changed is measured again first."""
    stale = set(filter(is_stale, (batch / clip.folder for clip in listed if clip.folder)))
    for clip, level in zip(listed, levels, strict=True):
        yield _read(batch, clip, level, stale)
    if stale:
        refresh_table(min(stale))


def _read(batch: Path, listed: BatchClip, level: str, stale: Container[Path]) -> Clip:
    clip = Clip(listed=listed, level=level)
    try:
        if not listed.subject or not level:
            raise InputError("Its row in the manifest lacks a subject or a level to compare.")
        if listed.folder is None or listed.status == FAILED:
            raise InputError(listed.problem or f"Its status is: {listed.status}.")
        if (folder := batch / listed.folder) in stale:
            measure_folder(folder, refresh=False)
        return _measured(clip, folder)
    except InputError as error:
        return replace(clip, remarks=[str(error).replace(f"{batch}{os.sep}", "")])


def in_one_unit(clips: Iterable[Clip]) -> tuple[list[Clip], str]:
    """Lengths are in metres if any clip has them, and then the others' lengths are left out."""
    clips = list(clips)
    unit = "m" if any(clip.length_unit == "m" for clip in clips) else "heights"
    for at, clip in enumerate(clips):
        if clip.walk and clip.length_unit != unit:
            walk = replace(clip.walk, values=np.where(IS_LENGTH, np.nan, clip.walk.values))
            clips[at] = replace(clip, walk=walk, remarks=[*clip.remarks, NO_SCALE])
    return clips, unit


def _measured(clip: Clip, folder: Path) -> Clip:
    run = read_record(folder)
    if all(checksum(folder / name) == run["files"].get(name, "") for name in (SUMMARY, CYCLES)):
        tables = _stored(folder, run)
    else:
        tables = _measured_anew(folder)
    verdict = f"Quality is {tables.quality}: {SEPARATOR.join(tables.causes).rstrip('.')}."
    if tables.quality == "unusable":
        raise InputError(verdict)
    walk = Pass.of(
        tables.summary,
        tables.cycles,
        read_model(folder / ARRAYS, "results")[f"headings_{tables.subject}"],
        scaled_by_height=not any(map(run["options"].get, ("distance", "belt_speed"))),
    )
    if np.isnan(walk.values).all():
        raise InputError(f"No mean was measured: {tables.summary[0]['reason']}.")
    remarks = {verdict: tables.quality != "good", "The video is cut short.": not run["finished"]}
    return replace(
        clip,
        walk=walk,
        length_unit=tables.summary[0]["length_unit"],
        remarks=[remark for remark, applies in remarks.items() if applies],
        corrections=run.get("corrections", ()),
    )


class _Tables(NamedTuple):
    """The subject's track number, verdict and rows."""

    subject: int
    quality: str
    causes: Sequence[str]
    summary: Rows
    cycles: Rows


def _stored(folder: Path, run: dict[str, Any]) -> _Tables:
    tables = read_table(folder / SUMMARY), read_table(folder / CYCLES)
    if (subject := run.get("subject")) is None:
        raise InputError(IN_DOUBT if tables[0] else NOBODY)
    summary, cycles = ([row for row in rows if row["track"] == str(subject)] for rows in tables)
    if not summary or "quality" not in run:
        raise InputError(f"{folder / RECORD} has been changed; run shapewalk measure on it.")
    return _Tables(subject, run["quality"], run.get("causes", ()), summary, cycles)


def _measured_anew(folder: Path) -> _Tables:
    """For tables that were edited, or are of format 1 and so have neither verdict nor curves."""
    results = load(folder, unfinished=True)
    if results.subject is None:
        raise InputError(IN_DOUBT if results.tracks else NOBODY)
    gait = results.gait_of(results.subject)
    return _Tables(results.subject.number, gait.quality, gait.causes, gait.summary, gait.cycles)
