"""Landings joined into bouts of walking, and the times and lengths of each step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from shapewalk.body.motion import both
from shapewalk.gait.events import MIN_SPREAD_SWING, Landing
from shapewalk.gait.footprints import footprints
from shapewalk.gait.side_view import SideView
from shapewalk.gait.signals import median_seen
from shapewalk.gait.tables import MEANS, Reason

MIN_STEP_S = 0.1  # Feet that land closer together than this have jumped.
PAUSE_STEPS = 1.9  # A wait of this many usual steps between landings is a pause.
UNSTEADY_STEPS = 2  # People reach their pace, or lose it, in about two steps.
FULL_STRIDE_SHARE = 0.8  # At the end of a bout, a stride short of this is a start or a stop.
TURN_DEG = 35  # Over two steps. Walking past a camera sweeps the heading by up to 25.
EVEN_SHARE, EVEN_LENGTH = 0.12, 0.02  # Healthy strides vary by 3%; and heights of noise.

# Height from limb lengths errs by 1.5%. The line of a slanted walk is known to about 6 degrees.
SCALE_SD, SLANT_SD = 0.015, np.radians(6)

# Steps a minute. Slow walkers linger with both feet down, but a swing is a pendulum's, and long
# steps (in heights) cannot be taken slowly.
MIN_CADENCE, MAX_CADENCE = 20, 220
MAX_SWING_S = 1.0
LONG_STEP, MIN_LONG_STEP_CADENCE = 0.34, 66

Measure = tuple[float, float]  # A value and its standard deviation, or two NaN.


@dataclass(frozen=True, eq=False, kw_only=True)
class Step:
    """One landing, with what can be measured from the one or two before it. Lengths are heights."""

    side: str | None  # None where it is a guess.
    landing: Landing
    measures: dict[str, Measure]
    scale_sd: float  # The share by which all this bout's lengths may be out together.
    steady: bool
    steady_stride: bool  # Whether the step before was steady too.
    reasons: tuple[Reason, ...]


def find_steps(view: SideView, landings: Sequence[Landing]) -> list[Step]:
    """Every step, in order of time."""
    if len(landings) < 2:
        return []
    gaps = np.diff([landing.heel_strike for landing in landings])
    usual_s = float(np.median(np.convolve(gaps, [0.5, 0.5], "valid") if len(gaps) > 1 else gaps))
    walks = (list(_steps_of(view, bout, usual_s)) for bout in _bouts(landings, usual_s))
    # Two landings from rest to rest are a change of stance or a jump, and no walk.
    return [
        s for walk in walks if len(walk) > 2 or all(s.steady and s.side for s in walk) for s in walk
    ]


def cadence_fault(steps: Sequence[Step]) -> Reason | None:
    """Why these steps cannot have been filmed at the speed that the clip claims, if so."""

    def usual(name: str) -> float:
        return median_seen(np.array([step.measures[name][0] for step in steps]))

    stride_s = usual("stride_time")
    stride_s = stride_s if np.isfinite(stride_s) else 2 * usual("step_time")
    stance_s = median_seen(np.array([s.landing.toe_off - s.landing.heel_strike for s in steps]))
    cadence = 120 / stride_s
    striding = usual("stride_length") > 2 * LONG_STEP and cadence < MIN_LONG_STEP_CADENCE
    if cadence < MIN_CADENCE or stride_s - stance_s > MAX_SWING_S or striding:
        return Reason.TOO_SLOW
    return Reason.TOO_FAST if cadence > MAX_CADENCE else None


def _bouts(landings: Sequence[Landing], usual_s: float) -> Iterator[Sequence[Landing]]:
    """Runs of alternate landings. One on its own is a shift of the foot, and no step."""
    breaks = [
        index
        for index, (last, this) in enumerate(pairwise(landings), 1)
        if this.side == last.side
        or this.pass_number != last.pass_number
        or not MIN_STEP_S < this.heel_strike - last.heel_strike <= PAUSE_STEPS * usual_s
    ]
    for start, end in pairwise([0, *breaks, len(landings)]):
        if end - start > 1:
            yield landings[start:end]


def _steps_of(view: SideView, bout: Sequence[Landing], usual_s: float) -> Iterator[Step]:
    strikes, offs, sds = np.array([(a.heel_strike, a.toe_off, a.sd_s) for a in bout]).T
    places, place_sds, ground_sd = footprints(view, bout)
    slant = view.slant[view.frame_at(strikes[0])]
    scale_sd = math.hypot(SCALE_SD, ground_sd, np.tan(slant) * SLANT_SD)

    def since(values: np.ndarray, sd: np.ndarray, back: int, share_sd: float = 0) -> np.ndarray:
        change = values - _earlier(values, back)
        return np.array(
            [change, np.sqrt(sd**2 + _earlier(sd, back) ** 2 + (share_sd * change) ** 2)]
        )

    measures = {
        "step_time": since(strikes, sds, 1),
        "stride_time": since(strikes, sds, 2),
        "step_length": since(places, place_sds, 1, scale_sd),
        "stride_length": since(places, place_sds, 2, scale_sd),
    }
    measures |= _shares_of_stride(strikes, offs, sds, measures)
    measures |= {n: np.full((2, len(bout)), np.nan) for n in MEANS if n not in measures}
    unsteady = _unsteady(view, strikes, measures["stride_length"][0], usual_s)
    spans = (view.sided[view.between(time - usual_s, time + usual_s / 2)] for time in strikes)
    sided = np.array([2 * span.sum() > len(span) for span in spans])
    confused = _confused(measures, sided, np.array([not reason for reason in unsteady]))
    for pair in measures.values():
        pair[:, confused] = np.nan
    for index, landing in enumerate(bout):
        rested = np.isfinite(places[max(index - 2, 0) : index + 1]).all()
        around = view.between(strikes[max(index - 2, 0)], landing.heel_strike + usual_s)
        faults = {
            Reason.SIDE_GUESSED: not sided[index],
            Reason.LEGS_CONFUSED: confused[index],
            Reason.NO_EARLIER_LANDING: index < 2,
            Reason.NO_TOE_OFF: np.isnan(landing.toe_off),
            Reason.NO_FOOTPRINT if view.square[around].all() else Reason.OBLIQUE: not rested,
        }
        yield Step(
            side=landing.side if sided[index] else None,
            landing=landing,
            measures={name: (pair[0, index], pair[1, index]) for name, pair in measures.items()},
            scale_sd=scale_sd,
            steady=not unsteady[index],
            steady_stride=not unsteady[index] and not unsteady[max(index - 1, 0)],
            reasons=(*filter(None, [unsteady[index]]), *(r for r, met in faults.items() if met)),
        )


def _confused(measures: dict[str, np.ndarray], sided: np.ndarray, steady: np.ndarray) -> np.ndarray:
    """The steps whose sides are a guess, unless their strides keep an even beat and length.

    A leg that cannot be named may be mistaken for the other at any crossing, which would pass for
    an irregular gait. Only regular strides show that it was not.
    """
    for name, floor in (("stride_time", 0), ("stride_length", EVEN_LENGTH)):
        strides = measures[name][0]
        usual = median_seen(strides[steady])
        if (np.abs(strides - usual)[steady & ~sided] > EVEN_SHARE * usual + floor).any():
            return ~sided
    return np.zeros_like(sided)


def _earlier(values: np.ndarray, back: int) -> np.ndarray:
    return np.r_[np.full(back, np.nan), values][: len(values)]


def _shares_of_stride(
    strikes: np.ndarray, offs: np.ndarray, sds: np.ndarray, measures: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Cadence, speed, stance and double support of the stride that each landing ends."""
    stride_s, stride_sd = measures["stride_time"]
    length, length_sd = measures["stride_length"]
    stance_s = _earlier(offs - strikes, 2)
    # Both feet are down for the part of a stride in which neither swings.
    swing_s = strikes - _earlier(offs, 2)
    swing_s = np.where(swing_s > 0, swing_s, np.nan)
    double_s = stride_s - swing_s - _earlier(swing_s, 1)
    double_s = np.where(
        np.isfinite(double_s), double_s, stride_s - swing_s - np.r_[swing_s[1:], np.nan]
    )
    return {
        "cadence": np.array([120 / stride_s, 120 * stride_sd / stride_s**2]),
        "speed": np.array([length, np.hypot(length_sd, length * stride_sd / stride_s)]) / stride_s,
        "stance": 100 * np.array([stance_s, np.sqrt(2) * sds]) / stride_s,
        "double_support": 100 * np.array([np.maximum(double_s, 0), 2 * sds]) / stride_s,
    }


def _unsteady(
    view: SideView, strikes: np.ndarray, strides: np.ndarray, usual_s: float
) -> list[Reason | None]:
    """For each landing, whether it is part of a start, a stop or a turn."""
    reasons: list[Reason | None] = [None] * len(strikes)
    short = strides < FULL_STRIDE_SHARE * median_seen(strides)
    order = np.arange(len(strikes))
    for reason, inward, way in ((Reason.STARTING, order, -1), (Reason.STOPPING, order[::-1], 1)):
        count = UNSTEADY_STEPS * _rests(view, strikes[inward[0]], way * usual_s)
        for depth, index in enumerate(inward, 1):
            if short[index]:
                count = max(count, depth)
            elif np.isfinite(strides[index]):
                break
        for index in inward[:count]:
            reasons[index] = reason
    # Slowing down for a turn, or gathering pace after one, is part of it.
    reach_s = usual_s * np.array([UNSTEADY_STEPS + 0.5 if reason else 1 for reason in reasons])
    before, after = (np.interp(strikes + s, view.times, view.headings) for s in (-reach_s, reach_s))
    turning = np.degrees(np.abs(after - before)) > TURN_DEG * np.sqrt(reach_s / usual_s)
    return [
        Reason.TURNING if turn else reason for turn, reason in zip(turning, reasons, strict=True)
    ]


def _rests(view: SideView, landing_s: float, step_s: float) -> bool:
    """Whether the person stands or turns round just after a landing; before, if `step_s` < 0.

    If the feet are unseen there, or swing on, the walk was only lost from sight.
    """
    span = view.between(*sorted(landing_s + step_s * np.array([1, PAUSE_STEPS])))
    spread = np.diff(both(view.points[span], "ankle")[..., 0], axis=1)[:, 0]
    seen = np.isfinite(spread)
    if not seen.any() or np.ptp(view.times[span][seen]) < abs(step_s) / 2:
        return False
    turns = (view.passes[span] != view.passes[view.frame_at(landing_s)]).any()
    return bool(turns or np.ptp(spread[seen]) < MIN_SPREAD_SWING)
