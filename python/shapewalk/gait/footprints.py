"""Where on the ground, or on a treadmill's belt, each foot came to rest."""

from collections.abc import Sequence

import numpy as np

from shapewalk.gait.events import Landing
from shapewalk.gait.side_view import SideView
from shapewalk.gait.signals import mean_seen, ratio, smoothed

# The shares of stance between which each joint stays put.
AT_REST = {"ankle": (0.14, 0.55), "toe": (0.2, 0.8)}
ERROR_SPAN_S = 0.2  # Frames closer together than this share their errors.
GROUND_SMOOTHING_S = 1.0  # A belt, or a camera carried alongside, changes speed no faster.

# A resting foot that seems to move slower than this share of the body's speed is only noise.
# A moving camera has less benefit of the doubt, since parallax does move the ground.
STILL_SHARE_FIXED, STILL_SHARE_MOVING = 0.3, 0.08

HALF_STEP_WIDTH = 0.03  # Heights. Seen at a slant, the feet's two lines look like unequal steps.
STEP_WIDTH_DOUBT = 0.4  # People differ from that by this share.


def footprints(view: SideView, bout: Sequence[Landing]) -> tuple[np.ndarray, np.ndarray]:
    """How far along the walk each ankle rested, in heights, and the standard deviation."""
    times, places, sds = np.array([_resting_place(view, landing) for landing in bout]).T
    strikes = np.array([landing.heel_strike for landing in bout])
    drift, drift_sd = _ground_speed(view, bout, strikes)
    times = np.where(np.isfinite(times), times, strikes)
    gaps = np.diff(times, prepend=times[0])
    carried = np.cumsum(gaps * (drift + np.r_[drift[0], drift[:-1]]) / 2)

    headings = np.interp(times, view.times, view.headings)
    sides = np.array([1 if landing.side == "right" else -1 for landing in bout])
    parallax = sides * HALF_STEP_WIDTH * np.tan(headings)
    variance = sds**2 + (STEP_WIDTH_DOUBT * parallax) ** 2 + (drift_sd * np.median(gaps)) ** 2
    return places - carried - parallax, np.sqrt(variance)


def _at_rest(view: SideView, landing: Landing, joint: str) -> tuple[np.ndarray, ...]:
    """The times, places along the walk and deviations of a joint while it should be still."""
    stance_s = np.fmin(landing.toe_off - landing.heel_strike, 1.5 * landing.stance_s)
    stance_s = stance_s if np.isfinite(landing.toe_off) else landing.stance_s
    span = view.between(*(landing.heel_strike + share * stance_s for share in AT_REST[joint]))
    places = view.joint(landing.side, joint)[span, 0] + view.travel[span, 0]
    seen = np.isfinite(places) & view.square[span]
    return view.times[span][seen], places[seen], view.sd_ahead(landing.side, joint)[span][seen]


def _resting_place(view: SideView, landing: Landing) -> tuple[float, float, float]:
    times, places, sds = _at_rest(view, landing, "ankle")
    if not len(times):
        return np.nan, np.nan, np.nan
    return times.mean(), places.mean(), mean_seen(sds) / np.sqrt(1 + np.ptp(times) / ERROR_SPAN_S)


def _ground_speed(
    view: SideView, bout: Sequence[Landing], strikes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How fast the ground moves along the walk at each landing, and the standard deviation.

    It is the slope of a line through the resting feet, pooled over neighbouring steps.
    """
    moments, leverage = np.zeros((2, len(bout)))
    for index, landing in enumerate(bout):
        for joint in AT_REST:
            times, places, _ = _at_rest(view, landing, joint)
            if len(times) > 1:
                moments[index] += (times - times.mean()) @ places
                leverage[index] += len(times) * times.var()
    overall = np.nan_to_num(ratio(moments.sum(), leverage.sum()))
    travelled = np.diff(np.interp(strikes[[0, -1]], view.times, view.travel[:, 0]))[0]
    walking = abs(travelled / (strikes[-1] - strikes[0]) - overall)
    still = STILL_SHARE_FIXED if view.fixed_camera else STILL_SHARE_MOVING
    if abs(overall) < still * walking:
        unnoticed = 0 if view.fixed_camera else STILL_SHARE_MOVING / 3 * walking
        return np.zeros(len(bout)), np.full(len(bout), unnoticed)

    pooled = [smoothed(strikes, sums, GROUND_SMOOTHING_S) for sums in (moments, leverage)]
    speed = np.nan_to_num(ratio(*pooled), nan=overall)
    scatter = np.sqrt(
        ratio(np.nansum(ratio((moments - speed * leverage) ** 2, leverage)), leverage.sum())
    )
    return speed, np.full(len(bout), scatter / np.sqrt(2))
