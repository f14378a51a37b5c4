"""The widest moment of each step, from the paths of the ankles."""

import numpy as np

from shapewalk.body.motion import both
from shapewalk.results import JointPaths

MIN_SWING = 0.05  # Of height: how far the ankles must close again. A 15 cm step gives 0.17.
MIN_GAP = 0.025  # Of height. Feet that meet side by side, as in a step-to gait, are no key pose.
MAX_HOLD_S = 0.6  # Ankles that stay apart for longer than this on either side are standing.


def widest_moments(paths: JointPaths, height_px: float) -> list[float]:
    """The times, between frames, at which the ankles are furthest apart."""
    ankles, times = both(paths.positions, "ankle"), paths.times
    # Seen obliquely the feet also differ in height, but a lifted foot would pass for that.
    gap = (ankles[:, 0, 0] - ankles[:, 1, 0]) / height_px
    whole = np.diff(paths.frames) == 1
    moments = []
    for lead in (gap, -gap):
        middle = lead[1:-1]
        for n in 1 + np.flatnonzero(
            (middle > lead[:-2]) & (middle >= lead[2:]) & whole[1:] & whole[:-1]
        ):
            first, last = np.searchsorted(times, times[n] + np.array([-MAX_HOLD_S, MAX_HOLD_S]))
            sides = lead[first:n][::-1], lead[n + 1 : last]
            drops = sorted(_drop(lead[n], side) for side in sides)
            # Near either end of a track, only one side of the swing shows in full.
            if drops[1] > MIN_SWING and drops[0] > MIN_SWING / 5 and lead[n] > MIN_GAP:
                bend, slope, _ = np.polyfit(times[n - 1 : n + 2] - times[n], lead[n - 1 : n + 2], 2)
                moments.append(float(times[n] - slope / (2 * bend)))
    return sorted(moments)


def _drop(peak: float, onwards: np.ndarray) -> float:
    """How far values fall below a peak before they pass it, or run out."""
    below = onwards[np.logical_and.accumulate(onwards <= peak)]
    return float(peak - below.min(initial=peak))
