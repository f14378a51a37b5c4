"""Where on the ground, or on a treadmill's belt, each foot came to rest."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from shapewalk.gait.events import Landing
from shapewalk.gait.side_view import SideView
from shapewalk.gait.signals import bridged, mean_seen, median_seen, smoothed

AT_REST = np.linspace(0.16, 0.5, 12)  # The shares of stance in which the sole lies still.
BOTH_DOWN_S = np.linspace(0.02, 0.07, 4)  # After a landing, and before the other toe slips.
MAX_GAP_S = 0.15
ERROR_SPAN_S = 0.2  # Frames closer together than this share their errors.
GROUND_SMOOTHING_S = 1.2  # A belt, or a camera carried alongside, changes speed no faster.

# Ground that seems to move slower than this share of the body's speed is only noise. A moving
# camera has less benefit of the doubt, since parallax does move the ground.
STILL_SHARE_FIXED, STILL_SHARE_MOVING = 0.3, 0.06
MIN_STEP = 0.06  # Heights. Resting places that advance by less are on a treadmill.
CONTACT_SD = 0.025  # The share by which a step from heel and toe strays, since feet bend.

HALF_STEP_WIDTH = 0.03  # Heights. Seen at a slant, the feet's two lines look like unequal steps.
STEP_WIDTH_DOUBT = 0.4  # People differ from that by this share.


def footprints(view: SideView, bout: Sequence[Landing]) -> tuple[np.ndarray, np.ndarray, float]:
    """How far along the walk each ankle rested, in heights, and the standard deviation.

    Last comes the share by which the ground's motion may put all the distances out together.
    """
    rests = np.array([landing.heel_strike + AT_REST * landing.stance_s for landing in bout])
    times = rests.mean(axis=1)
    ankles = np.array(
        [_ahead(view, a.side, "ankle", at) for a, at in zip(bout, rests, strict=True)]
    )
    places = mean_seen(ankles + np.interp(rests, view.times, view.travel[:, 0]), axis=1)
    places[np.isfinite(ankles).mean(axis=1) < 0.5] = np.nan
    noise = np.array(
        [view.sd_ahead(a.side, "ankle", at[0], at[-1]) for a, at in zip(bout, rests, strict=True)]
    )
    noise /= np.sqrt(1 + np.ptp(rests, axis=1) / ERROR_SPAN_S)

    ground, ground_sd, shared_sd = _ground_speed(view, bout, rests, places)
    carried = np.r_[0, np.cumsum(ground * np.diff(times))]
    sides = np.array([1 if landing.side == "right" else -1 for landing in bout])
    parallax = sides * HALF_STEP_WIDTH * np.tan(np.interp(times, view.times, view.headings))
    slip = ground_sd * np.median(np.diff(times))
    sd = np.sqrt(noise**2 + (STEP_WIDTH_DOUBT * parallax) ** 2 + slip**2)
    return places - carried - parallax, sd, shared_sd


def _ahead(view: SideView, side: str, joint: str, at: np.ndarray) -> np.ndarray:
    """How far a joint is ahead of the pelvis at these times; NaN if unseen or too oblique."""
    span = view.between(at[0] - MAX_GAP_S, at[-1] + MAX_GAP_S)
    values = np.where(view.square[span], view.joint(side, joint)[span, 0], np.nan)
    return bridged(view.times[span], values, at, MAX_GAP_S)


def _ground_speed(
    view: SideView, bout: Sequence[Landing], rests: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, float, float]:
    """How fast the ground moves along the walk in each step, and errors as for `footprints`.

    While both feet are down, a step is the gap from the rear toe to the front heel plus a sole.
    That is noisier than the distance between resting places, but no belt or camera alters it.
    The ground has carried the resting places by the difference.
    """
    soles = [
        _ahead(view, landing.side, "toe", at) - _ahead(view, landing.side, "heel", at)
        for landing, at in zip(bout, rests, strict=True)
    ]
    gaps = [
        _ahead(view, front.side, "heel", at) - _ahead(view, rear.side, "toe", at)
        for rear, front in pairwise(bout)
        for at in [front.heel_strike + BOTH_DOWN_S]
    ]
    steps = mean_seen(np.array(gaps), axis=1) + median_seen(np.array(soles))
    times, durations = rests[1:, 0], np.diff(rests.mean(axis=1))
    speeds = (np.diff(places) - steps) / durations
    overall, walking = float(mean_seen(speeds)), abs(mean_seen(steps / durations))

    if np.isnan(overall):
        # With no heels or toes in sight, only a walk past a fixed camera can be measured.
        still = view.fixed_camera and mean_seen(np.diff(places)) > MIN_STEP
        return np.full(len(times), 0 if still else np.nan), 0, 0
    if abs(overall) < walking * (STILL_SHARE_FIXED if view.fixed_camera else STILL_SHARE_MOVING):
        return np.zeros(len(times)), 0, 0 if view.fixed_camera else STILL_SHARE_MOVING / 3
    pooled = np.nan_to_num(smoothed(times, speeds, GROUND_SMOOTHING_S), nan=overall)
    return pooled, np.sqrt(mean_seen((speeds - pooled) ** 2)).item() / 2, CONTACT_SD
