"""What real cameras and real background plates get wrong."""

import cv2
import numpy as np

from shapewalk.network.layout import CROP_HEIGHT, CROP_SIZE, CROP_WIDTH
from shapewalk.workflows.train_network.backdrops import Backdrops, random_shape
from shapewalk.workflows.train_network.layers import CENTRE, over

NO_PLATE_SHARE = 0.27
LINGERING_SHARE = 0.33  # Of plates: in a corridor or on a treadmill, the median keeps the walker.
NO_PLATE = np.zeros((CROP_HEIGHT, CROP_WIDTH, 4), np.uint8)


def flawed_plate(
    behind: np.ndarray, figure: np.ndarray, backdrops: Backdrops, rng: np.random.Generator
) -> np.ndarray:
    """A BGRA plate of the true background: misaligned, partly unknown, or still showing someone."""
    if rng.random() < NO_PLATE_SHARE:
        return NO_PLATE
    plate = behind.copy()
    slip = rng.choice([0, 0.4, 2.5], p=[0.5, 0.35, 0.15])
    if slip:  # Parallax slides the floor and the distance apart.
        shear, shift = rng.normal(0, slip / 40), rng.normal(0, slip, 2) * (1, 0.5)
        matrix = np.array([[1, shear, shift[0] - shear * CROP_HEIGHT / 2], [0, 1, shift[1]]])
        plate = cv2.warpAffine(plate, matrix, CROP_SIZE, borderMode=cv2.BORDER_REFLECT)
        plate = cv2.GaussianBlur(plate, (5, 3), rng.uniform(0.2, 0.5 + slip / 2))
    if rng.random() < 0.12:  # Something else has moved.
        cv2.copyTo(backdrops.piece(rng), random_shape(rng, CROP_SIZE), plate)
    known = np.full(plate.shape[:2], 255, np.uint8)
    kind = rng.random()
    if kind < LINGERING_SHARE:
        plate = _with_trace(plate, figure, rng)
    elif kind < LINGERING_SHARE + 0.05:  # Or they are left out, and what they hide was never seen.
        size = (rng.integers(1, 8), rng.integers(1, 30))
        known = ~cv2.dilate(cv2.inRange(figure[..., 3], 1, 255), np.ones(size, np.uint8))
        known[rng.integers(60, 2 * CROP_HEIGHT) :] = 255
    elif kind < LINGERING_SHARE + 0.14:
        left = rng.integers(-30, CROP_WIDTH)
        known[rng.integers(12) :, max(left, 0) : max(left + rng.integers(8, 70), 0)] = 0
    plate = cv2.convertScaleAbs(plate, alpha=rng.normal(1, 0.1 if rng.random() < 0.2 else 0.015))
    return cv2.merge([plate, known])


def _with_trace(plate: np.ndarray, figure: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The median of three other moments, in which the figure is nearer, or aside, or mid-step."""
    y, x = np.mgrid[:CROP_HEIGHT, :CROP_WIDTH].astype(np.float32) - CENTRE[::-1, None, None]
    growth, way = rng.laplace(0, 0.07), rng.laplace(0, (4, 2))
    moments = []
    for time, swing in rng.normal((rng.normal(), 0), (0.8, rng.uniform(0.1, 0.6)), (3, 2)):
        scale = np.exp(growth * time)
        source = np.dstack([x + swing * (y.clip(0) - 0.3 * abs(x)), y]) * scale + way * time
        moved = cv2.remap(figure, np.float32(source + CENTRE), None, cv2.INTER_LINEAR)
        moments.append(over(cv2.multiply(moved, (*[rng.normal(1, 0.08)] * 3, 1)), plate))
    first, second, third = moments
    return cv2.max(cv2.min(first, second), cv2.min(cv2.max(first, second), third))


def filmed(
    crop: np.ndarray, plate: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Both pictures after the same lens and exposure, each with its own noise and compression."""
    pair = np.vstack([crop, plate[..., :3]])
    blur = rng.choice([0, rng.uniform(0.3, 0.7), rng.uniform(0.7, 1.4)], p=[0.55, 0.32, 0.13])
    if blur:
        pair = cv2.GaussianBlur(pair, (5, 5), blur)
    if rng.random() < 0.15:  # Sharpening, with its halos
        pair = cv2.addWeighted(pair, 1.8, cv2.GaussianBlur(pair, (5, 5), 1.2), -0.8, 0)
    noise = rng.integers(0, 256, pair.shape, np.uint8)
    depth = rng.exponential(0.02)
    gain = rng.uniform(1.2, 1.7) if rng.random() < 0.04 else np.exp(rng.normal(-0.04, 0.11))
    gain = rng.uniform(0.3, 0.6) if rng.random() < 0.04 else gain
    pair = cv2.addWeighted(pair, gain, noise, depth, rng.normal(0, 10) - 128 * depth)
    if rng.random() < 0.09:
        pair = cv2.cvtColor(cv2.cvtColor(pair, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    if rng.random() < 0.4:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 97))]
        pair = cv2.imdecode(cv2.imencode(".jpg", pair, quality)[1], cv2.IMREAD_COLOR)
    return pair[:CROP_HEIGHT], cv2.merge([pair[CROP_HEIGHT:], plate[..., 3].copy()])
