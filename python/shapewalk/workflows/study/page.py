"""Lays a study's numbers out for `study.html`: one file that needs no network and no script."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from shapewalk.gait.tables import ANGLES
from shapewalk.view.pages import render
from shapewalk.view.plots import Axis
from shapewalk.workflows.study.clips import Clip
from shapewalk.workflows.study.estimates import Estimate
from shapewalk.workflows.study.groups import Comparison
from shapewalk.workflows.study.measures import IS_LENGTH, MEASURES, Measure
from shapewalk.workflows.study.reference import Reference

DRAWN = ("hip", "knee", "ankle")


class Cell(NamedTuple):
    """None marks what is unknown, such as the interval of a group of one."""

    value: float | None
    low: float | None
    high: float | None

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low is not None and self.high is not None and self.low * self.high > 0


class Line(NamedTuple):
    measure: Measure
    reference: Sequence[float | None]
    means: Sequence[Cell]
    counts: Sequence[int]
    changes: Sequence[Cell]


def study_page(
    *,
    by: str,
    levels: Sequence[str],
    clips: Sequence[Clip],
    subjects: Sequence[Comparison],
    groups: Sequence[Comparison],
    reference: Reference,
    length_unit: str,
) -> str:
    """Every plot of an angle has the same axis, so that subjects can be compared by eye."""
    curves = np.array([curve for subject in subjects for curve in subject.curves.values()])
    axes = {}
    for index in map(ANGLES.index, DRAWN):
        mean, sd = reference.curves[:, index]
        axes[index] = Axis.around(ANGLES[index], curves[:, :, index], mean - sd, mean + sd)
    usual = np.where(IS_LENGTH & (length_unit != reference.length_unit), np.nan, reference.measures)

    def lines(shown: Comparison) -> Iterator[Line]:
        means, changes = (
            [_cells(each) for each in part.values()] for part in (shown.means, shown.changes)
        )
        for at, (measure, spread) in enumerate(zip(MEASURES, _known(usual), strict=True)):
            if any(each[at].value is not None for each in means):
                counts = [int(each[at]) for each in shown.counts.values()]
                yield Line(
                    measure, spread, [m[at] for m in means], counts, [c[at] for c in changes]
                )

    return render(
        "study.html",
        by=by,
        levels=levels,
        clips=clips,
        subjects=[(subject, list(lines(subject))) for subject in subjects],
        groups=[(group, list(lines(group))) for group in groups],
        reference=reference,
        axes=axes,
        length_unit=length_unit,
        version=version("shapewalk"),
    )


def _cells(estimate: Estimate) -> list[Cell]:
    return [Cell(*row) for row in _known(np.array([estimate.values, *estimate.interval]))]


def _known(columns: np.ndarray) -> list[list[Any]]:
    return np.where(np.isfinite(columns), columns.astype(object), None).T.tolist()
