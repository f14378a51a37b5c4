"""Tells the two legs apart through their crossings.

In each frame the network names one leg the nearer, from which hides which and from the swing of
the near arm. Where it errs, a leg seems to jump. A hidden Markov model weighs the two.
"""

import itertools

import numpy as np

ACCELERATION = 9.0  # Of a swinging leg, in the person's heights per s²
OPINION_S = 0.16  # The network repeats a mistake for about this long, so its frames count once.
MAX_OPINION = 3.0  # Log odds
# Each triple of frames as labelled (1) or exchanged (−1), indexed [before last, last, this].
_SIGNS = np.array(list(itertools.product((1, -1), repeat=3)))


def kept_probability(
    times: np.ndarray, gaps: np.ndarray, spreads: np.ndarray, opinions: np.ndarray
) -> np.ndarray:
    """For each frame, the probability that its legs are named rightly.

    `gaps` `(n, joints, 2)` lead from the joints of one leg to those of the other, with standard
    deviations `spreads`, both in heights. `opinions` are the network's log odds.
    """
    weights = np.minimum(np.gradient(times) / OPINION_S, 1)
    odds = np.exp(np.clip(opinions, -MAX_OPINION, MAX_OPINION) * weights / 2)
    said = np.stack([odds, 1 / odds], axis=1)
    steps = _smoothness(times, gaps, spreads) * said[2:, None, None, :]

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
