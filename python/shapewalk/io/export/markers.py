"""A track as a laboratory's markers, sampled at a steady rate."""

from dataclasses import dataclass

import numpy as np

from shapewalk.body.anatomy import JOINT_INDEX, JOINTS, SIDES
from shapewalk.body.motion import middle, unit
from shapewalk.reconstruction import Reconstruction
from shapewalk.results import JointPaths

# Sports2D's names, in its order.
LEG_MARKERS = {
    "Hip": "hip", "Knee": "knee", "Ankle": "ankle",
    "BigToe": "toe", "SmallToe": "toe", "Heel": "heel",
}  # fmt: skip
ARM_MARKERS = {"Shoulder": "shoulder", "Elbow": "elbow", "Wrist": "wrist"}
HEAD_TOP = 0.65  # `Head` is the crown: this share of the neck-to-head bone beyond the head.
# How far ahead of the sole's tip, and outward from it, each toe lies, in lengths of the sole.
TOES = {"BigToe": (0.0, -0.07), "SmallToe": (-0.17, 0.2)}

MAX_DROP_S = 0.1  # Dropped frames are bridged up to this; longer gaps stay gaps.
MAX_HIDDEN_S = 0.6  # About a step: the fit carries a limb for as long as the body may hide it.
# One rigid piece, so those that are seen place the others.
TRUNK = [JOINT_INDEX[name] for name in JOINTS if name.endswith(("head", "neck", "shoulder", "hip"))]


@dataclass(frozen=True, eq=False)
class Markers:
    """`points` is `(times, names, 3)`, and NaN in a gap."""

    names: list[str]
    times: np.ndarray
    points: np.ndarray
    rate: float


def markers_in_space(motion: Reconstruction, rate: float) -> Markers:
    """In the motion's axes and unit, from the first frame that holds both legs to the last.

    Pose2Sim's augmenter gives nothing after a gap, so half a body at the picture's edge would
    spoil the whole walk.
    """
    joints = np.where(known(motion)[..., None], motion.joints, np.nan)
    markers = _sampled(motion.times, joints, rate)
    legs = [at for at, name in enumerate(markers.names) if name[1:] in LEG_MARKERS]
    whole = np.flatnonzero(np.isfinite(markers.points[:, legs]).all(axis=(1, 2)))
    span = slice(whole[0], whole[-1] + 1) if len(whole) else slice(None)
    return Markers(markers.names, markers.times[span], markers.points[span], rate)


def markers_in_picture(paths: JointPaths, rate: float) -> Markers:
    """In pixels, with z at 0."""
    markers = _sampled(paths.times, np.dstack([paths.positions, 0 * paths.positions[..., 0]]), rate)
    markers.points[..., 2] *= 0
    return markers


def known(motion: Reconstruction) -> np.ndarray:
    """`(frames, joints)`: whether each joint was seen, or was held in place by what was."""
    seen, times = motion.seen.copy(), motion.times[:, None]
    seen[:, TRUNK[1:]] |= seen[:, TRUNK].sum(axis=1, keepdims=True) >= len(TRUNK) / 2
    before = np.maximum.accumulate(np.where(seen, times, -np.inf))
    after = np.minimum.accumulate(np.where(seen, times, np.inf)[::-1])[::-1]
    return after - before <= MAX_HIDDEN_S


def resampled(times: np.ndarray, values: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Steady times, and the columns of `values` at them."""
    steady = times[0] + np.arange(round((times[-1] - times[0]) * rate) + 1) / rate
    place = np.interp(steady, times, np.arange(len(times)))
    before, after, nearest = (to(place).astype(int) for to in (np.floor, np.ceil, np.rint))
    rows = values[before] + (place - before)[:, None] * (values[after] - values[before])
    rows[times[after] - times[before] > max(MAX_DROP_S, 1.5 / rate) + 0.1 / rate] = np.nan
    # Timestamps are often rounded, so a frame beside a gap may lie just off the grid.
    close = np.abs(times[nearest] - steady) < 0.1 / rate
    return steady, np.where(close[:, None], values[nearest], rows)


def _sampled(times: np.ndarray, joints: np.ndarray, rate: float) -> Markers:
    at = dict(zip(JOINTS, joints.swapaxes(0, 1), strict=True))

    def paired(names: dict[str, str]) -> dict[str, np.ndarray]:
        return {
            side[0].upper() + marker: at[f"{side}_{joint}"]
            for side in reversed(SIDES)
            for marker, joint in names.items()
        }

    places = {
        "Hip": middle(joints, "hip"),
        **paired(LEG_MARKERS),
        "Neck": at["neck"],
        "Head": at["head"] + HEAD_TOP * (at["head"] - at["neck"]),
        **paired(ARM_MARKERS),
    }
    for side, outward in zip(SIDES, (-1, 1), strict=True):
        sole = at[f"{side}_toe"] - at[f"{side}_heel"]
        right = unit(np.cross(sole, at[f"{side}_knee"] - at[f"{side}_ankle"]))
        aside = outward * np.nan_to_num(right) * np.linalg.norm(sole, axis=1, keepdims=True)
        for toe, (ahead, out) in TOES.items():
            places[side[0].upper() + toe] = at[f"{side}_toe"] + ahead * sole + out * aside
    steady, rows = resampled(times, np.hstack(list(places.values())), rate)
    return Markers(list(places), steady, rows.reshape(len(steady), len(places), 3), rate)
