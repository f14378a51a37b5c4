"""Finds the people in a frame: what differs from the plate proposes, and the network decides."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from shapewalk.arguments import Box
from shapewalk.network.inference import read_parts
from shapewalk.network.part_maps import PartMaps
from shapewalk.scene.plate import Moment, Plate, crop

WORKING_PIXELS = 960 * 544  # Larger frames are reduced: the network sees a person at 106 px.
SEARCH_PIXELS = 240 * 180
MIN_HEIGHT_PX = 40  # Of a person, in the reduced frame
MIN_DIFFERENCE = 16  # Grey levels from the plate; above noise and compression
ASPECT = 0.41  # A walker's usual width over height
# Log odds of a person: enough to look again, enough to keep following, enough to start.
RETRY_LOGIT, LIKELY, CERTAIN = -2.0, 0.0, 3.0
SAME_PERSON = 0.55  # The overlap of two boxes
SAME_BODY = 0.4  # The share of a foreground that another claims
REST_S = 0.3  # A place where nobody was found is left alone this long.
MOST_TRIES = 4  # Of new places, in one frame


def overlap(a: Box, b: Box) -> float:
    """Intersection over union, with both boxes `ASPECT` wide so that the stride does not count."""
    shared = _shared_area(a, b)
    return shared / (ASPECT * (a[3] ** 2 + b[3] ** 2) - shared)


def covered(a: Box, b: Box) -> float:
    """As `overlap`, but as a share of the smaller box."""
    return _shared_area(a, b) / (ASPECT * min(a[3], b[3]) ** 2)


def _shared_area(a: Box, b: Box) -> float:
    apart = abs(a[0] + a[2] / 2 - b[0] - b[2] / 2)
    across = min(ASPECT * (a[3] + b[3]) / 2 - apart, ASPECT * min(a[3], b[3]))
    down = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    return max(across, 0) * max(down, 0)


def refine_box(
    image: np.ndarray, box: Box, plate: Plate | None, *, looks: int = 4, mirrored: bool = False
) -> PartMaps:
    """Read a rough box, then the box that the network gives, until the two agree."""
    maps = read_parts(image, box, plate, mirrored=mirrored)
    for _ in range(looks - 1):
        if maps.person < RETRY_LOGIT or overlap(box, maps.box) > 0.75:
            break
        box = maps.box
        maps = read_parts(image, box, plate, mirrored=mirrored)
    return maps


class Detector:
    """Looks for people who are not yet known, and remembers where it has just failed."""

    def __init__(self) -> None:
        self._failures: list[tuple[float, Box]] = []

    def newcomers(
        self, moment: Moment, known: Sequence[PartMaps], hints: Iterable[Box] = ()
    ) -> list[PartMaps]:
        now, found, tries = moment.frame.time, list(known), 0
        self._failures = [(time, box) for time, box in self._failures if now - time < REST_S]
        for box in [*hints, *changed_boxes(moment, known)]:
            taken = [maps.box for maps in found] + [failed for _, failed in self._failures]
            if any(overlap(box, other) > SAME_PERSON for other in taken):
                continue
            if (tries := tries + 1) > MOST_TRIES:
                break
            maps = refine_box(moment.frame.image, box, moment.plate)
            if maps.person > CERTAIN and maps.shows and is_apart(maps, found):
                found.append(maps)
            elif maps.person < LIKELY:
                self._failures.append((now, box))
        return found[len(known) :]


def is_apart(maps: PartMaps, others: Iterable[PartMaps]) -> bool:
    """Whether this is a whole person who is none of the others, nor a piece of one."""
    shares = (shared_pixels(maps, other) for other in others)
    return maps.box[3] >= MIN_HEIGHT_PX and max(shares, default=0) < SAME_BODY


def shared_pixels(maps: PartMaps, other: PartMaps) -> float:
    """The share of the smaller of two foregrounds that the other claims too."""
    if not overlap(maps.box, other.box):
        return 0.0
    maps, other = sorted((maps, other), key=lambda each: each.area)
    own = maps.foreground > 0
    claimed = _foreground_on(other, maps.origin, maps.step, own.shape[::-1])
    return float(np.count_nonzero(own & (claimed > 0)) / (np.count_nonzero(own) or 1))


def changed_boxes(moment: Moment, known: Iterable[PartMaps]) -> list[Box]:
    """Boxes for what differs from the plate and is not a known person, the most promising first."""
    image = moment.frame.image
    step = max(np.sqrt(image.shape[0] * image.shape[1] / SEARCH_PIXELS), 1)
    size = (max(int(image.shape[1] / step), 1), max(int(image.shape[0] / step), 1))
    origin = np.full(2, (step - 1) / 2)
    changed = _changed(moment, origin, step, size)
    for maps in known:
        changed &= ~cv2.dilate(_foreground_on(maps, origin, step, size), np.ones((5, 5), np.uint8))
    changed = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((3, 2), np.uint8))
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((9, 3), np.uint8))
    ranked = []
    for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        if height * step >= 0.7 * MIN_HEIGHT_PX:
            ranked += _uprights(changed[y : y + height, x : x + width] > 0, x, y)
    return [
        ((x - ASPECT * height / 2) * step, y * step, ASPECT * height * step, height * step)
        for _, x, y, height in sorted(ranked, reverse=True)
        if height * step >= 0.7 * MIN_HEIGHT_PX
    ]


def _changed(moment: Moment, origin: np.ndarray, step: float, size: tuple[int, int]) -> np.ndarray:
    plate = crop(moment.plate.image, origin, step, size, moment.plate.motion, smooth=False)
    image = crop(moment.frame.image, origin, step, size, smooth=False)
    blue, green, red = cv2.split(cv2.absdiff(image, cv2.cvtColor(plate, cv2.COLOR_BGRA2BGR)))
    difference = cv2.blur(cv2.max(cv2.max(blue, green), red), (3, 3))
    known = cv2.compare(cv2.extractChannel(plate, 3), 250, cv2.CMP_GT)
    # A plate that fits badly everywhere raises the bar.
    floor = max(MIN_DIFFERENCE, 2.2 * cv2.mean(difference, known)[0])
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


def _foreground_on(
    maps: PartMaps, origin: np.ndarray, step: float, size: tuple[int, int]
) -> np.ndarray:
    mask = cv2.compare(maps.foreground, 0, cv2.CMP_GT)
    return crop(mask, (origin - maps.origin) / maps.step, step / maps.step, size, smooth=False)
