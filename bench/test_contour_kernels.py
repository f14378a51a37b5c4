"""Stratified resampling and triangle pixel counts, beside their peers."""

import cv2
import numpy as np
import pytest

from shapewalk.kernels.resampling import stratified_resample
from shapewalk.kernels.triangles import triangle_pixel_counts

TRIANGLES = "10⁴ triangles of about 20 px on 640 × 480"


@pytest.mark.parametrize("count", [10**3, 10**4, 10**6])
@pytest.mark.parametrize("who", ["shapewalk", "particles"])
def test_stratified_resampling(compare, who, count):
    rng = np.random.default_rng(0)
    weights = rng.exponential(size=count)
    weights /= weights.sum()
    job = f"Stratified resampling, {count:,} weights"
    if who == "shapewalk":
        drawn = compare(job, who, lambda: stratified_resample(weights, rng=rng))
    else:
        peer = pytest.importorskip("particles.resampling")
        drawn = compare(job, who, lambda: peer.stratified(weights))
    assert np.abs(np.bincount(drawn, minlength=count) - count * weights).max() < 2


@pytest.fixture(scope="module")
def mask_and_triangles():
    rng = np.random.default_rng(0)
    mask = (cv2.resize(rng.random((48, 64)), (640, 480)) > 0.5).astype(np.uint8)
    centres = rng.uniform((21, 21), (619, 459), (10**4, 1, 2))
    return mask, centres + rng.uniform(-20, 20, (10**4, 3, 2))


def test_triangle_pixel_counts(compare, mask_and_triangles):
    counts = compare(TRIANGLES, "shapewalk", lambda: triangle_pixel_counts(*mask_and_triangles))
    compare.notes["mean pixels"] = round(counts.sum(axis=1).mean(), 1)
    assert counts.any()


def test_filling_each_triangle_with_opencv(compare, mask_and_triangles):
    mask, triangles = mask_and_triangles

    def count_each():
        counts = []
        for triangle in triangles.round().astype(np.int32, order="C"):
            x, y, width, height = cv2.boundingRect(triangle)
            inside = np.zeros((height, width), np.uint8)
            cv2.fillConvexPoly(inside, triangle - np.int32((x, y)), 1)
            ones = cv2.countNonZero(inside & mask[y : y + height, x : x + width])
            counts.append((cv2.countNonZero(inside) - ones, ones))
        return np.array(counts)

    counts = compare(TRIANGLES, "cv2.fillConvexPoly + countNonZero", count_each)
    compare.notes["mean pixels"] = round(counts.sum(axis=1).mean(), 1)  # It counts borders too.
    assert counts.any()
