"""Tables as a spreadsheet saves them or a person types them."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from shapewalk.errors import InputError

MAX_TABLE_BYTES = 2**26
MAX_TITLE_ROWS = 100  # Above the headings
DELIMITERS = ",;\t|"
BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
YES, NO = {"1", "yes", "y", "true", "x"}, {"0", "no", "n", "false"}


@dataclass(frozen=True)
class TypedTable:
    """The headings of a table, and the rows below them with their line numbers."""

    path: Path
    headings: list[str]
    rows: list[tuple[int, list[str]]]
    delimiter: str

    def parsed[Row](self, parse: Callable[[int, list[str]], Row]) -> list[Row]:
        """`parse` of each row's line number and cells, one a heading. It may raise ValueError."""
        parsed, width = [], len(self.headings)
        for line, cells in self.rows:
            try:
                if any(cells[width:]):
                    raise ValueError(
                        f"it has more cells than headings; quote any cell with {self.delimiter!r}"
                    )
                parsed.append(parse(line, [*cells, *[""] * width][:width]))
            except ValueError as error:
                raise InputError(f"{self.path}, line {line}: {error}.") from error
        return parsed


def read_typed_table(path: Path, key: str, column_of: Callable[[str], str | None]) -> TypedTable:
    """The table below the first row with a heading for which `column_of` gives `key`."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TABLE_BYTES + 1)
        if len(data) > MAX_TABLE_BYTES:
            raise InputError(f"{path} is over {MAX_TABLE_BYTES >> 20} MiB; split the table.")
        text, readings = data.decode("utf-8-sig"), []
        for delimiter in DELIMITERS:
            rows = _rows(text, delimiter)
            top = (cells for _, cells in islice(rows, MAX_TITLE_ROWS + 1))
            if headings := next((cells for cells in top if key in map(column_of, cells)), None):
                readings.append((headings, rows, delimiter))
        if not readings:
            raise InputError(f"{path} has no column headed {key!r}.")
        headings, rows, delimiter = max(readings, key=lambda reading: len(reading[0]))
        filled = [(line, cells) for line, cells in rows if _holds_data(cells, headings)]
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f'{path} is not CSV in UTF-8; save it as "CSV UTF-8".') from error
    return TypedTable(path, headings, filled, delimiter)


def words_of(heading: str) -> list[str]:
    """Its letters and digits, whatever their case and whatever parts them."""
    return re.findall(r"[^\W_]+", heading.casefold())


def is_blank(cell: str) -> bool:
    return cell.casefold() in BLANKS


def typed_number(cell: str, name: str, delimiter: str = "") -> float:
    """`1.75` or `1,75`. Between commas as `delimiter`, `1,200` could be either, and is refused."""
    text = cell.replace("−", "-")
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", text, re.I | re.A):
        raise ValueError(f"{name} is {cell!r}; expected a plain number, like 12.5")
    if delimiter == "," and re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the comma in {cell!r} may mark decimals or thousands; leave it out")
    if not math.isfinite(number := float(text.replace(",", "."))):
        raise ValueError(f"{name} is {cell!r}, which is too large")
    return number


def typed_flag(cell: str, name: str) -> bool:
    word = re.sub(r"[.,]0+$", "", cell.casefold())
    if word not in YES | NO:
        raise ValueError(f"{name} is {cell!r}; expected yes or no, or 1 or 0")
    return word in YES


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, [cell.strip(" \t\xa0\ufeff") for cell in cells]


def _holds_data(cells: list[str], headings: list[str]) -> bool:
    if not any(cells) or cells == headings:
        return False
    return not cells[0].startswith("# ") or Path(cells[0]).suffix[1:].isalnum()  # As `# 1.mp4`
