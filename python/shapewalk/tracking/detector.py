"""Finds the people in a frame: what differs from the plate proposes, and the network decides."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from shapewalk.arguments import Box
from shapewalk.network.inference import PartNetwork
from shapewalk.scene.boxes import ASPECT, MIN_HEIGHT_PX, overlap
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Plate, crop
from shapewalk.tracking.occlusion import Foreground
from shapewalk.tracking.reading import (
    FOLLOW_LOGIT,
    RETRY_LOGIT,
    START_LOGIT,
    Reading,
    refine_box,
)

SEARCH_PIXELS = 240 * 180
MIN_DIFFERENCE = 16  # Grey levels from the plate; above noise and compression
MISFIT_GAIN = 2.2  # On the mean difference: a plate that fits badly everywhere raises the bar.
MIN_BLOB_PX = 0.7 * MIN_HEIGHT_PX  # Part of a person may match the plate.
WITH_LEGS = 1.8  # If that part is the legs, the person is this much taller than the blob.
RIM_GAP = (25, 13)  # Rows and columns of the search, across which scraps are joined
SAME_PLACE = 0.55  # The overlap of two boxes
# A place where nobody was found rests, and twice as long after each further failure there.
FIRST_REST_S, LONGEST_REST_S = 0.3, 1.2
MOST_FAILURES = 4  # In one frame


class _Failure(NamedTuple):
    box: Box
    time: float
    rest_s: float


class Detector:
    """Looks for people who are not yet known, and remembers where it has lately failed."""

    def __init__(self, network: PartNetwork, most_failures: int = MOST_FAILURES) -> None:
        self._network, self._most_failures = network, most_failures
        self._failures: list[_Failure] = []

    def newcomers(self, frame: Frame, known: Sequence[Foreground] = ()) -> list[Reading]:
        now, taken, found, failures = frame.time, list(known), [], 0
        self._failures = [old for old in self._failures if now - old.time < 2 * old.rest_s]
        for box, plate in proposals(frame, known):
            before = [old for old in self._failures if overlap(box, old.box) > SAME_PLACE]
            if any(now - old.time < old.rest_s for old in before) or any(
                overlap(box, other.box) > SAME_PLACE for other in taken
            ):
                continue
            # Most places hold nobody, and that much is quickly told.
            person, whole = self._network.person(frame.image, box, plate), box
            if person < START_LOGIT:
                taller = (*box[:3], WITH_LEGS * box[3])
                other = self._network.person(frame.image, taller, plate)
                person, whole = max((person, box), (other, taller))
            if person >= RETRY_LOGIT:
                maps = refine_box(self._network, frame.image, whole, plate)
                reading, person = Reading(frame, maps, plate), maps.person
                if person > START_LOGIT and maps.shows and reading.foreground.is_apart(taken):
                    found.append(reading)
                    taken.append(reading.foreground)
                    continue
            if person < FOLLOW_LOGIT:
                rest_s = max((2 * old.rest_s for old in before), default=FIRST_REST_S)
                self._failures.append(_Failure(box, now, min(rest_s, LONGEST_REST_S)))
            if (failures := failures + 1) == self._most_failures:
                break
        return found


def proposals(frame: Frame, known: Sequence[Foreground]) -> list[tuple[Box, Plate | None]]:
    """Boxes for what differs from the plate and is not a known person, the most promising first.

    Each comes with the plate to read it against. Someone who walks toward the camera from afar is
    part of the plate, and only scraps of their rim differ. While nobody is known, those are tried.
    """
    image = frame.image
    assert frame.plate is not None
    step = max(np.sqrt(image.shape[0] * image.shape[1] / SEARCH_PIXELS), 1)
    size = (max(int(image.shape[1] / step), 1), max(int(image.shape[0] / step), 1))
    origin = np.full(2, (step - 1) / 2)
    changed = _changed(image, frame.plate, origin, step, size)
    for person in known:
        changed &= ~cv2.dilate(person.on(origin, step, size), np.ones((5, 5), np.uint8))
    solid = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((3, 2), np.uint8))
    blobs = _boxes(solid, cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((9, 3), np.uint8)), step)
    rims = []
    if not known:
        filled = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones(RIM_GAP, np.uint8))
        rims = _boxes(filled, filled, step)[:1]
    return [*((box, frame.plate) for box in blobs), *((box, None) for box in rims)]


def _boxes(changed: np.ndarray, joined: np.ndarray, step: float) -> list[Box]:
    """Around the upright parts of each blob of `joined`, whose pixels are `step` apart."""
    ranked = []
    for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        if height * step >= MIN_BLOB_PX:
            ranked += _uprights(changed[y : y + height, x : x + width] > 0, x, y)
    return [
        ((x - ASPECT * height / 2) * step, y * step, ASPECT * height * step, height * step)
        for _, x, y, height in sorted(ranked, reverse=True)
        if height * step >= MIN_BLOB_PX
    ]


def _changed(
    image: np.ndarray, plate: Plate, origin: np.ndarray, step: float, size: tuple[int, int]
) -> np.ndarray:
    behind = crop(plate.image, origin, step, size, plate.motion, smooth=False)
    image = crop(image, origin, step, size, smooth=False)
    blue, green, red = cv2.split(cv2.absdiff(image, cv2.cvtColor(behind, cv2.COLOR_BGRA2BGR)))
    difference = cv2.blur(cv2.max(cv2.max(blue, green), red), (3, 3))
    known = cv2.compare(cv2.extractChannel(behind, 3), 250, cv2.CMP_GT)
    floor = max(MIN_DIFFERENCE, MISFIT_GAIN * cv2.mean(difference, known)[0])
    return cv2.compare(difference, floor, cv2.CMP_GT) & known


def _uprights(blob: np.ndarray, left: int, top: int) -> list[tuple[float, float, float, float]]:
    """Promise, middle, top and height of each tall part of a blob: people may touch."""
    mass = cv2.blur(blob.sum(axis=0, dtype=np.float32)[None], (len(blob) // 10 * 2 + 1, 1))[0]
    found: list[tuple[float, float, float, float]] = []
    while len(found) < 4 and mass.max() > 0.2 * len(blob):
        x = int(mass.argmax())
        reach = max(len(blob) // 4, 1)
        strip = blob[:, max(x - reach, 0) : x + reach + 1]
        rows = np.flatnonzero(strip.any(axis=1))
        height = float(rows[-1] - rows[0] + 1)
        found.append((float(mass[x] ** 2 / height), left + x + 0.5, float(top + rows[0]), height))
        mass[max(x - reach - 1, 0) : x + reach + 2] = 0
    return found
