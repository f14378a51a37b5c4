"""Signals that are sampled unevenly, with NaN where nothing was seen."""

import numpy as np

BINS_PER_SIGMA = 4
KERNEL = np.exp(-0.5 * np.linspace(-3, 3, 6 * BINS_PER_SIGMA + 1) ** 2)


def smoothed(times: np.ndarray, values: np.ndarray, sigma_s: float) -> np.ndarray:
    """A Gaussian mean around each time; NaN where no value is near."""
    # Long gaps are closed up, so that the work follows the number of samples.
    gaps = np.minimum(np.diff(times, prepend=times[:1]) / sigma_s * BINS_PER_SIGMA, len(KERNEL))
    place, seen = np.cumsum(gaps), np.isfinite(values)
    bins, share = place.astype(int), place % 1

    def blurred(amounts: np.ndarray) -> np.ndarray:
        grid = np.bincount(np.r_[bins, bins + 1], np.r_[amounts * (1 - share), amounts * share])
        grid = np.convolve(grid, KERNEL)[len(KERNEL) // 2 :]
        return grid[bins] * (1 - share) + grid[bins + 1] * share

    return ratio(blurred(np.where(seen, values, 0)), blurred(seen * 1.0))


def filled(times: np.ndarray, values: np.ndarray, at: np.ndarray | None = None) -> np.ndarray:
    """The values at these times, or at their own, with straight lines across the gaps."""
    seen, at = np.isfinite(values), times if at is None else at
    return np.interp(at, times[seen], values[seen]) if seen.any() else np.full(len(at), np.nan)


def bridged(times: np.ndarray, values: np.ndarray, at: np.ndarray, gap_s: float) -> np.ndarray:
    """As `filled`, but NaN outside the values and in any gap longer than `gap_s`."""
    known = np.r_[-np.inf, times[np.isfinite(values)], np.inf]
    rounding_s = 1e-6
    before = known[np.searchsorted(known, at + rounding_s) - 1]
    after = known[np.searchsorted(known, at - rounding_s)]
    return np.where(after - before <= gap_s, filled(times, values, at), np.nan)


def stretches(times: np.ndarray, wanted: np.ndarray, gap_s: float) -> list[np.ndarray]:
    """The indices of the wanted samples, split wherever none comes for `gap_s`."""
    indices = np.flatnonzero(wanted)
    breaks = np.flatnonzero(np.diff(times[indices]) > gap_s) + 1
    return np.split(indices, breaks) if len(indices) else []


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`top / bottom`, and NaN where that is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def mean_seen(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """The mean of the numbers; NaN, with no warning, where there are none."""
    return ratio(np.nansum(values, axis), np.isfinite(values).sum(axis))


def median_seen(values: np.ndarray) -> float:
    """The median of the numbers; NaN, with no warning, if there are none."""
    seen = values[np.isfinite(values)]
    return float(np.median(seen)) if len(seen) else np.nan
