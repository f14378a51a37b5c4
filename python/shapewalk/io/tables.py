"""CSV tables that open safely in a spreadsheet."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

DECIMALS = 4  # A tenth of a millisecond or millimetre.
FORMULA = re.compile(r"\s*[=+@]|\s*-(?![\d.]+(e-?\d+)?\Z)")  # A negative number is not one.


class TableWriter:
    """Appends rows, each a mapping from column to value. None and NaN are left empty."""

    def __init__(self, file: Any, columns: Sequence[str]) -> None:
        self._writer, self._columns = csv.writer(file), columns
        self._writer.writerow(map(_cell, columns))

    def write(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self._writer.writerows([_cell(row.get(name)) for name in self._columns] for row in rows)


@contextmanager
def new_table(path: Path, columns: Sequence[str], *, bom: bool = False) -> Iterator[TableWriter]:
    """A table to write. `bom` lets Excel read names with accents."""
    encoding = "utf-8-sig" if bom else "utf-8"
    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        yield TableWriter(file, columns)


def read_table(path: Path, *, as_written: bool = False) -> list[dict[str, str]]:
    """The rows of a table that a program wrote. `as_written` drops a formula's guard."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return (
        [{_bare(k): _bare(cell) for k, cell in row.items()} for row in rows] if as_written else rows
    )


def _bare(cell: str) -> str:
    return cell[1:] if cell and cell[0] == "'" and FORMULA.match(cell, 1) else cell


def _cell(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return round(float(value), DECIMALS) + 0.0 if math.isfinite(value) else None
    if isinstance(value, str) and FORMULA.match(value):
        return f"'{value}"
    return value
