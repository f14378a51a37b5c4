"""The paper's way to find who is to be fitted: the blobs of a foreground mask."""

from collections.abc import Callable, Iterator

import numpy as np

from shapewalk.contour.inference import Sighting
from shapewalk.errors import InputError
from shapewalk.results import Box
from shapewalk.scene.background import BackgroundModel, blobs
from shapewalk.scene.boxes import MIN_HEIGHT_PX
from shapewalk.scene.frames import WORKING_PIXELS, Frame, FrameSource

SMALLEST_PX = 16  # The height of a box or mask; below this the parts are finer than pixels.
WIDEST_BLOB, LEAST_FILL = 1.3, 0.12  # Of a person in a subtracted mask: over height, and of the box
BOX_MARGIN = 0.12  # In heights


def by_subtraction(
    frames: FrameSource,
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
            model = BackgroundModel([frame.reduced(background)])
        if model is None or not wanted(frame.index):
            continue
        for box, own in blobs(model.mask(frame.image), least_height=MIN_HEIGHT_PX):
            _, _, width, height = box
            if width < WIDEST_BLOB * height and np.count_nonzero(own) > LEAST_FILL * width * height:
                yield Sighting(frame=frame, box=box, mask=own)


def largest_blob(frame: Frame, mask: np.ndarray, box: Box | None, subject: str) -> Sighting:
    """Of a mask of 0 and 255. `subject` starts the message if there is none."""
    if box:  # A rough box may cut off a foot, but it also says which person is meant.
        x, y, width, height = box
        margin = BOX_MARGIN * height
        low, high = np.maximum(
            [(y - margin, x - margin), (y + height + margin, x + width + margin)], 0
        )
        window = tuple(
            slice(int(start), int(end) + 1) for start, end in zip(low, high, strict=True)
        )
        whole, mask = mask, np.zeros_like(mask)
        mask[window] = whole[window]
    for found, own in blobs(mask, least_height=SMALLEST_PX):
        return Sighting(frame=frame, box=found, mask=own)
    where = " in the box" if box else ""
    raise InputError(f"{subject} nothing{where} that is {SMALLEST_PX} pixels tall or more.")
