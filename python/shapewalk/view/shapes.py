"""Pictures of a mesh's shapes: samples of the prior, and the steps of a sweep."""

from collections.abc import Sequence

import cv2
import numpy as np

from shapewalk.body.anatomy import PARTS
from shapewalk.contour.mesh import Mesh, as_complex, as_points
from shapewalk.contour.posterior import Posterior

TILE_PX, COLUMNS = (200, 300), 8
FRACTION_BITS = 4  # Of the coordinates that OpenCV draws with
ELLIPSE_SDS = 2.146  # Holds 90%


def draw_shapes(mesh: Mesh, shapes: np.ndarray) -> np.ndarray:
    """A sheet of `(n, landmarks, 2)` shapes, each aligned with the reference mesh (Fig. 4)."""
    tiles, reference = [], as_complex(mesh.reference)
    for shape in as_complex(shapes):
        aligned = np.polyval(np.polyfit(shape, reference, 1), shape)
        tile = np.full((*TILE_PX[::-1], 3), 255, np.uint8)
        _draw_triangles(tile, mesh, _framed(as_points(aligned), mesh.reference)[0])
        tiles.append(tile)
    return _sheet(tiles)


def draw_steps(image: np.ndarray, posterior: Posterior, *, count: int = COLUMNS) -> np.ndarray:
    """The mean so far, with each landmark's 90% ellipse, at `count` steps of a sweep (Fig. 8)."""
    if not posterior.steps:
        raise ValueError("posterior has no steps; expected a fit with record_steps=True")
    (corner,), scale = _framed(np.zeros((1, 2)), posterior.mean)
    behind = cv2.warpAffine(image, np.c_[scale * np.eye(2), corner], TILE_PX) // 2
    tiles = []
    for index in np.linspace(2, len(posterior.steps) - 1, count).round().astype(int):
        step, tile = posterior.steps[index], behind.copy()
        points = step.mean * scale + corner
        _draw_triangles(tile, posterior.mesh, points)
        circle = ELLIPSE_SDS * scale * as_points(np.exp(1j * np.linspace(0, 2 * np.pi, 24)))
        for point, variances, axes in zip(points, *np.linalg.eigh(step.covariances), strict=True):
            _draw_ring(tile, point + circle * np.sqrt(abs(variances)) @ axes.T, (255, 255, 255))
        tiles.append(tile)
    return _sheet(tiles)


def _framed(points: np.ndarray, whole: np.ndarray) -> tuple[np.ndarray, float]:
    """Points on a tile that shows `whole` with room around it, and the tile's scale."""
    scale = 0.8 * float((TILE_PX / np.ptp(whole, axis=0)).min())
    centre = (whole.min(axis=0) + whole.max(axis=0)) / 2
    return (points - centre) * scale + np.divide(TILE_PX, 2), scale


def _draw_triangles(tile: np.ndarray, mesh: Mesh, points: np.ndarray) -> None:
    for t in range(2, len(points)):
        _draw_ring(tile, points[[*mesh.parents[t, :2], t]], PARTS[mesh.part[t] % len(PARTS)].colour)


def _draw_ring(tile: np.ndarray, points: np.ndarray, colour: tuple[int, int, int]) -> None:
    fixed = (np.clip(points, -1e4, 1e4) * 2**FRACTION_BITS).astype(np.int32)
    cv2.polylines(tile, [fixed], True, colour, 1, cv2.LINE_AA, FRACTION_BITS)


def _sheet(tiles: Sequence[np.ndarray]) -> np.ndarray:
    tiles = [*tiles, *[np.full_like(tiles[0], 255)] * (-len(tiles) % COLUMNS)]
    return np.vstack([np.hstack(tiles[k : k + COLUMNS]) for k in range(0, len(tiles), COLUMNS)])
