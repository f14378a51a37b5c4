"""Means and their intervals, over arrays in which NaN marks what was not measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

UPPER = 0.975  # Of a 95% interval.


@dataclass(frozen=True, eq=False)
class Estimate:
    """Values that follow `MEASURES`, with their standard errors and degrees of freedom."""

    values: np.ndarray
    errors: np.ndarray
    freedom: np.ndarray

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """The 95% interval."""
        reach = stdtrit(self.freedom, UPPER) * self.errors
        return self.values - reach, self.values + reach


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """NaN where `below` is not positive."""
    return above / np.where(below > 0, below, np.nan)


def weighted_mean(values: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Along the first axis, of the values that are known."""
    used = np.where(np.isfinite(values), weights, 0)
    return ratio(np.nansum(used * values, axis=0), used.sum(axis=0))


def mean_and_sd(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the first axis, of the values that are known."""
    mean, count = weighted_mean(values), np.isfinite(values).sum(axis=0)
    return mean, np.sqrt(ratio(np.nansum((values - mean) ** 2, axis=0), count - 1))


def mean_of_subjects(subjects: Sequence[Estimate]) -> Estimate:
    """Student's interval. Each subject counts once, however well they were measured.

    A few subjects may agree by chance, so it is never narrower than their own errors allow.
    """
    values, errors = np.array([(each.values, each.errors) for each in subjects]).swapaxes(0, 1)
    (mean, sd), count = mean_and_sd(values), np.isfinite(values).sum(axis=0)
    measuring_sd = np.sqrt(weighted_mean(errors**2, np.isfinite(values)))
    least_sd = measuring_sd * ndtri(UPPER) / stdtrit(count - 1, UPPER)
    return Estimate(mean, ratio(np.maximum(sd, least_sd), np.sqrt(count)), count - 1)


def difference(first: Estimate, then: Estimate) -> Estimate:
    """Welch's interval, for the means of different people."""
    variance = first.errors**2 + then.errors**2
    doubt = sum(ratio(each.errors**4, each.freedom) for each in (first, then))
    return Estimate(then.values - first.values, np.sqrt(variance), ratio(variance**2, doubt))
