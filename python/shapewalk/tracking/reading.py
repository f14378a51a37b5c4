"""The network's reading of one person in one frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from shapewalk.arguments import Box
from shapewalk.network.inference import PartNetwork
from shapewalk.network.outline import MATTING, outline
from shapewalk.network.part_maps import PartMaps
from shapewalk.scene.boxes import overlap
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Plate, crop
from shapewalk.tracking.occlusion import Foreground, claimed

# Log odds of a person: enough to look again, enough to keep following, enough to start.
RETRY_LOGIT, FOLLOW_LOGIT, START_LOGIT = -1.0, 0.5, 4.0
SETTLED_OVERLAP = 0.75  # Of a box with the one read from it: as far off as the network forgives
BANDS = 6  # Of height, each with its mean colour
MATCHING_LEVELS = 10  # A pixel this near the plate's, in every channel, is part of it.


@dataclass(frozen=True, eq=False)
class Reading:
    """One person in one frame, and the plate that they were read against, if any."""

    frame: Frame
    maps: PartMaps
    plate: Plate | None

    @property
    def centre(self) -> np.ndarray:
        x, y, width, height = self.maps.box
        return np.array([x + width / 2, y + height / 2])

    @cached_property
    def parts(self) -> dict[str, np.ndarray]:
        """Each part's polygon in the displayed picture. There are none if no pixel shows them."""
        return outline(self.frame, self.plate, self.maps)

    @cached_property
    def foreground(self) -> Foreground:
        return Foreground.of(self.maps)

    @cached_property
    def colours(self) -> np.ndarray:
        """The mean colour of the foreground in each band from head to foot."""
        (piece, inside), (_, y, _, height) = self._sampled, self.maps.box
        edges = y - self.maps.origin[1] + height / BANDS * np.arange(BANDS + 1)
        rows = np.clip(edges / (2 * self.maps.step), 0, len(piece) - 1).astype(int).tolist()
        return np.array([cv2.mean(piece[a : b + 1], inside[a : b + 1]) for a, b in pairwise(rows)])

    def among(self, people: Sequence[Foreground]) -> Reading | None:
        """Without the others' pixels, or None if they mostly hide this person."""
        own, maps = self.foreground, self.maps
        others = [other for other in people if other is not own and own.is_beside(other)]
        if not others:
            return self
        if own.is_hidden(others):
            return None
        # Where someone else shows, differing from the plate is no sign of this person.
        theirs = claimed(others, own.origin, own.step, own.mask.shape[::-1])
        foreground = maps.foreground - np.float32(MATTING.plate_gain) * theirs
        return replace(self, maps=replace(maps, foreground=foreground))

    def share_in_plate(self) -> float:
        """How much of the person the frame's plate shows too."""
        (piece, inside), plate, maps = self._sampled, self.frame.plate, self.maps
        assert plate is not None
        size = inside.shape[::-1]
        behind = crop(plate.image, maps.origin, 2 * maps.step, size, plate.motion, smooth=False)
        difference = cv2.absdiff(piece, cv2.cvtColor(behind, cv2.COLOR_BGRA2BGR))
        return cv2.mean(cv2.inRange(difference, (0, 0, 0), (MATCHING_LEVELS,) * 3), inside)[0] / 255

    @cached_property
    def _sampled(self) -> tuple[np.ndarray, np.ndarray]:
        maps, image = self.maps, self.frame.image
        inside = cv2.compare(maps.foreground[::2, ::2], 1.0, cv2.CMP_GT)
        return crop(image, maps.origin, 2 * maps.step, inside.shape[::-1], smooth=False), inside


def probability(log_odds: np.ndarray | float) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(np.divide(log_odds, 2))


def refine_box(
    network: PartNetwork,
    image: np.ndarray,
    box: Box,
    plate: Plate | None,
    *,
    looks: int = 4,
    mirrored: bool = False,
) -> PartMaps:
    """Read a rough box, then the box that the network gives, until the two agree."""
    maps = network.read(image, box, plate, mirrored=mirrored)
    for _ in range(looks - 1):
        if maps.person < RETRY_LOGIT or overlap(box, maps.box) > SETTLED_OVERLAP:
            break
        box = maps.box
        maps = network.read(image, box, plate, mirrored=mirrored)
    return maps
