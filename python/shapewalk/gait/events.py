"""Heel strikes and toe offs, from how far each foot reaches ahead of the pelvis.

Reach needs no floor, so the rules hold on a treadmill, with a moving camera, and for a foot that
lands on its toes or never passes the other.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from shapewalk.body.anatomy import SIDES
from shapewalk.gait.side_view import SideView
from shapewalk.gait.signals import filled, smoothed, stretches

GRID_S = 0.004
MAX_GAP_S = 0.4  # A foot unseen for longer may have taken a step.
MAX_BLIND_S = 0.07  # An event is timed only this near to a frame that shows the foot.
SEARCH_SMOOTHING_S, TIMING_SMOOTHING_S = 0.05, 0.03

# In heights. A shuffle of 15 cm steps swings its reach by 0.12 and the feet's spread by 0.17.
MIN_REACH_SWING, MIN_SPREAD_SWING = 0.05, 0.09
NOISE_MARGIN = 4  # Standard deviations of the ankle that a swing of the reach must exceed.

# Shares of ankle, heel and toe in the point that is followed, and the share of the body's speed at
# which it falls behind the pelvis at the event. Set on laboratory walks with known events.
LANDING_POINT, LANDING_SLIP = (0.5, 0.25, 0.25), 0.25
LEAVING_POINT, LEAVING_SLIP = (0.3, 0.0, 0.7), -0.1
LANDING_LAG_S = 0.031  # A foot comes to rest too gently to time, so it is timed while it brakes.
RULE_SD_S = 0.02  # How far those rules stray from laboratory events, given perfect joints.
TIMING_PER_NOISE = 0.5  # The error in time, over the time the body takes to cover one ankle SD.


@dataclass(frozen=True, kw_only=True)
class Landing:
    """A foot's landing and its next toe off, NaN if that was not seen. `sd_s` holds for both."""

    side: str
    lifted: float  # The toe off before.
    heel_strike: float
    toe_off: float
    sd_s: float
    stance_s: float  # Usual for this foot.
    lead: float  # Heights ahead of the other ankle.
    pass_number: int


def find_landings(view: SideView) -> list[Landing]:
    """Every landing, in order of time."""
    landings = []
    for side, other in (SIDES, SIDES[::-1]):
        seen = np.isfinite(view.joint(side, "ankle")[:, 0]) & (view.passes >= 0)
        for stretch in stretches(view.times, seen, MAX_GAP_S):
            for frames in np.split(stretch, np.diff(view.passes[stretch]).nonzero()[0] + 1):
                landings += _landings_in(view, side, other, frames)
    return sorted(landings, key=lambda landing: landing.heel_strike)


def _landings_in(view: SideView, side: str, other: str, frames: np.ndarray) -> list[Landing]:
    times = view.times[frames]
    grid = np.arange(times[0], times[-1] + GRID_S, GRID_S)
    ankle, heel, toe = (view.joint(side, name)[frames, 0] for name in ("ankle", "heel", "toe"))
    offsets = [np.nan_to_num(filled(times, point - ankle)) for point in (ankle, heel, toe)]

    def reach(shares: tuple[float, ...], sigma_s: float) -> np.ndarray:
        return smoothed(grid, np.interp(grid, times, ankle + np.dot(shares, offsets)), sigma_s)

    noise = view.sd_ahead(side, "ankle", times[0], times[-1])
    rough = reach(LANDING_POINT, SEARCH_SMOOTHING_S)
    turns = _turning_points(rough, max(MIN_REACH_SWING, NOISE_MARGIN * noise))
    falls = [(start, end) for start, end in pairwise(turns) if rough[start] > rough[end]]
    if not falls:
        return []
    whole = [fall for fall in falls if fall[0] != turns[0] and fall[1] != turns[-1]] or falls
    speed = float(np.median([(rough[a] - rough[b]) / (grid[b] - grid[a]) for a, b in whole]))
    stance = max(int(np.median([end - start for start, end in whole])), int(0.4 / GRID_S))

    def event(signal: np.ndarray, around: int, before: float, after: float) -> float:
        start = max(around - int(before * stance), 0)
        at = start + int(signal[start : around + int(after * stance)].argmax())
        blind_s = np.abs(times[max(times.searchsorted(grid[at]) - 1, 0) :][:2] - grid[at]).min()
        return float(grid[at]) if blind_s <= MAX_BLIND_S and 0 < at < len(grid) - 1 else np.nan

    arriving = reach(LANDING_POINT, TIMING_SMOOTHING_S) + LANDING_SLIP * speed * grid
    leaving = -reach(LEAVING_POINT, TIMING_SMOOTHING_S) - LEAVING_SLIP * speed * grid
    spread = filled(times, ankle - view.joint(other, "ankle")[frames, 0], grid)
    spread = smoothed(grid, spread, SEARCH_SMOOTHING_S)
    landings = []
    for before, peak, after in zip(turns, turns[1:], turns[2:], strict=False):
        # Someone who sways on the spot moves the pelvis over both feet together.
        if rough[peak] < rough[after] or np.ptp(spread[before:after]) < MIN_SPREAD_SWING:
            continue
        if np.isfinite(strike := event(arriving, peak, 0.1, 0.2)):
            landings.append(
                Landing(
                    side=side,
                    lifted=event(leaving, before, 0.2, 0.2) if before != turns[0] else np.nan,
                    heel_strike=strike + LANDING_LAG_S,
                    toe_off=event(leaving, after, 0.2, 0.2) if after != turns[-1] else np.nan,
                    sd_s=float(np.hypot(RULE_SD_S, TIMING_PER_NOISE * noise / speed)),
                    stance_s=stance * GRID_S,
                    lead=float(spread[peak]),
                    pass_number=int(view.passes[frames[0]]),
                )
            )
    return landings


def _turning_points(signal: np.ndarray, swing: float) -> list[int]:
    """Alternate highs and lows, each at least `swing` from the next.

    The first and last are only where the signal came from and went to.
    """
    bends = np.diff(np.sign(np.diff(signal))).nonzero()[0] + 1
    low = high = 0
    turns: list[int] = []
    for at in [*bends.tolist(), len(signal) - 1]:
        if not turns:
            low, high = min(low, at, key=signal.item), max(high, at, key=signal.item)
            if signal[high] - signal[low] >= swing:
                turns = sorted((low, high))
            continue
        onward = (signal[at] - signal[turns[-1]]) * np.sign(signal[turns[-1]] - signal[turns[-2]])
        if onward > 0:
            turns[-1] = at
        elif onward <= -swing:
            turns.append(at)
    return turns
