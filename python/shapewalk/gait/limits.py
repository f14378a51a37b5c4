"""The two rules that leave a number empty: it is not possible, or it is too uncertain."""

from collections.abc import Mapping
from math import inf

import numpy as np

from shapewalk.gait.tables import Reason

# The least and most that a body can do, and the widest error at which a number still tells one
# gait from another: in its own unit, and as a share of the number. Lengths are heights.
LIMITS = {
    "hip": (-60, 140, 15, 0),
    "thigh": (-70, 130, 15, 0),
    "knee": (-20, 165, 15, 0),
    "ankle": (-75, 55, 20, 0),
    "arm": (-110, 180, 25, 0),
    "trunk": (-45, 100, 15, 0),
    "cadence": (0, inf, 0, 0.1),
    "speed": (0, 7.5, 0.02, 0.2),
    "step_time": (0.16, inf, 0.05, 0.2),
    "stride_time": (0.36, inf, 0.05, 0.2),
    "step_length": (-0.4, 1.7, 0.04, 0.2),
    "stride_length": (0, 3.3, 0.03, 0.2),
    "step_width": (0, 0.5, 0.04, 0),
    "contact_time": (0.06, inf, 0.05, 0.2),
    "flight_time": (0, inf, 0.1, 0),
    "stance": (12, 97, 8, 0),
    "double_support": (0, 95, 14, 0),
    "hip_range": (0, 150, 12, 0),
    "knee_range": (0, 165, 12, 0),
    "ankle_range": (0, 100, 14, 0),
    "knee_peak": (-10, 165, 7, 0),  # Two errors are then half of what a stiff knee lacks.
    "trunk_lean": (-45, 100, 8, 0),
    "arm_swing": (0, 200, 16, 0),
    "knee_at_landing": (-20, 120, 10, 0),
    "toe_clearance": (0, 0.5, 0.015, 0.2),
    "stride_time_cv": (0, inf, 3, 0.5),
    "turn_time": (0.2, inf, 0.5, 0.3),
}

# Steps a minute. Slow walkers linger with both feet down; in slow motion the swing and a runner's
# flight are slow too, and strides stay long.
MIN_CADENCE, MAX_CADENCE = 16, 320
MAX_SWING_S, MAX_FLIGHT_S = 1.5, 0.33
SPRINTING_STRIDE, MAX_SHORT_STRIDE_CADENCE = 1.1, 215
LONG_STRIDE, MIN_LONG_STRIDE_CADENCE, LINGERING_PERCENT = 0.68, 66, 35


def impossible(name: str, values: np.ndarray | float) -> np.ndarray:
    least, most, _, _ = LIMITS[name]
    return np.less(values, least) | np.greater(values, most)


def too_uncertain(name: str, values: np.ndarray | float, sds: np.ndarray | float) -> np.ndarray:
    _, _, widest, share = LIMITS[name]
    return np.greater(sds, widest + share * np.abs(values))


def clock_fault(usual: Mapping[str, float]) -> Reason | None:
    """Why steps with these median measures were not filmed at the speed that the clip claims."""
    stride_s = usual["stride_time"] if np.isfinite(usual["stride_time"]) else 2 * usual["step_time"]
    cadence, sprinting = 120 / stride_s, usual["stride_length"] > SPRINTING_STRIDE
    striding = (
        usual["stride_length"] > LONG_STRIDE and not usual["double_support"] > LINGERING_PERCENT
    )
    if (
        cadence < (MIN_LONG_STRIDE_CADENCE if striding else MIN_CADENCE)
        or stride_s - usual["contact_time"] > MAX_SWING_S
        or usual["flight_time"] > MAX_FLIGHT_S
    ):
        return Reason.TOO_SLOW
    fastest = MAX_CADENCE if sprinting else MAX_SHORT_STRIDE_CADENCE
    return Reason.TOO_FAST if cadence > fastest else None
