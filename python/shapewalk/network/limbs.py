"""Puts the near arm and the near leg first, in any view."""

import math
from dataclasses import replace

import numpy as np

from shapewalk.body.anatomy import near_side
from shapewalk.network.layout import ARMS, LEGS, Limbs
from shapewalk.network.part_maps import PartMaps

SIDE_ON = 0.6  # The cosine of a heading from which the nearer limb shows in full
APART = 0.04  # Heights between two hips or shoulders, from which their order is clear


def named_by_heading(heading: float, facing: float, away: float, near: float, gap: float) -> float:
    """Log odds that the first of two limbs is on the side that this heading calls near.

    From the side, that follows from which limb is `near` and the way of `facing`. From the front or
    back, it follows from the way the body is turned (`away`), and the `gap` along x from the first
    limb to the second, in heights.
    """
    cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
    side_on = min(abs(cos) / SIDE_ON, 1) * math.tanh(facing / 2)
    first_is_left = away * abs(sin) * math.tanh(gap / APART) - near * side_on
    return first_is_left * leftness(heading)


def leftness(heading: float) -> int:
    """1 if the near side is the left, and else −1."""
    return 1 if near_side(heading) == "left" else -1


def near_first(maps: PartMaps) -> PartMaps:
    maps = maps if maps.near_arm >= 0 else exchanged(maps, ARMS)
    return maps if maps.near_leg >= 0 else exchanged(maps, LEGS)


def exchanged(maps: PartMaps, limbs: Limbs) -> PartMaps:
    order, legs = limbs.joints_exchanged, limbs is LEGS
    return replace(
        maps,
        parts=maps.parts.take(limbs.parts_exchanged, axis=2),
        joints=maps.joints[order],
        joint_sd=maps.joint_sd[order],
        seen=maps.seen[order],
        depths=maps.depths[order],
        depth_sd=maps.depth_sd[order],
        contacts=maps.contacts[::-1] if legs else maps.contacts,
        near_leg=-maps.near_leg if legs else maps.near_leg,
        near_arm=maps.near_arm if legs else -maps.near_arm,
    )


def is_crossed(joints: np.ndarray, other: np.ndarray, limbs: Limbs) -> bool:
    """Whether two sets of joints agree better with these limbs exchanged in one of them."""
    own, others = joints[limbs.joints], other[limbs.joints]
    return bool(abs(own - others[::-1]).sum() < abs(own - others).sum())
