"""A body's polygons as a picture of part labels."""

from dataclasses import dataclass

import numpy as np

from shapewalk.body.anatomy import PART_NAMES
from shapewalk.results import Body


@dataclass(frozen=True, eq=False)
class Labels:
    """The piece of the picture that a body covers: 0, or 1 + the index into `PARTS`."""

    pixels: np.ndarray
    left: int
    top: int


def labels_of(body: Body, size: tuple[int, int]) -> Labels:
    """Label the pixels whose centres the parts cover, in a picture of this width and height."""
    points = np.vstack(list(body.parts.values()))
    left, top = np.clip(np.ceil(points.min(axis=0)), 0, size).astype(int).tolist()
    right, bottom = np.clip(np.ceil(points.max(axis=0)), 0, size).astype(int).tolist()
    pixels = np.zeros((bottom - top, right - left), np.uint8)
    for name, polygon in body.back_to_front():
        pixels[_inside(polygon - (left, top), pixels.shape)] = PART_NAMES.index(name) + 1
    return Labels(pixels, left, top)


def _inside(polygon: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Each edge winds the pixels to its right once, on the rows that it crosses.

    OpenCV's fill takes in every pixel that an edge touches, which fattens a limb by a pixel.
    """
    (x0, y0), (x1, y1) = polygon.T, np.roll(polygon, -1, axis=0).T
    rows = np.arange(shape[0])[:, None]
    row, edge = np.nonzero((y0 <= rows) != (y1 <= rows))
    x = x0[edge] + (row - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    winding = np.zeros((shape[0], shape[1] + 1), np.int8)
    column = np.clip(np.ceil(x), 0, shape[1]).astype(int)
    np.add.at(winding, (row, column), np.sign(y1 - y0)[edge].astype(np.int8))
    return winding.cumsum(axis=1, dtype=np.int8)[:, :-1] != 0
