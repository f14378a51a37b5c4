"""A batch's list of clips, kept in its `run.json`, and the one table of their results."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from shapewalk.errors import InputError
from shapewalk.io.corrections import read_corrections
from shapewalk.io.folder import CORRECTIONS, Revision
from shapewalk.io.record import damage_notes, read_record
from shapewalk.io.results import SUMMARY, is_measured_with
from shapewalk.io.staging import BusyError
from shapewalk.io.tables import new_table, read_table
from shapewalk.workflows.job import SIDEWAYS_ADVICE

TABLE = SUMMARY
DONE, NOBODY, CUT_SHORT, FAILED, NOT_RUN = "done", "nobody walks", "cut short", "failed", "not run"
CLIP_COLUMNS = ("video", "subject", "start", "end", "folder", "status", "problem")
COLUMNS = (*CLIP_COLUMNS, "track", "height", "quality", "causes")
SIDE_PREFIXES = ("left_", "right_")
REFRESH_WAIT_S = 2  # Outlasts another refresh. A running batch writes its table when it ends.
_FOLDERS_OF_A_PATH = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+""")


@dataclass(frozen=True, kw_only=True)
class BatchClip:
    """One row of the manifest, and what came of it. `labels` holds its further cells."""

    video: str
    subject: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    start: float | None = None
    end: float | None = None
    folder: str | None = None  # In the batch's folder. None if it has no results.
    status: str = NOT_RUN
    problem: str = ""
    clip: str = ""  # As in its ticket.
    sha256: str = ""  # Of the video that the results are from.


def is_batch(folder: Path) -> bool:
    try:
        return bool(read_record(folder, any_version=True).get("command") == "batch")
    except InputError:
        return False


def read_clips(folder: Path) -> list[BatchClip]:
    """The clips of the last batch into this folder, in the manifest's order."""
    record = read_record(folder)
    if record["command"] != "batch":
        raise InputError(f"{folder} holds the results of `{record['command']}`, not of `batch`.")
    if "entries" in record:
        names = [each.name for each in fields(BatchClip)]
        clips = [BatchClip(**{name: entry[name] for name in names}) for entry in record["entries"]]
    else:
        clips = _clips_in_table(folder / TABLE)
    return [_if_still_there(clip, folder) for clip in clips]


def write_table(path: Path, batch: Path, clips: Sequence[BatchClip]) -> dict[str, Any]:
    """Write a row for each person in each clip, and return the fields for the batch's record."""
    rows, entries = [], []
    for clip in clips:
        run, people = {}, []
        if clip.folder and clip.status != FAILED:
            run = read_record(batch / clip.folder)
            people = _people(batch / clip.folder, run, clip.subject)
            clip = replace(
                clip, status=(DONE if people else NOBODY) if run["finished"] else CUT_SHORT
            )
        entries.append(asdict(clip))
        cells = {name: getattr(clip, name) for name in CLIP_COLUMNS} | _verdict(run)
        advice = [SIDEWAYS_ADVICE] if clip.status == NOBODY else []
        remarks = (
            [clip.problem] if clip.problem else [*run.get("notes", ()), *damage_notes(run), *advice]
        )
        cells["problem"] = _FOLDERS_OF_A_PATH.sub("", " ".join(remarks))
        rows += [(clip.labels, cells | person) for person in people or [{}]]
    measures = dict.fromkeys(name for _, cells in rows for name in cells)
    taken = {*COLUMNS, *measures}
    labels = {k: f"{k} (manifest)" if k in taken else k for clip in clips for k in clip.labels}
    with new_table(
        path, [*dict.fromkeys([*COLUMNS, *labels.values(), *measures])], bom=True
    ) as table:
        table.write({labels[k]: cell for k, cell in own.items()} | cells for own, cells in rows)
    statuses = Counter(entry["status"] for entry in entries)
    return {"clips": statuses, "finished": statuses.keys() <= {DONE, NOBODY}, "entries": entries}


def refresh_table(measured: Path) -> None:
    """Bring the table up to date, if the folder that was just measured is a clip of a batch."""
    if not is_batch(batch := measured.resolve().parent):
        return
    with suppress(BusyError), Revision(batch, [TABLE], wait_s=REFRESH_WAIT_S) as revision:
        clips = [
            replace(clip, status=DONE, problem="") if _is_mended(clip, batch) else clip
            for clip in read_clips(batch)
        ]
        revision.commit(write_table(revision.staging / TABLE, batch, clips))


def _is_mended(clip: BatchClip, batch: Path) -> bool:
    """Whether it failed for its corrections, and has since been measured with them."""
    if clip.status == FAILED and clip.folder:
        with suppress(InputError):
            folder = batch / clip.folder
            return is_measured_with(read_record(folder), read_corrections(folder / CORRECTIONS))
    return False


def _if_still_there(clip: BatchClip, batch: Path) -> BatchClip:
    """The clip, marked as not run if its folder has gone or now holds something else."""
    if clip.folder is None:
        return clip
    with suppress(InputError):
        run = read_record(folder := batch / clip.folder)
        whole = run["command"] == "track" and "incoming" not in run and (folder / TABLE).is_file()
        if whole and folder.parent == batch and clip.sha256 in ("", run["input"].get("sha256")):
            return clip
    problem = f"Its results are no longer in {clip.folder}; run the batch again."
    return replace(clip, folder=None, status=NOT_RUN, problem=problem)


def _clips_in_table(path: Path) -> list[BatchClip]:
    """A batch of format 1 lists its clips only in its table."""
    clips = {}
    try:
        for line, row in enumerate(read_table(path, as_written=True)):
            own = [k for k in row if k not in COLUMNS[:-2] and not k.startswith(SIDE_PREFIXES)]
            clips[row["folder"] or line] = BatchClip(
                **{name: row[name] for name in ("video", "subject", "status")},
                labels={name.removesuffix(" (manifest)"): row[name] for name in own},
                start=float(row["start"]) if row["start"] else None,
                end=float(row["end"]) if row["end"] else None,
                folder=row["folder"] or None,
                problem="" if row["status"] in (DONE, NOBODY) else row["problem"],
            )
    except (AttributeError, KeyError, OSError, ValueError) as error:
        raise InputError(f"{path} is missing or has been changed; run the batch again.") from error
    return list(clips.values())


def _people(folder: Path, run: Mapping[str, Any], subject: str) -> list[dict[str, Any]]:
    """A clip's summary, with each person's two sides on one row, and the subject's first."""
    tracks: dict[int, dict[str, Any]] = defaultdict(dict)
    try:
        for row in read_table(folder / TABLE, as_written=True):
            number, side = int(row.pop("track")), row.pop("side")
            tracks[number] |= {f"{side}_{name}": cell for name, cell in row.items()}
    except (KeyError, OSError, TypeError, ValueError) as error:
        raise InputError(f"{folder / TABLE} has been changed; run the batch again.") from error
    # Format 1 names no subject, but a track that is alone can be nobody else's.
    named = run.get("subject", next(iter(tracks)) if len(tracks) == 1 else None)
    chosen = {named, *(run["options"].get("person") or ())} - {None}
    people = []
    for number in sorted(tracks, key=lambda number: number not in chosen):
        cells = {"track": number, "height": run["heights"].get(str(number)), **tracks[number]}
        cells["subject"] = subject if number in chosen else ""
        if chosen and number not in chosen:
            cells |= {"quality": cells.get("left_quality"), "causes": ""}
        people.append(cells)
    return people


def _verdict(run: Mapping[str, Any]) -> dict[str, Any]:
    return {"quality": run.get("quality"), "causes": "; ".join(run.get("causes", ()))}
