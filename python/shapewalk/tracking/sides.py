"""Tells left from right, through crossings and turns.

In each frame the network names one arm and one leg the nearer, and its heading says which side
that is. Where it errs, a limb seems to jump. A hidden Markov model weighs the two.
"""

import itertools
from typing import NamedTuple

import numpy as np

from shapewalk.body.anatomy import ARM, JOINT_INDEX, JOINTS, LEG, OTHER_HALF, near_side
from shapewalk.tracking.smoothing import local_mean

ACCELERATION = 9.0  # Of a swinging limb, in the person's heights per s²
OPINION_S = 0.16  # The network repeats a mistake for about this long, so its frames count once.
MAX_OPINION = 3.0  # Log odds
# Each triple of frames as labelled (1) or exchanged (−1), indexed [before last, last, this].
_SIGNS = np.array(list(itertools.product((1, -1), repeat=3)))
LEAST_DOUBT = 0.001  # Certainty is for a user's correction.
# The network may take someone's back for their front all through a clip, however sure it is.
FRONTAL_DOUBT, FRONTAL_OPINION = 0.25, 1.1  # A probability, and its log odds
FORWARD_ODDS = 2.5  # That someone who clearly comes nearer faces the camera
SLOW_APPROACH = 0.04  # The share by which someone grows in a second, at 0.3 m/s from 7 m
SIDE_BY_SIDE = 0.02  # Heights between two joints: the error of measuring them
EVEN_SHARE = 0.8  # Less than all, since in a step-to gait one leg does always lead.
# Feet that pass each other keep to a straight line for this long either way, to within this many
# heights. The evidence from that has a limit, in log odds.
PASSING_S, PASSING_SD, MAX_REBOUND = 0.17, 0.012, 10.0
TURN_S = 0.4  # The pelvis keeps its direction for about this long, even in a turn.
_HIPS = [JOINT_INDEX["left_hip"], JOINT_INDEX["right_hip"]]


class Sides(NamedTuple):
    """For each reading."""

    order: np.ndarray  # (n, joints) which of its joints is each of `JOINTS`
    near_is_right: np.ndarray  # (n, 2) of the arm and of the leg that it calls near
    confidence: np.ndarray  # (n,) the probability that the legs are named rightly


def shows_right(headings: np.ndarray) -> np.ndarray:
    return np.array([near_side(heading) == "right" for heading in headings.tolist()])


def facing_away(rows: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Log odds from the motion alone: people mostly walk the way that they face."""
    shrinking = -np.gradient(np.log(heights), rows["time"])
    return FORWARD_ODDS * np.tanh(shrinking / SLOW_APPROACH)


def sides_of(rows: np.ndarray, heights: np.ndarray) -> Sides:
    """Of a recording's rows. `heights` are the person's in each."""
    frontal, away = np.sin(np.radians(rows["heading"])) ** 4, facing_away(rows, heights)
    by_heading, scale = shows_right(rows["heading"]), heights[:, None, None]
    order = np.tile(np.arange(len(JOINTS)), (len(rows), 1))
    near_is_right = []
    for limb, opinions in ((ARM, rows["near_arm"]), (LEG, rows["near_leg"])):
        near = np.array([JOINT_INDEX[f"left_{name}"] for name in limb])  # Near comes first too.
        far = np.take(OTHER_HALF, near)
        gaps = (rows["joints"][:, near] - rows["joints"][:, far]) / scale
        if limb is LEG:
            opinions = _fair(opinions, gaps[:, LEG.index("ankle"), 0] * np.sign(rows["facing"]))
        gaps[by_heading] *= -1
        # From behind, the left limb is on the picture's left.
        by_motion = away * np.tanh(-gaps[:, :2, 0].mean(axis=1) / SIDE_BY_SIDE)
        hedged = opinions.clip(-FRONTAL_OPINION, FRONTAL_OPINION) + by_motion
        opinions = opinions + frontal * (hedged - opinions)
        spreads = np.hypot(rows["joint_sd"][:, near], rows["joint_sd"][:, far]) / scale
        kept = kept_probability(rows["time"], gaps, spreads, opinions)
        if limb is LEG:
            signs = np.where(kept < 0.5, -1, 1)
            feet = gaps[:, LEG.index("ankle") :].mean(axis=1) * signs[:, None]
            if (rebounds := _rebounds(rows["time"], feet)).any():
                changes = rebounds * signs[1:] * signs[:-1]
                kept = kept_probability(rows["time"], gaps, spreads, opinions, changes)
        near_is_right.append(by_heading ^ (kept < 0.5))
        order[np.ix_(near_is_right[-1], [*near, *far])] = [*far, *near]
    order[:, _HIPS] = _steady_hips(rows, order[:, _HIPS], heights)
    # While the legs stand side by side, either name gives the same measures.
    knee_and_ankle = gaps[:, [LEG.index("knee"), LEG.index("ankle")]]
    apart = np.clip(abs(knee_and_ankle).max(axis=(1, 2)) / SIDE_BY_SIDE - 1, 0, 1)
    doubt = np.maximum(apart * np.minimum(kept, 1 - kept), LEAST_DOUBT + FRONTAL_DOUBT * frontal)
    return Sides(order, np.column_stack(near_is_right), 1 - doubt)


def _fair(opinions: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """Where it can't see, the network calls the leading leg near. Each leads about as often."""
    opinions, ahead = opinions.clip(max=MAX_OPINION), np.tanh(leads / SIDE_BY_SIDE)
    return opinions - EVEN_SHARE * np.mean(opinions * ahead) * ahead


def _rebounds(times: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Log odds that the names change after each frame, where the feet meet and seem to turn back.

    Three frames are too noisy to tell that from passing, so this looks further either way.
    """
    apart, odds = np.hypot(*gaps.T), np.zeros(len(times) - 1)
    firsts, lasts = times.searchsorted([times - PASSING_S, times + PASSING_S])
    for at in np.flatnonzero((apart[1:-1] < apart[:-2]) & (apart[1:-1] <= apart[2:])) + 1:
        near = np.arange(firsts[at], lasts[at])
        if len(near) < 4 or apart[at] > apart[near].min():
            continue
        line = np.linalg.qr(np.vander(times[near] - times[at], 2))[0]
        # As named, and with the names changed just before the meeting, or just after it
        tried = gaps[near] * np.where(near >= [[np.inf], [at], [at + 1]], -1, 1)[..., None]
        named, *changed = np.mean((tried - line @ (line.T @ tried)) ** 2, axis=1).sum(axis=1)
        evidence = np.clip((named - min(changed)) / PASSING_SD**2, 0, MAX_REBOUND)
        odds[near[:-1]] = -evidence  # They change once, and do not change straight back.
        odds[at - 1 + np.argmin(changed)] = evidence
    return odds


def _steady_hips(rows: np.ndarray, hips: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The network may join each knee to the other hip. Knees pass each other, and hips do not."""
    left, right = rows["joints"][np.arange(len(rows)), hips.T]
    gaps = (left - right) / heights[:, None]
    usual = local_mean(rows["time"], gaps, rows["time"], TURN_S)
    return np.where(np.sum(gaps * usual, axis=1, keepdims=True) < 0, hips[:, ::-1], hips)


def kept_probability(
    times: np.ndarray,
    gaps: np.ndarray,
    spreads: np.ndarray,
    opinions: np.ndarray,
    changes: np.ndarray | None = None,
) -> np.ndarray:
    """For each frame, the probability that its limbs are named rightly.

    `gaps` `(n, joints, 2)` lead from the joints of one limb to those of the other, with standard
    deviations `spreads`, both in heights. `opinions` are the network's log odds. `changes` are
    further log odds that its naming changes after each frame.
    """
    weights = np.minimum(np.gradient(times) / OPINION_S, 1)
    odds = np.exp(np.clip(opinions, -MAX_OPINION, MAX_OPINION) * weights / 2)
    said = np.stack([odds, 1 / odds], axis=1)
    steps = _smoothness(times, gaps, spreads) * said[2:, None, None, :]
    if changes is not None:
        steps *= np.exp(changes[1:, None, None, None] * (1 - np.eye(2)))

    forward = np.empty((len(times) - 1, 2, 2))
    forward[0] = np.outer(said[0], said[1])
    for n, step in enumerate(steps):
        ahead = (forward[n][..., None] * step).sum(axis=0)
        forward[n + 1] = ahead / ahead.sum()
    backward = np.ones_like(forward)
    for n in reversed(range(len(steps))):
        behind = (steps[n] * backward[n + 1]).sum(axis=2)
        backward[n] = behind / behind.sum()
    pairs = forward * backward
    pairs /= pairs.sum(axis=(1, 2), keepdims=True)
    return np.append(pairs[0, 0].sum(), pairs[:, :, 0].sum(axis=1))


def _smoothness(times: np.ndarray, gaps: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """The likelihood of each naming of each three frames, from the acceleration that it implies."""
    before, after = np.diff(times)[:-1, None, None], np.diff(times)[1:, None, None]
    share = after / (before + after)  # Of the first frame, in a straight line through the second
    terms = np.stack([share * gaps[:-2], -gaps[1:-1], (1 - share) * gaps[2:]])
    noise = (share * spreads[:-2]) ** 2 + spreads[1:-1] ** 2 + ((1 - share) * spreads[2:]) ** 2
    variance = noise + (ACCELERATION * before * after / 2) ** 2
    bends = np.tensordot(_SIGNS, terms, 1) ** 2 / variance
    # Student's t, so that one wild joint does not decide; halved, as the joints err together.
    costs = 1.5 * np.log1p(bends.sum(axis=3) / 4).sum(axis=2).T
    return np.exp(np.maximum(costs.min(axis=1, keepdims=True) - costs, -30)).reshape(-1, 2, 2, 2)
