"""Reading a person in one picture, where no other frame shows the background."""

from collections.abc import Iterator
from dataclasses import replace
from heapq import nlargest
from itertools import islice

import numpy as np

from shapewalk.network.inference import PartNetwork
from shapewalk.network.merging import merged
from shapewalk.network.part_maps import PartMaps
from shapewalk.results import Box
from shapewalk.scene.boxes import ASPECT, MIN_HEIGHT_PX
from shapewalk.scene.colour import colour_log_odds
from shapewalk.scene.plate import Plate, crop
from shapewalk.tracking.reading import RETRY_LOGIT, START_LOGIT, refine_box

ZOOMS = (1.0, 0.92, 1.08)  # Of the box, for readings whose errors partly cancel
COLOUR_ROUNDS, COLOUR_GAIN = 2, 0.7
CLOTHES_LOG_ODDS = 0.9  # With no plate, the network leaves out the edges of real clothes.
# Real people's knees and ankles then lie in their 90% ellipses, if labels err by 1% of a height.
PHOTOGRAPH_SD_GAIN = 1.7
# The search: boxes as far apart as the network forgives, down to a share of the picture's height.
SEARCH_SCALE, SEARCH_STEPS, SMALLEST_SHARE = 0.72, (0.25, 0.22), 0.25
MOST_BOXES, BEST_BOXES = 1500, 12


def read_still(network: PartNetwork, image: np.ndarray, box: Box) -> PartMaps:
    """From a rough box: alternate the network's shape with the person's own colours."""
    maps = refine_box(network, image, box, None)
    if maps.person < RETRY_LOGIT:
        return maps
    x, y, width, height = maps.box
    boxes = [(x, y + (1 - zoom) * height / 2, width, zoom * height) for zoom in ZOOMS]
    ways = False, True
    maps = merged([network.read(image, box, mirrored=way) for box in boxes for way in ways])
    maps = merged([network.read_legs(image, maps, None, mirrored=way) for way in ways])
    shape = maps.foreground
    picture = crop(image, maps.origin, maps.step, shape.shape[::-1])
    foreground = shape
    for _ in range(COLOUR_ROUNDS):
        colours = colour_log_odds(picture, 0.5 + 0.5 * np.tanh(foreground / 2))
        foreground = shape + COLOUR_GAIN * colours
    spreads = PHOTOGRAPH_SD_GAIN * maps.joint_sd
    return replace(maps, foreground=foreground + CLOTHES_LOG_ODDS, joint_sd=spreads)


def read_masked(network: PartNetwork, image: np.ndarray, mask: np.ndarray, box: Box) -> PartMaps:
    """The network's reading, given a plate that differs from the image exactly inside the mask."""
    return network.read(image, box, Plate.of(image ^ (mask[..., None] & 128)))


def search(network: PartNetwork, image: np.ndarray) -> Box | None:
    """The box of the clearest person, if there is one."""
    boxes = islice(_boxes(image), MOST_BOXES)
    promising = nlargest(BEST_BOXES, boxes, key=lambda box: network.person(image, box))
    people = [refine_box(network, image, box, None) for box in promising]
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
