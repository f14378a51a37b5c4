"""Puts a sprite into a crop, and what may lie over or under it."""

from collections.abc import Sequence

import cv2
import numpy as np

from shapewalk.network.layout import CROP_HEIGHT, CROP_SIZE, CROP_WIDTH, PERSON_PX
from shapewalk.workflows.train_network.backdrops import Backdrops, random_shape
from shapewalk.workflows.train_network.sprites import Sprite

CENTRE = np.array([CROP_WIDTH - 1, CROP_HEIGHT - 1]) / 2


def placement(
    sprite: Sprite, centre: np.ndarray, scale: float, angle: float, rng: np.random.Generator
) -> np.ndarray:
    """From the sprite to the crop. Mirroring keeps near and far, so no label changes."""
    stretch = (rng.choice([-1, 1]) * np.exp(rng.normal(0, 0.06)), 1)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * stretch * scale * PERSON_PX / sprite.height
    return np.column_stack([linear, centre - linear @ sprite.centre])


def recoloured_layer(
    sprite: Sprite, matrix: np.ndarray, backdrops: Backdrops, rng: np.random.Generator
) -> np.ndarray:
    """The sprite in the crop, in other colours. A photograph's grain stands in for real cloth."""
    layer = cv2.warpAffine(sprite.picture, matrix, CROP_SIZE)
    mixing = np.eye(4)
    if rng.random() < 0.15:
        mixing[:3] = mixing[rng.permutation(3)]
    mixing[:3, :3] += rng.uniform(-0.3, 0.5) * (1 / 3 - mixing[:3, :3])
    mixing[:3, :3] *= np.exp(rng.normal(-0.08, 0.2) + rng.normal(0, 0.05, (3, 1)))
    mixing[:3, :3] *= rng.uniform(0.12, 0.5) if rng.random() < 0.08 else 1  # Against the light
    mixing[:3, 3] = rng.uniform(0, 0.12)
    layer = cv2.transform(layer, mixing)
    if rng.random() < 0.3:
        grain, depth = cv2.cvtColor(backdrops.piece(rng), cv2.COLOR_BGR2GRAY), rng.uniform(0.2, 1)
        grain = cv2.addWeighted(grain, depth, grain, 0, 128 - depth * cv2.mean(grain)[0])
        layer = cv2.multiply(layer, cv2.merge([*[grain] * 3, grain * 0 + 128]), scale=1 / 128)
    if rng.random() < 0.15:  # Motion blur
        layer = cv2.blur(layer, (rng.choice([3, 3, 5]), 1))
    elif rng.random() < 0.12:  # The feet move fastest.
        knees = rng.integers(70, 100)
        layer[knees:] = cv2.blur(layer[knees:], rng.choice([(3, 1), (5, 1), (5, 3), (3, 3)]))
    return layer


def bystander(
    others: Sequence[Sprite],
    centre: np.ndarray,
    scale: float,
    smallest: float,
    backdrops: Backdrops,
    rng: np.random.Generator,
) -> np.ndarray:
    other, size = others[int(rng.integers(len(others)))], rng.uniform(smallest, 1.05)
    # Always further from the middle than the person meant.
    aside = rng.choice([-1, 1]) * (abs(centre[0] - CENTRE[0]) + scale * rng.uniform(11, 42))
    at = np.array([CENTRE[0] + aside, centre[1] + (scale * size - 1) * 35 + rng.normal(0, 4)])
    return recoloured_layer(other, placement(other, at, scale * size, 0, rng), backdrops, rng)


def over(layer: np.ndarray, image: np.ndarray) -> np.ndarray:
    clear = cv2.cvtColor(~layer[..., 3], cv2.COLOR_GRAY2BGR)
    return cv2.add(cv2.multiply(image, clear, scale=1 / 255), layer[..., :3].copy())


def shadowed(
    image: np.ndarray, layer: np.ndarray, floor: float, rng: np.random.Generator
) -> np.ndarray:
    """The background with the figure's shadow on it, or its reflection in a polished floor."""
    kind = rng.random()
    if kind < 0.25:
        return image.copy()
    mirrored = kind > 0.94
    slant, drop = (0, -1) if mirrored else (rng.laplace(0, 0.7), rng.normal(0.05, 0.16))
    drop, floor = np.copysign(max(abs(drop), 0.05), drop), floor - rng.uniform(0, 2.5)
    matrix = np.array([[1, slant, -slant * floor], [0, drop, (1 - drop) * floor]])
    if kind > 0.88 and not mirrored:  # On a wall behind
        matrix = np.array([[1, 0, rng.normal(0, 12)], [0, 1, rng.normal(0, 4)]])
    cast = cv2.GaussianBlur(cv2.warpAffine(layer, matrix, CROP_SIZE), (5, 5), rng.uniform(0.4, 2))
    depth = rng.uniform(0.1, 0.95 if kind < 0.88 else 0.4)
    return over(cv2.multiply(cast, (*[depth * mirrored] * 3, depth)), image)


def obstacle(floor: float, rng: np.random.Generator) -> np.ndarray:
    """The mask of something in front of the person: grass round the feet, or any shape."""
    if rng.random() < 0.3:
        tops = floor - rng.uniform(0, 5) * rng.exponential(1, CROP_WIDTH)
        return 255 * (np.arange(CROP_HEIGHT)[:, None] > tops).astype(np.uint8)
    return random_shape(rng, CROP_SIZE) | random_shape(rng, CROP_SIZE)


def rails(rng: np.random.Generator) -> np.ndarray:
    """The mask of thin things in front: a walking frame, a treadmill's rail, a crutch, a racket."""
    mask = np.zeros(CROP_SIZE[::-1], np.uint8)
    for _ in range(rng.integers(1, 5)):
        start = CENTRE + rng.normal((0, 8), (20, 14))
        angle = rng.normal(rng.choice([0, np.pi / 2, np.pi]), 0.25)
        end = start + rng.uniform(25, 70) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(mask, start.astype(int), end.astype(int), 255, int(rng.integers(1, 4)))
    return mask


def beyond_picture(rng: np.random.Generator) -> tuple[slice, slice]:
    side, depth, whole = rng.integers(4), rng.random(), slice(None)
    if side < 2:
        cut = 1 + int(48 * depth)
        return whole, slice(cut) if side else slice(-cut, None)
    cut = 1 + int(64 * depth**2)
    return slice(cut) if side == 2 else slice(-cut, None), whole


def beyond_photograph(layer: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Where a photograph that was cut close around the person ends."""
    x, y, width, height = cv2.boundingRect(layer[..., 3].copy())
    left, top, right, bottom = rng.integers(4, 24, 4)
    outside = np.ones(CROP_SIZE[::-1], bool)
    outside[max(y - top, 0) : y + height + bottom, max(x - left, 0) : x + width + right] = False
    return outside
