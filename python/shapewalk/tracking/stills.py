"""Reading a person in one picture, where no other frame shows the background."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import cv2
import numpy as np

from shapewalk.network.inference import PartNetwork
from shapewalk.network.part_maps import PartMaps
from shapewalk.results import Box
from shapewalk.scene.boxes import ASPECT, MIN_HEIGHT_PX
from shapewalk.scene.colour import colour_log_odds
from shapewalk.scene.plate import Plate, crop
from shapewalk.tracking.reading import FOLLOW_LOGIT, START_LOGIT, refine_box

ZOOMS = (0.92, 1.0, 1.08)  # Of the box, for readings whose errors partly cancel
COLOUR_ROUNDS, COLOUR_GAIN = 2, 0.7
# The search: boxes as far apart as the network forgives, down to a share of the picture's height.
SEARCH_SCALE, SEARCH_STEPS, SMALLEST_SHARE = 0.72, (0.25, 0.22), 0.25
MOST_BOXES, BEST_BOXES = 1500, 12


def read_still(network: PartNetwork, image: np.ndarray, box: Box) -> PartMaps:
    """From a rough box: alternate the network's shape with the person's own colours."""
    maps = refine_box(network, image, box, None)
    maps = network.read(image, maps.box) if maps.person > FOLLOW_LOGIT else maps
    shape = np.mean(list(_foregrounds(network, image, maps)), axis=0)
    picture = crop(image, maps.origin, maps.step, shape.shape[::-1])
    foreground = shape
    for _ in range(COLOUR_ROUNDS):
        colours = colour_log_odds(picture, 0.5 + 0.5 * np.tanh(foreground / 2))
        foreground = shape + COLOUR_GAIN * colours
    return replace(maps, foreground=foreground)


def read_masked(network: PartNetwork, image: np.ndarray, mask: np.ndarray, box: Box) -> PartMaps:
    """The network's reading, given a plate that differs from the image exactly inside the mask."""
    return network.read(image, box, Plate.of(image ^ (mask[..., None] & 128)))


def search(network: PartNetwork, image: np.ndarray) -> Box | None:
    """The box of the clearest person, if there is one."""
    tried = (network.read(image, box) for box in islice(_boxes(image), MOST_BOXES))
    promising = sorted(((maps.person, maps.box) for maps in tried), reverse=True)[:BEST_BOXES]
    people = [refine_box(network, image, box, None) for _, box in promising]
    sure = [maps for maps in people if maps.person > START_LOGIT and maps.box[3] >= MIN_HEIGHT_PX]
    return max(sure, key=lambda maps: maps.person * maps.box[3]).box if sure else None


def _boxes(image: np.ndarray) -> Iterator[Box]:
    rows, columns = image.shape[:2]
    height = 0.9 * rows
    while height >= max(SMALLEST_SHARE * rows, MIN_HEIGHT_PX):
        across, down = (step * height for step in SEARCH_STEPS)
        for y in np.linspace(0, rows - height, round((rows - height) / down) + 1):
            for x in np.arange(columns % across / 2, columns, across):
                yield x - ASPECT * height / 2, y, ASPECT * height, height
        height *= SEARCH_SCALE


def _foregrounds(network: PartNetwork, image: np.ndarray, maps: PartMaps) -> Iterator[np.ndarray]:
    """Readings of the picture and of its mirror image at each zoom, laid over `maps`."""
    x, y, width, height = maps.box
    size = maps.foreground.shape[::-1]
    for zoom, mirrored in product(ZOOMS, (False, True)):
        box = (x, y + (1 - zoom) * height / 2, width, zoom * height)
        other = network.read(image, box, mirrored=mirrored)
        onto = np.c_[maps.step * np.eye(2), maps.origin - other.origin] / other.step
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        yield cv2.warpAffine(other.foreground, onto, size, None, flags, cv2.BORDER_REPLICATE)
