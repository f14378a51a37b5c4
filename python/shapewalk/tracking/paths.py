"""From one person's readings to the smooth paths of their own left and right joints."""

import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.results import JointPaths
from shapewalk.tracking.reading import probability
from shapewalk.tracking.sides import FRONTAL_OPINION, facing_away, shows_right, sides_of
from shapewalk.tracking.smoothing import local_mean, smoothed
from shapewalk.tracking.timeline import Timeline, camera_shifts

MAX_BRIDGED_S = 0.17  # Frames in a gap up to this long are interpolated; in a longer, left out.
LIMB_WIDTH_S, TRUNK_WIDTH_S = 0.032, 0.07  # Limbs keep 8 Hz; the trunk keeps a runner's bob.
HEIGHT_WIDTH_S, HEADING_WIDTH_S, SIDE_WIDTH_S = 0.5, 0.2, 0.15
SEEN_WIDTH_S, CONTACT_WIDTH_S = 0.1, 0.02
MAX_BEYOND = 0.03  # Heights outside the picture, from which a joint is a guess however briefly
# What puts nine in ten true joints of rendered scenes inside their 90% ellipse, once smoothed:
# a factor on the network's spreads, and a floor in heights.
SPREAD_GAIN, SPREAD_FLOOR = 0.62, 0.003

_IS_TRUNK = np.array([name.endswith(("head", "neck", "shoulder", "hip")) for name in JOINTS])


def joint_paths(rows: np.ndarray, timeline: Timeline) -> tuple[JointPaths, np.ndarray]:
    """The paths of a recording's rows, and whether each row has its arms, and its legs, exchanged.

    Exchanged is where the limb that it calls near is on the far side at the smoothed heading.
    """
    times, boxes = rows["time"], rows["box"].astype(float)
    first, last = rows["frame"][[0, -1]].tolist()
    all_times, to_still = timeline.times(first, last), timeline.to_still(first, last)
    read, kept = rows["frame"] - first, _bridged(all_times, times)
    wanted, heights = all_times[kept], local_mean(times, boxes[:, 3], times, HEIGHT_WIDTH_S)
    centres = [np.interp(all_times, times, axis) for axis in (boxes[:, :2] + boxes[:, 2:] / 2).T]
    shifts = camera_shifts(to_still, np.column_stack(centres))
    headings = _headings(rows, facing_away(rows, heights), all_times)

    sides = sides_of(rows, heights)
    joints, spreads, seen, depths, depth_sds = (
        rows[name][np.arange(len(rows))[:, None], sides.order].astype(float)
        for name in ("joints", "joint_sd", "seen", "depths", "depth_sd")
    )
    contacts = np.where(sides.near_is_right[:, 1:], rows["contacts"][:, ::-1], rows["contacts"])

    joints -= shifts[read, None]
    positions = np.empty((len(wanted), len(JOINTS), 2))
    for these, width_s in ((_IS_TRUNK, TRUNK_WIDTH_S), (~_IS_TRUNK, LIMB_WIDTH_S)):
        positions[:, these] = smoothed(times, joints[:, these], spreads[:, these], wanted, width_s)
    positions += shifts[kept, None]
    positions[local_mean(times, seen, wanted, SEEN_WIDTH_S) < 0.5] = np.nan
    beyond = np.maximum(-positions, positions - timeline.size).max(axis=2)
    positions[beyond > MAX_BEYOND * np.median(heights)] = np.nan
    variances = (SPREAD_GAIN * spreads) ** 2 + (SPREAD_FLOOR * heights[:, None, None]) ** 2
    paths = JointPaths(
        frames=first + kept,
        times=wanted,
        positions=positions,
        covariances=local_mean(times, variances, wanted, LIMB_WIDTH_S)[..., None] * np.eye(2),
        headings=headings[kept],
        side_confidence=local_mean(times, sides.confidence, wanted, SIDE_WIDTH_S),
        to_still=to_still[kept],
        size=timeline.size,
        focal_px=timeline.focal_px,
        depths=smoothed(times, depths, depth_sds, wanted, LIMB_WIDTH_S),
        depth_sds=local_mean(times, depth_sds, wanted, LIMB_WIDTH_S),
        contacts=local_mean(times, probability(contacts.astype(float)), wanted, CONTACT_WIDTH_S),
    )
    return paths, sides.near_is_right ^ shows_right(headings[read])[:, None]


def _bridged(all_times: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Which frames have a sighting, or lie in a short gap between two."""
    after = np.searchsorted(times, all_times)
    gaps = times[after] - times[np.maximum(after - 1, 0)]
    return np.flatnonzero((times[after] == all_times) | (gaps <= MAX_BRIDGED_S))


def _headings(rows: np.ndarray, away_odds: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    angles = np.radians(rows["heading"])
    cos, sin = np.cos(angles), np.sin(angles)
    way = np.sign(FRONTAL_OPINION * np.sign(sin) + away_odds)
    votes = np.column_stack([abs(cos), abs(sin) * way, np.tanh(rows["facing"] / 2)])
    across, away, facing = local_mean(rows["time"], votes, wanted, HEADING_WIDTH_S).T
    return np.degrees(np.arctan2(away, np.copysign(across, facing))) % 360
