"""A batch's manifest: a table of clips, as a spreadsheet saves it or a person types it."""

import csv
import difflib
import io
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shapewalk.errors import InputError

MAX_MANIFEST_BYTES = 2**26  # Hundreds of thousands of clips.
DELIMITERS = ",;\t|"
BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
COLUMN_NAMES = {
    "video": ("video", "file", "filename", "path", "clip", "videofile", "videopath"),
    "subject": ("subject", "subjectid", "participant", "participantid", "patient", "patientid"),
    "height": ("height", "stature"),
    "person": ("person", "track"),
    "start": ("start", "starttime"),
    "end": ("end", "endtime"),
    "slowmo": ("slowmo",),
    "fps": ("fps",),
}
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 0.001, "min": 60.0}
UNITS = {
    "height": {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254},
    "start": _SECONDS,
    "end": _SECONDS,
    "slowmo": {"x": 1.0},
}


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
    labels: Mapping[str, str] = field(default_factory=dict)


def read_manifest(path: Path) -> list[Entry]:
    """The rows below the first that has a `video` heading. Heights are metres, times seconds."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MANIFEST_BYTES + 1)
        if len(data) > MAX_MANIFEST_BYTES:
            raise InputError(f"{path} is over {MAX_MANIFEST_BYTES >> 20} MiB; split the manifest.")
        headings, rows, delimiter = _table(data.decode("utf-8-sig"), path)
    except OSError as error:
        raise InputError(f"Can't read the manifest {path}: {error.strerror}.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f'{path} is not CSV in UTF-8; save it as "CSV UTF-8".') from error
    columns = _columns(headings, path)
    entries = []
    for line, cells in rows:
        if any(cells) and cells != headings and not _is_comment(cells):
            try:
                entries.append(_entry(headings, columns, cells, line, delimiter))
            except ValueError as error:
                raise InputError(f"{path}, line {line}: {error}.") from error
    if not entries:
        raise InputError(f"{path} lists no videos.")
    return entries


def _table(text: str, path: Path) -> tuple[list[str], list[tuple[int, list[str]]], str]:
    """The headings, the numbered rows below them, and the delimiter that splits them best."""
    tables = []
    for delimiter in DELIMITERS:
        rows = _rows(text, delimiter)
        for _, cells in rows:
            if any(_column(cell)[0] == "video" for cell in cells):
                tables.append((cells, list(rows), delimiter))
    if not tables:
        raise InputError(f"{path} has no column headed 'video'.")
    return max(tables, key=lambda table: len(table[0]))


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, [cell.strip(" \t\xa0\ufeff") for cell in cells]


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") and not Path(cells[0]).suffix[1:].isalnum()


def _column(heading: str) -> tuple[str | None, str]:
    """Which column a heading such as `Height (cm)` names, if any, and its unit."""
    words = re.findall(r"[^\W_]+", heading.casefold())
    for column, names in COLUMN_NAMES.items():
        if "".join(words) in names:
            return column, ""
        if "".join(words[:-1]) in names and (
            column == "height" or words[-1] in UNITS.get(column, ())
        ):
            return column, words[-1]
    return None, ""


def _columns(headings: list[str], path: Path) -> list[tuple[str | None, str]]:
    columns = [_column(heading) for heading in headings]
    named = [column or heading for (column, _), heading in zip(columns, headings, strict=True)]
    for name in filter(None, named):
        if named.count(name) > 1:
            raise InputError(f"{path} has more than one column for {name!r}.")
        if name not in COLUMN_NAMES and name.casefold().split()[0].strip("_") != "weight":
            absent = COLUMN_NAMES.keys() - {*named}
            word = re.split(r"[\W_]", name.casefold())[0]
            for meant in difflib.get_close_matches(word, absent, n=1, cutoff=0.8):
                raise InputError(
                    f"{path} has a column {name!r}; call it {meant!r} if it is that, "
                    "and otherwise something less like it."
                )
    return columns


def _entry(
    headings: list[str],
    columns: list[tuple[str | None, str]],
    cells: list[str],
    line: int,
    delimiter: str,
) -> Entry:
    values: dict[str, Any] = {"labels": {}}
    if any(cells[len(headings) :]):
        raise ValueError(f"it has more cells than headings; quote any cell with {delimiter!r}")
    for heading, (column, unit), cell in zip(headings, columns, cells, strict=False):
        if "\n" in cell and (column or cell.count(delimiter) >= len(headings) - 1):
            raise ValueError(f"the {heading} runs over several lines; a quote may be unclosed")
        if column in ("video", "subject"):
            values[column] = cell
        elif column is None:
            values["labels"] |= {heading: cell} if heading else {}
        elif cell.casefold() in BLANKS:
            continue
        elif column == "person":
            values[column] = _track_numbers(cell)
        else:
            values[column] = _quantity(cell, column, unit, delimiter)
    if not values.get("video") or "\0" in values["video"]:
        raise ValueError("it names no video")
    return Entry(line=line, **values)


def _track_numbers(cell: str) -> tuple[int, ...]:
    numbers = [re.fullmatch(r"0*([1-9]\d{0,8})([.,]0+)?", word) for word in cell.split()]
    if not all(numbers):
        raise ValueError(
            f"person is {cell!r}; expected a track number from the overlay, or several with "
            "spaces between (a name belongs under 'subject')"
        )
    return tuple(sorted({int(number[1]) for number in numbers if number}))


def _quantity(cell: str, column: str, unit: str, delimiter: str) -> float:
    """`1.75`, `1,75`, `175 cm`, or for a time `1:02.5`."""
    typed = re.fullmatch(r"\+?((?:\d+:){0,2})(\d*[.,]?\d*(?:e[+-]?\d+)?)\s*([a-z]*)", cell.lower())
    units = {"": 1.0, **UNITS.get(column, {})}
    is_time = column in ("start", "end")
    if not typed or not re.match(r"[.,]?\d", typed[2]) or (typed[1] and not is_time):
        raise ValueError(f"{column} is {cell!r}; expected a plain number, not negative, like 12.5")
    if (unit := typed[3] or unit) not in units:
        raise ValueError(f"{column} is in {unit!r}, which is not a unit that shapewalk knows")
    if is_time and delimiter == "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", typed[2]):
        raise ValueError(f"the comma in {cell!r} may mark decimals or thousands; leave it out")
    value = 0.0
    for figure in [*typed[1].split(":")[:-1], typed[2].replace(",", ".")]:
        value = 60 * value + float(figure)
    if not math.isfinite(value):
        raise ValueError(f"{column} is {cell!r}, which is too large")
    return round(value * (1 if typed[1] else units[unit]), 9)
