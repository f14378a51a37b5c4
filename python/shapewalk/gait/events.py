"""Each spell for which a foot is on the ground, from its landing to its toe off."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, nan

import numpy as np

from shapewalk.body.contacts import EDGE_S
from shapewalk.reconstruction import Stretch
from shapewalk.reconstruction.signals import RATE, likeliest, runs
from shapewalk.reconstruction.skeleton import pair

CHANGE_COST = 1.5  # Log odds. A stance or a swing with less evidence than twice this is noise.
FRAME_SHARE = 0.2  # Of the time between frames: how well an event can be placed between them.
LOGISTIC_SD = 1.65  # Doubt of this many seconds would stretch a contact's edge by one second.
MAX_BLIND_SAMPLES = 4  # An event is timed only this near to a sample that shows the foot.


@dataclass(frozen=True, kw_only=True)
class Contact:
    """An event that was not seen is NaN. `start` and `end` bound the spell in any case."""

    side: int
    start: float
    end: float
    heel_strike: float = nan
    toe_off: float = nan
    strike_sd: float = nan
    off_sd: float = nan
    edited: bool = False


def find_contacts(motion: Stretch) -> Iterator[Contact]:
    """Those of the left foot, then those of the right."""
    times, count = motion.times, len(motion.times)
    for side, ankle in enumerate(pair("ankle")):
        odds = motion.contacts[:, side]

        def event(after: int, odds: np.ndarray = odds, ankle: int = ankle) -> tuple[float, ...]:
            """When the odds change sign, the same if that was seen, and its deviation."""
            if not 0 < after < count:
                return times[min(after, count - 1)], nan, nan
            change = odds[after] - odds[after - 1]
            time = times[after] - np.clip(odds[after] / (change or inf), 0, 1) / RATE
            edge_s = 1 / RATE / max(abs(change), 0.2)
            doubt = LOGISTIC_SD * np.sqrt(max(edge_s**2 - EDGE_S**2, 0))
            seen = motion.seen[max(after - MAX_BLIND_SAMPLES, 0) : after + MAX_BLIND_SAMPLES, ankle]
            gap_s = motion.gaps_s[after - 1 : after + 1].max()
            sd = np.hypot(doubt, FRAME_SHARE * gap_s)
            return time, time if seen.any() else nan, sd

        for first, last in runs(likeliest(odds, np.full(count, CHANGE_COST))):
            (start, strike, strike_sd), (end, off, off_sd) = event(first), event(last)
            yield Contact(
                side=side, start=start, end=end, heel_strike=strike, toe_off=off,
                strike_sd=strike_sd, off_sd=off_sd,
            )  # fmt: skip
