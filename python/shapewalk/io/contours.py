"""`contours.jsonl`: a line for each person in each frame."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, overload

import numpy as np
import orjson

from shapewalk.results import Body

OUTLINE_DECIMALS = 2
JOINT_DECIMALS = 4  # Keeps a thin ellipse's covariance positive definite.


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

    def finish(self, path: Path) -> dict[int, "StoredBodies"]:
        """Write the lines to `path` in order of frame. Returns each track's; 0 is no track."""
        frames, tracks, lengths = np.reshape(self._lines, (-1, 3)).astype(np.int64).T
        starts, order = np.cumsum(lengths) - lengths, np.lexsort((tracks, frames))
        with path.open("wb") as ordered:
            for line in order:
                self._file.seek(starts[line])
                ordered.write(self._file.read(lengths[line]))
        starts, tracks = np.cumsum(lengths[order]) - lengths[order], tracks[order]
        return {int(n): StoredBodies(path, starts[tracks == n]) for n in np.unique(tracks)}


class StoredBodies(Sequence[Body]):
    """Bodies that stay on the disk until they are asked for."""

    def __init__(self, path: Path, offsets: np.ndarray) -> None:
        self._path, self._offsets = path, offsets

    def __len__(self) -> int:
        return len(self._offsets)

    @overload
    def __getitem__(self, at: int) -> Body: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Body]: ...
    def __getitem__(self, at: int | slice) -> Body | Sequence[Body]:
        if isinstance(at, slice):
            return StoredBodies(self._path, self._offsets[at])
        with self._path.open("rb") as file:
            file.seek(self._offsets[at])
            return _body(file.readline())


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
        parts={name: np.array(xy, float).reshape(-1, 2) for name, xy in record["parts"].items()},
        joints=dict(zip(record["joints"], joints, strict=True)),
    )
