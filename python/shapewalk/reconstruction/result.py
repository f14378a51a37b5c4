"""What the fit finds."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False, kw_only=True)
class Reconstruction:
    """One person's joints in 3D, at each frame of their track: y is up and the floor is at 0.

    A resting foot stays in one place, so someone on a treadmill travels along its belt.
    """

    frames: np.ndarray  # (n,)
    times: np.ndarray  # (n,) seconds
    joints: np.ndarray  # (n, joints, 3) in the order of `JOINTS`
    seen: np.ndarray  # (n, joints) false where a joint was hidden, and its place is a guess
    contacts: np.ndarray  # (n, 2) the probability that the left, and the right, foot is down
