"""What stands behind a training figure: pieces of photographs, and clutter made from them."""

from collections.abc import Sequence

import cv2
import numpy as np

from shapewalk.body.fabric import cloth_colour
from shapewalk.network.layout import CROP_HEIGHT, CROP_SIZE

COLLAGES, COLLAGE_PX = 120, 320


class Backdrops:
    """From photographs with nobody in them."""

    def __init__(self, photographs: Sequence[np.ndarray], rng: np.random.Generator) -> None:
        self.photographs = photographs
        self.collages: list[np.ndarray] = []
        self.collages = [self._collage(rng) for _ in range(COLLAGES)]

    def piece(self, rng: np.random.Generator, size: tuple[int, int] = CROP_SIZE) -> np.ndarray:
        """A random piece of a photograph or a collage, recoloured."""
        pictures = self.collages if self.collages and rng.random() < 0.2 else self.photographs
        picture = pictures[int(rng.integers(len(pictures)))]
        angle = rng.normal(0, 0.05) if rng.random() < 0.8 else rng.uniform(0, 7)
        centre = rng.uniform(0.1, 0.9, 2) * picture.shape[1::-1]
        return recoloured(cut(picture, centre, rng.uniform(0.7, 2.2), angle, size), rng)

    def scenery(self, rng: np.random.Generator) -> np.ndarray:
        """A crop's background, often with a plainer floor, and at times a wall or a curtain."""
        image = self._plain(rng) if rng.random() < 0.1 else self.piece(rng)
        if rng.random() < 0.4:
            horizon = rng.integers(CROP_HEIGHT)
            image[horizon:] = self._plain(rng)[horizon:]
        return image

    def thing(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The middle of a photograph, where its subject is, and the same place a little aside."""
        picture = self.photographs[int(rng.integers(len(self.photographs)))]
        centre = rng.normal(0.5, 0.15, 2) * picture.shape[1::-1]
        step = picture.shape[0] / CROP_HEIGHT * rng.uniform(0.25, 1)
        aside = centre + step * rng.normal(0, (15, 2))
        return cut(picture, centre, step, 0, CROP_SIZE), cut(picture, aside, step, 0, CROP_SIZE)

    def _plain(self, rng: np.random.Generator) -> np.ndarray:
        tone = rng.uniform(0, 235) + rng.normal(0, 10, 3)
        return cv2.transform(self.piece(rng), _tint(tone, rng.uniform(0.02, 0.5)))

    def _collage(self, rng: np.random.Generator) -> np.ndarray:
        """Overlapping boards, poles and blobs, like the walls, windows and trees of a street."""
        size = (COLLAGE_PX, COLLAGE_PX)
        image = self.piece(rng, size)
        for _ in range(rng.integers(15, 120)):
            mask = random_shape(rng, size)
            if rng.random() < 0.3:
                tint = _tint(255 * cloth_colour(rng), rng.uniform(0.1, 1))
                cv2.copyTo(cv2.transform(self.piece(rng, size), tint), mask, image)
            else:
                image[mask > 0] = np.clip(255 * cloth_colour(rng), 0, 255)
        grain = cv2.cvtColor(self.piece(rng, size), cv2.COLOR_BGR2GRAY)[..., None].repeat(3, 2)
        depth = rng.uniform(0, 0.4)
        return cv2.GaussianBlur(cv2.addWeighted(image, 1, grain, depth, -110 * depth), (3, 3), 0.7)


def random_shape(rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
    """A 0/255 mask of a box or an ellipse, most often upright."""
    mask = np.zeros(size[::-1], np.uint8)
    sides = np.exp(rng.uniform(np.log(2), np.log(0.6 * size[1]), 2))
    angle = rng.normal(0, 2) if rng.random() < 0.7 else rng.uniform(0, 180)
    box = (tuple(rng.random(2) * size), tuple(sides), angle)
    if rng.random() < 0.7:
        return cv2.fillConvexPoly(mask, cv2.boxPoints(box).astype(np.int32), 255)
    return cv2.ellipse(mask, box, 255, -1)


def cut(
    picture: np.ndarray, centre: np.ndarray, step: float, angle: float, size: tuple[int, int]
) -> np.ndarray:
    turn = step * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = np.column_stack([turn, centre - turn @ size / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, matrix, size, flags=flags, borderMode=cv2.BORDER_REFLECT)


def recoloured(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    mixing = np.eye(3)[rng.permutation(3)] if rng.random() < 0.2 else np.eye(3)
    mixing += rng.uniform(-0.4, 0.6) * (1 / 3 - mixing)
    mixing *= np.exp(rng.normal(-0.06, 0.18) + rng.normal(0, 0.06, (3, 1)))
    return cv2.transform(image, np.column_stack([mixing, np.full(3, rng.normal(0, 15))]))


def _tint(tone: np.ndarray, contrast: float) -> np.ndarray:
    return np.column_stack([contrast * np.eye(3), tone - 110 * contrast])
