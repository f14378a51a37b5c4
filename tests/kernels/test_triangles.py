from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk.kernels.triangles import MaskTable, triangle_pixel_counts

pytestmark = pytest.mark.usefixtures("each_instruction_set")


def oracle(mask, triangle):
    """Tests each centre, nudged right and a little down so that none lies on an edge."""
    y, x = np.indices(mask.shape)
    sides = []
    for (ax, ay), (bx, by) in zip(triangle, np.roll(triangle, -1, axis=0), strict=True):
        side = np.sign((bx - ax) * (y - ay) - (by - ay) * (x - ax))
        sides.append(np.where(side == 0, np.sign(ay - by) or np.sign(bx - ax), side))
    inside = np.abs(np.sum(sides, axis=0)) == 3
    return [int((inside & (mask == 0)).sum()), int((inside & (mask != 0)).sum())]


@given(st.integers(0, 2**32), st.integers(1, 70), st.integers(1, 40), st.sampled_from([0, 1, 4]))
def test_counts_equal_a_test_of_every_centre(seed, width, height, lattice):
    rng = np.random.default_rng(seed)
    mask = rng.integers(0, 2, (height, width), np.uint8) * 200
    triangles = rng.uniform(-0.3, 1.3, (19, 3, 2)) * (width, height)
    if lattice:
        triangles = np.round(triangles * lattice) / lattice
    expected = [oracle(mask, triangle) for triangle in triangles]
    assert triangle_pixel_counts(mask, triangles).tolist() == expected


@given(st.integers(0, 2**32), st.sampled_from([1, 3, 10**6]))
def test_a_fan_of_triangles_counts_each_pixel_once(seed, lattice):
    hub = np.random.default_rng(seed).integers(0, 30 * lattice, 2) / lattice
    rim = [(-1, -1), (31, -1), (31, 31), (-1, 31)]
    fan = [(hub, rim[k], rim[k - 1]) for k in range(4)]
    assert triangle_pixel_counts(np.eye(30), fan).sum(axis=0).tolist() == [870, 30]


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int32, np.float32])
def test_any_mask_type_and_layout_counts_alike(dtype):
    mask = np.random.default_rng(0).integers(0, 2, (50, 40))
    values = (mask * (0.25 if dtype is np.float32 else 256 if dtype is np.int32 else -1)).T
    triangle = np.array([(2, 3), (45, 9), (20, 38)])
    table = MaskTable(values.astype(dtype))
    assert triangle_pixel_counts(table, [triangle]).tolist() == [oracle(mask.T, triangle)]


def test_huge_flat_and_absent_triangles():
    huge, flat = [(-1e8, -1e8), (1e8, -1e8), (0, 1e8)], [(0, 0), (2, 2), (4, 4)]
    assert triangle_pixel_counts(np.ones((5, 6)), [huge, flat]).tolist() == [[0, 30], [0, 0]]
    assert triangle_pixel_counts(np.ones((5, 6)), np.empty((0, 3, 2))).shape == (0, 2)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e30, Fraction(1, 2)])
def test_bad_coordinates_are_named(bad):
    with pytest.raises((ValueError, TypeError), match="triangles"):
        triangle_pixel_counts(np.ones((5, 5)), [[(0, 0), (3, bad), (0, 3)]])


@pytest.mark.parametrize("mask", [np.ones((0, 4)), np.ones((4, 4, 3)), np.full((2, 2), np.nan)])
def test_bad_masks_are_named(mask):
    with pytest.raises(ValueError, match="mask"):
        MaskTable(mask)
