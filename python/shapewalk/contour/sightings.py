"""Finds who is to be fitted: from a box, a mask, a background, or the frames themselves."""

from collections.abc import Callable, Iterator

import numpy as np

from shapewalk.contour import stills
from shapewalk.contour.inference import Sighting
from shapewalk.contour.options import FitOptions
from shapewalk.errors import InputError
from shapewalk.network.inference import read_again_mirrored
from shapewalk.network.part_maps import PartMaps
from shapewalk.results import Box
from shapewalk.scene.background import BackgroundModel, blobs
from shapewalk.scene.camera import STILL
from shapewalk.scene.colour import back_projected_mask
from shapewalk.scene.frames import Frame, FrameSource
from shapewalk.scene.plate import Moment, Plate, crop, with_plates
from shapewalk.tracking.linking import Linker, in_hindsight
from shapewalk.tracking.people import (
    MIN_HEIGHT_PX,
    RETRY_LOGIT,
    WORKING_PIXELS,
    Detector,
    refine_box,
)

SMALLEST_PX = 16  # The height of a box or mask; below this the parts are finer than pixels.
SEARCH_GAP_S = 0.075  # A newcomer is hardly in the picture after this long.
WIDEST_BLOB, LEAST_FILL = 1.3, 0.12  # Of a person in a subtracted mask: over height, and of the box


def in_image(
    image: np.ndarray,
    options: FitOptions,
    *,
    box: Box | None = None,
    mask: np.ndarray | None = None,
    background: np.ndarray | None = None,
) -> Sighting:
    """The person in `box`, or else the largest. `mask` holds 0 and 255."""
    frame = Frame(0, 0.0, image)
    if mask is not None:
        return _from_mask(frame, mask, box, options, "The mask holds")
    if background is not None:
        if options.uses_network:
            plate = Plate.of(background)
            seen = [refine_box(image, box, plate)] if box else _newcomers(frame, plate)
            maps = max(seen, key=lambda maps: maps.box[3], default=None)
            if maps is not None and maps.person > RETRY_LOGIT:
                return Sighting(frame=frame, box=maps.box, maps=maps, plate=plate)
        changed = BackgroundModel([background]).mask(image)
        return _from_mask(frame, changed, box, options, "The change from the background holds")
    box = box or stills.search(image)
    if box is None:
        raise InputError(
            "Found no person in the image; pass a box around one (--box X,Y,W,H), "
            "a mask (--mask) or a picture of the background (--background)."
        )
    if options.uses_network:
        maps = stills.read_still(image, box)
        if maps.person > RETRY_LOGIT:
            return Sighting(frame=frame, box=maps.box, maps=maps)
    return _from_mask(frame, back_projected_mask(image, box), box, options, "The image shows")


def in_frames(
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
            mask = (_as_frame(mask_of(frame.index), frame) > 127) * np.uint8(255)
            for box, own in blobs(mask, least_height=SMALLEST_PX):
                yield _masked(frame, box, own, options)
    elif not options.uses_network:
        yield from by_subtraction(frames, options, background)
    elif background is None:
        moments = with_plates(frames.read(max_pixels=WORKING_PIXELS))
        linker = Linker(search_gap_s=SEARCH_GAP_S, history_s=0, threads=threads)
        for seen in in_hindsight(linker.follow(moments)):
            frame = seen.moment.frame
            maps = read_again_mirrored(frame.image, seen.maps, seen.plate)
            yield Sighting(frame=frame, box=maps.box, maps=maps, plate=seen.plate)
    else:
        plate = None
        for frame in frames.read(max_pixels=WORKING_PIXELS):
            plate = plate or Plate.of(_as_frame(background, frame))
            for maps in _newcomers(frame, plate):
                yield Sighting(frame=frame, box=maps.box, maps=maps, plate=plate)


def by_subtraction(
    frames: FrameSource,
    options: FitOptions,
    background: np.ndarray | None = None,
    *,
    wanted: Callable[[int], bool] = lambda index: True,
) -> Iterator[Sighting]:
    """The blobs of the paper's Mahalanobis mask that could be people, in the `wanted` frames."""
    model = None
    if background is None:
        model = BackgroundModel.of_clip(f.image for f in frames.read(max_pixels=WORKING_PIXELS))
    for frame in frames.read(max_pixels=WORKING_PIXELS):
        if model is None and background is not None:
            model = BackgroundModel([_as_frame(background, frame)])
        if model is None or not wanted(frame.index):
            continue
        for box, own in blobs(model.mask(frame.image), least_height=MIN_HEIGHT_PX):
            _, _, width, height = box
            if width < WIDEST_BLOB * height and np.count_nonzero(own) > LEAST_FILL * width * height:
                yield _masked(frame, box, own, options)


def _newcomers(frame: Frame, plate: Plate) -> list[PartMaps]:
    """Everyone who differs from a plate, however many looks that takes."""
    lookout, moment = Detector(), Moment(frame, plate, STILL)
    people: list[PartMaps] = []
    while found := lookout.newcomers(moment, people):
        people += found
    return people


def _as_frame(displayed: np.ndarray, frame: Frame) -> np.ndarray:
    size = frame.image.shape[1], frame.image.shape[0]
    return crop(displayed, np.array(frame.origin), frame.scale, size)


def _from_mask(
    frame: Frame, mask: np.ndarray, box: Box | None, options: FitOptions, subject: str
) -> Sighting:
    if box:  # A rough box may cut off a foot, but it also says which person is meant.
        x, y, width, height = box
        margin = 0.12 * height
        low, high = np.maximum(
            [(y - margin, x - margin), (y + height + margin, x + width + margin)], 0
        )
        window = tuple(
            slice(int(start), int(end) + 1) for start, end in zip(low, high, strict=True)
        )
        whole, mask = mask, np.zeros_like(mask)
        mask[window] = whole[window]
    for found, own in blobs(mask, least_height=SMALLEST_PX):
        return _masked(frame, found, own, options)
    where = " in the box" if box else ""
    raise InputError(f"{subject} nothing{where} that is {SMALLEST_PX} pixels tall or more.")


def _masked(frame: Frame, box: Box, mask: np.ndarray, options: FitOptions) -> Sighting:
    maps = stills.read_masked(frame.image, mask, box) if options.uses_network else None
    return Sighting(frame=frame, box=box, mask=mask, maps=maps)
