"""Joint paths as a tracker would deliver them, from walks whose truth is known."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from shapewalk.body.anatomy import JOINTS
from shapewalk.body.camera import Pinhole
from shapewalk.body.motion import centred, middle, turned
from shapewalk.body.results import JointPaths

HEIGHT_PX = 200
NOISE_SCALES = np.array([1.5 if name.endswith(("heel", "toe")) else 1 for name in JOINTS])


def paths_of(times, positions, headings=0.0, noise_px=0.0, seed=0):
    """Adds errors that last about 0.1 s, and are larger at heel and toe."""
    count, sds = len(times), max(noise_px, 0.1) * NOISE_SCALES
    noise = np.random.default_rng(seed).normal(size=positions.shape)
    noise = gaussian_filter1d(noise, 0.05 / np.median(np.diff(times)), axis=0, mode="wrap")
    return JointPaths(
        frames=np.arange(count),
        times=times,
        positions=positions + noise / noise.std() * noise_px * NOISE_SCALES[:, None],
        covariances=np.tile(sds[:, None, None] ** 2 * np.eye(2), (count, 1, 1, 1)),
        headings=np.broadcast_to(headings, count) % 360,
        side_confidence=np.ones(count),
        to_still=np.tile(np.eye(3), (count, 1, 1)),
    )


def filmed(walker, *, seconds=5.0, fps=30, heading=0.0, treadmill=False, noise_px=1.2, seed=0):
    """A walker seen from 7 m by a fixed camera that faces the middle of the walk."""
    times = np.arange(int(seconds * fps)) / fps
    poses = turned(walker.joints(times), heading)
    poses = centred(poses) if treadmill else poses
    poses -= middle(poses, "hip").mean(axis=0) * (1, 0, 1)
    camera = Pinhole(centre=(480, 240), pixels_per_m=HEIGHT_PX / walker.height_m, distance_m=7)
    x, _, z = middle(poses, "hip").T
    headings = heading + walker.headings(times) + np.degrees(np.arctan2(x, 7 - z))
    return paths_of(times, camera.project(poses)[..., :2], headings, noise_px, seed)


def peak_knee(walker, side):
    """The true greatest flexion of this knee, in degrees."""
    poses = walker.joints(np.arange(0, 2, 0.01))
    hip, ankle = (poses[:, JOINTS.index(f"{side}_{name}")] for name in ("hip", "ankle"))
    reach = np.linalg.norm(hip - ankle, axis=1).min() / (walker.leg_share * walker.height_m)
    return 2 * np.degrees(np.arccos(reach))
