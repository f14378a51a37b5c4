"""Which contacts are steps, where each foot rested, and how the steps join into bouts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from shapewalk.gait.events import Contact
from shapewalk.reconstruction import Stretch
from shapewalk.reconstruction.signals import RATE, nearest
from shapewalk.reconstruction.skeleton import LEGS, pair

RESTING_SHARES = (0.15, 0.5)  # Of a contact: between these the ankle moves least.
MAX_RESTING_S = 0.5
# A foot that is lost from sight sooner than this was not seen at rest.
SETTLING_S = RESTING_SHARES[0] * MAX_RESTING_S
MIN_STRIDE = 0.025  # Heights. A foot that lands nearer to where it was has stepped on the spot.
NOISE_MARGIN = 3  # Deviations of the ankle that a stride must exceed
# The gap between the feet changes by this share of the stride around a step, but not a jump.
PARTING_SHARE, PARTING_S = 0.15, (-0.7, 0.3)
# Both feet down for this long, and for this many usual steps, is a pause.
PAUSE_S, PAUSE_STEPS = 0.8, 1.2
REST_S, REST_STEPS = 0.35, 0.7  # The same, for the standing before a start or after a stop
MAX_UNSEEN_S = 0.4  # Feet that are unseen for longer may have taken a step.


@dataclass(frozen=True, eq=False, kw_only=True)
class Landings:
    """`k` landings in order of time. A bout is a run of them with no pause or gap."""

    sides: np.ndarray
    strikes: np.ndarray
    offs: np.ndarray
    strike_sds: np.ndarray
    off_sds: np.ndarray
    samples: np.ndarray  # The nearest to each landing
    places: np.ndarray  # (k, 3) where the ankle rested, if that was seen
    flights: np.ndarray  # Seconds since the other foot left; 0 if it has not
    bouts: np.ndarray
    from_rest: np.ndarray  # Whether the person stood just before
    to_rest: np.ndarray
    usual_step_s: float


def find_landings(motion: Stretch, contacts: Sequence[Contact]) -> Landings:
    """`motion` may have gaps, and `contacts` are in order of time."""
    places = np.reshape([_place(motion, contact) for contact in contacts], (-1, 3))
    names = ("side", "start", "end", "heel_strike", "toe_off", "strike_sd", "off_sd", "edited")
    table = np.reshape([[getattr(c, name) for name in names] for c in contacts], (-1, len(names)))
    sides, starts, ends, strikes, offs, strike_sds, off_sds, edited = table.T
    own, other = (_latest(sides, same) for same in (True, False))
    noise = motion.sds[nearest(motion.times, starts), LEGS[sides.astype(int), 2]]
    strides = np.linalg.norm(places - places[own], axis=1)
    moved = (own < 0) | (strides >= np.maximum(MIN_STRIDE, NOISE_MARGIN * noise))
    swings = np.where(own >= 0, starts - ends[own], 0)
    parted = np.array([*map(partial(_parting, motion), starts, swings, strict=True)])
    parted = parted >= np.maximum(MIN_STRIDE, PARTING_SHARE * strides.clip(max=1) * (own >= 0))
    rows = np.flatnonzero(np.isfinite(strikes) & ((moved & parted) | (edited > 0)))

    gaps = np.diff(strikes[rows])
    usual_s = float(np.median((gaps[1:] + gaps[:-1]) / 2 if len(gaps) > 1 else [*gaps, 0.6][:1]))
    # For how long both feet were down after each contact began, and before each swing.
    standing = np.where(other >= 0, np.minimum(ends, ends[other]) - starts, 0)
    stood = np.where(own >= 0, np.maximum(standing[own], standing[other] * (other > own)), 0)
    blind = _blind_spells(motion)[nearest(motion.times, strikes[rows])]
    pause_s = max(PAUSE_S, PAUSE_STEPS * usual_s)
    breaks = (standing[rows[:-1]] > pause_s) | (np.diff(blind) > 0) | (gaps > pause_s + 2 * usual_s)
    bouts = np.cumsum(np.r_[False, breaks])[: len(rows)]
    rest_s = max(REST_S, REST_STEPS * usual_s)
    from_rest = (np.diff(bouts, prepend=-1) > 0) & (stood[rows] > rest_s)
    to_rest = (np.diff(bouts, append=len(rows)) > 0) & (standing[rows] > rest_s)
    # One foot alone shifts or hops, and two landings beside a rest are a change of stance.
    needed = 2 + (np.bincount(bouts, from_rest | to_rest) > 0)
    counts, rights = np.bincount(bouts), np.bincount(bouts, sides[rows])
    walked = (counts >= needed) & (rights > 0) & (rights < counts)
    walked = (walked | (np.bincount(bouts, edited[rows]) > 0))[bouts]
    rows = rows[walked]
    places[np.isnan(offs) & (ends - starts < SETTLING_S)] = np.nan
    flights = np.where(ends[other] > strikes, 0, strikes - offs[other])
    return Landings(
        sides=sides[rows].astype(int),
        strikes=strikes[rows],
        offs=offs[rows],
        strike_sds=strike_sds[rows],
        off_sds=off_sds[rows],
        samples=nearest(motion.times, strikes[rows]),
        places=places[rows],
        flights=np.where((other >= 0) & (other > own), flights, np.nan)[rows],
        bouts=bouts[walked],
        from_rest=from_rest[walked],
        to_rest=to_rest[walked],
        usual_step_s=usual_s,
    )


def _place(motion: Stretch, contact: Contact) -> np.ndarray:
    # A contact that the clip cuts short is still at its start.
    whole_s = contact.end - contact.start
    whole_s = whole_s if np.isfinite(contact.toe_off) else max(whole_s, MAX_RESTING_S)
    span = contact.start + np.minimum(np.multiply(RESTING_SHARES, whole_s), MAX_RESTING_S)
    first, last = motion.times.searchsorted(np.minimum(span, contact.end) - 0.5 / RATE)
    first = min(first, len(motion.times) - 1)
    return motion.joints[first : last + 1, pair("ankle")[contact.side]].mean(axis=0) * (1, 0, 1)


def _parting(motion: Stretch, time: float, swing_s: float) -> float:
    before, after = PARTING_S  # A swing in slow motion takes longer than that.
    first, last = motion.times.searchsorted([time + min(before, -swing_s), time + after])
    ankles = motion.joints[min(first, len(motion.times) - 1) : last + 1, pair("ankle"), ::2]
    return float(np.linalg.norm(np.ptp(ankles[:, 0] - ankles[:, 1], axis=0)))


def _latest(sides: np.ndarray, same: bool) -> np.ndarray:
    """For each contact, the last one before it of the same foot, or of the other; or −1."""
    order = np.arange(len(sides))
    last = np.maximum.accumulate(np.where(sides == [[0], [1]], order, -1), axis=1)
    before = np.column_stack([[-1, -1], last])
    return before[(sides == same).astype(int), order]


def _blind_spells(motion: Stretch) -> np.ndarray:
    """For each sample, how many times the feet have been lost from sight."""
    shown = motion.seen[:, LEGS[:, 2]].any(axis=1)
    last = np.maximum.accumulate(np.where(shown, motion.times, motion.times[0]))
    return np.cumsum(np.diff(last, prepend=last[0]) > MAX_UNSEEN_S)
