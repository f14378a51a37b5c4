"""Labelled scenes, for training and evaluation.

A scene is a folder with `scene.json`, `video.mp4` or `image.jpg`, and `people.csv`; where known
also `keyposes.csv`, `joints.csv`, and `masks/` or `parts/` with a PNG a frame.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from shapewalk.body.anatomy import JOINTS, SIDES
from shapewalk.errors import InputError
from shapewalk.io.fields import COUNT, FLAG, NUMBER, POSITIVE, Kind, check_fields
from shapewalk.io.images import read_image, read_labels
from shapewalk.io.typed_tables import is_blank, read_typed_table, typed_flag, typed_number, words_of
from shapewalk.io.video import Clip, open_video
from shapewalk.results import Box

UNSURE = 255  # In `masks/`, a pixel that counts neither way.
MAX_FRAMES = 10**6
FIELDS = {
    "frames": Kind(f"1 to {MAX_FRAMES:,}", lambda n: COUNT.holds(n) and 0 < n <= MAX_FRAMES),
    "fps?": POSITIVE,
    "width?": POSITIVE,
    "heading?": NUMBER,
    "handheld?": FLAG,
    "near_side?": Kind('"left" or "right"', lambda side: side in SIDES),
    "unscored_frames?": [COUNT],
    "unscored_margin?": NUMBER,
    "box?": Kind(
        "[x, y, width, height]",
        lambda box: type(box) is list and len(box) == 4 and all(map(NUMBER.holds, box)),
    ),
}


@dataclass(frozen=True)
class TruePerson:
    """One person in one frame. Those cut off or hidden are not `scored`."""

    frame: int
    person: int
    box: Box
    scored: bool


@dataclass(frozen=True)
class TrueKeyPose:
    """The widest moment of a step. `frame` may be fractional, and `heading` unknown."""

    frame: float
    person: int
    heading: float | None


@dataclass(frozen=True, eq=False)
class Scene:
    """One labelled video or picture. `about` is its `scene.json`."""

    folder: Path
    about: dict[str, Any]

    @property
    def is_video(self) -> bool:
        return "fps" in self.about

    @property
    def input(self) -> Path:
        return self.folder / ("video.mp4" if self.is_video else "image.jpg")

    def video(self) -> Clip:
        return open_video(self.input, needs_time=False)

    def image(self) -> np.ndarray:
        return read_image(self.input)

    @cached_property
    def scored_frames(self) -> list[int]:
        """The frames whose labels are complete."""
        return sorted({*range(self.about["frames"])} - {*self.about.get("unscored_frames", ())})

    @cached_property
    def people(self) -> dict[int, list[TruePerson]]:
        """Who is in each frame; an empty list where nobody is."""

        def person(frame: float, number: float, scored: bool, *box: Any) -> TruePerson:
            return TruePerson(_whole(frame, "frame"), _whole(number, "person"), box, scored)

        people = defaultdict(list)
        for found in self._rows("people.csv", "frame person scored x y width height", person):
            people[found.frame].append(found)
        return people

    @cached_property
    def key_poses(self) -> list[TrueKeyPose] | None:
        """Every key pose, or None where they were not labelled."""

        def key_pose(frame: float, person: float, heading: float | None) -> TrueKeyPose:
            return TrueKeyPose(frame, _whole(person, "person"), heading)

        known = (self.folder / "keyposes.csv").exists()
        return self._rows("keyposes.csv", "frame person heading", key_pose) if known else None

    @cached_property
    def joints(self) -> dict[tuple[int, int], dict[str, np.ndarray]]:
        """For each labelled `(frame, person)`, each joint's `(x, y)`."""

        def joint(frame: float, person: float, name: str, *point: float) -> tuple[Any, ...]:
            return (_whole(frame, "frame"), _whole(person, "person")), name, np.array(point)

        joints: dict[tuple[int, int], dict[str, np.ndarray]] = {}
        if (self.folder / "joints.csv").exists():
            for key, name, point in self._rows("joints.csv", "frame person joint x y", joint):
                joints.setdefault(key, {})[name] = point
        return joints

    def parts(self, frame: int) -> np.ndarray | None:
        """1 head, 2 torso, 3–7 left upper arm, forearm, thigh, shank, foot, 8–12 right."""
        path = self.folder / "parts" / f"{frame:06}.png"
        return read_labels(path) if path.exists() else None

    def mask(self, frame: int) -> np.ndarray | None:
        """The number of the person at each pixel, 0 or `UNSURE`; None where not labelled."""
        path = self.folder / "masks" / f"{frame:06}.png"
        if path.exists():
            return read_labels(path)
        parts = self.parts(frame)
        return None if parts is None else (parts > 0).astype(np.uint8)

    def _rows[Row](self, name: str, columns: str, make: Callable[..., Row]) -> list[Row]:
        """`make` of each row's cells under these headings, which spaces part."""
        names = columns.split()
        table = read_typed_table(self.folder / name, "frame", _column_of)
        headed = [_column_of(heading) for heading in table.headings]
        for column in names:
            if headed.count(column) != 1:
                raise InputError(f"{table.path} needs one column headed {column!r}.")
        places = {column: headed.index(column) for column in names}

        def row(line: int, cells: list[str]) -> Row:
            return make(*(_value(cells[at], key, table.delimiter) for key, at in places.items()))

        return table.parsed(row)


def read_scenes(*folders: str | os.PathLike[str]) -> list[Scene]:
    """Every scene in or under these folders, in order of path."""
    scenes = []
    for folder in map(Path, folders):
        paths = sorted(folder.rglob("scene.json"))
        if not paths:
            raise InputError(f"There is no scene (a folder with scene.json) in {folder}.")
        scenes += [Scene(path.parent, _about(path)) for path in paths]
    return scenes


class _About(dict[str, Any]):
    """A `scene.json`. Asking for a field that it lacks is the file's fault."""

    path: Path

    def __missing__(self, name: str) -> Any:
        raise InputError(f'{self.path} lacks "{name}", which this needs.')


def _about(path: Path) -> _About:
    try:
        written = json.loads(path.read_bytes())
        check_fields(written, {})
        about = {name: value for name, value in written.items() if value is not None}
        check_fields(about, FIELDS)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not usable: {error}.") from error
    about = _About(about)
    about.path = path
    return about


def _column_of(heading: str) -> str:
    return "_".join(words_of(heading))


def _value(cell: str, column: str, delimiter: str) -> Any:
    if column == "joint":
        if (name := _column_of(cell)) not in JOINTS:
            raise ValueError(f"joint is {cell!r}; expected one of {', '.join(JOINTS)}")
        return name
    if column == "scored":
        return typed_flag(cell, column)
    if column == "heading" and is_blank(cell):
        return None
    return typed_number(cell, column, delimiter)


def _whole(number: float, name: str) -> int:
    if number < 0 or not number.is_integer():
        raise ValueError(f"{name} is {number:g}; expected a whole number, not negative")
    return int(number)
