import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import correlate, distance_transform_edt

import chamfer_oracles as oracle
from shapewalk import _core
from shapewalk.kernels import (
    chamfer_cost_map,
    edges_from_image,
    oriented_distance_transform,
    silhouette_from_mask,
)
from shapewalk.kernels.chamfer import point_costs

SEEDS = st.integers(0, 2**32 - 1)
DENSITIES = st.sampled_from([0.0, 0.002, 0.05, 0.5, 1.0])
BYTE = 1 / 255 + 1e-4  # Each point's cost is rounded to a byte, and so is the mean of each four.


def ellipse():
    return cv2.ellipse(np.zeros((70, 90), np.uint8), (45, 35), (36, 22), 25, 0, 360, 255, -1)


@given(SEEDS, st.integers(1, 40), st.integers(1, 200), DENSITIES)
def test_each_pixel_gets_a_nearest_edge(each_instruction_set, seed, height, width, density):
    rng = np.random.default_rng(seed)
    edges = rng.random((height, width)) < density
    edges[rng.integers(height), rng.integers(width)] = True
    # Each pixel's own number stands in for its orientation, to show which edge was chosen.
    numbers = np.arange(edges.size).reshape(edges.shape)
    field = oriented_distance_transform(edges, np.where(edges, numbers, np.nan))

    y, x = np.divmod(field.orientation.astype(int), width)
    rows, columns = np.indices(edges.shape)
    np.testing.assert_allclose(field.distance, distance_transform_edt(~edges), rtol=1e-6)
    np.testing.assert_allclose(field.distance, np.hypot(y - rows, x - columns), rtol=1e-6)
    assert edges[y, x].all()


@pytest.mark.parametrize("shape", [(3, 16384), (16384, 3)])
def test_the_longest_side_does_not_overflow(each_instruction_set, shape):
    for corner in (0, -1):
        edges = np.zeros(shape, bool)
        edges[corner, corner] = True
        field = oriented_distance_transform(edges, np.zeros(shape))
        np.testing.assert_allclose(field.distance, distance_transform_edt(~edges), rtol=1e-6)


def test_without_edges_everything_is_far_and_costs_one(each_instruction_set):
    field = oriented_distance_transform(np.zeros((5, 70)), np.zeros((5, 70)))
    assert np.isinf(field.distance).all()
    assert (chamfer_cost_map(field, [[1, 1]], [0.3]) == 1).all()


@given(SEEDS, st.integers(1, 24), st.integers(1, 280), st.sampled_from([1, 7, 19, 256, 300]))
def test_the_map_is_the_formula_at_binned_orientations(
    each_instruction_set, seed, height, width, count
):
    rng = np.random.default_rng(seed)
    field = oracle.random_field(rng, height, width, 0.03)
    points = rng.integers(0, (rng.integers(width) + 1, rng.integers(height) + 1), (count, 2))
    orientations = rng.integers(-64, 64, count) * np.pi / 32
    scale, weight, cutoff = rng.uniform(0.5, 3), rng.choice([0, 5, 20]), rng.uniform(2, 9)
    found = chamfer_cost_map(
        field, points, orientations, scale=scale, orientation_weight=weight, cutoff=cutoff
    )
    expected = oracle.cost_map(
        field, points, orientations, scale=scale, weight=weight, cutoff=cutoff
    )
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, atol=BYTE)


def test_a_curved_outline_is_within_two_hundredths_and_finds_itself(each_instruction_set):
    image = np.pad(ellipse(), ((20, 30), (40, 10)))
    field = oriented_distance_transform(*edges_from_image(image))
    silhouette = silhouette_from_mask(ellipse())
    for scale in (1.0, 2.0, 1.0):
        found = chamfer_cost_map(field, *silhouette, scale=scale)
        np.testing.assert_allclose(
            found, oracle.cost_map(field, *silhouette, scale=scale), atol=0.02
        )
    assert np.unravel_index(found.argmin(), found.shape) == (20, 40)
    assert found.min() < 0.1
    placed = np.add(silhouette.points, (40, 20))
    assert point_costs(field, placed, silhouette.orientations, 1).mean() < 0.1


def test_layout_and_type_do_not_matter():
    rng = np.random.default_rng(0)
    edges, orientation = rng.random((30, 40)) < 0.05, rng.uniform(0, 3, (30, 40))
    field = oriented_distance_transform(edges, orientation)
    expected = chamfer_cost_map(field, [[0, 1], [5, 2]], [0, 1])
    for other in (edges * 0.5, edges * 256, np.asfortranarray(edges), -edges.astype(np.int8)):
        strided = np.repeat(orientation, 2, axis=1)[:, ::2]
        field = pickle.loads(pickle.dumps(oriented_distance_transform(other, strided)))
        found = chamfer_cost_map(field, np.array([[0.0, 5], [1, 2]]).T, np.array([0, 1], np.uint8))
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("edges", "orientation", "named"),
    [
        (np.ones(4), np.ones(4), "edges"),
        (np.ones((0, 4)), np.ones((0, 4)), "edges"),
        (np.full((2, 2), np.nan), np.ones((2, 2)), "edges"),
        (np.ones((2, 2)), np.ones((2, 3)), "orientation"),
        (np.ones((2, 2)), np.full((2, 2), np.nan), "orientation"),
        (np.ones((2, 40)), np.full((2, 40), 1e300), "orientation"),
    ],
)
def test_a_bad_field_is_refused_by_name(edges, orientation, named):
    with pytest.raises(ValueError, match=f"^{named}"):
        oriented_distance_transform(edges, orientation)


@pytest.mark.parametrize(
    ("points", "orientations", "scale", "named"),
    [
        (np.empty((0, 2)), [], 1, "points"),
        ([[-1, 0]], [0], 1, "points"),
        ([[0.5, 0]], [0], 1, "points"),
        ([[1e30, 0]], [0], 1, "points"),
        ([[0, 8]], [0], 1, "points"),
        ([[0, 0]], [0, 1], 1, "orientations"),
        ([[0, 0]], [np.nan], 1, "orientations"),
        ([[0, 0]], [0], 0, "scale"),
        ([[0, 0]], [0], np.nan, "scale"),
    ],
)
def test_a_bad_silhouette_is_refused_by_name(points, orientations, scale, named):
    field = oriented_distance_transform(np.eye(8), np.zeros((8, 8)))
    with pytest.raises(ValueError, match=f"^{named}"):
        chamfer_cost_map(field, points, orientations, scale=scale)


def test_an_edge_between_equally_bright_colours_is_found():
    image = np.zeros((20, 20, 3), np.uint8)
    image[:10], image[10:] = (0, 0, 196), (0, 100, 0)
    edges, orientation = edges_from_image(image)
    assert edges[9:11].sum() == edges.sum() == 20
    np.testing.assert_allclose(orientation[edges], np.pi / 2)


def test_a_ring_has_two_borders_with_radial_normals():
    radius = np.hypot(*(np.indices((81, 81)) - 40))
    points, orientations = silhouette_from_mask((radius > 15) & (radius < 35), max_points=100)
    x, y = (points - 40).T
    assert len(points) == 100
    assert 20 < (np.hypot(x, y) < 20).sum() < 40
    assert np.abs(np.sin(orientations - np.arctan2(y, x))).max() < np.sin(np.radians(10))


@given(SEEDS, st.integers(1, 9), st.integers(1, 70), st.sampled_from([1, 3]))
def test_gradients_are_the_steepest_channels(each_instruction_set, seed, height, width, channels):
    image = np.random.default_rng(seed).choice([0, 90, 255], (height, width, channels))
    taps = [1, 4, 6, 4, 1], [-1, -2, 0, 2, 1]
    gx, gy = (
        (correlate(image, np.outer(*order)[..., None], mode="nearest") + 8) >> 4
        for order in (taps, taps[::-1])
    )
    steepest = (np.abs(gx) + np.abs(gy)).argmax(axis=2)[..., None]
    expected = [np.take_along_axis(slope, steepest, 2)[..., 0] for slope in (gx, gy)]
    np.testing.assert_array_equal(_core.chamfer.steepest_gradients(image), expected)
