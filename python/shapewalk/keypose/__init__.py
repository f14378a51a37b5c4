"""Key poses from spatio-temporal templates, after Dimitrijevic, Lepetit and Fua (2006)."""

from shapewalk.keypose.detector import detect_key_poses
from shapewalk.keypose.matcher import Match, Matcher
from shapewalk.keypose.options import DetectOptions

__all__ = ["DetectOptions", "Match", "Matcher", "detect_key_poses"]
