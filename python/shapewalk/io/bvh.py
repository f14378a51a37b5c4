"""Reads a BVH file into the position and rotation of each of its joints.

The parser is the project's own because the libraries on offer either refuse position channels on
inner joints, which common exporters write, or never return from a file that is cut short.
"""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shapewalk.errors import InputError

MAX_FILE_BYTES = 2**28  # An hour of a full body at 120 Hz is about 250 MB.
MAX_JOINT_FRAMES = 2 * 10**7  # The same hour; bounds the memory of the rotations.
_CHANNELS = [f"{axis}{kind}" for kind in ("position", "rotation") for axis in "xyz"]


@dataclass
class Node:
    """A joint, or the end site of one, which has no name. Parents come before their children."""

    name: str
    parent: int
    offset: np.ndarray
    channels: list[int]  # Indices into _CHANNELS


@dataclass(frozen=True, eq=False)
class Capture:
    nodes: list[Node]
    values: np.ndarray  # (frames, channels)
    fps: float

    def placed(self) -> tuple[np.ndarray, np.ndarray]:
        """Each node's world positions `(nodes, frames, 3)` and rotations `(…, 3, 3)`."""
        count, columns = len(self.values), iter(self.values.T)
        positions = np.zeros((len(self.nodes), count, 3))
        rotations = np.tile(np.eye(3), (len(self.nodes), count, 1, 1))
        for index, node in enumerate(self.nodes):
            shift, turn = np.tile(node.offset, (count, 1)), rotations[index].copy()
            for channel in node.channels:
                if channel < 3:
                    shift[:, channel] = next(columns)
                else:
                    turn = turn @ _about(channel - 3, np.radians(next(columns)))
            if node.parent >= 0:
                shift = positions[node.parent] + (rotations[node.parent] @ shift[..., None])[..., 0]
                turn = rotations[node.parent] @ turn
            positions[index], rotations[index] = shift, turn
        return positions, rotations


def read_bvh(path: str | os.PathLike[str]) -> Capture:
    path = Path(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB; trim it to one take.")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    words = _Words(text, path)
    nodes = _read_hierarchy(words)
    words.expect("motion", "frames")
    count = words.number()
    if not 1 <= count <= MAX_JOINT_FRAMES / len(nodes) or count % 1:
        raise words.fault(f"a frame count from 1 to {MAX_JOINT_FRAMES // len(nodes)}")
    words.expect("frame", "time")
    frame_time = words.number()
    if not 1e-4 <= frame_time <= 1:
        raise words.fault("a frame time from 0.0001 to 1 second")
    width = sum(len(node.channels) for node in nodes)
    return Capture(nodes, np.array([words.row(width) for _ in range(int(count))]), 1 / frame_time)


class _Words:
    """The file word by word, knowing the line that it has reached."""

    def __init__(self, text: str, path: Path) -> None:
        self.lines = enumerate(text.splitlines(), 1)
        self.path, self.line, self.last = path, 1, ""
        self.pending: list[str] = []

    def fault(self, expected: str) -> InputError:
        found = repr(self.last[:30]) if self.last else "the end of the file"
        return InputError(f"{self.path}, line {self.line}: expected {expected}, found {found}.")

    def word(self) -> str:
        while not self.pending:
            self.line, text = next(self.lines, (self.line, "\0"))
            self.pending = [""] if text == "\0" else text.replace("{", " { ").split()[::-1]
        self.last = self.pending.pop()
        return self.last.lower().rstrip(":")

    def rest_of_line(self) -> list[str]:
        rest, self.pending = self.pending[::-1], []
        return rest

    def expect(self, *keywords: str) -> None:
        for keyword in keywords:
            if self.word() != keyword:
                raise self.fault(keyword.upper())

    def number(self) -> float:
        try:
            value = float(self.word())
        except ValueError:
            value = math.nan
        if not abs(value) < 1e9:
            raise self.fault("a number")
        return value

    def row(self, width: int) -> np.ndarray:
        values = [self.number()]
        while self.pending:
            values.append(self.number())
        if len(values) != width:
            self.last = str(len(values))
            raise self.fault(f"{width} values")
        return np.array(values)


def _read_hierarchy(words: _Words) -> list[Node]:
    words.expect("hierarchy", "root")
    nodes = [_read_node(words, parent=-1, is_joint=True)]
    current = 0
    while current >= 0:
        keyword = words.word()
        if keyword == "}":
            current = nodes[current].parent
        elif keyword in ("joint", "end"):
            nodes.append(_read_node(words, parent=current, is_joint=keyword == "joint"))
            current = len(nodes) - 1
        else:
            raise words.fault("JOINT, End Site or }")
    return nodes


def _read_node(words: _Words, *, parent: int, is_joint: bool) -> Node:
    name = words.rest_of_line()
    if name[-1:] != ["{"]:
        words.expect("{")
    words.expect("offset")
    offset = np.array([words.number() for _ in range(3)])
    if not is_joint:
        return Node("", parent, offset, [])
    words.expect("channels")
    count, channels = words.number(), []
    if count not in range(7):
        raise words.fault("0 to 6 channels")
    for _ in range(int(count)):
        if (channel := words.word()) not in _CHANNELS:
            raise words.fault("a channel such as Xrotation")
        channels.append(_CHANNELS.index(channel))
    return Node(" ".join(name).rstrip("{ "), parent, offset, channels)


def _about(axis: int, angles: np.ndarray) -> np.ndarray:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    turns = np.tile(np.eye(3), (len(angles), 1, 1))
    turns[:, first, first] = turns[:, second, second] = np.cos(angles)
    turns[:, second, first], turns[:, first, second] = np.sin(angles), -np.sin(angles)
    return turns
