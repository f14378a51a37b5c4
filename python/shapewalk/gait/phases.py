"""The gait of each step, and whether it is part of a start, a stop or a turn."""

import numpy as np

from shapewalk.gait.kinematics import Kinematics
from shapewalk.gait.landings import Landings
from shapewalk.gait.tables import Reason
from shapewalk.gait.uncertainty import Measured
from shapewalk.reconstruction.signals import RATE, runs

GAITS = ("walk", "run", "backward")
VOTERS = 2  # Steps on either side. A gait does not change for a single step.
UNSTEADY_STEPS = 2  # People reach their pace, or lose it, in about two steps.
FULL_STRIDE_SHARE = 0.8  # At the end of a bout, a stride short of this is a start or a stop.
TURNING_DEG = 35  # Over two steps
# A turn that is timed goes through this many degrees, faster than this many a second.
MIN_TURN_DEG, MIN_TURN_RATE = 75, 15
TURN_SHARES = (0.05, 0.95)
TURN_SD_S = 0.2


def gaits_of(moves: Kinematics, landings: Landings) -> np.ndarray:
    """An index into `GAITS` for each landing. A run has a flight between its steps."""
    flying = np.nan_to_num(np.where(landings.flights == 0, -1, np.sign(landings.flights)))
    votes = np.zeros(len(flying))
    for bout in _bouts(landings):
        votes[bout] = np.convolve(flying[bout], np.ones(2 * VOTERS + 1))[VOTERS:-VOTERS]
    return np.where(moves.speed[landings.samples] < 0, 2, votes > 0)


def unsteadiness(
    times: np.ndarray, moves: Kinematics, landings: Landings, strides: np.ndarray, gaits: np.ndarray
) -> list[Reason | None]:
    """For each landing, why it is left out of the means, if it is."""
    reasons: list[Reason | None] = [None] * len(strides)
    for bout in _bouts(landings):
        known = strides[bout][np.isfinite(strides[bout])]
        short = strides < FULL_STRIDE_SHARE * (np.median(known) if len(known) else 0)
        ends = (
            (Reason.STARTING, bout, landings.from_rest),
            (Reason.STOPPING, bout[::-1], landings.to_rest),
        )
        for reason, inward, rests in ends:
            count = UNSTEADY_STEPS * rests[inward[0]]
            for depth, index in enumerate(inward, 1):
                if short[index]:
                    # A stride is the step that ends at this landing and the one before.
                    count = max(count, depth + (reason is Reason.STOPPING))
                elif np.isfinite(strides[index]):
                    break
            for index in inward[:count]:
                reasons[index] = reason
    # Slowing down for a turn, or gathering pace after one, is part of it.
    reach = np.array([UNSTEADY_STEPS + 0.5 if reason else 1 for reason in reasons])
    before, after = (
        np.interp(landings.strikes + way * reach * landings.usual_step_s, times, moves.facing)
        for way in (-1, 1)
    )
    for index in np.flatnonzero(np.abs(after - before) > TURNING_DEG * np.sqrt(reach)):
        reasons[index] = Reason.TURNING
    steady = np.array([reason is None for reason in reasons], bool)
    for index in np.flatnonzero(
        steady & (gaits != np.bincount(gaits[steady], minlength=1).argmax())
    ):
        reasons[index] = Reason.OTHER_GAIT
    return reasons


def turn_times(times: np.ndarray, moves: Kinematics) -> Measured:
    """The seconds from 5% to 95% of each turn that was seen from end to end."""
    rates, found = RATE * np.diff(moves.facing), []
    unbroken = np.r_[False, np.diff(times) < 1.5 / RATE, False]
    for way in (-1, 1):
        for first, last in runs((way * rates > MIN_TURN_RATE) & unbroken[1:-1]):
            turned = np.abs(moves.facing[first : last + 1] - moves.facing[first])
            if turned[-1] >= MIN_TURN_DEG and unbroken[first] and unbroken[last + 1]:
                start, end = np.interp(TURN_SHARES, turned / turned[-1], times[first : last + 1])
                found.append(end - start)
    return Measured(np.array(found), np.full(len(found), TURN_SD_S))


def _bouts(landings: Landings) -> list[np.ndarray]:
    order = np.arange(len(landings.bouts))
    return np.split(order, np.flatnonzero(np.diff(landings.bouts)) + 1) if len(order) else []
