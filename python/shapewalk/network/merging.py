"""The mean of several readings of one person, whose errors partly cancel."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from shapewalk.network.layout import ARMS, LEGS
from shapewalk.network.limbs import exchanged, is_crossed, leftness, near_first
from shapewalk.network.part_maps import PartMaps


def merged(readings: Sequence[PartMaps]) -> PartMaps:
    """On the first one's grid, and with its box."""
    first, *others = readings
    for limbs in (ARMS, LEGS):
        others = [
            exchanged(m, limbs) if is_crossed(first.joints, m.joints, limbs) else m for m in others
        ]
    readings = [first, *others]

    def each(name: str) -> np.ndarray:
        return np.array([getattr(maps, name) for maps in readings])

    joints, joint_sd = pooled(each("joints"), each("joint_sd"))
    angles, facing = np.radians(each("heading")), float(each("facing").mean())
    across = math.copysign(abs(np.cos(angles)).mean(), facing)
    heading = math.degrees(math.atan2(np.sin(angles).mean(), across)) % 360
    agree = np.array([leftness(maps.heading) for maps in readings]) * leftness(heading)
    same_grid = [
        m for m in readings if np.allclose([m.step, *m.origin], [first.step, *first.origin])
    ]
    return near_first(
        replace(
            first,
            foreground=np.mean([_foreground_on(first, maps) for maps in readings], axis=0),
            parts=np.mean([maps.parts for maps in same_grid], axis=0),
            joints=joints,
            joint_sd=joint_sd,
            heading=heading,
            facing=facing,
            person=float(each("person").mean()),
            near_leg=float((agree * each("near_leg")).mean()),
            near_arm=float((agree * each("near_arm")).mean()),
            **{n: each(n).mean(axis=0) for n in ("seen", "depths", "depth_sd", "contacts")},
        )
    )


def pooled(joints: np.ndarray, sds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and spread of `(readings, joints, 2)`.

    Two readings of a joint may be on different limbs, so the surer counts for much more.
    """
    weights = sds.prod(axis=2, keepdims=True) ** -2.0
    shares = weights / weights.sum(axis=0)
    mean = (shares * joints).sum(axis=0)
    return mean, np.sqrt((shares * (sds**2 + (joints - mean) ** 2)).sum(axis=0))


def _foreground_on(grid: PartMaps, maps: PartMaps) -> np.ndarray:
    onto = np.c_[grid.step * np.eye(2), grid.origin - maps.origin] / maps.step
    size, flags = grid.foreground.shape[::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(maps.foreground, onto, size, None, flags, cv2.BORDER_REPLICATE)
