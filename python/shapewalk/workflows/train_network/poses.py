"""Poses to train on: captured and procedural ones, bent at random, and wholly random ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from shapewalk.body.anatomy import ARM, JOINT_INDEX, LEG, SIDES
from shapewalk.body.motion import (
    FORWARD,
    SIDEWAYS,
    UP,
    Motion,
    both,
    centred,
    heading_of,
    middle,
    turned,
)
from shapewalk.body.walker import Walker

# Clinical gaits come from the procedural walker, so that normal gait is not the only answer.
PROCEDURAL_SHARE, DEEP_SHARE = 0.45, 0.33  # The second is of those.
FREE_SHARE = 0.23  # Poses that are no gait: sport, crouching, sitting, reaching
CHILD_SHARE = 0.05
# Captured skeletons often put the wrist part of the way down the forearm.
ARM_BONES_M = np.array([0.275, 0.25])
SOLE_M = np.array([(-0.06, -0.075, 0), (0.19, -0.075, 0)])  # Heel and toe, from a level ankle
RESTING_M_PER_S, MOMENT_S = 0.45, 0.025  # A foot is down if either end moves slower than this.
HEAD, NECK = JOINT_INDEX["head"], JOINT_INDEX["neck"]
ARMS, LEGS = ([[JOINT_INDEX[f"{s}_{n}"] for n in limb] for s in SIDES] for limb in (ARM, LEG))
UPPER_BODY = [HEAD, NECK, *ARMS[0], *ARMS[1]]


class Pose(NamedTuple):
    joints: np.ndarray  # At the origin, facing +x
    contacts: np.ndarray  # Whether the left and the right foot are down; NaN where unknown
    free: bool
    size: float  # 1 for an adult


def random_pose(motions: Sequence[Motion], rng: np.random.Generator) -> Pose:
    before, pose, after = _three_moments(motions, rng)
    speeds = [np.linalg.norm(both(after - before, end), axis=1) for end in ("heel", "toe")]
    contacts = (np.min(speeds, axis=0) < RESTING_M_PER_S * 2 * MOMENT_S).astype(float)
    pose = centred(pose)
    pose = turned(pose, -float(heading_of(pose)))
    floor, free, bold = pose[:, 1].min(), rng.random() < FREE_SHARE, rng.random() < 0.3
    if free and rng.random() < 0.75:
        _free_legs(pose, rng)
    else:
        _vary_legs(pose, 2.0 if bold else 0.5, rng)
    _vary_upper_body(pose, free, rng)
    pose[:, 1] += floor - pose[:, 1].min()
    size = rng.uniform(0.62, 0.85) if rng.random() < CHILD_SHARE else 1
    head = pose[HEAD] - pose[NECK]
    pose *= size
    pose[HEAD] = pose[NECK] + head * size**0.4
    return Pose(pose, contacts * (np.nan if free or bold else 1), free, size)


def _three_moments(motions: Sequence[Motion], rng: np.random.Generator) -> np.ndarray:
    around = MOMENT_S * np.array([-1, 0, 1])
    if rng.random() < PROCEDURAL_SHARE:
        return _walker(rng).joints(rng.uniform(0, 4) + around)
    motion = motions[int(rng.integers(len(motions)))]
    frames = rng.integers(len(motion.joints)) + np.rint(around * motion.fps).astype(int)
    return motion.joints.take(frames, axis=0, mode="clip")


def _walker(rng: np.random.Generator) -> Walker:
    """Deep bends get more than their share, or the network would pull them toward normal."""
    if rng.random() >= DEEP_SHARE:
        return Walker.random(rng)
    kind, depth = Walker.kinds()[rng.choice(["run", "crouch"])], rng.uniform(0.9, 1.35)
    return replace(
        kind,
        step_length_m=(kind.step_length_m[0] * rng.uniform(0.8, 1.3),) * 2,
        swing_knee_deg=(kind.swing_knee_deg[0] * depth,) * 2,
        stance_knee_deg=kind.stance_knee_deg * depth,
        lean_deg=kind.lean_deg + rng.uniform(-10, 8),
    )


def _vary_legs(pose: np.ndarray, boldness: float, rng: np.random.Generator) -> None:
    stretches = rng.normal(1, 0.035, 3)
    crouch = rng.uniform(5, 28) * (boldness > 1 and rng.random() < 0.4)
    for chain, outward in zip(LEGS, (1, -1), strict=True):
        # Some knees fold much further in the swing: runners', and those that step high.
        raised = pose[chain[2], 1] > pose[:, 1].min() + 0.17 and boldness > 1
        pointed = (pose[chain[2], 1] > pose[:, 1].min() + 0.3) * rng.uniform(0, 35)
        bends = (crouch, -2 * crouch - raised * rng.uniform(0, 35), crouch - pointed)
        for n, (spread, stretch) in enumerate(zip((3, 5, 6), stretches, strict=True)):
            turn = SIDEWAYS * rng.normal(bends[n], spread * boldness)
            turn += FORWARD * outward * rng.normal(0, 1.5 * boldness) * (n == 0)
            turn += UP * outward * rng.normal(0, 4 + 3 * boldness) * (n == 2)
            _move(pose, pose[chain[n]], chain[n + 1 :], turn, stretch)


def _free_legs(pose: np.ndarray, rng: np.random.Generator) -> None:
    """Standing, lunging, kicking, crouching or sitting."""
    bend = rng.choice([0, rng.exponential(16), rng.uniform(40, 95)], p=[0.3, 0.6, 0.1])
    spread, stride, liveliness = rng.exponential(8), rng.normal(0, 16), rng.uniform(0.15, 1.2)
    for chain, outward in zip(LEGS, (1, -1), strict=True):
        lifted = rng.random() < 0.3 * liveliness
        flexion = bend + liveliness * (outward * stride + rng.normal(0, 25 if lifted else 7))
        knee = min(1.5 * bend, 95) + liveliness * abs(rng.normal(0, 12))
        knee += lifted * rng.uniform(0, 95)
        apart, twist = spread + liveliness * rng.normal(0, 6), rng.normal(10, 16)
        hip = Rotation.from_euler("XYZ", [outward * apart, outward * twist, flexion], degrees=True)
        shank = hip * Rotation.from_rotvec(-min(knee, 140) * SIDEWAYS, degrees=True)
        level = Rotation.from_euler("YZ", [outward * twist, -rng.exponential(8)], degrees=True)
        foot = shank * Rotation.from_rotvec(rng.normal(-15, 15) * SIDEWAYS, degrees=True)
        thigh_m, shank_m = np.linalg.norm(np.diff(pose[chain[:3]], axis=0), axis=1)
        pose[chain[1]] = pose[chain[0]] - hip.apply(thigh_m * UP)
        pose[chain[2]] = pose[chain[1]] - shank.apply(shank_m * UP)
        pose[chain[3:]] = pose[chain[2]] + (foot if lifted else level).apply(SOLE_M)
    _move(pose, middle(pose, "hip"), UPPER_BODY, -SIDEWAYS * bend * rng.uniform(0, 0.6))


def _vary_upper_body(pose: np.ndarray, free: bool, rng: np.random.Generator) -> None:
    lengths = ARM_BONES_M * rng.normal(1, 0.05, 2)
    shared = _free_arm(rng) if rng.random() < 0.3 else None  # Both arms may do much the same.
    for chain, outward in zip(ARMS, (1, -1), strict=True):
        if rng.random() < (0.9 if free else 0.07):
            angles = _free_arm(rng) if shared is None else shared + rng.normal(0, 10, 4)
            _place_arm(pose, chain, angles, outward, lengths)
            continue
        busy = rng.random() < 0.2  # Holding a phone, a strap or a rail
        lift = SIDEWAYS * rng.normal(0, 22 if busy else 7) + FORWARD * outward * rng.normal(1, 4)
        bend = SIDEWAYS * (rng.uniform(0, 110) if busy else rng.normal(0, 8))
        for n, turn in enumerate((lift, bend)):
            stretch = lengths[n] / np.linalg.norm(pose[chain[n + 1]] - pose[chain[n]])
            _move(pose, pose[chain[n]], chain[n + 1 :], turn, float(stretch))
    stoop = rng.uniform(10, 45) * (rng.random() < 0.14)
    nod = SIDEWAYS * rng.normal(-5 - stoop, 9) + FORWARD * rng.normal(0, 4)
    _move(pose, pose[NECK], [HEAD], nod, rng.normal(1, 0.06))
    lean = rng.normal(0, 1, 3) * ((8, 18, 9) if free else (1.5, 3, 4)) - SIDEWAYS * (1 + stoop / 2)
    _move(pose, middle(pose, "hip"), UPPER_BODY, lean, rng.normal(0.98, 0.05))


def _free_arm(rng: np.random.Generator) -> np.ndarray:
    """Degrees: round from the front, up from hanging, the twist, and the elbow."""
    rise = rng.choice(rng.uniform((5, 30, 80), (40, 90, 172)), p=[0.5, 0.35, 0.15])
    around = rng.normal(75 - 0.15 * rise, 55 - 0.15 * rise)
    twist = rng.normal(0.4 * rise - 25 - around, 32)  # A low arm bends forward and inward.
    return np.array([around, rise, twist, rng.triangular(0, 25, 145)])


def _place_arm(
    pose: np.ndarray, chain: list[int], angles: np.ndarray, outward: int, lengths: np.ndarray
) -> None:
    around, rise, twist, elbow = angles
    upper = Rotation.from_euler("YZY", [outward * around, rise, outward * twist], degrees=True)
    lower = upper * Rotation.from_rotvec(elbow * SIDEWAYS, degrees=True)
    pose[chain[0], 1] += 0.05 * (rise / 180) ** 2
    pose[chain[1]] = pose[chain[0]] - upper.apply(lengths[0] * UP)
    pose[chain[2]] = pose[chain[1]] - lower.apply(lengths[1] * UP)


def _move(
    pose: np.ndarray, pivot: np.ndarray, joints: list[int], degrees: np.ndarray, stretch: float = 1
) -> None:
    pose[joints] = pivot + stretch * Rotation.from_rotvec(degrees, True).apply(pose[joints] - pivot)
