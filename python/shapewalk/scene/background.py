"""The 2004 paper's foreground mask: a mean and covariance for each pixel of a fixed camera."""

from collections.abc import Iterable, Sequence
from typing import Self

import cv2
import numpy as np

from shapewalk.arguments import Box

MOST_SAMPLES = 32
FLOOR_SD = 4.0  # Grey levels. Compressed video has pixels that never change.
OUTLIER = 20  # Grey levels from the median, past which a sample shows a passer-by
THRESHOLD = 5.0  # A Mahalanobis distance
JOINING = 0.05  # In heights: pieces of a mask this near each other are one person.


class BackgroundModel:
    def __init__(self, images: Sequence[np.ndarray]) -> None:
        """From BGR pictures in most of which each pixel shows the background."""
        self.mean, self.precision = images[0], None
        if len(images) == 1:  # Every pixel has just the floor, and a photograph may be huge.
            return
        median = np.median(images, axis=0).astype(np.uint8)
        count = np.zeros((*median.shape[:2], 1), np.float32)
        total = np.zeros(median.shape, np.float32)
        products = np.zeros((*median.shape, 3), np.float32)
        for image in images:
            kept = cv2.absdiff(image, median).max(axis=2, keepdims=True) <= OUTLIER
            apart = cv2.subtract(image, median, dtype=cv2.CV_32F) * kept
            count += kept
            total += apart
            products += apart[..., None] * apart[..., None, :]
        count = np.maximum(count, 1)
        shift = total / count
        covariance = products / count[..., None] - shift[..., None] * shift[..., None, :]
        self.mean = median + shift
        self.precision = np.linalg.inv(covariance + FLOOR_SD**2 * np.eye(3, dtype=np.float32))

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
        if self.precision is None:
            apart = cv2.absdiff(image, self.mean)
            squared = cv2.transform(cv2.multiply(apart, apart, scale=FLOOR_SD**-2), np.ones((1, 3)))
        else:
            apart = image - self.mean
            squared = np.einsum("yxi,yxij,yxj->yx", apart, self.precision, apart)
        return cv2.medianBlur((squared > THRESHOLD**2) * np.uint8(255), 3)


def blobs(mask: np.ndarray, *, least_height: float = 0) -> Iterable[tuple[Box, np.ndarray]]:
    """Each group of a mask's pieces, the largest first, as its box and a mask of it alone."""
    pieces = cv2.connectedComponentsWithStats(mask)[2][1:]
    if not len(pieces):
        return
    reach = int(JOINING * pieces[:, cv2.CC_STAT_HEIGHT].max())
    joined = cv2.dilate(mask, np.ones((reach + 1, reach // 2 + 1), np.uint8))
    _, groups, stats, _ = cv2.connectedComponentsWithStats(joined)
    for group in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable"):
        if stats[group, cv2.CC_STAT_HEIGHT] >= least_height:
            own = mask * (groups == group)
            if (box := cv2.boundingRect(own))[3] >= least_height:
                yield box, own
