"""The 2004 paper's foreground mask: a mean and covariance for each pixel of a fixed camera."""

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement
from typing import Self

import cv2
import numpy as np

from shapewalk.arguments import Box

MOST_SAMPLES = 32
FLOOR_SD = 4.0  # Grey levels. Compressed video has pixels that never change.
SINGLE_SD = 6.5  # The floor for one picture, which does not show its noise
# Of a pixel's brightness. A clip seldom shows it in shade, as a walker will put it.
LIGHT_SD = 0.11
OUTLIER = 20  # Grey levels from the median, past which a sample shows a passer-by
THRESHOLD = 3.0  # A Mahalanobis distance
JOINING = 0.025, 0.1  # In heights, across and down: pieces this near each other are one person.
PIXELS_AT_ONCE = 1 << 16  # Bounds the memory that a large photograph takes
_PAIRS = tuple(combinations_with_replacement(range(3), 2))  # Of colour channels


class BackgroundModel:
    def __init__(self, images: Sequence[np.ndarray]) -> None:
        """From BGR pictures in most of which each pixel shows the background."""
        self.mean, self._scatter = images[0], list[np.ndarray]()
        self._floor = (FLOOR_SD if len(images) > 1 else SINGLE_SD) ** 2
        if len(images) == 1:  # Every pixel has just the floor, and a photograph may be huge.
            return
        median, size = _median(images), images[0].shape[:2]
        count, total = np.zeros(size, np.float32), np.zeros((*size, 3), np.float32)
        products = np.zeros((len(_PAIRS), *size), np.float32)
        for image in images:
            kept = cv2.inRange(cv2.absdiff(image, median), (0,) * 3, (OUTLIER,) * 3)
            apart = cv2.subtract(image, median, dtype=cv2.CV_32F)
            cv2.accumulate(kept & 1, count)
            cv2.accumulate(apart, total, kept)
            channels = cv2.split(apart)
            for product, (i, j) in zip(products, _PAIRS, strict=True):
                cv2.accumulateProduct(channels[i], channels[j], product, kept)
        count = np.maximum(count, 1)
        shift = total / count[..., None]
        self.mean = np.rint(median + shift).astype(np.uint8)
        self._scatter = [
            product / count - shift[..., i] * shift[..., j]
            for product, (i, j) in zip(products, _PAIRS, strict=True)
        ]

    @classmethod
    def of_clip(cls, images: Iterable[np.ndarray]) -> Self | None:
        """From pictures spread evenly over a clip of any length; None if it has none."""
        samples, gap = [], 1
        for index, image in enumerate(images):
            if index % gap == 0:
                samples.append(image)
            if len(samples) > MOST_SAMPLES:
                samples, gap = samples[::2], 2 * gap
        return cls(samples) if samples else None

    def mask(self, image: np.ndarray) -> np.ndarray:
        """255 where a picture is far from the model, without specks."""
        apart = cv2.absdiff(image, self.mean)
        # No variance is below the floor, which settles most pixels at once.
        most = cv2.transform(cv2.multiply(apart, apart, scale=1 / self._floor), np.ones((1, 3)))
        doubtful, mask = np.flatnonzero(most >= THRESHOLD**2), np.zeros(image.shape[:2], np.uint8)
        for start in range(0, len(doubtful), PIXELS_AT_ONCE):
            at = doubtful[start : start + PIXELS_AT_ONCE]
            mask.ravel()[at[self._squared_distances(image, at) > THRESHOLD**2]] = 255
        return cv2.medianBlur(mask, 3)

    def _squared_distances(self, image: np.ndarray, at: np.ndarray) -> np.ndarray:
        """Mahalanobis's, at these flat indices."""
        where = np.unravel_index(at, image.shape[:2])
        mean = self.mean[where].T.astype(float, order="C")
        apart = image[where].T - mean
        covariance = LIGHT_SD**2 * mean[:, None] * mean + self._floor * np.eye(3)[..., None]
        for scatter, (i, j) in zip(self._scatter, _PAIRS, strict=False):
            covariance[i, j] = covariance[j, i] = covariance[i, j] + scatter[where]
        cofactors = np.cross(covariance[[1, 2, 0]], covariance[[2, 0, 1]], axis=1)
        determinant = (covariance[0] * cofactors[0]).sum(axis=0)
        return np.einsum("in,ijn,jn->n", apart, cofactors, apart) / determinant


def _median(images: Sequence[np.ndarray]) -> np.ndarray:
    """Each byte's, found a bit at a time: many times quicker than sorting."""
    median = np.zeros_like(images[0])
    for bit in 1 << np.arange(8, dtype=np.uint8)[::-1]:
        trial, reached = median | bit, np.zeros(median.shape, np.min_scalar_type(len(images)))
        for image in images:
            reached += (image >= trial).view(np.uint8)
        median |= (reached > len(images) // 2) * bit
    return median


def blobs(mask: np.ndarray, *, least_height: float = 0) -> Iterable[tuple[Box, np.ndarray]]:
    """Each group of a mask's pieces, the largest first, as its box and a mask of it alone."""
    pieces = cv2.connectedComponentsWithStats(mask)[2][1:]
    if not len(pieces):
        return
    across, down = (int(share * pieces[:, cv2.CC_STAT_HEIGHT].max()) for share in JOINING)
    joined = cv2.dilate(mask, np.ones((down + 1, across + 1), np.uint8))
    _, groups, stats, _ = cv2.connectedComponentsWithStats(joined)
    for group in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable"):
        if stats[group, cv2.CC_STAT_HEIGHT] >= least_height:
            own = mask & cv2.compare(groups, int(group), cv2.CMP_EQ)
            if (box := cv2.boundingRect(own))[3] >= least_height:
                yield box, own
