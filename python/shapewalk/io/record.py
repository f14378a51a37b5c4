"""`run.json`: what made a results folder, from which input, and each file with its checksum."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from shapewalk.arguments import MAX_SIDE_PX
from shapewalk.errors import InputError
from shapewalk.io.fields import COUNT, FLAG, NUMBER, POSITIVE, TEXT, Kind, check_fields

FORMAT_VERSION = 2
RECORD = "run.json"
MAX_LISTED_TIMES = 5
MAX_RECORD_BYTES = 2**28  # Above that of a batch with the largest manifest.


def _numbers(count: int) -> Kind:
    def holds(value: Any) -> bool:
        return type(value) is list and len(value) == count and all(map(NUMBER.holds, value))

    return Kind(f"{count} numbers", holds).or_null()


_SIDE = Kind("a size in pixels", lambda value: COUNT.holds(value) and 0 < value <= MAX_SIDE_PX)
_EVERY_VERSION = {
    "program": Kind('"shapewalk"', lambda value: value == "shapewalk"),
    "format_version": COUNT,
    "files": {"*": TEXT.or_null()},
    "incoming?": {"*": TEXT.or_null()},
}
_EVERY_COMMAND = {"command": TEXT, "finished": FLAG, "problem?": TEXT, "broke_at?": NUMBER}
_OF_A_CLIP = {
    "options": {},
    "input": {
        "name": TEXT,
        "width": _SIDE,
        "height": _SIDE,
        "frames": COUNT,
        "fps": POSITIVE.or_null(),
        "sha256?": TEXT,
    },
    "damaged_at?": [NUMBER],
}
_OF_TRACKS = {
    "options": {
        **dict.fromkeys(("height?", "focal?", "belt_speed?", "fps?"), POSITIVE.or_null()),
        **dict.fromkeys(("start?", "end?"), NUMBER.or_null()),
        "slowmo?": POSITIVE,
        "person?": [COUNT],
        "at?": _numbers(3),
        "region?": _numbers(4),
        "distance?": _numbers(5),
    },
    "first_time?": NUMBER,
    "heights": {"*": POSITIVE.or_null()},
    "notes": [TEXT],
    "subject?": COUNT.or_null(),
    "quality?": TEXT.or_null(),
    "causes?": [TEXT],
    "corrections?": [TEXT],
    "batch?": {"clip": TEXT},
}
_BATCH_ENTRY = {
    **dict.fromkeys(("video", "subject", "status", "problem", "clip", "sha256"), TEXT),
    "labels": {"*": TEXT},
    "folder": TEXT.or_null(),
    "start": NUMBER.or_null(),
    "end": NUMBER.or_null(),
}
_BY_COMMAND: dict[str, Any] = {
    "fit": _OF_A_CLIP,
    "detect": _OF_A_CLIP,
    "track": _OF_A_CLIP | _OF_TRACKS,
    "batch": {"entries?": [_BATCH_ENTRY]},
    "evaluate": {},
}


def read_record(folder: Path, *, any_version: bool = False) -> dict[str, Any]:
    """A results folder's `run.json`. With `any_version`, only its lists of files are checked."""
    path = folder / RECORD
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MAX_RECORD_BYTES:
                raise ValueError(f"it is over {MAX_RECORD_BYTES >> 20} MiB")
            record = json.load(file)
        check_fields(record, _EVERY_VERSION)
        newer = record["format_version"] > FORMAT_VERSION
        if not (newer or any_version):
            check_fields(record, _EVERY_COMMAND)
            if record["command"] not in _BY_COMMAND:
                raise ValueError(f'"command" is not one of {", ".join(_BY_COMMAND)}')
            check_fields(record, _BY_COMMAND[record["command"]])
    except OSError as error:
        raise InputError(f"{folder} holds no results: {RECORD}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not from shapewalk: {error}.") from error
    if newer and not any_version:
        raise InputError(f"{folder} is from a newer shapewalk; upgrade to read it.")
    return record


def damage_notes(record: Mapping[str, Any]) -> list[str]:
    """A sentence on the frames that a run found damaged and went past, if there were any."""
    times = record.get("damaged_at", [])
    listed = ", ".join(f"{time:.2f}" for time in times[:MAX_LISTED_TIMES])
    more = " and later" if len(times) > MAX_LISTED_TIMES else ""
    return [f"The video is damaged at {listed} s{more}; check the results there."] if times else []


def is_same_input(earlier: Any, now: Mapping[str, Any] | None) -> bool:
    """Whether two records' `input` are one clip: by content, whatever its name or place."""
    if not isinstance(earlier, dict) or now is None:
        return earlier is now
    if "sha256" in earlier:
        return earlier["sha256"] == now["sha256"]
    # Format 1 has no checksum of the input. `--rotate` may exchange the width and height.
    size = earlier.get("width"), earlier.get("height")
    turned = (now["width"], now["height"]), (now["height"], now["width"])
    return size in turned and all(earlier.get(key) == now[key] for key in ("name", "frames"))


def checksum(path: Path) -> str | None:
    """The SHA-256 of a file, or None if it is not one."""
    return fingerprint([path]) if path.is_file() else None


def fingerprint(files: Iterable[Path]) -> str:
    """The SHA-256 of these files, one after another."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
