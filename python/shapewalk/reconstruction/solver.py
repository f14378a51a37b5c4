"""One Gauss-Newton step for points that move through time, and a few unknowns that do not.

No residual spans more than three samples, so the normal equations are banded, and the cost is
linear in the number of samples. The constants are eliminated by a Schur complement.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.linalg import cholesky_banded
from scipy.linalg.lapack import dtbtrs

VELOCITY, ACCELERATION = (-1, 1), (1, -2, 1)
DAMPING = 1e-2  # Holds what nothing else does, such as the place of the whole scene.


@dataclass(frozen=True, eq=False)
class Residuals:
    """`k` errors in each of `n` samples. Each depends on a weighted sum of its sample's points."""

    errors: np.ndarray  # (n, k)
    sds: np.ndarray | float  # Infinite where a residual does not apply
    sums: np.ndarray  # (k, points) the weights
    slopes: np.ndarray  # (n, k, 3) of an error, against its sum
    by_constants: np.ndarray | float = 0.0  # (n, k, constants) its slopes against those


@dataclass(frozen=True, eq=False)
class Changes:
    """The velocity or acceleration of `values`, which move as the points do, should be 0."""

    stencil: tuple[int, ...]
    values: np.ndarray  # (n, points, 3)
    sds: np.ndarray  # For each difference; infinite where it is free


@dataclass(frozen=True, eq=False)
class Prior:
    """Errors of the constants alone, in standard deviations, and their `(k, constants)` slopes."""

    errors: np.ndarray
    slopes: np.ndarray


class Step:
    """The change of the points and the constants that best shrinks these errors."""

    def __init__(self, residuals: list[Residuals], changes: list[Changes], prior: Prior) -> None:
        count, constants = len(residuals[0].errors), prior.slopes.shape[1]
        size = 3 * residuals[0].sums.shape[1]
        rows = _rows(residuals, size, constants)
        products = rows.mT @ rows
        # LAPACK's lower band: `band[sample, unknown, d]` couples an unknown with the d-th after it.
        band = np.zeros((count, size, 2 * size + 1))
        item = band.itemsize
        blocks = as_strided(band, (count, size, size), (band.strides[0], 2 * size * item, item))
        blocks[:] = products[:, :size, :size] * np.tri(size).T
        band[..., 0] += DAMPING
        border = products[:, :size, size:].copy()
        for change in changes:
            _add(change, band, border[..., -1])
        self._factor = cholesky_banded(
            band.reshape(count * size, -1).T, lower=True, overwrite_ab=True, check_finite=False
        )
        self._border = dtbtrs(self._factor, border.reshape(count * size, -1), "L")[0]
        own = np.column_stack([prior.slopes, prior.errors])
        reduced = (
            products[:, size:, size:].sum(axis=0) + own.T @ own - self._border.T @ self._border
        )
        self._shape = count, size // 3, 3
        self.covariance = np.linalg.inv(reduced[:-1, :-1])
        self.constants = -self.covariance @ reduced[:-1, -1]
        self.points = self._back(self._border @ np.r_[self.constants, 1])

    def response(self, constants: np.ndarray) -> np.ndarray:
        """How the points would move, if the constants were changed by this much."""
        return self._back(self._border[:, :-1] @ constants)

    def _back(self, forward: np.ndarray) -> np.ndarray:
        return -dtbtrs(self._factor, forward[:, None], "L", "T")[0].reshape(self._shape)


def _rows(residuals: list[Residuals], size: int, constants: int) -> np.ndarray:
    """`(n, errors, size + constants + 1)`: each error's slopes and then itself, over its SD."""
    count, total = len(residuals[0].errors), sum(len(each.sums) for each in residuals)
    rows, first = np.zeros((count, total, size + constants + 1)), 0
    for each in residuals:
        own = rows[:, first : (first := first + len(each.sums))]
        weights = np.broadcast_to(1 / each.sds, each.errors.shape)[..., None]
        errors, points = np.nonzero(each.sums)
        slopes = (weights * each.slopes)[:, errors] * each.sums[errors, points, None]
        own[:, errors[:, None], 3 * points[:, None] + np.arange(3)] = slopes
        own[..., size:-1] = weights * each.by_constants
        own[..., -1:] = weights * each.errors[..., None]
    return rows


def _add(change: Changes, band: np.ndarray, gradient: np.ndarray) -> None:
    errors = np.diff(change.values, len(change.stencil) - 1, axis=0)
    count, size = len(errors), band.shape[1]
    weights = np.broadcast_to(change.sds**-2.0, errors.shape).reshape(count, size)
    for early, first in enumerate(change.stencil):
        gradient[early : early + count] += first * weights * errors.reshape(count, size)
        for lag, second in enumerate(change.stencil[early:]):
            band[early : early + count, :, lag * size] += first * second * weights
