"""The part of a run that is exported."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Self

from shapewalk.errors import InputError
from shapewalk.io.results import Results
from shapewalk.results import Body
from shapewalk.tracks import Track

MAX_NAME = 60  # Characters, which leaves room in a file's name for a frame number.


@dataclass(frozen=True, eq=False)
class Selection:
    """Everyone in a run, or one track."""

    results: Results
    bodies: Sequence[Body]
    tracks: Sequence[Track]
    gait2392: bool

    @classmethod
    def of(cls, results: Results, number: int | None, *, gait2392: bool) -> Self:
        if results.run["command"] == "detect":
            raise InputError(f"{results.folder} holds only key poses; export from track or fit.")
        if number is None:
            return cls(results, results.bodies, results.tracks, gait2392)
        for track in results.tracks:
            if track.number == number:
                return cls(results, track.bodies, [track], gait2392)
        found = _numbers(results.tracks)
        raise InputError(f"There is no track {number} in {results.folder}; its tracks: {found}.")

    @property
    def name(self) -> str:
        """The input's name, reduced to what is safe in any file name or header."""
        stem = PurePath(self.results.run["input"]["name"]).stem
        return re.sub(r"\W+", "_", stem).strip("_")[:MAX_NAME] or "video"

    @property
    def rate(self) -> float:
        """Rows a second, for the formats that need a steady rate."""
        return self.results.fps or 1

    def by_frame(self) -> dict[int, list[Body]]:
        """The bodies in each frame that the run looked at, in order.

        Of a run on part of a clip, only the frames from the first body to the last are given:
        an empty frame would tell a training set that nobody is there.
        """
        run, found = self.results.run, defaultdict(list)
        for body in self.bodies:
            found[body.frame].append(body)
        first, end = min(found, default=0), max(found, default=-1) + 1
        if run["finished"] and not (run["options"]["start"] or run["options"]["end"]):
            first, end = 0, max(end, run["input"]["frames"])
        return {frame: found[frame] for frame in range(first, end)}

    def tracked(self, format: str) -> Sequence[Track]:
        """The tracks, for a format that follows people through time."""
        if self.results.run["command"] != "track":
            folder = self.results.folder
            raise InputError(f"The {format} format needs the results of track; {folder} is not.")
        return self.tracks

    def one_track(self, format: str) -> Track:
        """The only track, or the subject."""
        tracks = self.tracked(format)
        if not tracks:
            raise InputError(f"Nobody was found in {self.results.folder}; there is no {format}.")
        if len(tracks) > 1 and self.results.subject:
            return self.results.subject
        if len(tracks) > 1:
            raise InputError(
                f"A {format} file holds one person; choose with --track from {_numbers(tracks)}."
            )
        return tracks[0]


def _numbers(tracks: Sequence[Track]) -> str:
    return ", ".join(str(track.number) for track in tracks) or "none"
