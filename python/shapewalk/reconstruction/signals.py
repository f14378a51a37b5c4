"""Signals along the first axis of an array."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

RATE = 30.0  # Samples a second. Every motion is fitted at this rate, whatever the video's.


@dataclass(frozen=True, eq=False, kw_only=True)
class Samples:
    """Arrays with a row for each sample. Slicing takes the same rows of each."""

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, **{name: array[rows] for name, array in self._arrays().items()})

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        whole = {n: np.concatenate([getattr(p, n) for p in parts]) for n in parts[0]._arrays()}
        return replace(parts[0], **whole)

    def _arrays(self) -> dict[str, np.ndarray]:
        return {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}


def smoothed(values: np.ndarray, sigma_s: float, weights: np.ndarray | None = None) -> np.ndarray:
    """A Gaussian mean of samples at `RATE`. `weights` must be positive."""
    weights = np.ones((len(values), *[1] * (values.ndim - 1))) if weights is None else weights
    top, bottom = (
        gaussian_filter1d(each, sigma_s * RATE, axis=0, mode="constant", truncate=3)
        for each in (values * weights, weights)
    )
    return top / bottom


def filled(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """With straight lines in place of NaN; 0 where there is no number at any time."""
    flat = values.reshape(len(values), -1).copy()
    known = np.isfinite(flat)
    for column in np.flatnonzero(~known.all(axis=0)):
        rows = known[:, column]
        flat[:, column] = np.interp(times, times[rows], flat[rows, column]) if rows.any() else 0
    return flat.reshape(values.shape)


def resampled(times: np.ndarray, values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """By a Catmull-Rom spline, which keeps a peak that straight lines would cut off."""
    if len(times) < 2:
        return values[np.zeros(at.shape, int)]
    first = (times.searchsorted(at) - 1).clip(0, len(times) - 2)
    each = (..., *[None] * (values.ndim - 1))
    slopes = np.gradient(values, axis=0) / np.gradient(times)[each]
    span = np.diff(times)[first][each]
    share = ((at - times[first])[each] / span).clip(0, 1)
    rise = values[first + 1] - values[first]
    bend = (1 - share) * (span * slopes[first] - rise) - share * (span * slopes[first + 1] - rise)
    return values[first] + share * (rise + (1 - share) * bend)


def nearest(times: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The index of the time that is nearest to each of `at`."""
    return np.searchsorted((times[1:] + times[:-1]) / 2, at)


def likeliest(evidence: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Viterbi's path through two states, from log odds for the second and against each change."""
    leads, lead = [], 0.0  # By how much the best path into the second state beats the other
    for odds, cost in zip(evidence.tolist(), costs.tolist(), strict=True):
        lead = min(max(lead, -cost), cost) + odds
        leads.append(lead)
    states = [leads[-1] > 0]
    for lead, cost in zip(leads[-2::-1], costs[:0:-1].tolist(), strict=True):
        states.append(lead > 0 if abs(lead) > cost else states[-1])
    return np.array(states[::-1])


def runs(wanted: np.ndarray) -> np.ndarray:
    """`(runs, 2)`: the first index of each run of true values, and the index after its last."""
    return np.flatnonzero(np.diff(wanted, prepend=False, append=False)).reshape(-1, 2)
