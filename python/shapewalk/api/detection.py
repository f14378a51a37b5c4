"""`detect` and `match`."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from shapewalk.api.network import NetworkFile, open_network
from shapewalk.arguments import finite, thread_count
from shapewalk.errors import InputError
from shapewalk.io.video import Clip, Video, open_video
from shapewalk.kernels.outlines import EDGE_CONTRAST
from shapewalk.keypose.detector import detect_key_poses, frames_needed
from shapewalk.keypose.matcher import MAX_COST, Match, Matcher
from shapewalk.keypose.options import DetectOptions, preset_options
from shapewalk.keypose.recognition import Recogniser
from shapewalk.keypose.relevance import Relevance
from shapewalk.keypose.templates import TemplateBank
from shapewalk.results import KeyPose
from shapewalk.scene.frames import WORKING_PIXELS
from shapewalk.tracking.walkers import follow_walkers


def detect(
    video: Video,
    *,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    region: Sequence[float] | None = None,
    slowmo: float = 1,
    rotate: int = 0,
    mirror: bool = False,
    network: NetworkFile = None,
    preset: str = "default",
    templates: str | os.PathLike[str] | None = None,
    relevance: str | os.PathLike[str] | bool | None = None,
    silhouettes: int | None = None,
    min_height: float | None = None,
    max_cost: float | None = None,
    exact: bool = False,
    threads: int = 1,
) -> list[KeyPose]:
    """Each walker's widest strides, in order of time, from a fixed or a moving camera.

    `video` is a path, or a sequence of frames with `fps`. The options up to `network` are as for
    `track`, whose key poses these are.

    `preset="published"` is the method of Dimitrijevic, Lepetit and Fua (2006). `templates` and
    `relevance` are files from `shapewalk train`; `relevance=False` runs the published preset
    without eq. 6. `silhouettes` is the number matched of each template. `min_height` is that of the
    smallest person to look for, in pixels: a large video is otherwise reduced. `max_cost` keeps
    only matches up to that cost. `exact` makes a search of whole frames prune only where it is safe
    to.
    """
    threads = thread_count(threads)
    options = _with_models(preset_options(preset), templates, relevance)
    options = replace(
        options,
        silhouettes=silhouettes,
        max_cost=max_cost,
        relative=options.relative and max_cost is None,
        exact=exact,
        threads=threads,
    )
    clip = open_video(
        video, fps=fps, start=start, end=end, region=region, slowmo=slowmo, threads=threads,
        rotate=rotate, mirror=mirror,
    )  # fmt: skip
    part_network = open_network(network, used=options.follows)
    if options.follows:
        if exact:
            raise InputError(
                "exact belongs to a search of whole frames, which the default preset makes only "
                "for an action other than walking; leave it out, or choose the published preset."
            )
        options = replace(options, max_pixels=WORKING_PIXELS, moving_edges=False)
    if min_height is not None:
        options = replace(options, max_pixels=_pixels_for(min_height, clip, options))
    needed = frames_needed(clip, options)
    if len(clip) < needed:
        raise InputError(
            f"{clip.footage.name} is too short: a template spans {needed} frames, and it has "
            f"{len(clip)}."
        )
    if not options.follows:
        return clip.checked(detect_key_poses(clip, options))
    walks = follow_walkers(
        part_network, clip, recogniser=Recogniser(options), max_pixels=options.max_pixels,
        threads=threads,
    )  # fmt: skip
    limit = math.inf if max_cost is None else max_cost
    poses = [pose for walk in walks for pose in walk.key_poses if pose.cost <= limit]
    return clip.checked(sorted(poses, key=lambda pose: pose.time))


def match(
    image: ArrayLike,
    template: Any,
    *,
    angles: ArrayLike = 0,
    scales: ArrayLike = 1,
    max_cost: float = MAX_COST,
    max_matches: int = 100,
    contrast: float = EDGE_CONTRAST,
    exact: bool = False,
) -> list[Match]:
    """Every instance of a shape in a grey or BGR image, best first, to a fraction of a pixel.

    `template` is a mask (filled, or a drawn outline), the `(n, 2)` vertices of a polygon, a
    `kernels.Silhouette`, or a list of those. `angles`, in degrees counter-clockwise, and `scales`
    are each one value, a `(low, high)` tuple, or a list. Listed values within 20° or 26% of each
    other stand for all between them.

    A match costs at most `max_cost`, from 0 to 1, and has its centre and half of its outline in the
    picture. `contrast` is the faintest edge, in grey levels. `exact` turns off the search's
    unsafe shortcuts. For many images, prepare the templates once with `Matcher`.

    >>> import numpy as np
    >>> part = np.zeros((41, 41), np.uint8)
    >>> part[5:36, 5:16] = part[25:36, 5:36] = 255
    >>> image = np.pad(np.rot90(part), ((30, 20), (50, 10)))
    >>> best = match(image, part, angles=(0, 360))[0]
    >>> round(best.x), round(best.y), round(best.angle)
    (70, 50, 90)
    """
    return Matcher(template, angles=angles, scales=scales).match(
        image, max_cost=max_cost, max_matches=max_matches, contrast=contrast, exact=exact
    )


def _with_models(
    options: DetectOptions,
    templates: str | os.PathLike[str] | None,
    relevance: str | os.PathLike[str] | bool | None,
) -> DetectOptions:
    if templates is not None:
        options = replace(options, templates=TemplateBank.load(templates))
    if relevance not in (None, False) and options.moving_edges:
        raise InputError("Relevance belongs to the published preset; choose that preset to use it.")
    if relevance is None or relevance is True:
        # The shipped ratios are those of walking.
        return options if options.templates.walking else replace(options, relevance=None)
    return replace(options, relevance=None if relevance is False else Relevance.load(relevance))


def _pixels_for(min_height: float, clip: Clip, options: DetectOptions) -> int:
    """The size of frame at which such a person is as tall as the smallest template."""
    if finite(min_height, "min_height", ()) < options.min_height_px:
        raise InputError(
            f"min_height is {min_height:g}; expected {options.min_height_px:g} pixels or more."
        )
    _, _, width, height = clip.region
    return max(round(width * height * (options.min_height_px / min_height) ** 2), 1)
