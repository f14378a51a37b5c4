"""Pools a subject's passes, and compares their visits.

A pass differs from its visit's true mean by two kinds of error.

- Its own: its steps' scatter, and how passes truly vary. More passes shrink this. Its size is
  checked against how much the study's passes do differ.
- Shared: scale, lens, view and the joints' offsets, which are the rest of its standard error.
  What belongs to the person cancels between visits. What belongs to the view cancels as far as
  the views are alike. What belongs to the visit, such as clothes, never does.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from shapewalk.workflows.study.estimates import Estimate, ratio, weighted_mean
from shapewalk.workflows.study.measures import IS_LENGTH, MEASURES, Rows, curves_in, means_in

# How the variance that more steps don't shrink divides. `bench/study_repeats.py` checks them.
PERSON_SHARE, VIEW_SHARE, VISIT_SHARE, CLIP_SHARE = 0.35, 0.4, 0.1, 0.15
VIEW_REACH_DEG = 35  # Views this far apart share 60% of their error.
HARMONICS = np.arange(-5, 6)  # Enough to draw a bell that wide round a circle.

# How much one person's passes truly vary, until the study shows otherwise: in degrees or percent
# for these measures, and as a share of the value for the rest.
POINTS = ("_range", "_peak", "_lean", "_swing", "_landing", "_cv", "_symmetry", "stance", "support")
IN_POINTS = np.array([name.endswith(POINTS) for name, _ in MEASURES])
PASS_SD_POINTS, PASS_SD_SHARE = 1.0, 0.025
PRIOR_PASSES = 8  # What is expected of the scatter counts as much as this many passes.
STEPS_FREEDOM = 3  # The degrees of freedom that a short pass's steps give its own scatter.
LEAST_SE = 1e-4  # The tables' last decimal.


@dataclass(frozen=True, eq=False, kw_only=True)
class Pass:
    """One clip's subject. The first three arrays follow `MEASURES`, with NaN for a gap."""

    values: np.ndarray
    errors: np.ndarray
    scatter: np.ndarray  # The part of `errors` that more steps would shrink
    view: np.ndarray  # From `view_of`
    scaled_by_height: bool  # And not by a calibration, whose error is the visit's
    curves: np.ndarray  # (sides, angles, percent)
    curve_weights: np.ndarray  # (sides, angles)

    @classmethod
    def of(
        cls, summary: Rows, cycles: Rows, headings: np.ndarray, *, scaled_by_height: bool = True
    ) -> Self:
        """From the subject's rows of two tables, and their heading in each frame."""
        values, errors, scatter = means_in(summary)
        curves, curve_weights = curves_in(summary, cycles)
        return cls(
            values=values,
            errors=errors,
            scatter=scatter,
            view=view_of(headings),
            scaled_by_height=scaled_by_height,
            curves=curves,
            curve_weights=curve_weights,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Visit:
    """The weighted means of one subject's passes at one level, and the parts of their error."""

    values: np.ndarray
    passes: np.ndarray
    curves: np.ndarray
    own_variance: np.ndarray
    visit_variance: np.ndarray
    lasting: np.ndarray  # (causes, measures) the error from one SD of each cause that visits share
    misfit: np.ndarray  # The passes' scatter, scaled so that `freedom` is expected of it

    @property
    def freedom(self) -> np.ndarray:
        return np.maximum(self.passes - 1, 0)


@dataclass(frozen=True, eq=False)
class Subject:
    """`inflation` is how much more their passes vary than expected, as a ratio of variances."""

    visits: Mapping[str, Visit]
    inflation: np.ndarray
    freedom: np.ndarray

    def at(self, level: str) -> Estimate:
        return self._contrast({level: 1})

    def change(self, first: str, then: str) -> Estimate:
        return self._contrast({first: -1, then: 1})

    def _contrast(self, signs: Mapping[str, int]) -> Estimate:
        signed = [(sign, self.visits[level]) for level, sign in signs.items()]
        own = self.inflation * np.sum([visit.own_variance for _, visit in signed], axis=0)
        lasting = np.sum([sign * visit.lasting for sign, visit in signed], axis=0)
        variance = own + sum(visit.visit_variance for _, visit in signed) + _squared(lasting)
        values = np.sum([sign * visit.values for sign, visit in signed], axis=0)
        # Satterthwaite's rule: only the passes' own part is estimated from the data.
        freedom = self.freedom + STEPS_FREEDOM * sum(visit.passes for _, visit in signed)
        return Estimate(values, np.sqrt(variance), freedom * ratio(variance, own) ** 2)


def view_of(headings: np.ndarray) -> np.ndarray:
    """A unit vector whose product with another clip's says how alike their views are."""
    turns = np.radians(headings[np.isfinite(headings), None]) * HARMONICS
    bell = np.exp(-((HARMONICS * np.radians(VIEW_REACH_DEG)) ** 2) / 4)
    view = bell * (np.cos(turns) + np.sin(turns)).sum(axis=0)
    return view / np.linalg.norm(view)


def pool(passes: Mapping[str, Mapping[str, Sequence[Pass]]]) -> dict[str, Subject]:
    """From each subject's passes at each level.

    A subject's scatter is their own, drawn toward the others', and theirs toward what is expected.
    """
    visits = {
        name: {level: _visit(each) for level, each in levels.items()}
        for name, levels in passes.items()
    }
    scatters = np.array(
        [np.sum([(v.misfit, v.freedom) for v in own.values()], axis=0) for own in visits.values()]
    )
    subjects = {}
    for name, (misfit, freedom), (others_misfit, others_freedom) in zip(
        visits, scatters, scatters.sum(axis=0) - scatters, strict=True
    ):
        usual = (PRIOR_PASSES + others_misfit) / (PRIOR_PASSES + others_freedom)
        inflation = (PRIOR_PASSES * usual + misfit) / (PRIOR_PASSES + freedom)
        subjects[name] = Subject(visits[name], inflation, PRIOR_PASSES + freedom)
    return subjects


def _visit(passes: Sequence[Pass]) -> Visit:
    values = np.array([each.values for each in passes])
    given = np.isfinite(values)
    errors = np.fmax([each.errors for each in passes], LEAST_SE)
    scatter = np.nan_to_num([each.scatter for each in passes])
    shared = np.sqrt(np.maximum(errors**2 - scatter**2, 0))
    usual = np.nan_to_num(weighted_mean(np.abs(values), 1 / errors**2))
    varying = np.where(IN_POINTS, PASS_SD_POINTS, PASS_SD_SHARE * usual) ** 2
    own = scatter**2 + CLIP_SHARE * shared**2 + varying

    personal = PERSON_SHARE * ~(IS_LENGTH & [[not each.scaled_by_height] for each in passes])
    views = np.array([each.view for each in passes]).T[..., None]
    causes = shared * np.array(
        [
            np.sqrt(VISIT_SHARE + PERSON_SHARE - personal),
            np.sqrt(personal),
            *np.sqrt(VIEW_SHARE) * views * np.ones_like(personal),
        ]
    )
    weights = given / (errors**2 + varying)
    weights = np.nan_to_num(ratio(weights, weights.sum(axis=0)))
    means = weighted_mean(values, weights)
    pooled_causes = np.sum(weights * causes, axis=1)

    scattered = np.nansum(weights * (values - means) ** 2, axis=0)
    apart = _squared(causes - pooled_causes[:, None])
    expected = np.sum(weights * ((1 - weights) * own + apart), axis=0)
    count = given.sum(axis=0)
    return Visit(
        values=means,
        passes=count,
        curves=weighted_mean(
            np.array([each.curves for each in passes]),
            np.array([each.curve_weights for each in passes])[..., None],
        ),
        own_variance=np.sum(weights**2 * own, axis=0),
        visit_variance=pooled_causes[0] ** 2,
        lasting=pooled_causes[1:],
        misfit=np.where(count > 1, (count - 1) * ratio(scattered, expected), 0),
    )


def _squared(causes: np.ndarray) -> np.ndarray:
    return np.sum(causes**2, axis=0)
