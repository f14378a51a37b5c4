"""Crops that hold nobody: clutter, animals, moving shapes, and bits of people."""

import cv2
import numpy as np

from shapewalk.body.fabric import cloth_colour
from shapewalk.network.layout import CROP_HEIGHT, CROP_SIZE, CROP_WIDTH, PERSON_PX
from shapewalk.workflows.train_network.backdrops import Backdrops
from shapewalk.workflows.train_network.layers import CENTRE, over, placement, recoloured_layer
from shapewalk.workflows.train_network.sprites import Sprite


def nobody(
    sprite: Sprite, backdrops: Backdrops, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A crop, and what its plate shows."""
    kinds = {"scenery": 0.08, "thing": 0.29, "blob": 0.07, "fallen": 0.06, "bit": 0.09}
    kinds |= {"trace": 0.04, "beast": 0.21, "half": 0.16}
    kind, behind = rng.choice([*kinds], p=[*kinds.values()]), backdrops.scenery(rng)
    if kind == "scenery":
        return behind, behind
    if kind == "thing":
        crop, aside = backdrops.thing(rng)
        return crop, cv2.copyTo(aside if rng.random() < 0.5 else behind, _blob(rng), crop.copy())
    if kind == "blob":
        return cv2.copyTo(backdrops.thing(rng)[0], _blob(rng), behind.copy()), behind
    if kind == "beast":
        return _beast(sprite, behind, backdrops, rng), behind
    centre, scale, angle = CENTRE + rng.normal(0, 6, 2), rng.uniform(0.8, 1.2), 0.0
    if kind == "fallen":
        scale, angle = rng.uniform(0.7, 1.8), rng.uniform(1.4, 2 * np.pi - 1.4)
    elif kind == "half":  # From the head down to the hips or the knees, where arms pass for legs
        scale = rng.uniform(1.55, 2.3)
        centre[1] += (scale - 1) * PERSON_PX / 2
    elif kind == "bit" and rng.random() < 0.5:
        centre[0] = CENTRE[0] + rng.choice([-1, 1]) * rng.uniform(38, 60)
    elif kind == "bit":
        scale = rng.uniform(2.2, 4)
        centre += rng.uniform(-1, 1, 2) * (10, 35) * scale
    layer = recoloured_layer(sprite, placement(sprite, centre, scale, angle, rng), backdrops, rng)
    return (behind, over(layer, behind)) if kind == "trace" else (over(layer, behind), behind)


def _beast(
    sprite: Sprite, behind: np.ndarray, backdrops: Backdrops, rng: np.random.Generator
) -> np.ndarray:
    """A long body on one or two pairs of legs, which may be thin."""
    waist, reach = rng.uniform(45, 80), rng.uniform(24, 70)
    middle, image = CENTRE[0] + rng.normal(0, 0.35 * reach), behind
    limbs = np.zeros(CROP_SIZE[::-1], np.uint8)
    for _ in range(rng.integers(1, 3)):
        centre = np.array([middle + rng.uniform(-0.7, 0.7) * reach, waist])
        matrix = placement(sprite, centre, rng.uniform(0.8, 1.2), 0, rng)
        legs = recoloured_layer(sprite, matrix, backdrops, rng)
        legs[: int(waist)] = 0
        legs = cv2.erode(legs, np.ones((1, rng.integers(1, 6)), np.uint8))
        image, limbs = over(legs, image), limbs | cv2.inRange(legs[..., 3].copy(), 128, 255)
    depth = rng.uniform(15, 30)
    shape = ((middle, waist - 0.6 * depth), (2 * reach, 2 * depth), rng.normal(0, 15))
    body = cv2.ellipse(np.zeros(CROP_SIZE[::-1], np.uint8), shape, 255, -1)
    if rng.random() < 0.6:  # A neck, from either end
        root = np.array([middle + rng.choice([-0.8, 0.8]) * reach, waist - depth])
        tip = root + rng.normal((0, -20), (15, 20))
        cv2.line(body, root.astype(int), tip.astype(int), 255, int(rng.integers(8, 22)))
    coat = backdrops.piece(rng)
    if rng.random() < 0.6:  # One coat all over
        coat = cv2.addWeighted(coat, 0.3, np.full_like(coat, cloth_colour(rng) * 200), 0.7, 0)
        body |= limbs
    return cv2.copyTo(coat, body, image)


def _blob(rng: np.random.Generator) -> np.ndarray:
    """A ragged shape in the middle of the crop, of about a person's size or larger."""
    y, x = np.ogrid[:CROP_HEIGHT, :CROP_WIDTH]
    reach = np.hypot((x - CENTRE[0]) / rng.uniform(8, 60), (y - CENTRE[1]) / rng.uniform(30, 70))
    ragged = cv2.resize(rng.normal(0, rng.uniform(0.1, 0.6), (9, 9)), CROP_SIZE)
    return 255 * (reach + ragged < 1).astype(np.uint8)
