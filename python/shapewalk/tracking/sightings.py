"""Finds who is to be fitted: from a box, a mask, a background, or the frames themselves."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from shapewalk.contour.inference import Sighting
from shapewalk.contour.options import FitOptions
from shapewalk.contour.subtraction import SMALLEST_PX, by_subtraction, largest_blob
from shapewalk.errors import InputError
from shapewalk.network.inference import PartNetwork
from shapewalk.network.part_maps import PartMaps
from shapewalk.results import Box
from shapewalk.scene.background import BackgroundModel, blobs
from shapewalk.scene.colour import back_projected_mask
from shapewalk.scene.frames import WORKING_PIXELS, Frame, FrameSource
from shapewalk.scene.plate import Plate
from shapewalk.tracking import stills
from shapewalk.tracking.detector import Detector
from shapewalk.tracking.reading import FOLLOW_LOGIT, Reading, refine_box
from shapewalk.tracking.tracker import MAX_TRACKLETS, Update, updates
from shapewalk.tracking.tracklet import Tracklet

HINDSIGHT = 48  # Frames. From some angles, an animal passes for a person for over a second.


def in_image(
    network: PartNetwork,
    image: np.ndarray,
    options: FitOptions,
    *,
    box: Box | None = None,
    mask: np.ndarray | None = None,
    background: np.ndarray | None = None,
) -> Sighting | None:
    """The person in `box`, or else the largest, if there is one. `mask` holds 0 and 255."""
    frame = Frame(0, 0.0, image, plate=None if background is None else Plate.of(background))
    if mask is not None:
        return _read(network, largest_blob(frame, mask, box, "The mask holds"), options)
    if background is not None and not options.uses_network:
        changed = BackgroundModel([background]).mask(image)
        return largest_blob(frame, changed, box, "The change from the background holds")
    if background is not None:
        seen = [refine_box(network, image, box, frame.plate)] if box else _everyone(network, frame)
    elif not (box := box or stills.search(network, image)):
        raise InputError(
            "Found no person in the image; pass a box around one (--box X,Y,W,H), "
            "a mask (--mask) or a picture of the background (--background)."
        )
    elif options.uses_network:
        seen = [stills.read_still(network, image, box)]
    else:
        return largest_blob(frame, back_projected_mask(image, box), box, "The image shows")
    people = [maps for maps in seen if maps.person > FOLLOW_LOGIT]
    maps = max(people, key=lambda maps: maps.box[3], default=None)
    return None if maps is None else _sighting(frame, maps, frame.plate)


def in_frames(
    network: PartNetwork,
    frames: FrameSource,
    options: FitOptions,
    *,
    mask_of: Callable[[int], np.ndarray] | None = None,
    background: np.ndarray | None = None,
    threads: int = 1,
) -> Iterator[Sighting]:
    """Each person in each frame. Masks and the background are the size of the displayed picture."""
    if mask_of:
        for frame in frames.read(max_pixels=WORKING_PIXELS):
            mask = (frame.reduced(mask_of(frame.index)) > 127) * np.uint8(255)
            for box, own in blobs(mask, least_height=SMALLEST_PX):
                yield _read(network, Sighting(frame=frame, box=box, mask=own), options)
    elif not options.uses_network:
        yield from by_subtraction(frames, background)
    elif background is None:
        for seen in in_hindsight(updates(network, frames.read(max_pixels=WORKING_PIXELS), threads)):
            maps = network.read_again(seen.frame.image, seen.maps, seen.plate)
            yield _sighting(seen.frame, maps, seen.plate)
    else:
        plate = None
        for frame in frames.read(max_pixels=WORKING_PIXELS):
            plate = plate or Plate.of(frame.reduced(background))
            for maps in _everyone(network, replace(frame, plate=plate)):
                yield _sighting(frame, maps, plate)


def in_hindsight(stream: Iterable[Update]) -> Iterator[Reading]:
    """People's readings in order of frame, held back until no earlier one can come.

    They also wait for later opinions of whether each tracklet is a person.
    """
    waiting: deque[Frame] = deque()
    readings: dict[int, dict[Tracklet, Reading]] = {}
    is_person: WeakKeyDictionary[Tracklet, bool] = WeakKeyDictionary()

    def before(time: float, spare: int) -> Iterator[Reading]:
        while len(waiting) > spare and waiting[0].time < time:
            seen = readings.pop(waiting.popleft().index)
            yield from (reading for tracklet, reading in seen.items() if is_person[tracklet])

    for update in stream:
        waiting.append(update.frame)
        readings[update.frame.index] = {}
        for tracklet, new in update.readings.items():
            is_person[tracklet] = tracklet in update.people
            for reading in new:
                readings[reading.frame.index][tracklet] = reading
        yield from before(update.settled, HINDSIGHT)
    yield from before(np.inf, 0)


def _everyone(network: PartNetwork, frame: Frame) -> list[PartMaps]:
    """Of those who differ from the frame's plate."""
    return [each.maps for each in Detector(network, most_failures=MAX_TRACKLETS).newcomers(frame)]


def _sighting(frame: Frame, maps: PartMaps, plate: Plate | None) -> Sighting:
    return Sighting(frame=frame, box=maps.box, maps=maps, plate=plate)


def _read(network: PartNetwork, masked: Sighting, options: FitOptions) -> Sighting:
    assert masked.mask is not None
    if not options.uses_network:
        return masked
    maps = stills.read_masked(network, masked.frame.image, masked.mask, masked.box)
    return replace(masked, maps=maps)
