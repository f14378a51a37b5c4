"""One training example: a sprite among clutter, as a camera and its plate would show it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from shapewalk.network.layout import (
    CROP_HEIGHT,
    CROP_SIZE,
    CROP_WIDTH,
    JOINT_COUNT,
    PERSON_PX,
)
from shapewalk.workflows.train_network.backdrops import Backdrops, random_shape
from shapewalk.workflows.train_network.flaws import filmed, flawed_plate
from shapewalk.workflows.train_network.sprites import MARGIN_PX, Sprite

CENTRE = np.array([CROP_WIDTH - 1, CROP_HEIGHT - 1]) / 2
NOBODY_SHARE = 0.15


class Example(NamedTuple):
    crop: np.ndarray
    plate: np.ndarray  # BGRA
    foreground: np.ndarray  # 0 to 255
    labels: np.ndarray  # At half the crop's resolution
    joints: np.ndarray  # NaN where unknown
    seen: np.ndarray
    heading: float
    person: bool


def random_example(
    sprite: Sprite, others: Sequence[Sprite], backdrops: Backdrops, rng: np.random.Generator
) -> Example:
    if rng.random() < NOBODY_SHARE:
        return _nobody(sprite, backdrops, rng)
    rough = rng.random() < 0.3
    centre = CENTRE + rng.normal(0, 1, 2) * ((8, 6) if rough else (3, 2))
    scale = np.exp(rng.normal(-0.02, 0.14) if rough else rng.normal(0, 0.045))
    matrix = _placement(sprite, centre, scale, rng.normal(0, 0.045), rng)
    layer = _dressed(sprite, matrix, backdrops, rng)
    behind = backdrops.scenery(rng)
    if rng.random() < 0.15:  # Clothes of nearly the background's colour
        shift = np.subtract(cv2.mean(layer, layer[..., 3].copy()), cv2.mean(behind))
        behind = cv2.add(behind, tuple(shift * rng.uniform(0.5, 1)))
    floor = centre[1] + scale * PERSON_PX / 2
    crop, foreground = _shadowed(behind, layer, floor, rng), layer[..., 3].copy()
    hidden = np.zeros_like(foreground)

    company = rng.choice(4, p=[0.72, 0.15, 0.06, 0.07])
    if rng.random() < 0.08:  # A companion at the far shoulder
        at = centre + np.array([rng.choice([-1, 1]) * rng.uniform(3, 16), rng.normal(-2, 3)])
        other, size = others[int(rng.integers(len(others)))], scale * rng.uniform(0.85, 1.08)
        crop = _over(_dressed(other, _placement(other, at, size, 0, rng), backdrops, rng), crop)
    for _ in range(company % 3):
        crop = _over(_bystander(others, centre, scale, 0.55, backdrops, rng), crop)
    crop = _over(layer, crop)
    if company == 3:
        passer = _bystander(others, centre, scale * 1.2, 0.85, backdrops, rng)
        crop, hidden = _over(passer, crop), passer[..., 3].copy()
    if rng.random() < 0.2:
        obstacle, mask = backdrops.piece(rng), _obstacle(floor, rng)
        crop, behind = cv2.copyTo(obstacle, mask, crop), cv2.copyTo(obstacle, mask, behind.copy())
        hidden |= mask
    crop, plate = filmed(crop, flawed_plate(behind, layer, backdrops, rng), rng)
    if rng.random() < 0.14:
        outside = _beyond_picture(rng)
        crop[outside], plate[outside], hidden[outside] = 0, 0, 255

    foreground = cv2.multiply(foreground, ~hidden, scale=1 / 255)
    halved = np.column_stack([matrix[:, :2] / 2, matrix[:, 2] / 2 - 0.25])
    size = (CROP_WIDTH // 2, CROP_HEIGHT // 2)
    labels = cv2.warpAffine(sprite.labels, halved, size, flags=cv2.INTER_NEAREST)
    labels[hidden[::2, ::2] > 127] = 0
    joints = sprite.joints @ matrix[:, :2].T + matrix[:, 2]
    x, y = np.clip(np.nan_to_num(joints), 0, np.subtract(CROP_SIZE, 1)).astype(int).T
    heading = sprite.heading if matrix[0, 0] > 0 else 180 - sprite.heading
    seen = (hidden[y, x] < 128) & ~sprite.covered
    return Example(crop, plate, foreground, labels, joints, seen, heading, person=True)


def _nobody(sprite: Sprite, backdrops: Backdrops, rng: np.random.Generator) -> Example:
    """Clutter, animals, moving shapes, bits of people, and the trace of one who has left."""
    kind = rng.choice(7, p=[0.12, 0.28, 0.12, 0.13, 0.15, 0.06, 0.14])
    crop = behind = backdrops.scenery(rng)
    centre, scale, angle = CENTRE + rng.normal(0, 6, 2), rng.uniform(0.8, 1.2), 0.0
    if kind == 3:
        scale, angle = rng.uniform(0.7, 1.8), rng.uniform(1.1, 2 * np.pi - 1.1)
    elif kind == 4 and rng.random() < 0.5:
        centre[0] = CENTRE[0] + rng.choice([-1, 1]) * rng.uniform(38, 60)
    elif kind == 4:
        scale = rng.uniform(1.8, 3.5)
        centre += rng.uniform(-1, 1, 2) * (10, 35) * scale
    layer = _dressed(sprite, _placement(sprite, centre, scale, angle, rng), backdrops, rng)
    if kind == 1 and backdrops.unpeopled:
        crop, then = backdrops.moving_thing(rng)
        behind = then if rng.random() < 0.6 else cv2.copyTo(behind, _blob(rng), crop.copy())
    elif kind == 2:
        crop = cv2.copyTo(backdrops.piece(rng), _blob(rng), behind.copy())
    elif kind in (3, 4):
        crop = _over(layer, behind)
    elif kind == 5:
        behind = _over(layer, behind)
    elif kind == 6:
        crop = _beast(sprite, behind, backdrops, rng)
    crop, plate = filmed(crop, flawed_plate(behind, np.zeros_like(layer), backdrops, rng), rng)
    if rng.random() < 0.14:
        outside = _beyond_picture(rng)
        crop[outside], plate[outside] = 0, 0
    empty, joints = np.zeros(crop.shape[:2], np.uint8), np.full((JOINT_COUNT, 2), np.nan)
    seen = np.zeros(JOINT_COUNT, bool)
    return Example(crop, plate, empty, empty[::2, ::2], joints, seen, 0.0, person=False)


def _beast(
    sprite: Sprite, behind: np.ndarray, backdrops: Backdrops, rng: np.random.Generator
) -> np.ndarray:
    """A long body on one or two pairs of legs, which may be thin."""
    waist, reach = rng.uniform(45, 80), rng.uniform(24, 70)
    middle, image = CENTRE[0] + rng.normal(0, 0.35 * reach), behind
    for _ in range(rng.integers(1, 3)):
        centre = np.array([middle + rng.uniform(-0.7, 0.7) * reach, waist])
        matrix = _placement(sprite, centre, rng.uniform(0.8, 1.2), 0, rng)
        legs = _dressed(sprite, matrix, backdrops, rng)
        legs[: int(waist)] = 0
        image = _over(cv2.erode(legs, np.ones((1, rng.integers(1, 6)), np.uint8)), image)
    depth = rng.uniform(15, 30)
    shape = ((middle, waist - 0.6 * depth), (2 * reach, 2 * depth), rng.normal(0, 15))
    body = cv2.ellipse(np.zeros(CROP_SIZE[::-1], np.uint8), shape, 255, -1)
    return cv2.copyTo(backdrops.scenery(rng), body, image)


def _placement(
    sprite: Sprite, centre: np.ndarray, scale: float, angle: float, rng: np.random.Generator
) -> np.ndarray:
    """From the sprite to the crop. Mirroring keeps near and far, so no label changes."""
    size = np.array(sprite.labels.shape[::-1])
    stretch = (rng.choice([-1, 1]) * np.exp(rng.normal(0, 0.05)), 1)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * stretch * scale * PERSON_PX / (size[1] - 2 * MARGIN_PX)
    return np.column_stack([linear, centre - linear @ (size - 1) / 2])


def _dressed(
    sprite: Sprite, matrix: np.ndarray, backdrops: Backdrops, rng: np.random.Generator
) -> np.ndarray:
    """The sprite in the crop, in other colours. A photograph's grain stands in for real cloth."""
    layer = cv2.warpAffine(sprite.picture, matrix, CROP_SIZE)
    mixing = np.eye(4)
    if rng.random() < 0.25:
        mixing[:3] = mixing[rng.permutation(3)]
    mixing[:3, :3] += rng.uniform(-0.1, 0.7) * (1 / 3 - mixing[:3, :3])
    mixing[:3, :3] *= np.exp(rng.normal(-0.05, 0.25) + rng.normal(0, 0.05, (3, 1)))
    mixing[:3, 3] = rng.uniform(0, 0.12)
    layer = cv2.transform(layer, mixing)
    if rng.random() < 0.6:
        grain, depth = cv2.cvtColor(backdrops.piece(rng), cv2.COLOR_BGR2GRAY), rng.uniform(0.2, 1)
        grain = cv2.addWeighted(grain, depth, grain, 0, 128 - depth * cv2.mean(grain)[0])
        layer = cv2.multiply(layer, cv2.merge([*[grain] * 3, grain * 0 + 128]), scale=1 / 128)
    if rng.random() < 0.15:  # Motion blur
        layer = cv2.blur(layer, (3, 1))
    return layer


def _bystander(
    others: Sequence[Sprite],
    centre: np.ndarray,
    scale: float,
    smallest: float,
    backdrops: Backdrops,
    rng: np.random.Generator,
) -> np.ndarray:
    other, size = others[int(rng.integers(len(others)))], rng.uniform(smallest, 1.05)
    # Always further from the middle than the person meant.
    aside = rng.choice([-1, 1]) * (abs(centre[0] - CENTRE[0]) + rng.uniform(9, 42))
    at = np.array([CENTRE[0] + aside, centre[1] + (scale * size - 1) * 35 + rng.normal(0, 4)])
    return _dressed(other, _placement(other, at, scale * size, 0, rng), backdrops, rng)


def _over(layer: np.ndarray, image: np.ndarray) -> np.ndarray:
    clear = cv2.cvtColor(~layer[..., 3], cv2.COLOR_GRAY2BGR)
    return cv2.add(cv2.multiply(image, clear, scale=1 / 255), layer[..., :3].copy())


def _shadowed(
    image: np.ndarray, layer: np.ndarray, floor: float, rng: np.random.Generator
) -> np.ndarray:
    """The background with the figure's shadow on it, or its reflection in a polished floor."""
    kind = rng.random()
    if kind < 0.25:
        return image.copy()
    mirrored = kind > 0.94
    slant, drop = (0, -1) if mirrored else (rng.normal(0, 0.7), rng.normal(0.03, 0.14))
    drop, floor = np.copysign(max(abs(drop), 0.05), drop), floor - rng.uniform(0, 2.5)
    matrix = np.array([[1, slant, -slant * floor], [0, drop, (1 - drop) * floor]])
    if kind > 0.88 and not mirrored:  # On a wall behind
        matrix = np.array([[1, 0, rng.normal(0, 12)], [0, 1, rng.normal(0, 4)]])
    cast = cv2.GaussianBlur(cv2.warpAffine(layer, matrix, CROP_SIZE), (5, 5), rng.uniform(0.4, 2))
    depth = rng.uniform(0.1, 0.75 if kind < 0.88 else 0.4)
    return _over(cv2.multiply(cast, (*[depth * mirrored] * 3, depth)), image)


def _obstacle(floor: float, rng: np.random.Generator) -> np.ndarray:
    """The mask of something in front of the person: grass round the feet, or any shape."""
    if rng.random() < 0.3:
        tops = floor - rng.uniform(0, 5) * rng.exponential(1, CROP_WIDTH)
        return 255 * (np.arange(CROP_HEIGHT)[:, None] > tops).astype(np.uint8)
    return random_shape(rng, CROP_SIZE) | random_shape(rng, CROP_SIZE)


def _blob(rng: np.random.Generator) -> np.ndarray:
    """A ragged shape in the middle of the crop, of about a person's size or larger."""
    y, x = np.ogrid[:CROP_HEIGHT, :CROP_WIDTH]
    reach = np.hypot((x - CENTRE[0]) / rng.uniform(8, 60), (y - CENTRE[1]) / rng.uniform(30, 70))
    ragged = cv2.resize(rng.normal(0, rng.uniform(0.1, 0.6), (9, 9)), CROP_SIZE)
    return 255 * (reach + ragged < 1).astype(np.uint8)


def _beyond_picture(rng: np.random.Generator) -> tuple[slice, slice]:
    side, depth, whole = rng.integers(4), rng.random(), slice(None)
    if side < 2:
        cut = 1 + int(48 * depth)
        return whole, slice(cut) if side else slice(-cut, None)
    cut = 1 + int(36 * depth**2)
    return slice(cut) if side == 2 else slice(-cut, None), whole
