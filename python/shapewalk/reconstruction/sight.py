"""The joints as a camera aimed at the pelvis would see them, in units of the person's size.

A camera's axes are x to the right, y down and z ahead.
"""

from dataclasses import dataclass

import numpy as np

from shapewalk.body.anatomy import JOINTS, OTHER_HALF
from shapewalk.body.motion import middle, unit
from shapewalk.reconstruction.observations import Observations
from shapewalk.reconstruction.signals import RATE, smoothed
from shapewalk.reconstruction.skeleton import SHARES, STACK, TO_BONES

SIZE_SMOOTHING_S = 0.25
USUAL_SD, UNSEEN_SD = 0.01, 0.15  # Of a joint, in heights
MIN_SIZE = 1e-3  # Radians. A person with no bones in view is given this size.
# These bring the features to a spread of about 1.
PLACE_GAIN, SPEED_GAIN = 6.0, 2.0
FEATURES = 5 * len(JOINTS) + 6


@dataclass(frozen=True, eq=False)
class Sight:
    axes: np.ndarray  # (n, 3, 3) rows, in the real camera's axes
    sizes: np.ndarray  # (n,) roughly the person's height over their distance
    focal_px: float

    def places(self, points: np.ndarray) -> np.ndarray:
        """`(n, joints, 2)` pixels from the picture's centre, as sizes from the pelvis."""
        turned = rays(points, self.focal_px) @ self.axes.mT
        return turned[..., :2] / turned[..., 2:].clip(0.1) / self.sizes[:, None, None]

    def pixels(self, places: np.ndarray) -> np.ndarray:
        """The inverse of `places`."""
        turned = rays(places * self.sizes[:, None, None], 1) @ self.axes
        return self.focal_px * turned[..., :2] / turned[..., 2:].clip(0.1)


def rays(points: np.ndarray, focal_px: float) -> np.ndarray:
    """The direction of each pixel, with a z of 1."""
    return np.concatenate([points / focal_px, np.ones((*points.shape[:-1], 1))], axis=-1)


def sight_of(seen: Observations) -> Sight:
    ahead = unit(rays(middle(seen.points, "hip"), seen.focal_px))
    right = unit(ahead[:, ::-1] * (1, 0, -1))
    axes = np.stack([right, np.cross(ahead, right), ahead], axis=1)
    places = Sight(axes, np.ones(len(axes)), seen.focal_px).places(seen.points)
    whole = STACK * (~seen.seen @ np.abs(TO_BONES.T) == 0)
    lengths = np.sum(np.linalg.norm(TO_BONES @ places, axis=2) * whole, axis=1)
    shares = whole @ SHARES
    usual = max(lengths.sum() / max(shares.sum(), 1e-9), MIN_SIZE)
    sizes = np.where(shares > 0, lengths / shares.clip(1e-9), usual).clip(MIN_SIZE)
    sizes = np.exp(smoothed(np.log(sizes), SIZE_SMOOTHING_S, shares**2 + 1e-6))
    return Sight(axes, sizes, seen.focal_px)


def features(seen: Observations, sight: Sight) -> np.ndarray:
    """`(n, FEATURES)`: the lifter's input."""
    places, sizes = sight.places(seen.points), sight.sizes
    sds = np.where(seen.seen, seen.sds / (sizes * sight.focal_px)[:, None], UNSEEN_SD)
    sweep = np.einsum("nij,nj->ni", sight.axes[:, :2], np.gradient(sight.axes[:, 2], axis=0))
    sweep += np.gradient(seen.pans, axis=0) / sight.focal_px
    joints = [
        PLACE_GAIN * places,
        np.arcsinh(SPEED_GAIN * RATE * np.gradient(places, axis=0)),
        np.log(sds.clip(USUAL_SD / 3, UNSEEN_SD) / USUAL_SD)[..., None],
    ]
    whole = [
        np.arcsinh(SPEED_GAIN * RATE * sweep / sizes[:, None]),
        np.arcsinh(SPEED_GAIN * RATE * np.gradient(np.log(sizes)) / sizes),
        3 * sizes.clip(max=1.5),
        3 * sight.axes[:, 2, 1],
        np.log((seen.gaps_s * RATE).clip(1)),
    ]
    return (
        np.column_stack([np.dstack(joints).reshape(len(sizes), -1), *whole])
        .clip(-20, 20)
        .astype(np.float32)
    )


def mirrored_features(inputs: np.ndarray) -> np.ndarray:
    """The features of the same clip seen in a mirror, with left and right renamed."""
    return inputs[..., _MIRROR_ORDER] * _MIRROR_SIGNS


_MIRROR_ORDER = np.r_[
    (5 * np.array(OTHER_HALF)[:, None] + np.arange(5)).ravel(), 5 * len(JOINTS) : FEATURES
]
_MIRROR_SIGNS = np.array([-1, 1, -1, 1, 1] * len(JOINTS) + [-1, 1, 1, 1, 1, 1], np.float32)
