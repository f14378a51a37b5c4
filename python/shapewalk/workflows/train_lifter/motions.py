"""Motions to learn from: captured and procedural ones, changed far beyond normal gait.

Each is `(n, joints, 3)` in standing heights, at `FPS`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from shapewalk.body.anatomy import OTHER_HALF
from shapewalk.body.contacts import contacts
from shapewalk.body.motion import Motion, middle
from shapewalk.body.walker import Walker
from shapewalk.reconstruction.signals import resampled
from shapewalk.reconstruction.skeleton import SOLES, from_pelvis, stature
from shapewalk.workflows.train_lifter.variations import bent, restepped, with_other_trunk

FPS = 60.0
LOOPED_BELOW_S, LOOPED_TO_S, MIN_LOOP_S = 4.5, 8.0, 0.6
MAX_LOOP_MISMATCH = 0.03  # Heights between the joints at a loop's two ends
MIN_TRAVEL = 0.15  # Heights a second. A capture that is mostly slower is some other action.
SHARES = {"walk": 0.52, "run": 0.13, "action": 0.07, "procedural": 0.28}
BACKWARD_SHARE, SLOW_MOTION_SHARE = 0.06, 0.04


@dataclass(frozen=True, eq=False)
class Capture:
    joints: np.ndarray
    down: np.ndarray  # (n, 2)

    @property
    def kind(self) -> str:
        speeds = FPS * np.linalg.norm(np.diff(middle(self.joints, "hip"), axis=0), axis=1)
        if np.mean(self.down.max(axis=1) < 0.5) > 0.15:
            return "run"
        return "walk" if np.median(speeds) > MIN_TRAVEL else "action"


class Motions:
    """Draws motions of every kind."""

    def __init__(self, captured: Sequence[Motion]) -> None:
        self.captures: dict[str, list[Capture]] = {}
        for capture in map(_prepared, captured):
            self.captures.setdefault(capture.kind, []).append(capture)

    def draw(self, seconds: float, rng: np.random.Generator) -> np.ndarray:
        kind, count = rng.choice([*SHARES], p=[*SHARES.values()]), round(seconds * FPS)
        if captures := self.captures.get(kind):
            weights = np.sqrt([len(capture.joints) for capture in captures])
            capture = captures[rng.choice(len(captures), p=weights / weights.sum())]
            joints, down = _retimed(capture, count, kind == "run", rng)
            if kind != "action":
                joints = bent(joints, down, kind == "run", rng)
                joints = restepped(joints, down, kind == "run", rng)
        else:
            joints = _walker(rng).joints(rng.uniform(-1, 1) + np.arange(count) / FPS)
        joints = with_other_trunk(joints / stature(joints), rng)
        if rng.random() < BACKWARD_SHARE * (kind != "run"):
            joints = joints[::-1]
        if rng.random() < 0.5:
            joints = joints[:, OTHER_HALF] * (1, 1, -1)
        return joints / stature(joints)


def _prepared(motion: Motion) -> Capture:
    """At `FPS`, long enough to draw from, and with the standing foot on the floor."""
    times = np.arange(len(motion.joints)) / motion.fps
    joints = gaussian_filter1d(motion.joints, 0.01 * motion.fps, axis=0, mode="nearest")
    joints = resampled(times, joints / stature(joints), np.arange(0, times[-1], 1 / FPS))
    if times[-1] < LOOPED_BELOW_S:
        joints = _looped(joints)
    lowest = joints[:, SOLES.ravel(), 1].min(axis=1)
    joints[..., 1] -= np.percentile(lowest, 20)
    down = contacts(joints, FPS)[0]
    standing = down.max(axis=1) + 1e-6
    lowest = joints[:, SOLES.ravel(), 1].min(axis=1)
    top, bottom = (gaussian_filter1d(x, 0.1 * FPS) for x in (lowest * standing, standing))
    joints[..., 1] -= (top / bottom)[:, None]
    return Capture(joints, down)


def _looped(joints: np.ndarray) -> np.ndarray:
    """Repeats the strides between the two moments that are most alike, if any two are."""
    poses = from_pelvis(joints).reshape(len(joints), -1)
    states = np.hstack([poses[3:-3], poses[6:] - poses[:-6]])
    mismatch = np.sqrt(np.mean((states[:, None] - states) ** 2, axis=2))
    mismatch[np.tril_indices(len(states), round(MIN_LOOP_S * FPS))] = np.inf
    if not mismatch.size or mismatch.min() > MAX_LOOP_MISMATCH:
        return joints
    start, end = np.add(np.unravel_index(mismatch.argmin(), mismatch.shape), 3)
    seam = joints[end] - joints[start]
    stride = middle(seam, "hip") * (1, 0, 1)
    loop = joints[start:end] - np.linspace(0, 1, end - start, False)[:, None, None] * (
        seam - stride
    )
    return np.concatenate([loop + n * stride for n in range(int(LOOPED_TO_S * FPS) // len(loop))])


def _retimed(
    capture: Capture, count: int, running: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Faster or slower, unevenly, and lingering on one foot, on both or in the air."""
    frames = np.arange(len(capture.joints), dtype=float)
    left, right = capture.down.T
    if running:
        pace, lingering = rng.uniform(0.88, 1.25), rng.normal(0.05, 0.25) * (left + right)
    else:
        pace = rng.uniform(0.8, 1.25) if rng.random() < 0.7 else rng.uniform(0.35, 0.85)
        unevenness = rng.choice([0.05, 0.3], p=[0.65, 0.35])
        lingering = rng.normal(0, unevenness) * (left - right)
        lingering += (rng.normal(0, 0.15) + rng.exponential(2 * unevenness)) * left * right
    if rng.random() < SLOW_MOTION_SHARE:
        pace = rng.uniform(0.11, 0.35)
    wander = gaussian_filter1d(rng.normal(0, 0.6, len(frames)), 0.4 * FPS)
    clock = np.cumsum(np.exp(gaussian_filter1d(lingering, 0.03 * FPS) + wander) / pace)
    clock *= max(1, count / (clock[-1] - clock[0]))
    start = rng.uniform(clock[0], max(clock[-1] - count, clock[0]))
    at = np.interp(start + np.arange(count), clock, frames)
    span = slice(int(at[0]), int(at[-1]) + 2)
    return (
        resampled(frames[span], capture.joints[span], at),
        resampled(frames[span], capture.down[span], at).clip(0, 1),
    )


def _walker(rng: np.random.Generator) -> Walker:
    """`Walker.random`, often made slower, shorter in its step or higher in its swing."""
    walker = Walker.random(rng)
    if walker.stance_share < 0.5:
        share = rng.uniform(0.25, 0.45)
        lengths = np.multiply(walker.step_length_m, (walker.stance_share / share) ** 1.3)
        return replace(walker, stance_share=share, step_length_m=tuple(lengths))
    slower = rng.uniform(1, 2.2) if rng.random() < 0.25 else 1
    shorter = rng.uniform(0.25, 1) if rng.random() < 0.25 else 1
    folds = rng.uniform(0.4, 1.7, 2) if rng.random() < 0.3 else np.ones(2)
    return replace(
        walker,
        step_time_s=tuple(np.multiply(walker.step_time_s, slower * rng.normal(1, 0.05, 2))),
        step_length_m=tuple(np.multiply(walker.step_length_m, shorter)),
        swing_knee_deg=tuple(np.multiply(walker.swing_knee_deg, folds)),
        stance_share=min(walker.stance_share + rng.uniform(0, 0.1) * (slower - 1), 0.82),
    )
