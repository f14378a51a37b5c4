"""Smooths forwards and backwards, by a weighted parabola through the frames around each one."""

from collections.abc import Iterator

import numpy as np

REACH = 4  # Standard deviations of the window
CHUNK = 64  # Frames at a time, so that time and memory stay linear
OUTLIER_SD = 2.5


def smoothed(
    times: np.ndarray,
    values: np.ndarray,
    spreads: np.ndarray,
    wanted: np.ndarray,
    width_s: float,
) -> np.ndarray:
    """`values` `(n, …)`, with standard deviations `spreads`, at the `wanted` times.

    Frequencies up to about `0.25 / width_s` pass. Values far from their neighbours count less.
    """
    flat, weights = values.reshape(len(times), -1), spreads.reshape(len(times), -1) ** -2.0
    surprise = (flat - _local_parabola(times, flat, weights, times, width_s)) ** 2 * weights
    weights = weights / (1 + surprise / OUTLIER_SD**2) ** 2
    result = _local_parabola(times, flat, weights, wanted, width_s)
    return result.reshape(len(wanted), *values.shape[1:])


def local_mean(
    times: np.ndarray, values: np.ndarray, wanted: np.ndarray, width_s: float
) -> np.ndarray:
    """The Gaussian-weighted mean of `values` `(n, …)` around each wanted time."""
    flat = values.reshape(len(times), -1)
    means = [
        window @ flat[near] / window.sum(axis=1, keepdims=True)
        for near, _, window in _windows(times, wanted, width_s)
    ]
    return np.concatenate(means).reshape(len(wanted), *values.shape[1:])


def _local_parabola(
    times: np.ndarray, values: np.ndarray, weights: np.ndarray, wanted: np.ndarray, width_s: float
) -> np.ndarray:
    results = []
    for near, offsets, window in _windows(times, wanted, width_s):
        powers = [window]
        for _ in range(4):
            powers.append(powers[-1] * offsets)
        w0, w1, w2, w3, w4 = np.array(powers) @ weights[near]
        v0, v1, v2 = np.array(powers[:3]) @ (weights[near] * values[near])
        # A faint pull toward no slope and no bend settles a window with too few frames.
        w2_, w4_ = w2 + 1e-3 * w0, w4 + 0.02 * w0
        c0, c1, c2 = w2_ * w4_ - w3 * w3, w2 * w3 - w1 * w4_, w1 * w3 - w2 * w2_
        results.append((c0 * v0 + c1 * v1 + c2 * v2) / (c0 * w0 + c1 * w1 + c2 * w2))
    return np.concatenate(results)


def _windows(
    times: np.ndarray, wanted: np.ndarray, width_s: float
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """For each chunk of wanted times: the frames near it, their offsets in widths, and weights."""
    for start in range(0, len(wanted), CHUNK):
        chunk = wanted[start : start + CHUNK]
        first, last = np.searchsorted(times, chunk[[0, -1]] + np.array([-1, 1]) * REACH * width_s)
        near = slice(max(first - 1, 0), last + 1)
        offsets = (times[near] - chunk[:, None]) / width_s
        squares = offsets**2 - (offsets**2).min(axis=1, keepdims=True)
        yield near, offsets, np.exp(-np.minimum(squares, 80) / 2) * (squares < 80)


def nearest(times: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The index of the time that is nearest to each wanted one."""
    return np.searchsorted((times[1:] + times[:-1]) / 2, wanted)
