"""Angles, steps and their means, from one person's joints through time."""

from shapewalk.gait.measure import Gait, measure_gait
from shapewalk.gait.tables import ANGLE_COLUMNS, STEP_COLUMNS, SUMMARY_COLUMNS

__all__ = ["ANGLE_COLUMNS", "STEP_COLUMNS", "SUMMARY_COLUMNS", "Gait", "measure_gait"]
