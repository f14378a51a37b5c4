"""The files of a results folder, and `load`, which reads one back."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from shapewalk.body.lazy import LazySequence
from shapewalk.errors import CutShortError, InputError
from shapewalk.gait import ANGLE_COLUMNS, CYCLE_COLUMNS, STEP_COLUMNS, SUMMARY_COLUMNS, Gait
from shapewalk.gait.tables import SEPARATOR
from shapewalk.io.contours import CONTOURS, LineBodies, load_contours
from shapewalk.io.corrections import read_corrections
from shapewalk.io.poses import ARRAYS, read_poses
from shapewalk.io.record import checksum, read_record
from shapewalk.io.tables import new_table
from shapewalk.measuring.corrections import CORRECTIONS, Correction
from shapewalk.measuring.measurement import Measurement, Setup, measure, with_corrections
from shapewalk.results import Body, KeyPose
from shapewalk.tracks import Track

ANGLES, STEPS, SUMMARY, CYCLES = "angles.csv", "steps.csv", "summary.csv", "cycles.csv"
GAIT_TABLES = ANGLES, STEPS, SUMMARY, CYCLES


@dataclass(frozen=True, eq=False, kw_only=True)
class Results:
    """What a run found. `run` is its `run.json`. `tracks` is empty unless the run was `track`."""

    folder: Path
    run: dict[str, Any] = field(repr=False)
    bodies: Sequence[Body] = field(repr=False)
    key_poses: Sequence[KeyPose] = field(repr=False)
    tracks: Sequence[Track]
    setup: Setup = field(default=Setup(), repr=False)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the picture as displayed."""
        return self.run["input"]["width"], self.run["input"]["height"]

    @property
    def fps(self) -> float | None:
        """The usual number of frames in a second of `time`, if the input has one."""
        return self.run["input"]["fps"]

    @cached_property
    def subject(self) -> Track | None:
        """The person whom the clip is about, or None if that is in doubt."""
        known = "subject" in self.run  # Format 1 does not record it.
        number = self.run["subject"] if known else measure(self.tracks, self.setup).subject
        return next((track for track in self.tracks if track.number == number), None)

    def height_of(self, track: Track) -> float | None:
        """The standing height in metres that the run was given for this person."""
        return self.run.get("heights", {}).get(str(track.number))

    def gait_of(self, track: Track) -> Gait:
        """This person's gait as the tables have it, with the run's height and calibration."""
        is_subject = track.number == self.run.get("subject")
        return self.setup.gait(track, height=self.height_of(track), is_subject=is_subject)


def load(folder: str | os.PathLike[str], *, unfinished: bool = False) -> Results:
    """Read back the output folder of `fit`, `detect` or `track`, with any corrections applied.

    If the video was cut short, this raises a `CutShortError` whose `results` holds what there is,
    unless `unfinished` is true.
    """
    results = load_as_found(Path(folder))
    if results.run["command"] == "track":
        results = _corrected(results, read_corrections(results.folder / CORRECTIONS))
    if not results.run["finished"] and not unfinished:
        message = f"The results in {folder} are unfinished: {results.run.get('problem')}"
        raise CutShortError(message, results.run.get("broke_at", 0.0), results)
    return results


def load_as_found(folder: Path) -> Results:
    """A folder's results with no corrections, finished or not."""
    run = read_record(folder)
    if "input" not in run:
        raise InputError(
            f"{folder} holds no single clip's results; for a batch, give a folder in it."
        )
    if "incoming" in run:
        raise InputError(f"The run in {folder} was stopped while saving; run it again.")
    for name in {CONTOURS, ARRAYS} & {*run["files"]}:
        if checksum(folder / name) != run["files"][name]:
            raise InputError(f"{folder / name} is missing or has changed since the run wrote it.")
    try:
        bodies = load_contours(folder / CONTOURS) if CONTOURS in run["files"] else LineBodies([])
        size, has_poses = (run["input"]["width"], run["input"]["height"]), ARRAYS in run["files"]
        key_poses, tracks = read_poses(folder, bodies.by_track(), size) if has_poses else ([], [])
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"The results in {folder} are damaged.") from error
    setup = Setup.of(run["options"]) if run["command"] == "track" else Setup()
    return Results(
        folder=folder, run=run, bodies=bodies, key_poses=key_poses, tracks=tracks, setup=setup
    )


def is_measured_with(run: Mapping[str, Any], corrections: Sequence[Correction]) -> bool:
    """Whether these are the corrections that the run's tables were written with."""
    return run.get("corrections", []) == list(map(str, corrections))


def key_poses_of(tracks: Iterable[Track]) -> list[KeyPose]:
    """Everyone's, in order of time."""
    return sorted((pose for track in tracks for pose in track.key_poses), key=lambda p: p.time)


def _corrected(found: Results, corrections: Sequence[Correction]) -> Results:
    if not is_measured_with(found.run, corrections):  # The subject may now be someone else.
        record = measure(found.tracks, found.setup, corrections).record()
        found = replace(found, run=found.run | record)
    if not corrections:
        return found
    result, setup = with_corrections(found.tracks, found.setup, corrections)
    bodies, key_poses = _Everyone(result.tracks), key_poses_of(result.tracks)
    return replace(found, tracks=result.tracks, bodies=bodies, key_poses=key_poses, setup=setup)


class _Everyone(LazySequence[Body]):
    """The bodies of several tracks, in order of frame."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks = tracks
        self._places = sorted(
            (frame, at, row)
            for at, track in enumerate(tracks)
            for row, frame in enumerate(track.paths.frames.tolist())
        )

    def __len__(self) -> int:
        return len(self._places)

    def _item(self, index: int) -> Body:
        _, at, row = self._places[index]
        return self._tracks[at].bodies[row]


def write_gait(folder: Path, measurement: Measurement) -> None:
    """Write the gait tables."""
    with (
        new_table(folder / ANGLES, ANGLE_COLUMNS) as angles,
        new_table(folder / STEPS, STEP_COLUMNS) as steps,
        new_table(folder / SUMMARY, (*SUMMARY_COLUMNS, "corrected")) as summary,
        new_table(folder / CYCLES, CYCLE_COLUMNS) as cycles,
    ):
        for number, gait in measurement.gaits.items():
            corrected = SEPARATOR.join(map(str, measurement.corrections_of[number]))
            angles.write(gait.angle_rows)
            steps.write(gait.steps)
            summary.write({**row, "corrected": corrected} for row in gait.summary)
            cycles.write(gait.cycles)
