"""`contours.jsonl`: a line for each person in each frame."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import orjson

from shapewalk.body.lazy import LazySequence
from shapewalk.errors import InputError
from shapewalk.results import Body

CONTOURS = "contours.jsonl"
OUTLINE_DECIMALS = 2
JOINT_DECIMALS = 4  # Keeps a thin ellipse's covariance positive definite.
_TRACK = re.compile(rb'"track":\s*(\d+)')


class ContourWriter:
    """Takes bodies in any order, and keeps of each only where its line lies."""

    def __init__(self, file: BinaryIO, *, timed: bool = True) -> None:
        self._file, self._timed = file, timed
        self._lines = array("q")  # frame, track and length in bytes, for each line

    def __len__(self) -> int:
        return len(self._lines) // 3

    def write(self, bodies: Iterable[Body]) -> None:
        for body in bodies:
            length = self._file.write(_line(body, self._timed))
            self._lines.extend((body.frame, body.track or 0, length))

    def finish(self, path: Path) -> dict[int, StoredBodies]:
        """Write the lines to `path` in order of frame. Returns each track's; 0 is no track."""
        frames, tracks, lengths = np.reshape(self._lines, (-1, 3)).astype(np.int64).T
        starts, order = np.cumsum(lengths) - lengths, np.lexsort((tracks, frames))
        with path.open("wb") as ordered:
            for line in order:
                self._file.seek(starts[line])
                ordered.write(self._file.read(lengths[line]))
        starts, tracks = np.cumsum(lengths[order]) - lengths[order], tracks[order]
        return {int(n): StoredBodies(path, starts[tracks == n]) for n in np.unique(tracks)}


class StoredBodies(LazySequence[Body]):
    """Bodies that stay on the disk until they are asked for."""

    def __init__(self, path: Path, offsets: np.ndarray) -> None:
        self._path, self._offsets = path, offsets

    def __len__(self) -> int:
        return len(self._offsets)

    def _item(self, index: int) -> Body:
        with self._path.open("rb") as file:
            file.seek(self._offsets[index])
            return _body(file.readline())


class LineBodies(LazySequence[Body]):
    """Bodies that stay text until they are asked for: measuring needs hardly any."""

    def __init__(self, lines: Sequence[bytes]) -> None:
        self._lines = lines

    def __len__(self) -> int:
        return len(self._lines)

    def _item(self, index: int) -> Body:
        line = self._lines[index]
        try:
            return _body(line)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"A line of {CONTOURS} is damaged.") from error

    def by_track(self) -> dict[int, LineBodies]:
        lines = defaultdict(list)
        for line in self._lines:
            if number := _TRACK.search(line):
                lines[int(number[1])].append(line)
        return {number: LineBodies(own) for number, own in lines.items()}


def load_contours(path: Path) -> LineBodies:
    """All of the file's bodies, which outlast any change to it."""
    with path.open("rb") as file:
        return LineBodies([line for line in file if not line.isspace()])


def read_contours(path: Path) -> Iterator[Body]:
    """Each line's body. `time` is NaN where the input had none."""
    with path.open("rb") as file:
        yield from (_body(line) for line in file if line.strip())


def _line(body: Body, timed: bool) -> bytes:
    joints = _rounded(np.array(list(body.joints.values())), JOINT_DECIMALS)
    record = {
        "frame": body.frame,
        "time": round(body.time, 6) if timed else None,
        "track": body.track,
        "heading": round(float(body.heading), 1),
        "confidence": None if body.confidence is None else round(float(body.confidence), 4),
        "parts": {name: _rounded(part, OUTLINE_DECIMALS) for name, part in body.parts.items()},
        "joints": dict(zip(body.joints, joints, strict=True)),
    }
    return orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


def _rounded(values: np.ndarray, decimals: int) -> np.ndarray:
    return np.ascontiguousarray(values, float).round(decimals)


def _body(line: bytes) -> Body:
    record = orjson.loads(line)
    time, heading = np.array([record["time"], record["heading"]], float).tolist()
    joints = np.array(list(record["joints"].values()), float).reshape(-1, 5)
    return Body(
        frame=int(record["frame"]),
        time=time,
        track=record["track"],
        heading=heading,
        confidence=record.get("confidence"),
        parts={name: np.array(xy, float).reshape(-1, 2) for name, xy in record["parts"].items()},
        joints=dict(zip(record["joints"], joints, strict=True)),
    )
