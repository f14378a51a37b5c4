"""Pools a batch, and writes the study's two tables and its page."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from shapewalk.errors import InputError
from shapewalk.io.folder import Revision
from shapewalk.models import shipped
from shapewalk.workflows.batch.table import read_clips
from shapewalk.workflows.job import Outcome, counted
from shapewalk.workflows.study.clips import Clip, column, folded, in_one_unit, read_passes
from shapewalk.workflows.study.groups import Comparison, group_of_each, of_group, of_subject
from shapewalk.workflows.study.page import study_page
from shapewalk.workflows.study.pooling import Pass, Subject, pool
from shapewalk.workflows.study.reference import Reference
from shapewalk.workflows.study.tables import write_changes, write_subjects

FILES = SUBJECTS, CHANGES, PAGE = "subjects.csv", "changes.csv", "study.html"
MAX_LEVELS = 100  # Each is a column of the page's tables.
MAX_LISTED = 8  # Clips left out, in the printed summary. The page lists them all.


def run_study(
    folder: Path,
    by: str,
    *,
    group: str | None = None,
    reference: str | None = None,
    watcher: Callable[[Iterator[Any], int, str], Iterable[Any]] | None = None,
) -> Outcome:
    """Compare each level of the manifest's column `by` with its first.

    `reference` is `COLUMN=VALUE`, or a file from `train reference`. `group` is the column that
    divides the group means, and by default the reference's.
    """
    listed = read_clips(folder)
    cells, names = column(listed, by), [clip.subject for clip in listed]
    levels = list(dict.fromkeys(filter(None, cells)))
    if not any(names):
        raise InputError("A study needs a 'subject' column in the batch's manifest.")
    if len(levels) > MAX_LEVELS:
        raise InputError(f"{by!r} has {len(levels)} levels; a study compares up to {MAX_LEVELS}.")
    band = _band_named(reference or str(shipped("reference")))
    group = group or (None if isinstance(band, Reference) else band[0])
    groups = {}
    if group and folded(group) != folded(by):
        groups[group] = group_of_each(names, column(listed, group), group)

    reading = read_passes(folder, listed, cells)
    clips, unit = in_one_unit(watcher(reading, len(listed), "Clips") if watcher else reading)
    left_out = [f"  {clip.listed.video}: {clip.remarks[0]}" for clip in clips if not clip.walk]
    left_out[MAX_LISTED:] = ["  The page lists the rest."] * (len(left_out) > MAX_LISTED)
    if not any(clip.walk for clip in clips):
        raise InputError("\n".join([f"No clip in {folder} can be used.", *left_out[:MAX_LISTED]]))
    pooled = _pooled(clips)
    subjects = [of_subject(name, subject, levels) for name, subject in pooled.items()]
    if not isinstance(band, Reference):
        band = _band_of_group(clips, *band, by, unit)

    page = study_page(
        by=by,
        levels=levels,
        clips=clips,
        subjects=subjects,
        groups=_group_means(subjects, groups, levels),
        reference=band,
        length_unit=unit,
    )
    with Revision(folder, FILES) as revision:
        write_subjects(revision.staging / SUBJECTS, subjects, by, groups, unit)
        write_changes(revision.staging / CHANGES, subjects, levels[0])
        (revision.staging / PAGE).write_text(page, encoding="utf-8", errors="backslashreplace")
        revision.commit()
    used = sum(clip.walk is not None for clip in clips)
    lines = [f"Pooled {counted(used, 'clip')} of {counted(len(subjects), 'subject')} by {by}."]
    lines += [f"Left out {counted(len(clips) - used, 'clip')}:", *left_out] if left_out else []
    lines += [f"Wrote {SUBJECTS} and {CHANGES}. Open {folder / PAGE}."]
    lines += [f"Kept an earlier file that was edited: {path}" for path in revision.set_aside]
    return Outcome("\n".join(lines))


def _pooled(clips: Iterable[Clip]) -> dict[str, Subject]:
    passes: dict[str, dict[str, list[Pass]]] = defaultdict(lambda: defaultdict(list))
    for clip in clips:
        if clip.walk:
            passes[clip.listed.subject][clip.level].append(clip.walk)
    return pool(passes)


def _band_named(text: str) -> Reference | tuple[str, str]:
    """A trained reference, or the column and value of a group."""
    if text.endswith(".npz"):
        return Reference.load(text)
    heading, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--reference is {text!r}; expected COLUMN=VALUE, or an .npz file.")
    return heading.strip(), value.strip()


def _band_of_group(
    clips: Sequence[Clip], heading: str, value: str, by: str, unit: str
) -> Reference:
    """Of a level's clips, or of all the clips of a group's subjects."""
    cells = column([clip.listed for clip in clips], heading)
    if folded(heading) != folded(by):
        names = [clip.listed.subject for clip in clips]
        cells = list(map(group_of_each(names, cells, heading).__getitem__, names))
    chosen = [c for c, cell in zip(clips, cells, strict=True) if folded(cell) == folded(value)]
    if not chosen:
        found = ", ".join(map(repr, dict.fromkeys(filter(None, cells))))
        raise InputError(f"No clip has {value!r} under {heading!r}; there are: {found}.")
    used = [clip for clip in chosen if clip.walk]
    people = _pooled(used).values() if used else ()
    walks = [[(visit.values, visit.curves) for visit in one.visits.values()] for one in people]
    return Reference.of(f"this study's {heading} {value!r}", walks, len(used), unit)


def _group_means(
    subjects: Sequence[Comparison], groups: Mapping[str, Mapping[str, str]], levels: Sequence[str]
) -> list[Comparison]:
    members = defaultdict(list)
    for subject in subjects:
        named = (f"{name}: {cells[subject.name] or 'not given'}" for name, cells in groups.items())
        members[next(named, "All subjects")].append(subject)
    return [of_group(name, own, levels) for name, own in members.items()]
