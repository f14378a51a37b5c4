"""`subjects.csv` and `changes.csv`: a row for each number, with no byte order mark."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shapewalk.io.tables import new_table
from shapewalk.view.wording import wording_of
from shapewalk.workflows.study.groups import Comparison
from shapewalk.workflows.study.measures import MEASURES

SUBJECT_COLUMNS = ("measure", "side", "mean", "se", "low", "high", "passes", "unit")
CHANGE_COLUMNS = ("subject", "measure", "side", "from", "to", "change", "low", "high")


def write_subjects(
    path: Path,
    subjects: Sequence[Comparison],
    by: str,
    groups: Mapping[str, Mapping[str, str]],
    length_unit: str,
) -> None:
    """`groups` maps the heading of a further column to each subject's cell in it."""
    labels = [f"{name}_label" if name in SUBJECT_COLUMNS else name for name in (by, *groups)]
    columns = ("subject", *labels, *SUBJECT_COLUMNS)
    units = [wording_of(name).plain_unit(length_unit) for name, _ in MEASURES]

    def rows() -> Iterator[tuple[Any, ...]]:
        for subject in subjects:
            for level, mean in subject.means.items():
                head = subject.name, level, *(cells[subject.name] for cells in groups.values())
                numbers = np.array([mean.values, mean.errors, *mean.interval]).T.tolist()
                for at in np.flatnonzero(np.isfinite(mean.values)):
                    yield *head, *MEASURES[at], *numbers[at], subject.counts[level][at], units[at]

    with new_table(path, columns) as table:
        table.write(dict(zip(columns, row, strict=True)) for row in rows())


def write_changes(path: Path, subjects: Sequence[Comparison], first: str) -> None:
    def rows() -> Iterator[tuple[Any, ...]]:
        for subject in subjects:
            for level, change in subject.changes.items():
                numbers = np.array([change.values, *change.interval]).T.tolist()
                for at in np.flatnonzero(np.isfinite(change.values)):
                    yield subject.name, *MEASURES[at], first, level, *numbers[at]

    with new_table(path, CHANGE_COLUMNS) as table:
        table.write(dict(zip(CHANGE_COLUMNS, row, strict=True)) for row in rows())
