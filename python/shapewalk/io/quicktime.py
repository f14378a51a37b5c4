"""The lens that an iPhone names in a video track's own metadata, which FFmpeg passes over."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from shapewalk.limits import FOCAL_LIMITS_MM

FOCAL_KEY = b"com.apple.quicktime.camera.focal_length.35mm_equivalent"
MAX_ATOMS = 1000  # Side by side. Only a fragmented file has more, and its header comes first.
MAX_VALUE_BYTES = 32
SIGNED, UNSIGNED, FLOAT32, FLOAT64 = 21, 22, 23, 24  # QuickTime's types of value. 1 is text.

Span = tuple[int, int]  # The start and end of an atom's content


def focal_35mm_of(path: Path) -> float | None:
    """In millimetres, or None if no track of this MOV or MP4 file gives it."""
    with path.open("rb") as file, suppress(struct.error, ValueError):
        for movie in _named(file, (0, file.seek(0, os.SEEK_END)), b"moov"):
            for holder in [*_named(file, movie, b"trak"), movie]:
                for meta in _named(file, holder, b"meta"):
                    for value in _values(file, meta, FOCAL_KEY):
                        low, high = FOCAL_LIMITS_MM
                        return focal if low <= (focal := _number(value)) <= high else None
    return None


def _values(file: BinaryIO, meta: Span, key: bytes) -> Iterator[bytes]:
    """`keys` lists names after a version and a count; `ilst` names its items by their place."""
    for start, end in _named(file, meta, b"keys"):
        for place, (_, name) in enumerate(_atoms(file, (start + 8, end)), 1):
            if _content(file, name, len(key) + 1) == key:
                for items in _named(file, meta, b"ilst"):
                    for item in _named(file, items, place.to_bytes(4)):
                        for data in _named(file, item, b"data"):
                            yield _content(file, data, MAX_VALUE_BYTES)


def _number(data: bytes) -> float:
    kind, value = int.from_bytes(data[:4]), data[8:]
    if kind in (SIGNED, UNSIGNED):
        return float(int.from_bytes(value))
    if kind in (FLOAT32, FLOAT64):
        return float(struct.unpack(">f" if kind == FLOAT32 else ">d", value)[0])
    return float(value.removesuffix(b"mm"))


def _named(file: BinaryIO, parent: Span, name: bytes) -> list[Span]:
    return [span for found, span in islice(_atoms(file, parent), MAX_ATOMS) if found == name]


def _atoms(file: BinaryIO, parent: Span) -> Iterator[tuple[bytes, Span]]:
    start, end = parent
    while start + 8 <= end:
        head = _content(file, (start, end), 16)
        (size, name), header = struct.unpack_from(">I4s", head), 8
        if size == 1:
            (size,), header = struct.unpack_from(">Q", head, 8), 16
        size = size or end - start
        if not header <= size <= end - start:
            return
        yield name, (start + header, start + size)
        start += size


def _content(file: BinaryIO, span: Span, most: int) -> bytes:
    file.seek(span[0])
    return file.read(min(span[1] - span[0], most))
