import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chamfer_oracles as oracle
from shapewalk.kernels import oriented_distance_transform
from shapewalk.keypose.search import (
    BINS,
    COARSE_TO_FINE,
    NO_TABLES,
    TABLE_LEVELS,
    PointTables,
    ShapeSet,
)


def look_alikes(rng, count, silhouettes):
    """Two families of shapes, in each of which most points are shared."""
    family = np.arange(count) % 2
    points = rng.integers(-9, 10, (2, silhouettes, 12, 2))[family]
    points[:, :, :3] += rng.integers(-2, 3, (count, silhouettes, 3, 2))
    return points, rng.integers(0, BINS, (2, silhouettes, 12))[family]


@given(
    seed=st.integers(0, 2**32 - 1),
    size=st.tuples(st.integers(1, 40), st.integers(1, 90)),
    silhouettes=st.sampled_from([1, 3]),
    area=st.sampled_from([0, 2, 7]),
    max_cost=st.sampled_from([0.4321, 0.6543, 1.0]),
    converted=st.booleans(),
)
def test_safe_bounds_give_what_exhaustive_search_gives(
    each_instruction_set, seed, size, silhouettes, area, max_cost, converted
):
    rng = np.random.default_rng(seed)
    points, bins = look_alikes(rng, 6, silhouettes)
    rising = np.sort(rng.integers(0, 256, (3, TABLE_LEVELS)))
    table_of = rng.integers(0, 3, bins.shape)
    converters = rising.repeat(256 // TABLE_LEVELS, axis=1)[table_of] if converted else None
    shapes = ShapeSet(
        points,
        bins * np.pi / BINS,
        suppress=np.full((6, 2), 9),
        areas=area,
        scale=1.5,
        outside=0.6,
        tables=PointTables(rising / 255, table_of) if converted else NO_TABLES,
    )
    planes = [shapes.planes(oracle.random_field(rng, *size, 0.02)) for _ in range(silhouettes)]
    tables = [[frame.cost_map([[0, 0, bin]]) for bin in range(BINS)] for frame in planes]
    tables = np.rint(255 * np.array(tables)).astype(int)

    hits = shapes.search(planes, (0, 0, *size[::-1]), max_cost=max_cost, max_matches=999)
    sums = np.rint(hits.costs * 255 * bins[0].size)
    found = list(zip(hits.shapes, sums, *hits.places[:, silhouettes // 2].T, strict=True))
    assert found == oracle.exhaustive_search(
        tables, points, bins, area, 9, max_cost, 153, converters
    )


def test_the_first_matches_and_a_region_are_part_of_the_whole_answer():
    rng = np.random.default_rng(0)
    points, bins = look_alikes(rng, 6, 1)
    shapes = ShapeSet(points, bins * np.pi / BINS, suppress=np.zeros((6, 2)))
    planes = [shapes.planes(oracle.random_field(rng, 60, 80, 0.05))]

    def places(region, count):
        hits = shapes.search(planes, region, max_cost=0.7, max_matches=count)
        return hits.places[:, 0].tolist()

    everything = places((0, 0, 80, 60), 999)
    assert places((0, 0, 80, 60), 3) == everything[:3]
    inside = [[x, y] for x, y in everything if 20 <= x < 60 and 8 <= y < 40]
    assert inside
    assert places((20, 8, 60, 40), 999) == inside


def test_estimates_find_an_outline_in_dense_texture(each_instruction_set):
    rng = np.random.default_rng(0)
    turns = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    rings = np.arange(14, 22)[:, None, None, None] * np.c_[np.cos(turns), np.sin(turns)]
    shapes = ShapeSet(rings, np.tile(turns, (8, 1, 1)), suppress=np.full((8, 2), 9))
    y, x = np.indices((120, 300)) - np.array([70, 201])[:, None, None]
    off_ring = abs(np.hypot(x, y) - 19)
    edges = (off_ring < 0.5) | (off_ring > 3) & (rng.random(x.shape) < 0.3)
    normals = np.where(off_ring < 0.5, np.arctan2(y, x), rng.uniform(0, np.pi, x.shape))
    planes = [shapes.planes(oriented_distance_transform(edges, normals), COARSE_TO_FINE)]
    hits = shapes.search(
        planes, (0, 0, 300, 120), max_cost=0.6, max_matches=1, shortcuts=COARSE_TO_FINE
    )
    assert (hits.shapes.tolist(), hits.places.tolist()) == ([5], [[[201, 70]]])


def test_planes_made_for_smaller_shapes_are_refused():
    small, large = (
        ShapeSet(np.full((1, 1, 1, 2), reach), np.zeros((1, 1, 1)), suppress=np.ones((1, 2)))
        for reach in (1, 90)
    )
    planes = small.planes(oracle.random_field(np.random.default_rng(0), 9, 9, 0.1))
    with pytest.raises(ValueError, match="planes"):
        large.search([planes], (0, 0, 9, 9), max_cost=1, max_matches=1)
