"""Which clips a batch holds, which folder each gets, and which are done already."""

import json
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import shapewalk
from shapewalk.errors import InputError
from shapewalk.io.images import images_in
from shapewalk.io.manifest import Entry, read_manifest
from shapewalk.io.record import RECORD, checksum, read_record
from shapewalk.io.results import SUMMARY
from shapewalk.io.staging import OWN_PREFIX
from shapewalk.workflows.job import HEIGHT_LIMITS_M, Job

MAX_NAME_BYTES = 200  # Leaves room for a number under the usual limit of 255.


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """One run of `track`. Its paths are absolute, since a worker has its own working folder."""

    entry: Entry
    source: Path
    job: Job
    # Kept in the clip's run.json. `clip` claims the folder; the rest says whether it is current.
    ticket: dict[str, Any]

    def is_done(self) -> bool:
        """Whether its folder holds whole results of this input, these options and this version."""
        try:
            run = read_record(self.job.out)
        except InputError:
            return False
        return bool(
            run.get("finished")
            and run.get("batch") == self.ticket
            and all((self.job.out / name).exists() for name in run["files"])
            and checksum(self.job.out / SUMMARY) == run["files"].get(SUMMARY)
        )


def plan(
    videos: Sequence[Path], manifest: Path | None, job: Job, height: float | None
) -> list[Task]:
    """A task for each video, or for each of its rows. With no videos, one for every row."""
    clips = _listed(videos, manifest)
    out = job.out.resolve()
    owned, taken = _folders_in(out)
    tasks, repeats = [], defaultdict[str, int](int)
    for entry, source in clips:
        given = {name: getattr(entry, name) for name in ("start", "end", "fps", "slowmo")}
        own = replace(job, watcher=None, **{k: v for k, v in given.items() if v is not None})
        entry = replace(entry, height=entry.height or height)
        path = _seen_from(out, source)
        repeats[path] += 1
        clip = f"{path}#{repeats[path]}"
        name = owned.get(clip) or _free_name(source, taken)
        choices = {**own.choices(), "threads": None, "height": entry.height, "person": entry.person}
        ticket = {
            "clip": clip,
            "version": shapewalk.__version__,
            "input": _state(source),
            **choices,
        }
        own = replace(own, out=out / name)
        tasks.append(
            Task(entry=entry, source=source, job=own, ticket=json.loads(json.dumps(ticket)))
        )
    return tasks


def _listed(videos: Sequence[Path], manifest: Path | None) -> list[tuple[Entry, Path]]:
    given = {video.resolve(): video for video in videos}
    by_name = defaultdict(set)
    for source, video in given.items():
        for name in (video.name, video.stem):
            by_name[_folded(name)].add(source)
    rows, strays = defaultdict(list), []
    for entry in read_manifest(manifest) if manifest else ():
        assert manifest is not None
        where = f"{manifest}, line {entry.line}"
        low, high = HEIGHT_LIMITS_M
        if entry.height is not None and not low <= entry.height <= high:
            raise InputError(
                f"{where}: height is {entry.height:g}; expected {low} to {high} metres, "
                "or a heading such as 'height (cm)'."
            )
        typed = Path(entry.video.replace("\\", "/")).expanduser()
        places = [(manifest.parent / typed).resolve(), typed.resolve()]
        matches = [p for p in places if p in given][:1] or [*by_name[_folded(entry.video)]]
        if len(matches) > 1:
            raise InputError(f"{where}: several videos are called {entry.video}; give its folder.")
        source = next(chain(matches, filter(Path.exists, places)), places[0])
        if matches:
            rows[source].append(entry)
        elif not videos or not source.exists():  # A misspelt name must show as a failure.
            strays.append((entry, source))
    return [
        *(
            (e, source)
            for source, v in given.items()
            for e in rows[source] or [Entry(video=str(v))]
        ),
        *strays,
    ]


def _folders_in(out: Path) -> tuple[dict[str, str], set[str]]:
    """The folder of each clip of earlier batches, and the names that are not free."""
    owned, taken = {}, {RECORD, SUMMARY}
    for path in out.glob("*"):
        if not path.is_dir() or any(not p.name.startswith(OWN_PREFIX) for p in path.glob("*")):
            taken.add(_folded(path.name))
        with suppress(InputError, KeyError, TypeError):
            owned[read_record(path, any_version=True)["batch"]["clip"]] = path.name
    return owned, taken


def _free_name(source: Path, taken: set[str]) -> str:
    stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", source.stem).strip(". ")
    stem = stem.encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore") or "clip"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    name = next(name for name in names if _folded(name) not in taken)
    taken.add(_folded(name))
    return name


def _folded(name: str) -> str:
    """The same for names that macOS or Windows takes to be the same."""
    return unicodedata.normalize("NFC", name).casefold()


def _seen_from(out: Path, source: Path) -> str:
    """Relative where it can be, so that a study moved as a whole still resumes."""
    return os.path.relpath(source, out) if source.anchor == out.anchor else str(source)


def _state(source: Path) -> list[int] | None:
    """Changes when the input does: its number of files, their size, and the latest change."""
    try:
        stats = [path.stat() for path in (images_in(source) if source.is_dir() else [source])]
    except (InputError, OSError):
        return None
    changed = max((stat.st_mtime_ns for stat in stats), default=0)
    return [len(stats), sum(stat.st_size for stat in stats), changed]
