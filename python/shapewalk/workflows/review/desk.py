"""The clips under review, and what the page may read and change of them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any

from shapewalk.errors import InputError
from shapewalk.io.contours import CONTOURS
from shapewalk.io.corrections import parse_corrections, read_corrections
from shapewalk.io.poses import ARRAYS
from shapewalk.io.record import RECORD, fingerprint, is_same_input, read_record
from shapewalk.io.results import Results
from shapewalk.io.video import open_video
from shapewalk.measuring.corrections import CORRECTIONS, Correction
from shapewalk.measuring.measurement import Measurement, Setup, measure
from shapewalk.workflows.batch.table import is_batch, read_clips, refresh_table
from shapewalk.workflows.measure import load_tracks, revise, revision_of
from shapewalk.workflows.review.film import Film
from shapewalk.workflows.review.views import clip_view

OVERLAY = "overlay.mp4"
# Doubtful clips come first, and those with nothing to correct last. Format 1 has no verdict.
URGENCY = {"check": 0, "unusable": 1, None: 2, "good": 3, "failed": 4}


@dataclass(frozen=True)
class Listed:
    """A clip in the page's list. `folder` is None if it has no results, and `problem` says why."""

    name: str
    folder: Path | None
    labels: Sequence[str] = ()
    problem: str = ""


@dataclass(eq=False)
class _Open:
    """The clip that is on the page. `key` changes when its tracks or its setup do."""

    key: tuple[Any, ...]
    found: Results
    film: Film | None
    measurement: Measurement | None = None


class Desk:
    """Holds one clip at a time in memory. Clips are named by their place in `clips`."""

    def __init__(self, folder: Path, video: Path | None = None) -> None:
        self.root, self._video = folder.resolve(), video
        self._lock = RLock()
        self._open: _Open | None = None
        if is_batch(folder):
            self.clips = [
                Listed(
                    name=clip.video,
                    folder=folder / clip.folder if clip.folder else None,
                    labels=[*filter(None, (clip.subject, *clip.labels.values()))],
                    problem=clip.problem or clip.status,
                )
                for clip in read_clips(folder)
            ]
        else:
            self.clips = [Listed(load_tracks(folder).run["input"]["name"], folder)]
        self._source = _described(video) if video else None
        if video and not any(map(self._has_video, self._records())):
            raise InputError(f"{video} is not the video of any results in {folder}.")

    def listing(self) -> list[dict[str, Any]]:
        """Each clip's name and verdict, the doubtful first."""
        rows = [
            {
                "id": index,
                "name": clip.name,
                "labels": clip.labels,
                "quality": run.get("quality") if run else "failed",
                "causes": run.get("causes", []) if run else [clip.problem],
                "corrections": len(run.get("corrections", [])),
            }
            for index, (clip, run) in enumerate(zip(self.clips, self._records(), strict=True))
        ]
        return sorted(rows, key=lambda row: URGENCY.get(row["quality"], 0))

    def view(self, index: int, track: int | None) -> dict[str, Any]:
        """A clip with its corrections as they are on the disk. Looking writes nothing."""
        with self._lock:
            clip = self._opened(index)
            corrections = read_corrections(clip.found.folder / CORRECTIONS)
            if clip.measurement is None or clip.measurement.corrections != corrections:
                clip.measurement = measure(clip.found.tracks, clip.found.setup, corrections)
            return clip_view(clip.found, clip.measurement, clip.film, track)

    def correct(self, index: int, before: Any, after: Any) -> None:
        """Replace the entries `before` by those `after`, and rewrite the tables."""
        folder = self._folder(index)
        expected: Sequence[Correction] = parse_corrections(before)
        with self._lock:
            with revision_of(folder) as revision:
                clip = self._opened(index)
                if read_corrections(folder / CORRECTIONS) != expected:
                    raise InputError(f"{CORRECTIONS} was changed elsewhere; reload this page.")
                corrections = parse_corrections(after)
                clip.measurement = revise(revision, clip.found, corrections, save_corrections=True)
            refresh_table(folder)

    def picture(self, index: int, frame: int) -> bytes:
        """A frame as JPEG. It does not wait for a correction to be measured."""
        clip = self._open
        if clip is None or clip.key[0] != index:
            with self._lock:
                clip = self._opened(index)
        if clip.film is None:
            raise InputError("This clip has no overlay; give its video with --video.")
        return clip.film.jpeg(frame)

    def _folder(self, index: int) -> Path:
        """Refuses one that, or a file of which, is a link to somewhere outside."""
        if index >= len(self.clips):
            raise InputError("There is no such clip; reload this page.")
        if (folder := self.clips[index].folder) is None:
            raise InputError(f"This clip has no results: {self.clips[index].problem}")
        for name in ("", RECORD, CORRECTIONS, OVERLAY, CONTOURS, ARRAYS):
            if not (folder / name).resolve().is_relative_to(self.root):
                raise InputError(f"{folder / name} leads outside {self.root}, so it is not shown.")
        return folder

    def _records(self) -> list[dict[str, Any]]:
        records: list[dict[str, Any]] = [{} for _ in self.clips]
        for index in range(len(self.clips)):
            with suppress(InputError):
                records[index] = read_record(self._folder(index))
        return records

    def _has_video(self, run: Mapping[str, Any]) -> bool:
        return self._source is not None and is_same_input(run.get("input"), self._source)

    def _opened(self, index: int) -> _Open:
        folder = self._folder(index)
        run = read_record(folder)
        key = index, run["files"].get(ARRAYS), Setup.of(run.get("options", {}))
        if self._open is None or self._open.key != key:
            found, film = load_tracks(folder), None
            if self._video and self._has_video(run):
                film = Film.of_video(self._video, found)
            elif OVERLAY in run["files"] and (folder / OVERLAY).is_file():
                film = Film.of_overlay(folder / OVERLAY, found)
            self._open = _Open(key, found, film)
        return self._open


def _described(video: Path) -> dict[str, Any]:
    """As `run.json` describes an input."""
    footage = open_video(video, needs_time=False).footage
    return {
        "name": video.absolute().name,
        "width": footage.size[0],
        "height": footage.size[1],
        "frames": footage.count,
        "sha256": fingerprint(footage.files),
    }
