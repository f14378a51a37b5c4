"""The compass operator of Ruzon and Tomasi: edges between distributions of colour."""

import cv2
import numpy as np

from shapewalk import _core
from shapewalk.scene.colour import quantise

RADIUS_PX, DIRECTIONS = 3, 6
DISC_PX, RAYLEIGH_SD_PX = 3.2, 1.2  # The furthest pixel that counts, and the heaviest
COLOUR_SCALE = 7.0  # In CIE Lab: colours much further apart than this are simply different.
_LAB_UNITS = np.array([100 / 255, 1, 1], np.float32)


def compass_edges(image: np.ndarray, columns: slice = slice(None)) -> np.ndarray:
    """For each BGR pixel, `(x, y)` along its edge, with the edge's strength, 0 to 1, as length.

    The strength is the earth mover's distance between the colours of two half discs, at the
    direction of the dividing line that makes it greatest. The palette comes from these `columns`.
    """
    padded = cv2.copyMakeBorder(image, *[RADIUS_PX] * 4, cv2.BORDER_REPLICATE)
    lab = cv2.cvtColor(padded, cv2.COLOR_BGR2Lab) * _LAB_UNITS
    colours, palette = quantise(
        lab, _core.contour.COMPASS_COLOURS, examples=lab[:, RADIUS_PX:-RADIUS_PX][:, columns]
    )
    ground = 1 - np.exp(-np.linalg.norm(palette[:, None] - palette, axis=2) / COLOUR_SCALE)
    angles = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
    distances = np.array(
        [_core.contour.compass_distances(colours, _halves(a), ground) for a in angles]
    )

    best = distances.argmax(axis=0)[None]
    before, peak, after = (
        np.take_along_axis(distances, (best + turn) % DIRECTIONS, 0)[0] for turn in (-1, 0, 1)
    )
    between = (after - before) / (2 * (2 * peak - before - after) + 1e-6)  # A parabola's top
    angle = (best[0] + between) * (np.pi / DIRECTIONS)
    return (np.dstack([np.cos(angle), np.sin(angle)]) * peak[..., None]).astype(np.float32)


def _halves(angle: float) -> np.ndarray:
    """Weights that sum to 1 on one side of a line at this angle, and to -1 on the other."""
    y, x = np.mgrid[-RADIUS_PX : RADIUS_PX + 1, -RADIUS_PX : RADIUS_PX + 1]
    radius, sd = np.hypot(x, y), RAYLEIGH_SD_PX
    rayleigh = radius * np.exp(-((radius / sd) ** 2) / 2) * (radius <= DISC_PX)
    weights = rayleigh * np.clip(2 * (y * np.cos(angle) - x * np.sin(angle)), -1, 1)
    return weights / weights.clip(min=0).sum()
