"""What one frame shows of one person, kept small: a track holds one for each of its frames."""

from dataclasses import dataclass

import numpy as np

from shapewalk.network.outline import outline
from shapewalk.results import Box
from shapewalk.tracking.follower import Reading
from shapewalk.tracking.outlines import Outline


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Sighting:
    """The fields are those of `PartMaps`, in pixels of the displayed picture."""

    frame: int
    time: float
    outline: Outline
    box: Box
    joints: np.ndarray
    joint_sd: np.ndarray
    seen: np.ndarray
    depths: np.ndarray
    depth_sd: np.ndarray
    contacts: np.ndarray
    person: float
    near_leg: float
    heading: float
    facing: float


def sighting_of(reading: Reading) -> Sighting | None:
    """Fit the outline. There is none if no pixel shows the person."""
    frame, maps = reading.moment.frame, reading.maps
    parts = outline(frame, reading.plate, maps)
    if not parts:
        return None
    size = np.array(frame.image.shape[1::-1])
    in_picture = ((maps.joints > 0) & (maps.joints < size - 1)).all(axis=1)
    x, y = frame.displayed(np.array(maps.box[:2]) - 0.5) + 0.5
    return Sighting(
        frame=frame.index,
        time=frame.time,
        outline=Outline.of(parts),
        box=(float(x), float(y), maps.box[2] * frame.scale, maps.box[3] * frame.scale),
        joints=frame.displayed(maps.joints).astype(np.float32),
        joint_sd=(maps.joint_sd * frame.scale).astype(np.float32),
        seen=(maps.seen * in_picture).astype(np.float16),
        depths=maps.depths.astype(np.float16),
        depth_sd=maps.depth_sd.astype(np.float16),
        contacts=maps.contacts.astype(np.float16),
        person=maps.person,
        near_leg=maps.near_leg,
        heading=maps.heading,
        facing=maps.facing,
    )
