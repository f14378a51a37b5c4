"""When each foot is on the ground, in a motion that is known exactly.

This is the definition that the lifter learns, and by which motion capture is measured.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from shapewalk.body.motion import both

# A foot is down while its heel or toe is slower than this share of its fastest nearby. A share
# holds for a run and a shuffle alike, and times a dragged foot where it stops advancing.
DOWN_SPEED_SHARE, REST_SPEED_SHARE = 0.15, 0.06
NEARBY_S = 1.4
SMOOTHING_S = 0.012
# In heights: the jitter of a marker at rest, a second; the highest sole that may be on the floor;
# and the least move that is a swing.
JITTER, MAX_DOWN_HEIGHT, MAX_REST_HEIGHT, MIN_SWING = 0.035, 0.045, 0.02, 0.02
MIN_STANCE_S = 0.08
EDGE_S = 0.02  # A contact's log odds grow by one in this time, so events fall between samples.
MAX_LOG_ODDS = 12


def contacts(joints: np.ndarray, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """From `(n, joints, 3)` in heights: how far each foot is down, `(n, 2)` from 0 to 1, and
    whether its heel and its toe rest on the floor, `(n, 2, 2)`.
    """
    soles = np.stack([both(joints, "heel"), both(joints, "toe")], axis=2)
    velocity = np.gradient(gaussian_filter1d(soles, SMOOTHING_S * fps, 0, mode="nearest"), axis=0)
    speeds = fps * np.linalg.norm(velocity, axis=-1)
    slowest = speeds.min(axis=2)
    fastest = maximum_filter1d(slowest, max(round(NEARBY_S * fps), 1), axis=0)
    margins = np.minimum(
        np.maximum(DOWN_SPEED_SHARE * fastest, JITTER) - slowest,
        fps * (MAX_DOWN_HEIGHT - soles[..., 1].min(axis=2)),
    )
    down = np.column_stack([_down(margins[:, side], soles[:, side], fps) for side in range(2)])
    still = speeds < np.maximum(REST_SPEED_SHARE * fastest, JITTER)[..., None]
    return down, still & (soles[..., 1] < MAX_REST_HEIGHT) & (down > 0.5)[..., None]


def _down(margin: np.ndarray, sole: np.ndarray, fps: float) -> np.ndarray:
    """`margin` is positive where the foot seems down."""
    count = len(margin)
    at = np.flatnonzero(np.diff(margin > 0))
    edges = at + margin[at] / (margin[at] - margin[at + 1])
    edges = np.r_[[-np.inf] * int(margin[0] <= 0), edges, [np.inf] * int(margin[-1] <= 0)]
    swings: list[list[float]] = []
    for off, on in edges.reshape(-1, 2).tolist():
        if swings and off - swings[-1][1] < MIN_STANCE_S * fps:
            swings[-1][1] = on
        else:
            swings.append([off, on])
    frames, inside = np.arange(count), np.full(count, np.inf)
    for off, on in swings:
        path = sole[int(max(off, 0)) : int(min(on, count)) + 2]
        if np.linalg.norm(np.ptp(path, axis=0), axis=1).min() >= MIN_SWING or np.isinf(on - off):
            inside = np.minimum(inside, np.maximum(off - frames, frames - on))
    return 1 / (1 + np.exp(-np.clip(inside / fps / EDGE_S, -MAX_LOG_ODDS, MAX_LOG_ODDS)))
