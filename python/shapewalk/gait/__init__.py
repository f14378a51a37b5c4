"""Angles, steps and their means, from one person's motion over a floor."""

from shapewalk.gait.edits import LandingEdit
from shapewalk.gait.measure import Gait, measure_gait, measure_motion
from shapewalk.gait.tables import ANGLE_COLUMNS, CYCLE_COLUMNS, STEP_COLUMNS, SUMMARY_COLUMNS

__all__ = [
    "ANGLE_COLUMNS",
    "CYCLE_COLUMNS",
    "STEP_COLUMNS",
    "SUMMARY_COLUMNS",
    "Gait",
    "LandingEdit",
    "measure_gait",
    "measure_motion",
]
