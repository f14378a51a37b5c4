"""Searches one moment of a clip for places that look like a walker, only where something moves."""

from collections.abc import Iterable
from functools import lru_cache

import cv2
import numpy as np

from shapewalk.kernels.chamfer import oriented_distance_transform
from shapewalk.keypose.octave import SIZES, Candidate, Octave
from shapewalk.keypose.templates import TemplateBank
from shapewalk.results import Box
from shapewalk.scene.edges import Neighbour, motion_mask, moving_edges
from shapewalk.tracking.people import SAME_PERSON, overlap

MIN_HEIGHT_PX = 48  # Below this, a shank is under three pixels wide.
TEMPLATES = 24  # Enough to propose. More only sharpen a pose that the network corrects.
MAX_COST = 0.8
SPILL_COST = 0.8  # A small template on one leg fits well, but leaves most of the motion outside it.
MATCHES_PER_REGION = 3
JOIN_SHARE = 0.03  # Of the frame's height. Moving pieces this close may be one person's.
MIN_COVER = 0.55  # What moves spans at least this share of a walker's height.


@lru_cache(maxsize=2)
def _octave(bank: TemplateBank) -> Octave:
    few = bank.only(slice(TEMPLATES)).shortened(1)
    return Octave(few, MIN_HEIGHT_PX * SIZES)


def search_moment(
    image: np.ndarray,
    before: Neighbour,
    after: Neighbour,
    bank: TemplateBank,
    *,
    known: Iterable[Box] = (),
) -> list[Candidate]:
    """Likely walkers in a BGR `image`, best first, but for those in the `known` boxes.

    `before` and `after` are the frames about 80 ms either way, each with the camera's motion from
    `image` to it. The boxes are rough, and some hold nobody: pass them to the part network.
    """
    octave = _octave(bank)
    mask, factor = motion_mask(image, before, after)
    for box in known:
        x, y, width, height = np.array(box) / factor
        corners = np.rint([x - 0.1 * height, y, x + width + 0.1 * height, y + 1.05 * height])
        cv2.rectangle(
            mask, corners[:2].astype(int).tolist(), corners[2:].astype(int).tolist(), 0, -1
        )

    found = []
    for left, top, right, bottom in _moving_regions(mask, MIN_COVER * MIN_HEIGHT_PX / factor):
        piece = image[factor * top : factor * bottom, factor * left : factor * right]
        for level, copy in enumerate(octave.pyramid(piece)):
            edges = moving_edges(copy, mask[top:bottom, left:right])
            found += octave.search(
                [oriented_distance_transform(*edges)],
                max_cost=MAX_COST,
                max_matches=MATCHES_PER_REGION,
                level=level,
                corner=(factor * left >> level, factor * top >> level),
            )
    kept: list[Candidate] = []
    for candidate in sorted(found, key=lambda c: c.cost + SPILL_COST * _spill(c.box, mask, factor)):
        if all(overlap(candidate.box, other.box) < SAME_PERSON for other in kept):
            kept.append(candidate)
    return kept


def _spill(box: Box, mask: np.ndarray, factor: int) -> float:
    """The share of the moving pixels in and around a box that lie outside it."""
    x, y, width, height = (side / factor for side in box)

    def moving(across: float, down: float) -> int:
        rows = slice(max(round(y - down), 0), round(y + height + down))
        columns = slice(max(round(x - across), 0), round(x + width + across))
        return int(np.count_nonzero(mask[rows, columns]))

    return 1 - moving(0.05 * height, 0.03 * height) / max(moving(0.2 * height, 0.5 * height), 1)


def _moving_regions(mask: np.ndarray, min_height: float) -> list[tuple[int, int, int, int]]:
    """Boxes that do not overlap, round all that moves and is tall enough, with room to spare."""
    reach = max(round(JOIN_SHARE * len(mask)), 3)
    joined = cv2.dilate(mask, np.ones((2 * reach + 1, reach | 1), np.uint8))
    boxes = np.zeros_like(mask)
    for left, top, width, height in _boxes_in(joined):
        if height - 2 * reach >= min_height:
            spare = height // 10
            corners = (left - spare, top - spare), (left + width + spare, top + height + spare)
            cv2.rectangle(boxes, *corners, 255, -1)
    return [(x, y, x + width, y + height) for x, y, width, height in _boxes_in(boxes)]


def _boxes_in(mask: np.ndarray) -> list[tuple[int, int, int, int]]:
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [cv2.boundingRect(outline) for outline in outlines]
