"""A batch's manifest: a table of clips, and what is known about each."""

import difflib
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from shapewalk.errors import InputError
from shapewalk.io.typed_tables import (
    TypedTable,
    is_blank,
    read_typed_table,
    typed_flag,
    typed_number,
    words_of,
)

COLUMN_NAMES = {
    "video": ("video", "file", "filename", "path", "clip", "videofile", "videopath"),
    "subject": ("subject", "subjectid", "participant", "participantid", "patient", "patientid"),
    "height": ("height", "stature"),
    "person": ("person", "track"),
    "start": ("start", "starttime"),
    "end": ("end", "endtime"),
    "slowmo": ("slowmo",),
    "fps": ("fps",),
    "rotate": ("rotate",),
    "mirror": ("mirror",),
    "at": ("at",),
    "focal": ("focal", "focallength"),
    "distance": ("distance",),
    "belt_speed": ("beltspeed",),
}
# A study's own columns may well look like these: `stance`, `at home`, `local`.
COMMON_WORDS = {"at", "distance", "focal"}
FORMS = {"at": "X,Y,SECONDS", "distance": "X1,Y1,X2,Y2,METRES"}
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 0.001, "min": 60.0}
UNITS = {  # By their letters alone, so that `km/h` is `kmh`.
    "height": {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254},
    "start": _SECONDS,
    "end": _SECONDS,
    "slowmo": {"x": 1.0},
    "rotate": {"deg": 1.0, "degrees": 1.0},
    "focal": {"mm": 1.0},
    "belt_speed": {"ms": 1.0, "mps": 1.0, "kmh": 1 / 3.6, "kph": 1 / 3.6, "mph": 0.44704},
}
SCALES = ("height", "belt_speed")  # Any word after one of these is taken for its unit.

Column = tuple[str | None, str]  # Which of `COLUMN_NAMES` a heading names, if any, and its unit.


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One clip. `labels` holds the cells of any further columns, by their headings."""

    video: str
    line: int = 0
    subject: str = ""
    height: float | None = None
    person: tuple[int, ...] = ()
    start: float | None = None
    end: float | None = None
    slowmo: float | None = None
    fps: float | None = None
    rotate: int | None = None
    mirror: bool | None = None
    at: tuple[float, float, float] | None = None
    focal: float | None = None
    distance: tuple[float, float, float, float, float] | None = None
    belt_speed: float | None = None
    labels: Mapping[str, str] = field(default_factory=dict)


def read_manifest(path: Path) -> list[Entry]:
    """The rows below the first that has a `video` heading, in the options' own units."""
    table = read_typed_table(path, "video", lambda heading: _column(heading)[0])
    entries = table.parsed(partial(_entry, table, _columns(table)))
    if not entries:
        raise InputError(f"{path} lists no videos.")
    return entries


def _column(heading: str) -> Column:
    words = words_of(heading)
    for count in range(min(len(words), 3), 0, -1):
        name, unit = "".join(words[:count]), "".join(words[count:])
        for column, names in COLUMN_NAMES.items():
            any_unit = column in SCALES and len(words) == count + 1
            if name in names and (any_unit or unit in ("", *UNITS.get(column, ()))):
                return column, unit
    return None, ""


def _columns(table: TypedTable) -> list[Column]:
    columns = [_column(heading) for heading in table.headings]
    named = Counter(c or heading for (c, _), heading in zip(columns, table.headings, strict=True))
    absent = {COLUMN_NAMES[name][0]: name for name in COLUMN_NAMES.keys() - named - COMMON_WORDS}
    for name in filter(None, named):
        if named[name] > 1:
            raise InputError(f"{table.path} has more than one column for {name!r}.")
        first, second = [*words_of(name), "", ""][:2]
        if name in COLUMN_NAMES or first == "weight":
            continue
        for typed in (first, first + second):
            for meant in difflib.get_close_matches(typed, absent, n=1, cutoff=0.8):
                raise InputError(
                    f"{table.path} has a column {name!r}; call it {absent[meant]!r} if it is "
                    "that, and otherwise something less like it."
                )
    return columns


def _entry(table: TypedTable, columns: list[Column], line: int, cells: list[str]) -> Entry:
    values: dict[str, Any] = {"labels": {}}
    for heading, (column, unit), cell in zip(table.headings, columns, cells, strict=True):
        if "\n" in cell and (column or cell.count(table.delimiter) >= len(cells) - 1):
            raise ValueError(f"the {heading} runs over several lines; a quote may be unclosed")
        if column is None:
            values["labels"] |= {heading: cell} if heading else {}
        elif column in ("video", "subject"):
            values[column] = cell
        elif not is_blank(cell):
            values[column] = _value(cell, column, unit, table.delimiter)
    if not values["video"] or "\0" in values["video"]:
        raise ValueError("it names no video")
    return Entry(line=line, **values)


def _value(cell: str, column: str, unit: str, delimiter: str) -> Any:
    if column == "person":
        return _track_numbers(cell)
    if column == "mirror":
        return typed_flag(cell, column)
    if column in FORMS:
        return _numbers(cell, column)
    value = _quantity(cell, column, unit, delimiter)
    if column == "rotate" and value not in (0, 90, 180, 270):
        raise ValueError(f"rotate is {cell!r}; expected 90, 180 or 270")
    return int(value) if column == "rotate" else value


def _track_numbers(cell: str) -> tuple[int, ...]:
    numbers = [re.fullmatch(r"0*([1-9]\d{0,8})([.,]0+)?", word) for word in cell.split()]
    if not all(numbers):
        raise ValueError(
            f"person is {cell!r}; expected a track number from the overlay, or several with "
            "spaces between (a name belongs under 'subject')"
        )
    return tuple(sorted({int(number[1]) for number in numbers if number}))


def _numbers(cell: str, column: str) -> tuple[float, ...]:
    """`320,240,2.5`, or with spaces or semicolons between, which allows decimal commas."""
    for separator in (r",?[;\s]+", r"[,;\s]+"):
        figures = re.split(separator, cell.strip("()[] "))
        if len(figures) == len(FORMS[column].split(",")):
            return tuple(typed_number(figure, column) for figure in figures)
    raise ValueError(
        f"{column} is {cell!r}; expected {FORMS[column]} in one cell "
        "(if the column means something else, give it another heading)"
    )


def _quantity(cell: str, column: str, unit: str, delimiter: str) -> float:
    """`1.75`, `1,75`, `175 cm`, or for a time `1:02.5`."""
    typed = re.fullmatch(r"\+?((?:\d+:){0,2})([\d.,]+(?:e[+-]?\d+)?)\s*([a-z/°]*)", cell.lower())
    is_time = column in ("start", "end")
    if not typed or (typed[1] and not is_time):
        raise ValueError(f"{column} is {cell!r}; expected a plain number, not negative, like 12.5")
    units = {"": 1.0, **UNITS.get(column, {})}
    if (unit := "".join(words_of(typed[3])) or unit) not in units:
        raise ValueError(f"{column} is in {unit!r}, which is not a unit that shapewalk knows")
    value = 0.0
    for figure in [*typed[1].split(":")[:-1], typed[2]]:
        value = 60 * value + typed_number(figure, column, delimiter if is_time else "")
    if not math.isfinite(value := value * (1 if typed[1] else units[unit])):
        raise ValueError(f"{column} is {cell!r}, which is too large")
    return round(value, 9)
