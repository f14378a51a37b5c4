"""A track's joints at a steady rate, with the camera's shake taken out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from shapewalk.body.anatomy import OTHER_HALF
from shapewalk.reconstruction.signals import RATE, Samples, filled, nearest, resampled, smoothed
from shapewalk.reconstruction.skeleton import ARMS, HIPS, LEGS
from shapewalk.results import JointPaths

MAX_GAP_S = 0.7  # Across a longer gap, the motion is fitted in separate stretches.
MAX_BLIND_S = 0.15  # Further than this from any frame, a joint counts as unseen.
MIN_SAMPLES = 3
DRIFT_S = 1.5  # Slower changes of the camera's roll and zoom may be drift, and are not believed.
USUAL_FOCAL = 0.85  # Over the picture's longer side: a phone's main lens, as video crops it.


@dataclass(frozen=True, eq=False, kw_only=True)
class Observations(Samples):
    """An unbroken stretch of a track at `RATE`. Pixels are counted from the picture's centre."""

    times: np.ndarray
    points: np.ndarray  # (n, joints, 2) always finite
    sds: np.ndarray  # (n, joints)
    seen: np.ndarray  # (n, joints)
    gaps_s: np.ndarray  # (n,) between the frames on either side
    pans: np.ndarray  # (n, 2) how far the camera has turned, to the right and down, in pixels
    shakes: np.ndarray  # (n,) complex: the roll and zoom by which a frame's pixels were steadied
    side_confidence: np.ndarray
    exchanged: np.ndarray  # (n, 2) where the arms', and the legs', names are not the tracker's
    depths: np.ndarray  # (n, joints) the image network's, in heights
    depth_sds: np.ndarray  # Infinite where it gave none
    focal_px: float  # The file's or the user's, or else a guess
    focal_known: bool

    def in_a_mirror(self) -> Observations:
        """Seen through a mirror, with the depths as they were before a user exchanged the sides."""
        flipped = {name: getattr(self, name) * (-1, 1) for name in ("points", "pans")}
        return replace(self, **flipped, shakes=self.shakes.conj(), depths=-self.depths)

    def with_exchanged(self, limbs: np.ndarray) -> Observations:
        """With left and right exchanged where `(n, 2)` says so, for the arms and for the legs."""
        order = np.tile(np.arange(len(OTHER_HALF)), (len(limbs), 1))
        for joints, wrong in zip((ARMS, LEGS), limbs.T, strict=True):
            order[np.ix_(wrong, joints.ravel())] = joints[::-1].ravel()
        rows = np.arange(len(order))[:, None]
        names = ("points", "sds", "seen", "depths", "depth_sds")
        renamed = {name: getattr(self, name)[rows, order] for name in names}
        return replace(self, exchanged=self.exchanged ^ limbs, **renamed)


def observe(paths: JointPaths, focal_px: float | None = None) -> Iterator[Observations]:
    """The track's stretches, in order. `focal_px` takes the place of the file's."""
    rows = np.flatnonzero(np.diff(paths.times, prepend=-np.inf) > 0)
    breaks = np.diff(paths.times[rows]) > MAX_GAP_S
    if paths.cuts is not None:
        breaks |= paths.cuts[rows[1:]]
    for stretch in np.split(rows, np.flatnonzero(breaks) + 1):
        yield _sampled(paths, stretch, focal_px or paths.focal_px)


def _sampled(paths: JointPaths, rows: np.ndarray, focal_px: float | None) -> Observations:
    times = paths.times[rows].astype(float)
    count = max(int(np.ceil((times[-1] - times[0]) * RATE - 0.01)) + 1, MIN_SAMPLES)
    grid = times[0] + np.arange(count) / RATE
    near, centre = nearest(times, grid), (np.array(paths.size) - 1) / 2
    after = np.searchsorted(times, grid).clip(min(1, len(times) - 1), len(times) - 1)

    def sampled(values: np.ndarray) -> np.ndarray:
        # A fast camera's frames are averaged, not skipped.
        width = (len(times) // count - 1) | 1
        return resampled(times, uniform_filter1d(values, max(width, 1), 0, mode="nearest"), grid)

    positions = paths.positions[rows] - centre
    variances = np.trace(paths.covariances[rows], axis1=2, axis2=3) / 2
    seen = np.isfinite(positions).all(axis=2) & np.isfinite(variances)
    positions[~seen] = np.nan
    moves = sampled(_camera_path(paths.to_still[rows], centre))
    shakes = np.exp((moves[:, 2:] - smoothed(moves[:, 2:], DRIFT_S)) @ (1, 1j))
    points = sampled(_completed(times, positions)) @ (1, 1j) * shakes[:, None]
    depths, depth_sds = np.zeros(seen.shape), np.full(seen.shape, np.inf)
    if paths.depths is not None and paths.depth_sds is not None:
        depths = np.nan_to_num(paths.depths[rows])
        depth_sds = np.where(seen, np.nan_to_num(paths.depth_sds[rows], nan=np.inf), np.inf)
    return Observations(
        times=grid,
        points=np.stack([points.real, points.imag], axis=-1),
        sds=np.sqrt(np.where(seen, variances, 0).clip(0))[near],
        seen=seen[near] & (np.abs(times[near] - grid) <= MAX_BLIND_S)[:, None],
        gaps_s=times[after] - times[after - 1] if len(times) > 1 else np.full(count, MAX_GAP_S),
        pans=moves[:, :2],
        shakes=shakes,
        side_confidence=paths.side_confidence[rows][near],
        exchanged=np.zeros((count, 2), bool),
        depths=depths[near],
        depth_sds=depth_sds[near],
        focal_px=focal_px or USUAL_FOCAL * max(paths.size),
        focal_known=focal_px is not None,
    )


def _completed(times: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A joint that is unseen moves with the pelvis, and the pelvis with whatever is seen."""
    moves = np.diff(positions, axis=0, prepend=positions[:1])
    known = np.isfinite(moves)
    drift = np.cumsum(np.where(known, moves, 0).sum(axis=1) / known.sum(axis=1).clip(1), axis=0)
    hips = positions[:, HIPS] - drift[:, None]
    if np.isnan(hips).all():
        hips = np.nansum(positions - drift[:, None], axis=1, keepdims=True).repeat(2, axis=1)
        counts = np.isfinite(positions).sum(axis=1, keepdims=True)
        hips /= np.where(counts, counts, np.nan)
    hips = np.where(np.isnan(hips), hips[:, ::-1], hips)
    pelvis = (drift + filled(times, hips.mean(axis=1)))[:, None]
    return pelvis + filled(times, positions - pelvis)


def _camera_path(to_still: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """`(n, 4)`: the pan right and down in pixels, the log of the zoom, and the roll.

    Only neighbouring frames are compared, so a long pan does not stretch the picture.
    """
    back = np.linalg.pinv(to_still[:-1]) @ to_still[1:]
    mapped = back @ np.array([[*centre, 1], [centre[0] + 1, centre[1], 1]]).T
    origin, beside = ((mapped[:, 0] + 1j * mapped[:, 1]) / mapped[:, 2]).T
    pan, turn = origin - complex(*centre), np.log(beside - origin)
    steps = np.nan_to_num(np.column_stack([pan.real, pan.imag, turn.real, turn.imag]))
    moved = (to_still[1:] != to_still[:-1]).any(axis=(1, 2))[:, None]
    return np.cumsum(np.vstack([np.zeros(4), steps * moved]), axis=0)
