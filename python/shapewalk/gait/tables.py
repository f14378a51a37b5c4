"""The columns of the gait tables, and the reasons for which a cell is left empty."""

import math
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

Row = dict[str, Any]

ANGLES = ("hip", "thigh", "knee", "ankle")
STEP_MEASURES = (
    *("step_time", "stride_time", "step_length", "stride_length"),
    *("step_width", "contact_time", "flight_time"),
)
CYCLE_MEASURES = ("hip_range", "knee_range", "ankle_range", "knee_peak")
MEANS = (
    *("cadence", "speed", *STEP_MEASURES, "stance", "double_support", *CYCLE_MEASURES),
    *("trunk_lean", "arm_swing", "knee_at_landing", "toe_clearance", "stride_time_cv", "turn_time"),
)
LENGTHS = ("speed", "step_length", "stride_length", "step_width", "toe_clearance")
TIMES = ("cadence", "speed", "step_time", "stride_time", "contact_time", "flight_time")
# These belong to the walk, so both sides' strides count, as do those whose side is a guess.
WHOLE_WALK = (
    *("cadence", "speed", "stride_time", "stride_length", "double_support", "step_width"),
    *("trunk_lean", "stride_time_cv", "turn_time"),
)
COMPARED = ("step_time", "step_length", "stance", "knee_range")

ANGLE_COLUMNS = (
    *("track", "frame", "time", "side"),
    *(name + suffix for name in ANGLES for suffix in ("", "_sd")),
    "reason",
)
STEP_COLUMNS = (
    *("track", "side", "heel_strike", "toe_off", *STEP_MEASURES, "length_unit", "reason"),
    *(f"{name}_sd" for name in ("heel_strike", "toe_off", *STEP_MEASURES)),
    *("steady", "gait"),
)
SUMMARY_COLUMNS = (
    *("track", "side", "steps", "cycles"),
    *(name + suffix for name in MEANS for suffix in ("", "_sd", "_se")),
    *(f"{name}_symmetry{suffix}" for name in COMPARED for suffix in ("", "_se")),
    *("length_unit", "reason", "quality"),
)
CYCLE_COLUMNS = ("track", "side", "angle", "percent", "mean", "sd")


class Reason(StrEnum):
    """Why a cell is empty, or a step is left out of the means, or a walk needs checking."""

    HIDDEN = "a joint is hidden or out of the picture"
    UNCERTAIN = "the error is too wide, in this view and picture"
    IMPOSSIBLE = "a value is not physically possible, so the tracking failed"
    SIDE_GUESSED = "left and right are a guess"
    NO_EARLIER_LANDING = "an earlier landing was not seen"
    NO_TOE_OFF = "the toe off was not seen"
    NO_NEXT_LANDING = "a width needs the next landing"
    TURNING = "turning"
    STARTING = "starting"
    STOPPING = "stopping"
    OTHER_GAIT = "most steps are of another gait"
    NO_STEPS = "no steps were seen"
    FEW_STEPS = "too few steady steps were seen"
    NO_SPREAD = "a spread needs two steps or cycles"
    TOO_SLOW = "nobody takes such steps so slowly: for slow motion, give --slowmo"
    TOO_FAST = "nobody walks at so high a cadence: check --slowmo and --fps"
    MISSED_STEPS = "some steps were not found"
    IRREGULAR = "the strides are very uneven, so a landing may be wrong"
    FEW_FRAMES = "the frame rate is low"
    SCALE_DOUBTED = "a scale that was given does not fit"


SEPARATOR = "; "


def worded(reasons: Iterable[str | None]) -> str:
    """The text of a `reason` cell."""
    return SEPARATOR.join(dict.fromkeys(str(reason) for reason in reasons if reason))


def cell(value: float) -> float | None:
    """A number as a row holds it: `None` where it was not measured."""
    return float(value) if math.isfinite(value) else None
