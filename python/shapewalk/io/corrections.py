"""Reads and writes `corrections.json`, a list that users may type themselves."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import MISSING, asdict, fields
from pathlib import Path
from typing import Any, get_args

from shapewalk.arguments import MAX_SIDE_PX
from shapewalk.body.anatomy import SIDES
from shapewalk.errors import InputError
from shapewalk.io.fields import COUNT, MAX_SHOWN, NUMBER, TEXT, Kind, check_fields
from shapewalk.measuring.corrections import CORRECTIONS, Correction, CorrectionError

MAX_BYTES = 2**20
MAX_ENTRIES = 2000
MAX_SECONDS = 10**7
METRES = (0.1, 200)
KINDS = {kind.do: kind for kind in get_args(Correction)}


def read_corrections(path: Path | None) -> list[Correction]:
    """The file's corrections, or none if there is no such file."""
    if path is None or not path.exists():
        return []
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB.")
    if not data.strip():
        raise InputError(f"{path} is empty; for no corrections, remove it or write [] in it.")
    try:
        entries = json.loads(data, object_pairs_hook=_Entry)
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - MAX_SHOWN // 2, 0) :][:MAX_SHOWN]
        raise InputError(
            f"{path} is not JSON at line {error.lineno}, column {error.colno}, near "
            f"{' '.join(near.split())!r}: {error.msg}. JSON has no comments, no decimal commas "
            "and no comma after a last item."
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON in UTF-8: {error}.") from None
    return parse_corrections(entries)


def parse_corrections(entries: Any) -> list[Correction]:
    """The corrections in decoded JSON."""
    if not isinstance(entries, list):
        raise InputError(
            f'{CORRECTIONS} must be a list of entries, as in [{{"do": "drop", "track": 2}}].'
        )
    if len(entries) > MAX_ENTRIES:
        raise InputError(
            f"{CORRECTIONS} has {len(entries):,} entries; the limit is {MAX_ENTRIES:,}."
        )
    return [_correction(number, entry) for number, entry in enumerate(entries, 1)]


def as_entry(correction: Correction) -> dict[str, Any]:
    """A correction as the file holds it."""
    return {"do": correction.do, **{k: v for k, v in asdict(correction).items() if v is not None}}


def write_corrections(path: Path, corrections: Sequence[Correction]) -> None:
    """An entry to a line."""
    lines = ",\n ".join(json.dumps(as_entry(correction)) for correction in corrections)
    path.write_text(f"[{lines}]\n", encoding="utf-8")


class _Entry(dict[str, Any]):
    """Remembers keys that are given twice, of which a dictionary would keep only the last."""

    def __init__(self, pairs: Sequence[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated = [key for key, count in Counter(k for k, _ in pairs).items() if count > 1]


def _correction(number: int, entry: Any) -> Correction:
    do = None
    try:
        check_fields(entry, Kind('an entry, {"do": ...}', lambda value: isinstance(value, dict)))
        check_fields(dict(entry), {"do": _DO})
        do = entry["do"]
        needed = {field.name: field.default is MISSING for field in fields(KINDS[do])}
        if twice := getattr(entry, "repeated", ()):
            raise ValueError(f"{_quoted(twice[0])} is given twice")
        if unknown := sorted(entry.keys() - {"do", *needed}):
            raise ValueError(f"{_quoted(unknown[0])} is unknown; expected {', '.join(needed)}")
        given = {key: _plain(entry[key]) for key in needed if entry.get(key) is not None}
        check_fields(given, {k if needed[k] else f"{k}?": _FIELDS.get(k, _SECONDS) for k in needed})
        return KINDS[do](**{k: tuple(v) if type(v) is list else v for k, v in given.items()})
    except (ValueError, RecursionError) as error:
        raise CorrectionError(number, do, error) from None


def _plain(value: Any) -> Any:
    """`"Left"` is `"left"`, and `1.0`, as R and spreadsheets write it, is `1`."""
    if type(value) is list:
        return [*map(_plain, value)]
    if type(value) is float and value.is_integer():
        return int(value)
    return value.strip().lower() if type(value) is str else value


def _quoted(key: str) -> str:
    return json.dumps(key[:MAX_SHOWN])


def _between(low: float, high: float) -> Callable[[Any], bool]:
    return lambda value: NUMBER.holds(value) and low <= value <= high


def _list_of(holds: Callable[[Any], bool], length: int | None = None) -> Callable[[Any], bool]:
    return lambda v: type(v) is list and length in (None, len(v)) and all(map(holds, v))


_DO = Kind(f"one of {', '.join(KINDS)}", lambda value: TEXT.holds(value) and value in KINDS)
_SECONDS = Kind("seconds from 0, as a number such as 2.5", _between(0, MAX_SECONDS))
_IS_PIXEL = _between(-10 * MAX_SIDE_PX, 10 * MAX_SIDE_PX)  # A camera may pan far from its start.
_FIELDS = {
    "track": Kind("a track's number, such as 1", COUNT.holds),
    "tracks": Kind("track numbers, such as [1, 3]", _list_of(COUNT.holds)),
    "side": Kind('"left" or "right"', lambda value: value in SIDES),
    "marks": Kind("two pixels, [x1, y1, x2, y2]", _list_of(_IS_PIXEL, 4)),
    "metres": Kind("{:g} to {:g}".format(*METRES), _between(*METRES)),
}
