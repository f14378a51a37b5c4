"""From one person's sightings to the smooth paths of their own left and right joints."""

from collections.abc import Sequence

import numpy as np

from shapewalk.body.anatomy import JOINT_INDEX, JOINTS, LEG, OTHER_HALF
from shapewalk.results import JointPaths
from shapewalk.tracking.sides import kept_probability
from shapewalk.tracking.sighting import Sighting
from shapewalk.tracking.smoothing import local_mean, smoothed
from shapewalk.tracking.timeline import Timeline, camera_shifts

MAX_BRIDGED_S = 0.17  # Frames in a gap up to this long are interpolated; in a longer, left out.
LIMB_WIDTH_S, TRUNK_WIDTH_S = 0.04, 0.12  # Limbs keep 6 Hz; the trunk only bobs with each step.
SIDE_BY_SIDE = 0.02  # Heights between the knees and between the ankles: the error of measuring them
HEADING_WIDTH_S, SEEN_WIDTH_S, CONTACT_WIDTH_S = 0.2, 0.1, 0.02
# What puts nine in ten true joints of rendered scenes inside their 90% ellipse, once smoothed:
# a factor on the network's spreads, and a floor in heights.
SPREAD_GAIN, SPREAD_FLOOR = 0.58, 0.003

_LEFT_LEG = [JOINT_INDEX[f"left_{name}"] for name in LEG]
_RIGHT_LEG = [JOINT_INDEX[f"right_{name}"] for name in LEG]
_ANKLES = [JOINT_INDEX["left_ankle"], JOINT_INDEX["right_ankle"]]
_IS_LEG = np.array([name.endswith(LEG) for name in JOINTS])
_IS_TRUNK = np.array([name.endswith(("head", "neck", "shoulder", "hip")) for name in JOINTS])


def joint_paths(sightings: Sequence[Sighting], timeline: Timeline) -> tuple[JointPaths, np.ndarray]:
    """The paths, and for each sighting whether the leg that it calls near is the far one."""

    def column(name: str) -> np.ndarray:
        return np.array([getattr(sighting, name) for sighting in sightings], float)

    times, boxes, first = column("time"), column("box"), sightings[0].frame
    rows = column("frame").astype(int) - first
    all_times = timeline.times(first, sightings[-1].frame)
    centres = [np.interp(all_times, times, axis) for axis in (boxes[:, :2] + boxes[:, 2:] / 2).T]
    to_still = timeline.to_still(first, sightings[-1].frame)
    shifts = camera_shifts(to_still, np.column_stack(centres))
    kept = _bridged(all_times, times)
    wanted, heights = all_times[kept], local_mean(times, boxes[:, 3], times, 0.5)[:, None, None]

    headings = _headings(times, column("heading"), column("facing"), all_times)
    rightward = np.cos(np.radians(headings[rows]))
    # The network's order is near then far, and someone who faces left shows their left.
    order = np.where(rightward[:, None] > 0, OTHER_HALF, np.arange(len(JOINTS)))
    each = np.arange(len(times))[:, None]
    joints, spreads = column("joints") - shifts[rows, None], column("joint_sd")
    left, right = order[:, _LEFT_LEG], order[:, _RIGHT_LEG]
    gaps = (joints[each, left] - joints[each, right])[:, 1:] / heights
    gap_spreads = np.hypot(spreads[each, left], spreads[each, right])[:, 1:] / heights
    as_named = kept_probability(times, gaps, gap_spreads, column("near_leg"))
    # While the legs stand side by side, either name gives the same measures.
    apart = np.clip(abs(gaps[:, :2]).max(axis=(1, 2)) / SIDE_BY_SIDE - 1, 0, 1)
    confidence = 1 - apart * np.minimum(as_named, 1 - as_named)
    exchanged = as_named < 0.5
    order = np.where(exchanged[:, None] & _IS_LEG, order[:, OTHER_HALF], order)
    joints, spreads, seen = joints[each, order], spreads[each, order], column("seen")[each, order]

    positions = np.empty((len(wanted), len(JOINTS), 2))
    for these, width_s in ((_IS_TRUNK, TRUNK_WIDTH_S), (~_IS_TRUNK, LIMB_WIDTH_S)):
        positions[:, these] = smoothed(times, joints[:, these], spreads[:, these], wanted, width_s)
    positions += shifts[kept, None]
    positions[local_mean(times, seen, wanted, SEEN_WIDTH_S) < 0.5] = np.nan
    variances = (SPREAD_GAIN * spreads) ** 2 + (SPREAD_FLOOR * heights) ** 2
    depths, depth_sds = column("depths")[each, order], column("depth_sd")[each, order]
    feet = (order[:, _ANKLES] == _ANKLES[1]).astype(int)
    on_ground = 0.5 + 0.5 * np.tanh(column("contacts")[each, feet] / 2)
    paths = JointPaths(
        frames=first + kept,
        times=wanted,
        positions=positions,
        covariances=local_mean(times, variances, wanted, LIMB_WIDTH_S)[..., None] * np.eye(2),
        headings=headings[kept],
        side_confidence=local_mean(times, confidence, wanted, 0.15),
        to_still=to_still[kept],
        size=timeline.size,
        focal_px=timeline.focal_px,
        depths=smoothed(times, depths, depth_sds, wanted, LIMB_WIDTH_S),
        depth_sds=local_mean(times, depth_sds, wanted, LIMB_WIDTH_S),
        contacts=local_mean(times, on_ground, wanted, CONTACT_WIDTH_S),
    )
    return paths, exchanged


def _bridged(all_times: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Which frames have a sighting, or lie in a short gap between two."""
    after = np.searchsorted(times, all_times)
    gaps = times[after] - times[np.maximum(after - 1, 0)]
    return np.flatnonzero((times[after] == all_times) | (gaps <= MAX_BRIDGED_S))


def _headings(
    times: np.ndarray, headings: np.ndarray, facings: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    angles = np.radians(headings)
    votes = np.column_stack([abs(np.cos(angles)), np.sin(angles), np.tanh(facings / 2)])
    across, away, facing = local_mean(times, votes, wanted, HEADING_WIDTH_S).T
    return np.degrees(np.arctan2(away, np.copysign(across, facing))) % 360
