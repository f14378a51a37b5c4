"""Slow, obvious versions of the chamfer kernels and of the template search."""

import numpy as np

from shapewalk.kernels import oriented_distance_transform

CELL = 4


def random_field(rng, height, width, density):
    edges = rng.random((height, width)) < density
    edges[rng.integers(height), rng.integers(width)] = True
    return oriented_distance_transform(edges, rng.uniform(0, np.pi, edges.shape))


def point_cost(field, orientation, scale=1.0, weight=20.0, cutoff=20 / 3):
    """Eq. 2 at every pixel, for a point of this orientation."""
    turn = field.orientation.astype(float) - orientation
    r = field.distance / scale + weight * np.tan(turn) ** 2
    return np.where(r < cutoff, 1 - (1 - (r / cutoff) ** 2) ** 3, 1)


def cost_map(field, points, orientations, **formula):
    columns, rows = field.distance.shape[::-1] - points.max(axis=0)
    return np.mean(
        [
            point_cost(field, orientation, **formula)[y : y + rows, x : x + columns]
            for (x, y), orientation in zip(points, orientations, strict=True)
        ],
        axis=0,
    )


def exhaustive_search(tables, points, bins, area, suppress, max_cost, outside, converters=None):
    """Eqs. 3 to 5 at every position, as (shape, summed cost, x, y), best first.

    `tables[i][bin]` holds a point's cost in frame `i` as a whole number up to 255. `converters`
    has, for each point, what it costs instead at each such number.
    """
    height, width = (-(-side // CELL) * CELL for side in tables[0][0].shape)
    pad = np.abs(points).max() + area + CELL
    tables = np.pad(tables, [(0, 0), (0, 0), (pad, pad), (pad, pad)], constant_values=outside)
    if converters is None:
        converters = np.broadcast_to(np.arange(256), (*bins.shape, 256))
    totals = np.zeros((len(points), height, width), int)
    for shape, frame in np.ndindex(points.shape[:2]):
        reach = 0 if frame == len(tables) // 2 else area
        rows, columns = height + 2 * reach, width + 2 * reach
        sums = sum(
            converter[tables[frame, bin, y:, x:][:rows, :columns]]
            for (x, y), bin, converter in zip(
                points[shape, frame] + pad - reach,
                bins[shape, frame],
                converters[shape, frame],
                strict=True,
            )
        )
        windows = np.lib.stride_tricks.sliding_window_view(sums, (2 * reach + 1,) * 2)
        totals[shape] += windows.min(axis=(2, 3))

    offers = []
    for row, column in np.ndindex(height // CELL, width // CELL):
        cell = totals[:, row * CELL :, column * CELL :][:, :CELL, :CELL]
        shape, y, x = np.unravel_index(cell.argmin(), cell.shape)
        if cell.min() <= max_cost * 255 * bins[0].size:
            offers.append((cell.min(), row, column, shape, column * CELL + x, row * CELL + y))
    kept = []
    for offer in sorted(offers):
        if all(max(abs(offer[1] - k[1]), abs(offer[2] - k[2])) > suppress // CELL for k in kept):
            kept.append(offer)
    return [(shape, total, x, y) for total, _, _, shape, x, y in kept]
