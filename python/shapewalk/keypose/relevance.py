"""How much each patch of a template tells: §3.3 and eq. 6 of Dimitrijevic et al. (2006)."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from shapewalk.errors import InputError
from shapewalk.keypose.search import TABLE_LEVELS, PointTables
from shapewalk.keypose.templates import TemplateBank
from shapewalk.models import read_model, shipped, write_model

SIDE = 5  # Patches along each side of the square that a template stands in.
LEVELS = 8  # Histogram bins for a point's cost.
PRIOR_POINTS = 300  # Each patch's histogram starts as this many points of the whole template's.
SHAPE = (SIDE * SIDE, LEVELS)


class LabelledMatch(NamedTuple):
    """One match, as the number of its points at each level of cost in each patch."""

    heading: float
    counts: np.ndarray
    right: bool


@dataclass(frozen=True, eq=False)
class Relevance:
    """For each view, patch and level of cost, log(P(level | wrong) / P(level | right))."""

    headings: np.ndarray
    log_ratios: np.ndarray  # (views, patches, LEVELS)

    def cost(self, bank: TemplateBank, template: int, point_costs: np.ndarray) -> float:
        """Eq. 6, averaged over the silhouettes as in eq. 3."""
        ratios = self.log_ratios[self._nearest_view(bank.headings[template])]
        return float((patch_counts(bank, template, point_costs) * ratios).sum() / point_costs.size)

    def tables(self, bank: TemplateBank) -> PointTables:
        """Eq. 6 for the search, on the scale of `as_share`."""
        rising = np.maximum.accumulate(self.log_ratios, axis=-1).reshape(-1, LEVELS)
        costs = self.as_share(rising).repeat(TABLE_LEVELS // LEVELS, axis=1)
        views = self._nearest_view(bank.headings)[:, None, None]
        return PointTables(costs, views * SIDE * SIDE + _patches(bank.outlines))

    def as_share(self, cost: np.ndarray | float) -> np.ndarray:
        """From 0 for the lowest ratio to 1 for the highest."""
        return np.interp(cost, (self.log_ratios.min(), self.log_ratios.max()), (0, 1))

    def _nearest_view(self, headings: np.ndarray) -> np.ndarray:
        return np.cos(np.radians(np.subtract.outer(headings, self.headings))).argmax(axis=-1)

    @classmethod
    def learn(cls, examples: Sequence[LabelledMatch]) -> Self:
        """The ratios are made to rise with the cost: a better fit never counts against a match."""
        from scipy.optimize import isotonic_regression

        if len({example.right for example in examples}) < 2:
            raise InputError(
                "Relevance needs scenes in which some matches are right and some wrong."
            )
        headings = np.unique([example.heading for example in examples])
        counts = np.zeros((2, len(headings), *SHAPE))
        for heading, seen, right in examples:
            counts[int(right), np.searchsorted(headings, heading)] += seen
        overall = counts.sum(axis=(1, 2), keepdims=True) + 1
        counts += PRIOR_POINTS * overall / overall.sum(axis=-1, keepdims=True)
        wrong, right = counts / counts.sum(axis=-1, keepdims=True)
        log_ratios = np.log(wrong / right)
        for patch in np.ndindex(log_ratios.shape[:2]):
            weights = wrong[patch] + right[patch]
            log_ratios[patch] = isotonic_regression(log_ratios[patch], weights=weights).x
        return cls(headings, log_ratios)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_model(path, "relevance", {"headings": self.headings, "log_ratios": self.log_ratios})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        arrays = read_model(path, "relevance")
        headings, log_ratios = arrays["headings"], arrays["log_ratios"]
        if (
            headings.ndim != 1
            or not headings.size
            or log_ratios.shape != (headings.size, *SHAPE)
            or not all(a.dtype.kind == "f" and np.isfinite(a).all() for a in (headings, log_ratios))
        ):
            raise InputError(f"{path} is damaged: its ratios are out of shape or not finite.")
        return cls(headings, log_ratios)


def patch_counts(bank: TemplateBank, template: int, point_costs: np.ndarray) -> np.ndarray:
    """How many of a match's points fall at each level of cost in each patch."""
    level = np.minimum(point_costs * LEVELS, LEVELS - 1).astype(int)
    bins = _patches(bank.outlines[template]) * LEVELS + level
    return np.bincount(bins.ravel(), minlength=SIDE * SIDE * LEVELS).reshape(SHAPE)


def _patches(points: np.ndarray) -> np.ndarray:
    """Fig. 6a: the patch that each `(..., 2)` point of a template lies in."""
    cells = np.clip((points + 0.5) * SIDE, 0, SIDE - 1).astype(int)
    return cells[..., 1] * SIDE + cells[..., 0]


@cache
def shipped_relevance() -> Relevance:
    return Relevance.load(shipped("relevance"))
