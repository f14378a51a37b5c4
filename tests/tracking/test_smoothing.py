import numpy as np
import pytest

from shapewalk.tracking.smoothing import CHUNK, local_mean, smoothed

TIMES = np.sort(np.random.default_rng(0).choice(3 * CHUNK, 5 * CHUNK // 2, replace=False)) / 30


def test_a_strides_swing_keeps_its_peak_and_loses_its_noise_across_chunks():
    swing = 30 * np.sin(2 * np.pi * TIMES)
    noisy = swing + np.random.default_rng(1).normal(0, 1, len(TIMES))
    result = smoothed(TIMES, noisy, np.ones_like(noisy), TIMES, 0.05)
    assert np.std(result - swing) < 0.75
    assert result @ swing / (swing @ swing) == pytest.approx(1, abs=0.01)


def test_one_wild_frame_is_passed_over():
    times, values = np.arange(30) / 30, np.zeros(30)
    values[15] = 40
    assert abs(smoothed(times, values, np.ones(30), times, 0.05)).max() < 2


def test_a_mean_beside_a_gap_ignores_the_far_side():
    means = local_mean(np.array([0.0, 8]), np.array([1.0, 5]), np.array([0.1, 4, 7.9]), 0.05)
    assert means.tolist() == [1, 3, 5]
