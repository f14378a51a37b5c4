"""Catches legs whose names were exchanged as one swung past the other."""

from dataclasses import replace

import numpy as np

from shapewalk.gait.events import Landing, find_landings
from shapewalk.gait.side_view import SideView, side_view
from shapewalk.gait.signals import mean_seen
from shapewalk.results import JointPaths

SIDE_BY_SIDE = 0.12  # Heights between the ankles.
MIN_SWING_S = 0.2  # No foot leaves and lands again sooner.
MIN_BOTH_DOWN_S = 0.08  # After so short a step, both feet stay down for twice this or more.
NEXT_CROSSING_STANCES = 2  # An exchange this near is at the next crossing.


def checked_view(paths: JointPaths) -> tuple[SideView, list[Landing]]:
    """The side view and its true landings. Beside an exchange, left and right become a guess."""
    view = side_view(paths)
    found = find_landings(view)
    false = [_is_crossing(landing, found[max(n - 2, 0) : n + 3]) for n, landing in enumerate(found)]
    exchanges = [landing for landing, wrong in zip(found, false, strict=True) if wrong]
    sided, last_s = view.sided.copy(), -np.inf
    for exchange in exchanges:
        time, step_s = exchange.heel_strike, exchange.stance_s
        spans = view.between(time - step_s, time), view.between(time, time + step_s)
        # The names are wrong on one side of it or the other.
        sided[min(spans, key=lambda span: float(mean_seen(paths.side_confidence[span])))] = False
        if time - last_s < NEXT_CROSSING_STANCES * step_s:
            sided[view.between(last_s, time)] = False
        last_s = time
    landings = [landing for landing, wrong in zip(found, false, strict=True) if not wrong]
    return replace(view, sided=sided), landings


def _is_crossing(landing: Landing, nearby: list[Landing]) -> bool:
    """Whether a foot seems to stop beside or behind the other just as that one seems to leave.

    No walker does that. It is one foot swinging past the other, with their names exchanged.
    """
    return landing.lead < SIDE_BY_SIDE and any(
        -MIN_SWING_S < leaves - landing.heel_strike < MIN_BOTH_DOWN_S
        for other in nearby
        if other.side != landing.side
        for leaves in (other.lifted, other.toe_off)
    )
