"""Which way a body faces, and along which line it travels."""

from typing import NamedTuple

import numpy as np

from shapewalk.body.motion import UP, both, rightward, unit
from shapewalk.reconstruction.signals import RATE, smoothed

TRAVEL_SMOOTHING_S = 0.45  # Evens out the sway of a stride.
FACING_SMOOTHING_S = 0.2  # Evens out the swing of the pelvis, and still shows a turn.
STANDING_SPEED = 0.06  # Heights a second. Below it, the way a person faces is their direction.


class Travel(NamedTuple):
    velocity: np.ndarray  # (n, 3) over the floor
    ahead: np.ndarray  # (n, 3) along that line, the way that the person faces


def facing_of(joints: np.ndarray) -> np.ndarray:
    """`(n, 3)` level directions, from the feet, the hips and the shoulders."""
    feet = unit(both(joints, "toe") - both(joints, "heel")).mean(axis=1)
    facing = feet + np.cross(UP, rightward(joints) + rightward(joints, "shoulder"))
    return unit(smoothed(facing, FACING_SMOOTHING_S) * (1, 0, 1))


def travel_of(pelvis: np.ndarray, facing: np.ndarray) -> Travel:
    velocity = smoothed(RATE * np.gradient(pelvis * (1, 0, 1), axis=0), TRAVEL_SMOOTHING_S)
    agreement = np.sum(unit(velocity) * facing, axis=1, keepdims=True)
    return Travel(velocity, unit(agreement * velocity + STANDING_SPEED * facing))
