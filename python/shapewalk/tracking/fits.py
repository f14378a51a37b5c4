"""One frame's body, with no help from other frames: the network's, or the swept mesh's."""

from dataclasses import replace

import numpy as np

from shapewalk.body.anatomy import VIEW_JOINTS
from shapewalk.body.sided import Named, sided
from shapewalk.contour.fit import Fit, swept_fit
from shapewalk.contour.inference import Problem, Sighting
from shapewalk.contour.options import FitOptions
from shapewalk.network.outline import outline
from shapewalk.network.part_maps import PartMaps
from shapewalk.results import Body
from shapewalk.scene.frames import Frame
from shapewalk.tracking.reading import probability

# On the network's spreads: nine in ten true joints of rendered scenes are then in the 90% ellipse.
NETWORK_SD_FACTOR = 0.78


def fit_sighting(sighting: Sighting, options: FitOptions, seed: tuple[int, ...]) -> Fit | None:
    """The fit, or None if the network finds no foreground at all."""
    frame, maps = sighting.frame, sighting.maps
    if maps is None or not options.refine:
        confidence = None if maps is None else float(probability(maps.person))
        return replace(swept_fit(sighting, options, seed), confidence=confidence)
    parts = outline(frame, sighting.plate, maps, mask=sighting.mask)
    if not parts:
        return None
    return Fit(**vars(body_of(frame, maps, parts)), _source=Problem.of(sighting, options, seed))


def body_of(frame: Frame, maps: PartMaps, parts: Named, track: int | None = None) -> Body:
    rows = np.zeros((len(VIEW_JOINTS), 5))
    rows[:, :2] = frame.displayed(maps.joints)
    rows[:, 2::2] = (NETWORK_SD_FACTOR * frame.scale * maps.joint_sd) ** 2
    return Body(
        parts=parts,
        joints=sided(dict(zip(VIEW_JOINTS, rows, strict=True)), parts, maps.heading),
        heading=maps.heading,
        frame=frame.index,
        time=frame.time,
        track=track,
        confidence=float(probability(maps.person)),
    )
