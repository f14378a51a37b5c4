"""The times and lengths of each step. Lengths are heights."""

import numpy as np

from shapewalk.body.motion import UP, unit
from shapewalk.gait.kinematics import Kinematics
from shapewalk.gait.landings import Landings
from shapewalk.gait.uncertainty import Measured
from shapewalk.reconstruction import Stretch
from shapewalk.reconstruction.skeleton import pair

SHORT_STRIDE = 0.1


def follows(landings: Landings) -> np.ndarray:
    """Whether each landing comes straight after one of the other foot."""
    first = np.diff(landings.bouts, prepend=-1) > 0
    return ~first & (np.diff(landings.sides, prepend=0) != 0)


def step_measures(
    motion: Stretch, moves: Kinematics, landings: Landings, scale_sd: float
) -> dict[str, Measured]:
    """Each belongs to the landing that ends the step or the stride."""
    linked, at = follows(landings), landings.samples
    strikes, offs, places = landings.strikes, landings.offs, landings.places

    def before(values: np.ndarray) -> np.ndarray:
        return np.where(linked, np.roll(values, 1, axis=0).T, np.nan).T

    def after(values: np.ndarray) -> np.ndarray:
        return np.where(np.roll(linked, -1), np.roll(values, -1, axis=0).T, np.nan).T

    strike_sds, contact_sds = landings.strike_sds, np.hypot(landings.strike_sds, landings.off_sds)
    stride_s = strikes - before(before(strikes))
    stride_sd = np.hypot(strike_sds, before(before(strike_sds)))
    stance = 100 * before(before(offs - strikes)) / stride_s
    overlap = (before(offs) - strikes).clip(0)
    # Where the clip ends before the last toe off, the one a stride earlier stands in.
    both_down = before(overlap) + np.where(np.isnan(overlap), before(before(overlap)), overlap)
    share_sd = 100 * before(before(contact_sds)) / stride_s
    flight_sd = np.hypot(strike_sds, np.fmax(before(landings.off_sds), strike_sds))

    onward = moves.ahead[at] * np.where(moves.speed[at] < 0, -1, 1)[:, None]
    stride = np.linalg.norm(places - before(before(places)), axis=1)
    step = np.sum((places - before(places)) * onward, axis=1)
    across = np.cross(unit(after(places) - before(places)), UP)
    width = np.abs(np.sum((places - before(places)) * across, axis=1))
    along_sd, across_sd = (
        _place_sds(motion, landings, way) for way in (onward, np.cross(onward, UP))
    )
    leg_sd = np.sqrt(2) * along_sd
    travel_sd = np.hypot(scale_sd, motion.travel_sd[at])
    # An error of depth is partly a share of the stride, so a shuffle's is smaller.
    length_sd = leg_sd * np.sqrt(stride + SHORT_STRIDE)
    return {
        "cadence": Measured(120 / stride_s, 120 * stride_sd / stride_s**2),
        "speed": Measured(stride / stride_s, length_sd / stride_s, travel_sd * stride / stride_s),
        "step_time": Measured(strikes - before(strikes), np.hypot(strike_sds, before(strike_sds))),
        "stride_time": Measured(stride_s, stride_sd),
        "step_length": Measured(step, leg_sd, travel_sd * np.abs(step)),
        "stride_length": Measured(stride, length_sd, travel_sd * stride),
        "step_width": Measured(width, across_sd, scale_sd * width),
        "contact_time": Measured(offs - strikes, contact_sds),
        "flight_time": Measured(landings.flights, flight_sd * (landings.flights > 0)),
        "stance": Measured(stance, share_sd),
        "double_support": Measured(100 * both_down / stride_s, np.sqrt(2) * share_sd),
    }


def _place_sds(motion: Stretch, landings: Landings, way: np.ndarray) -> np.ndarray:
    """The deviation of each landing's ankle in this direction."""
    at, sides = landings.samples, landings.sides
    knee, ankle = (np.take(pair(name), sides) for name in ("knee", "ankle"))
    hidden = np.sum(motion.sight[at] * way, axis=1) ** 2
    depth = motion.depth_sds[at, knee] ** 2 + motion.depth_sds[at, ankle] ** 2
    return np.sqrt(motion.sds[at, ankle] ** 2 * (1 - hidden) + depth * hidden)
