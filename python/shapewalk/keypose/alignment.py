"""Moves outlines onto a picture's edges, to a fraction of a pixel.

Points are complex numbers here, so that a pose is `point * turn + shift`.
"""

import cv2
import numpy as np

REACH = 3  # Samples to either side of the outline, among which its edge is sought.
FULL_CONTRAST = 25.0  # Grey levels across two samples. A fainter edge counts for less.
DAMPING = 1e-3  # Holds what the shape leaves open, such as the angle of a disc.
TOLERANCE = 2.5  # In spacings of the samples across an edge: one further off is ignored.
LAST_ROUNDS_PX = (1, 1.5), (1, 1.0)  # Their spacing and tolerance


def as_complex(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1]


def as_pairs(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], axis=-1)


def align(
    image: np.ndarray,
    points: np.ndarray,
    normals: np.ndarray,
    turns: np.ndarray,
    shifts: np.ndarray,
    *,
    error_px: int,
    free: tuple[bool, bool],
) -> tuple[np.ndarray, np.ndarray]:
    """Better `turns` and `shifts`, one for each row of `points`, by point-to-line least squares.

    The poses may start about `error_px` off. `free` says whether scale and angle may change.
    """
    spacings = [error_px >> halvings for halvings in range(error_px.bit_length())]
    for spacing, tolerance in [*((each, TOLERANCE * each) for each in spacings), *LAST_ROUNDS_PX]:
        arms = points * turns[:, None]
        across = normals * (turns / np.abs(turns))[:, None]
        offsets, strengths = _edges_across(image, arms + shifts[:, None], across * spacing)
        offsets *= spacing
        radius = np.abs(arms).max(axis=1)
        lever = arms.conj() * across / radius[:, None]
        slopes = np.stack([across.real, across.imag, lever.real * free[0], lever.imag * free[1]], 1)
        errors = offsets / 2  # Lenient at first, since the whole outline may be off.
        for _ in range(2):
            weights = strengths * np.maximum(1 - (errors / tolerance) ** 2, 0) ** 2
            weighted = slopes * weights[:, None]
            normal = weighted @ slopes.swapaxes(1, 2) + DAMPING * points.shape[1] * np.eye(4)
            step = np.linalg.solve(normal, weighted @ offsets[..., None])
            errors = offsets - (slopes * step).sum(axis=1)
        x, y, growth, turn = step[..., 0].T
        turns, shifts = turns * np.exp((growth + 1j * turn) / radius), shifts + x + 1j * y
    return turns, shifts


def _edges_across(
    image: np.ndarray, places: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How many steps from each place the likeliest edge lies, and how clear it is, from 0 to 1."""
    counts = np.arange(-REACH - 2, REACH + 3, dtype=np.float32)[:, None, None]
    at = places.astype(np.complex64) + counts * steps.astype(np.complex64)
    grid = at.view(np.float32).reshape(-1, places.shape[1], 2)
    samples = cv2.remap(image, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    samples = samples.reshape(*at.shape, -1).astype(np.float32)
    changes = samples[2:] - samples[:-2]
    slopes = np.sqrt(np.einsum("...c,...c->...", changes, changes))
    left, middle, right = slopes[:-2], slopes[1:-1], slopes[2:]
    peaks = np.minimum(middle, FULL_CONTRAST) * ((middle > left) & (middle >= right))
    best = (peaks / (1 + np.abs(counts[2:-2]))).argmax(axis=0)
    chosen = best, *np.indices(best.shape, sparse=True)
    left, middle, right = left[chosen], middle[chosen], right[chosen]
    between = (right - left) / np.maximum(2 * (2 * middle - left - right), 1e-6)
    height, width = image.shape[:2]
    inside = (np.abs(places.real - (width - 1) / 2) < width / 2 - 2) & (
        np.abs(places.imag - (height - 1) / 2) < height / 2 - 2
    )
    return best - REACH + between.clip(-0.5, 0.5), inside * peaks[chosen] / FULL_CONTRAST
