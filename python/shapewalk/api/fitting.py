"""`fit` and `fit_frames`."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import call
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapewalk.api.network import NetworkFile, open_network
from shapewalk.arguments import Seed, bgr_image, finite, thread_count
from shapewalk.contour.fit import Fit
from shapewalk.contour.options import fit_options
from shapewalk.contour.own_cues import Cue
from shapewalk.contour.subtraction import SMALLEST_PX
from shapewalk.errors import InputError
from shapewalk.io.images import images_in, read_image, read_mask
from shapewalk.io.video import Video, open_video
from shapewalk.kernels.resampling import draw_seed
from shapewalk.results import Box
from shapewalk.scene.threads import map_in_thread
from shapewalk.tracking import sightings
from shapewalk.tracking.fits import fit_sighting

type Picture = np.ndarray | str | os.PathLike[str]
type Masks = Sequence[Picture] | np.ndarray | str | os.PathLike[str]
LARGEST_BOX = 4  # Times the image's longer side
BOTH_HINTS = "A mask is obeyed as the foreground, so give either it or a background, not both."


def fit(
    image: Picture,
    *,
    box: ArrayLike | None = None,
    mask: Picture | None = None,
    background: Picture | None = None,
    preset: str = "default",
    network: NetworkFile = None,
    rng: Seed = 0,
    **options: Any,
) -> Fit:
    """The outline, parts and joints of one person in a BGR or grey image.

    Say where the person is with a rough `box` of `(x, y, width, height)`, a `mask`, which is obeyed
    as the foreground, or a picture of the empty `background`. With none of them, the image is
    searched. `preset="published"` is the method of Zhang, Collins and Liu (2004). `options` change
    the preset: see `shapewalk.contour.options.FitOptions`. `network` is as for `track`.
    Where the network finds a person unlikely, and no mask says otherwise, it raises `InputError`.
    """
    chosen, seed = fit_options(preset, **options), draw_seed(rng)
    pixels = _picture(image, "image")
    shape = pixels.shape[:2]
    if min(shape) < SMALLEST_PX:
        raise InputError(
            f"{_named(image, 'image')} is {shape[1]} × {shape[0]}; "
            f"a person needs at least {SMALLEST_PX} pixels a side."
        )
    hints = box, mask, background
    if mask is not None and background is not None:
        raise InputError(BOTH_HINTS)
    sighting = sightings.in_image(
        open_network(network, used=chosen.uses_network or all(h is None for h in hints)),
        pixels,
        chosen,
        box=None if box is None else _box(box, shape),
        mask=None if mask is None else _mask(mask, shape, may_be_empty=False),
        background=None if background is None else _background(background, shape),
    )
    found = None if sighting is None else fit_sighting(sighting, chosen, (seed, 0, 0))
    if found is None:
        raise InputError("Found no person there; pass a closer box, or a mask.")
    return found


def fit_frames(
    video: Video,
    *,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    region: Sequence[float] | None = None,
    slowmo: float = 1,
    rotate: int = 0,
    mirror: bool = False,
    masks: Masks | None = None,
    background: Picture | None = None,
    cues_for: Callable[[int], Sequence[Cue]] | None = None,
    preset: str = "default",
    network: NetworkFile = None,
    rng: Seed = 0,
    threads: int = 1,
    **options: Any,
) -> Iterator[Fit]:
    """A fit for each person in each frame of a fixed camera's video, lazily and in order.

    `video` is a path, or a sequence of frames with `fps`; the options up to `mirror` are as for
    `track`. `masks` is a mask for each frame, or a folder of them.
    `cues_for` gives the user's own cues for a frame's number. The rest is as for `fit`.
    """
    threads = thread_count(threads)
    if masks is not None and background is not None:
        raise InputError(BOTH_HINTS)
    chosen, seed = fit_options(preset, **options), draw_seed(rng)
    clip = open_video(
        video, fps=fps, start=start, end=end, region=region, slowmo=slowmo, threads=threads,
        rotate=rotate, mirror=mirror, needs_time=False,
    )  # fmt: skip
    shape = clip.size[::-1]
    models = {"model": chosen.model, "skin_model": chosen.skin_model}  # As read, not as paths
    seen = sightings.in_frames(
        open_network(network, used=chosen.uses_network),
        clip,
        chosen,
        mask_of=None if masks is None else _mask_reader(masks, clip.footage.count, shape),
        background=None if background is None else _background(background, shape),
        threads=threads,
    )

    def tasks() -> Iterator[Callable[[], Fit | None]]:
        for index, people in groupby(seen, lambda sighting: sighting.frame.index):
            own = chosen
            if cues := cues_for and cues_for(index):
                own = fit_options(preset, **options | models | {"cues": [*chosen.cues, *cues]})
            for number, sighting in enumerate(people):
                yield partial(fit_sighting, sighting, own, (seed, index, number))

    fits = map_in_thread(call, tasks(), threads if threads > 1 else 0, depth=2)  # A sweep is large.
    return clip.checked_lazily(filter(None, fits))


def _picture(picture: Picture, name: str) -> np.ndarray:
    return (
        read_image(picture) if isinstance(picture, str | os.PathLike) else bgr_image(picture, name)
    )


def _named(picture: Picture, name: str) -> str:
    return f"The {name} {picture}" if isinstance(picture, str | os.PathLike) else f"The {name}"


def _require_size(got: tuple[int, ...], shape: tuple[int, ...], subject: str) -> None:
    if got[:2] != shape:
        raise InputError(
            f"{subject} is {got[1]} × {got[0]}, but the image is {shape[1]} × {shape[0]}."
        )


def _background(background: Picture, shape: tuple[int, ...]) -> np.ndarray:
    pixels = _picture(background, "background")
    _require_size(pixels.shape, shape, _named(background, "background"))
    return pixels


def _mask(mask: Picture, shape: tuple[int, ...], *, may_be_empty: bool) -> np.ndarray:
    """As 0 and 255. Labels count unless zero; probabilities and grey levels above a half."""
    if isinstance(mask, str | os.PathLike):
        inside = read_mask(mask, shape=shape)
    else:
        levels = np.asarray(mask)
        levels = finite(levels.max(axis=2) if levels.ndim == 3 else levels, "mask", (None, None))
        _require_size(levels.shape, shape, "The mask")
        inside = levels > (127 if levels.max() == 255 else 0.5)
    if not may_be_empty and not inside.any():
        raise InputError(f"{_named(mask, 'mask')} is empty: no pixel of it marks a person.")
    return inside * np.uint8(255)


def _mask_reader(masks: Masks, frames: int, shape: tuple[int, ...]) -> Callable[[int], np.ndarray]:
    if isinstance(masks, str | os.PathLike):
        if Path(masks).is_file():
            raise InputError(
                f"{masks} is one mask; a video needs a folder with one for each frame."
            )
        each: Sequence[Picture] | np.ndarray = images_in(masks)
        subject = f"{masks} holds"
    else:
        each, subject = masks, "There are"
    if len(each) != frames:
        raise InputError(f"{subject} {len(each):,} masks, but the video has {frames:,} frames.")
    return lambda index: _mask(each[min(index, frames - 1)], shape, may_be_empty=True)


def _box(box: ArrayLike, shape: tuple[int, ...]) -> Box:
    x, y, width, height = finite(box, "box", (4,)).astype(float).tolist()
    named, size = f"The box {x:g},{y:g},{width:g},{height:g}", f"{shape[1]} × {shape[0]}"
    if width < 1 or height < SMALLEST_PX:
        raise InputError(f"{named} needs a width of 1 and a height of {SMALLEST_PX} or more.")
    if not (0 <= x + width / 2 <= shape[1] and 0 <= y + height / 2 <= shape[0]):
        raise InputError(f"{named} lies off the image, which is {size}; expected x,y,width,height.")
    if max(width, height) > LARGEST_BOX * max(shape):
        raise InputError(f"{named} is far larger than the image, which is {size}.")
    return x, y, width, height
