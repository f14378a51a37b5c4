"""Which folder each clip of a batch gets, and which clips are done already."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import Any

import shapewalk
from shapewalk.errors import InputError
from shapewalk.io.images import images_in
from shapewalk.io.manifest import Entry
from shapewalk.io.pictures import Pictures
from shapewalk.io.record import RECORD, checksum, fingerprint, read_record
from shapewalk.io.results import SUMMARY
from shapewalk.io.staging import OWN_PREFIX, locked
from shapewalk.workflows.batch.listing import folded, listed, shown_names
from shapewalk.workflows.job import Job

MAX_NAME_BYTES = 200  # Leaves room for a number under the usual limit of 255.
EARLIER = "earlier"  # The folder for results whose video has since been exchanged for another.
JOB_COLUMNS = ("start", "end", "fps", "slowmo", "rotate", "mirror")
TRACK_COLUMNS = ("height", "at", "focal", "distance", "belt_speed")
TRACK_FLAGS = ("anonymise", "show_faces")


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """One run of `track`. Its paths are absolute, since a worker has its own working folder."""

    entry: Entry
    name: str  # Of the video, in the table.
    source: Path
    job: Job
    # Kept in the clip's run.json. `clip` claims the folder; the rest says whether it is current.
    ticket: dict[str, Any]

    def arguments(self) -> dict[str, Any]:
        """For `track_into`, after the source and the job."""
        given = {name: getattr(self.entry, name) for name in TRACK_COLUMNS}
        given |= {name: self.ticket[name] for name in TRACK_FLAGS}
        return {**given, "people": self.entry.person, "ticket": self.ticket}

    def record(self) -> dict[str, Any] | None:
        """Its folder's `run.json`, if that is of this input, these options and this version."""
        try:
            run = read_record(self.job.out)
        except InputError:
            return None
        whole = "incoming" not in run and (self.job.out / SUMMARY).is_file()
        return run if whole and run.get("batch") == self.ticket else None

    def is_done(self) -> bool:
        run = self.record()
        return bool(
            run
            and run["finished"]
            and all((self.job.out / name).exists() for name in run["files"])
            and checksum(self.job.out / SUMMARY) == run["files"].get(SUMMARY)
        )

    def make_room(self) -> Path | None:
        """Move its folder away if that holds another video's results, and say where to."""
        folder = self.job.out
        try:
            run = read_record(folder)
            unchanged = self.ticket["input"] in (None, run.get("batch", {}).get("input"))
            if unchanged or self.job.overwrite or "input" not in run:
                return None
            files = Pictures.in_folder(self.source).files if self.source.is_dir() else [self.source]
            if run["input"].get("sha256") == fingerprint(files):
                return None
            with locked(folder):  # A run that is under way keeps its folder.
                (folder.parent / EARLIER).mkdir(exist_ok=True)
        except InputError, OSError:
            return None  # The run itself will meet the fault, and name it.
        places = (folder.parent / EARLIER / f"{folder.name}-{number}" for number in count(1))
        return folder.rename(next(place for place in places if not os.path.lexists(place)))


def plan(videos: Sequence[Path], manifest: Path | None, job: Job, **defaults: Any) -> list[Task]:
    """A task for each video, or for each of its rows. With no videos, one for every row.

    `defaults` stand in for the empty cells of `TRACK_COLUMNS`, or are `TRACK_FLAGS`.
    """
    clips = listed(videos, manifest)
    out, network = job.out.resolve(), job.network and job.network.resolve()
    job = replace(job, watcher=None, network=network)
    folders, state_of = _Folders(out), cache(_state)
    shared = {name: defaults.pop(name, False) for name in TRACK_FLAGS}
    shared |= {"version": shapewalk.__version__, "threads": None}
    shared |= {"network": network and checksum(network)}
    names = shown_names([entry.video for entry, _ in clips])
    tasks, repeats = [], Counter[str]()
    for (entry, source), name in zip(clips, names, strict=True):
        entry = replace(entry, **{k: v for k, v in defaults.items() if getattr(entry, k) is None})
        path = _seen_from(out, source)
        repeats[path] += 1
        clip = f"{path}#{repeats[path]}"
        cells = {k: value for k in JOB_COLUMNS if (value := getattr(entry, k)) is not None}
        own = replace(job, out=out / folders.name_for(clip, source), **cells)
        ticket = {"clip": clip, "input": state_of(source), **own.choices(), **shared}
        ticket |= {k: getattr(entry, k) for k in (*TRACK_COLUMNS, "person")}
        ticket = json.loads(json.dumps(ticket))
        tasks.append(Task(entry=entry, name=name, source=source, job=own, ticket=ticket))
    return tasks


class _Folders:
    """Gives a clip the folder that it had in earlier batches, or else one with a free name."""

    def __init__(self, out: Path) -> None:
        self._owned: dict[str, str] = {}
        self._taken = {RECORD, SUMMARY, EARLIER}
        self._names: dict[str, Iterator[str]] = {}  # By stem: the endings not yet tried.
        unclaimed = set()
        for path in out.glob("*"):
            if not path.is_dir() or any(not p.name.startswith(OWN_PREFIX) for p in path.glob("*")):
                self._taken.add(folded(path.name))
                try:
                    self._owned[read_record(path, any_version=True)["batch"]["clip"]] = path.name
                except InputError, KeyError, TypeError:
                    unclaimed.add(path.name)
        # `track` leaves no ticket in a folder that it runs again, but the batch's record knows it.
        with suppress(InputError):
            for entry in read_record(out).get("entries", ()):
                if entry["folder"] in unclaimed:
                    self._owned.setdefault(entry["clip"], entry["folder"])

    def name_for(self, clip: str, source: Path) -> str:
        if clip in self._owned:
            return self._owned[clip]
        stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", source.stem).strip(". ")
        stem = stem.encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore") or "clip"
        endings = self._names.setdefault(folded(stem), chain([""], (f"-{n}" for n in count(2))))
        name = next(stem + end for end in endings if folded(stem + end) not in self._taken)
        self._taken.add(folded(name))
        return name


def _seen_from(out: Path, source: Path) -> str:
    """Relative where it can be, so that a study moved as a whole still resumes."""
    return os.path.relpath(source, out) if source.anchor == out.anchor else str(source)


def _state(source: Path) -> list[int] | None:
    """Changes when the input does: its number of files, their size, and the latest change."""
    try:
        stats = [path.stat() for path in (images_in(source) if source.is_dir() else [source])]
    except InputError, OSError:
        return None
    changed = max((stat.st_mtime_ns for stat in stats), default=0)
    return [len(stats), sum(stat.st_size for stat in stats), changed]
