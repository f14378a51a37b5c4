"""Labelled scenes, for training and evaluation.

A scene is a folder with `scene.json`, `video.mp4` or `image.jpg`, and `people.csv`; where known
also `keyposes.csv`, `joints.csv`, and `masks/` or `parts/` with a PNG a frame.
"""

import csv
import json
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from shapewalk.errors import InputError
from shapewalk.io.images import read_image, read_labels
from shapewalk.io.video import Clip, open_video
from shapewalk.results import Box

UNSURE = 255  # In `masks/`, a pixel that counts neither way.
Row = TypeVar("Row")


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

        def person(row: dict[str, str]) -> TruePerson:
            x, y, width, height = (float(row[key]) for key in ("x", "y", "width", "height"))
            box = x, y, width, height
            return TruePerson(int(row["frame"]), int(row["person"]), box, row["scored"] == "1")

        people = defaultdict(list)
        for found in self._rows("people.csv", person):
            people[found.frame].append(found)
        return people

    @cached_property
    def key_poses(self) -> list[TrueKeyPose] | None:
        """Every key pose, or None where they were not labelled."""

        def key_pose(row: dict[str, str]) -> TrueKeyPose:
            heading = float(row["heading"]) if row["heading"] else None
            return TrueKeyPose(float(row["frame"]), int(row["person"]), heading)

        known = (self.folder / "keyposes.csv").exists()
        return self._rows("keyposes.csv", key_pose) if known else None

    @cached_property
    def joints(self) -> dict[tuple[int, int], dict[str, np.ndarray]]:
        """For each labelled `(frame, person)`, each joint's `(x, y)`."""

        def joint(row: dict[str, str]) -> tuple[tuple[int, int], str, np.ndarray]:
            point = np.array([row["x"], row["y"]], float)
            return (int(row["frame"]), int(row["person"])), row["joint"], point

        joints: dict[tuple[int, int], dict[str, np.ndarray]] = {}
        if (self.folder / "joints.csv").exists():
            for key, name, point in self._rows("joints.csv", joint):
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

    def _rows(self, name: str, parse: Callable[[dict[str, str]], Row]) -> list[Row]:
        path = self.folder / name
        try:
            with path.open(encoding="utf-8-sig", newline="") as file:
                return [parse(row) for row in csv.DictReader(file)]
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from error
        except KeyError as error:
            raise InputError(f"{path} lacks the column {error}.") from error
        except (TypeError, ValueError) as error:
            raise InputError(f"{path} has a cell that is not a number: {error}.") from error


def read_scenes(*folders: str | os.PathLike[str]) -> list[Scene]:
    """Every scene in or under these folders, in order of path."""
    scenes = []
    for folder in map(Path, folders):
        paths = sorted(folder.rglob("scene.json"))
        if not paths:
            raise InputError(f"There is no scene (a folder with scene.json) in {folder}.")
        for path in paths:
            try:
                about = json.loads(path.read_bytes())
                int(about["frames"])
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(f'{path} is not JSON with a count of "frames".') from error
            scenes.append(Scene(path.parent, about))
    return scenes
