"""Colour models: a palette, skin and hair, and a person's own colours."""

import os
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Self

import cv2
import numpy as np

from shapewalk.arguments import Box, finite
from shapewalk.errors import InputError
from shapewalk.models import read_model, shipped, write_model

PALETTE_EXAMPLES, PALETTE_ROUNDS = 1500, 5
SKIN_LEVELS, MAX_COMPONENTS = 32, 256  # The levels are those of each channel in the look-up table.
BANDS, COLOUR_LEVELS = 8, 12  # Clothes change with height, so each band has its own histograms.
PSEUDO_SHARE = 1e-3  # Of a histogram, for each colour: an unseen one is no proof.
BAND_SHARING, COLOUR_SHARING = 0.4, 0.15  # Of a count, that goes to each neighbour
SURROUND = 0.3  # In heights, on each side of a box: where the background's colours are learned
MIDDLE_LOG_ODDS = (0, 0.3), (2, -3)  # Heights from a box's middle, and a first guess there
OUTSIDE_LOG_ODDS, PROJECTION_ROUNDS = -8, 3
PROJECTION_BLUR, LEAST_BLUR_PX = 1 / 150, 0.5  # In heights, and in pixels
LEAST_COLOUR_LOG_ODDS = 0.75  # A colour that tells nothing is background, as most of a box is.


def quantise(
    image: np.ndarray, count: int, *, examples: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's index into a palette of `count` colours, by k-means, and the palette."""

    def nearest(pixels: np.ndarray) -> np.ndarray:
        return ((palette**2).sum(axis=1) / 2 - pixels @ palette.T).argmin(axis=-1)

    pixels = (image if examples is None else examples).reshape(-1, 3)
    pixels = pixels[:: len(pixels) // PALETTE_EXAMPLES + 1].astype(np.float32)
    palette, gaps = np.empty((count, 3), np.float32), ((pixels - pixels.mean(axis=0)) ** 2).sum(1)
    for index in range(count):  # Starting far apart keeps rare colours, and needs no chance.
        palette[index] = pixels[gaps.argmax()]
        gaps = np.minimum(gaps, ((pixels - palette[index]) ** 2).sum(axis=1))
    for _ in range(PALETTE_ROUNDS):
        members = np.eye(count, dtype=np.float32)[nearest(pixels)]
        palette = (members.T @ pixels + palette) / (members.sum(axis=0)[:, None] + 1)
    return nearest(image.astype(np.float32)).astype(np.uint8), palette


class SkinModel:
    """Gaussian mixtures over BGR for skin, hair and the rest; the heavier side claims a colour.

    `arrays` holds each component's `weights`, `means`, `covariances` and `is_skin`.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        count = len(finite(arrays["weights"], "weights", (None,)))
        if not 0 < count <= MAX_COMPONENTS:
            raise InputError(f"it has {count} components; expected 1 to {MAX_COMPONENTS}")
        shapes = {"weights": (), "means": (3,), "covariances": (3, 3), "is_skin": ()}
        self.arrays = {
            name: finite(arrays[name], name, (count, *shape)).astype(float)
            for name, shape in shapes.items()
        }
        self._whitening = np.linalg.inv(np.linalg.cholesky(self.arrays["covariances"]))

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        arrays = dict(read_model(path, "skin"))
        try:
            return cls(arrays)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged: {error}.") from error

    def write(self, path: str | os.PathLike[str]) -> None:
        write_model(path, "skin", self.arrays)

    def mask(self, image: np.ndarray) -> np.ndarray:
        """Whether each BGR pixel is skin or hair."""
        return self._table[tuple(np.moveaxis(image // (256 // SKIN_LEVELS), -1, 0))]

    @cached_property
    def _table(self) -> np.ndarray:
        colours = (np.indices((SKIN_LEVELS,) * 3).reshape(3, -1) + 0.5) * (256 / SKIN_LEVELS) - 0.5
        signed = self.arrays["weights"] * np.where(self.arrays["is_skin"], 1, -1)
        balance = np.zeros(colours.shape[1])
        for weight, mean, whiten in zip(signed, self.arrays["means"], self._whitening, strict=True):
            distances = ((whiten @ (colours - mean[:, None])) ** 2).sum(axis=0)
            balance += weight * np.linalg.det(whiten) * np.exp(-distances / 2)
        return (balance > 0).reshape((SKIN_LEVELS,) * 3)


@cache
def shipped_skin() -> SkinModel:
    return SkinModel.read(shipped("skin"))


def colour_log_odds(image: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Back-projection: how much likelier each pixel's colour is on the person than around them.

    `inside` is a present guess, 0 to 1, at each pixel of the BGR `image`.
    """
    levels = (image.astype(np.int32) * COLOUR_LEVELS) >> 8
    colours = levels @ (COLOUR_LEVELS**2, COLOUR_LEVELS, 1)
    cells = colours + (np.arange(len(image)) * BANDS // len(image))[:, None] * COLOUR_LEVELS**3
    logs = []
    for weights in (inside, 1 - inside):
        counts = np.bincount(cells.ravel(), weights.ravel(), BANDS * COLOUR_LEVELS**3)
        table = counts.reshape(BANDS, *[COLOUR_LEVELS] * 3)
        for axis in range(4):
            near = np.abs(np.subtract.outer(*[np.arange(table.shape[axis])] * 2))
            spread = np.select(
                [near == 0, near == 1], [1, COLOUR_SHARING if axis else BAND_SHARING]
            )
            table = np.moveaxis(np.tensordot(spread, table, (1, axis)), 0, axis)
        shares = table / (table.sum(axis=(1, 2, 3), keepdims=True) + 1)
        logs.append(np.log(shares + PSEUDO_SHARE).ravel())
    return (logs[0] - logs[1]).astype(np.float32)[cells]


def back_projected_mask(image: np.ndarray, box: Box) -> np.ndarray:
    """A mask of 0 and 255 of the colours that fill the middle of a box and not its surroundings."""
    x, y, width, height = box
    left, top = max(int(x - SURROUND * height), 0), max(int(y), 0)
    window = np.s_[
        top : max(int(y + height), top + 1), left : int(x + width + SURROUND * height) + 1
    ]
    piece = image[window]
    off_middle = np.abs(np.arange(piece.shape[1]) + left - (x + width / 2))
    in_box = off_middle <= width / 2
    belief = np.where(in_box, np.interp(off_middle / height, *MIDDLE_LOG_ODDS), OUTSIDE_LOG_ODDS)
    log_odds = np.broadcast_to(belief, piece.shape[:2])
    for _ in range(PROJECTION_ROUNDS):
        colours = colour_log_odds(piece, 0.5 + 0.5 * np.tanh(log_odds / 2))
        colours = cv2.GaussianBlur(colours, (0, 0), max(PROJECTION_BLUR * height, LEAST_BLUR_PX))
        log_odds = np.minimum(belief / 2, 0) + 2 * (colours - LEAST_COLOUR_LOG_ODDS)
    mask = np.zeros(image.shape[:2], np.uint8)
    mask[window] = 255 * ((log_odds > 0) & in_box)
    return mask
