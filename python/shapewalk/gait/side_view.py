"""Joints as a level camera would see them from the side, in units of the person's height."""

from dataclasses import dataclass

import numpy as np

from shapewalk.body.anatomy import JOINT_INDEX
from shapewalk.body.motion import both
from shapewalk.gait.signals import filled, mean_seen, median_seen, ratio, smoothed
from shapewalk.results import JointPaths

# Shank, thigh, pelvis to neck and neck to head, as shares of standing height. People differ less
# in the sum than in any one, and the sum holds in a crouch.
SEGMENT_SHARES = np.array([0.24, 0.24, 0.315, 0.095])
SIZE_SMOOTHING_S = 0.4  # About a step.
HEADING_SMOOTHING_S = 0.25  # Evens out the swing of the pelvis, and still shows a turn.
ROLL_SMOOTHING_S = 1.5  # Slower changes of the camera's roll may be drift, and are not believed.

# Degrees between the line of walk and the picture's plane.
SQUARE_DEG = 10  # Less than this is within the error of a heading, and is not corrected.
MAX_OBLIQUE_DEG = 32  # For angles and lengths, over a whole pass.
MAX_GLANCE_DEG = 48  # For one moment: a wide lens sees a square walk obliquely at its edges.
MAX_TIMED_DEG = 62  # Landings still show as the feet's reach.
# A heading can mislead, but growing by this share for each height walked across the picture cannot.
MAX_GROWTH = 0.09
MAX_OFF_AXIS = np.radians(25)

MIN_TRAVEL = 1.2  # Heights walked, below which the bob of a step hides any trend.
MAX_SLOPE_DEG = 20
MIN_SIDE_CONFIDENCE = 0.8


@dataclass(frozen=True, eq=False, kw_only=True)
class SideView:
    """One person in `n` frames. A pass is a spell of walking one way across the picture."""

    times: np.ndarray
    points: np.ndarray  # (n, joints, 2) ahead of and above the pelvis
    covariances: np.ndarray  # (n, joints, 2, 2)
    travel: np.ndarray  # (n, 2) the pelvis in its pass, ahead and up, less the camera's motion
    height_px: np.ndarray  # (n,) standing height in the picture
    headings: np.ndarray  # (n,) radians, smoothed and unwrapped
    passes: np.ndarray  # (n,) the number of the pass; −1 toward or away from the camera
    slant: np.ndarray  # (n,) radians, of the line of walk; its foreshortening has been undone
    square: np.ndarray  # (n,) whether the view gives angles and lengths
    sided: np.ndarray  # (n,) whether left and right are known
    fixed_camera: bool

    def joint(self, side: str, name: str) -> np.ndarray:
        return self.points[:, JOINT_INDEX[f"{side}_{name}"]]

    def sd_ahead(self, side: str, name: str, start_s: float, end_s: float) -> float:
        """A joint's usual standard deviation along the walk, from one time to another."""
        span = slice(self.frame_at(start_s), self.frame_at(end_s) + 1)
        variances = self.covariances[span, JOINT_INDEX[f"{side}_{name}"], 0, 0]
        return float(np.sqrt(np.nan_to_num(median_seen(variances))))

    def frame_at(self, time: float) -> int:
        """The index of the first frame from this time on, or of the last."""
        return min(int(self.times.searchsorted(time)), len(self.times) - 1)

    def between(self, start_s: float, end_s: float) -> slice:
        return slice(self.times.searchsorted(start_s), self.times.searchsorted(end_s, "right"))


def side_view(paths: JointPaths) -> SideView:
    """Undo the camera's motion and roll, the person's size and direction, and a slant of view."""
    times, positions = paths.times.astype(float), paths.positions.astype(float)
    pelvis = mean_seen(both(positions, "hip"), axis=1)
    height_px = _standing_height(times, positions, pelvis)
    headings, passes, slant = _passes(times, np.radians(paths.headings))
    moves, roll = _without_camera(paths, pelvis, height_px)
    facing = np.where(np.cos(headings) < 0, -1, 1)

    square = (np.degrees(abs(slant)) <= MAX_OBLIQUE_DEG) & (_obliquity(headings) <= MAX_GLANCE_DEG)
    square &= np.abs(_slopes(np.cumsum(moves[:, 0]), np.log(height_px), passes)) <= MAX_GROWTH
    slanted = np.clip(np.degrees(abs(slant)) / SQUARE_DEG - 1, 0, 1)
    # Off the camera's axis, walking nearer also carries a person across the picture.
    off_axis = np.clip(np.arcsin(np.sin(headings)) - slant, -MAX_OFF_AXIS, MAX_OFF_AXIS)
    slant = np.clip(slant * slanted, *np.radians([-MAX_OBLIQUE_DEG, MAX_OBLIQUE_DEG]))
    stretch = np.cos(off_axis) / np.cos(slant + off_axis)
    moves = np.einsum("nij,nj->ni", _rotations(roll), moves)
    across, down = np.cumsum(moves, axis=0).T
    slope = np.arctan(_slopes(across, down, passes))  # The floor's, which the pelvis follows
    slope *= (np.degrees(abs(slope)) <= MAX_SLOPE_DEG) * (1 - slanted)
    axes = np.column_stack([facing * stretch, -np.ones(len(times))])[..., None]
    to_view = axes * _rotations(roll - slope) / height_px[:, None, None]
    return SideView(
        times=times,
        points=(positions - pelvis[:, None]) @ to_view.mT,
        covariances=to_view[:, None] @ paths.covariances @ to_view.mT[:, None],
        travel=np.cumsum(np.einsum("nij,nj->ni", axes * _rotations(-slope), moves), axis=0),
        height_px=height_px,
        headings=headings,
        passes=passes,
        slant=slant,
        square=square,
        sided=paths.side_confidence >= MIN_SIDE_CONFIDENCE,
        fixed_camera=bool(np.allclose(paths.to_still, paths.to_still[0])),
    )


def _standing_height(times: np.ndarray, positions: np.ndarray, pelvis: np.ndarray) -> np.ndarray:
    hips, knees, ankles = (both(positions, name) for name in ("hip", "knee", "ankle"))
    neck, head = (positions[:, [JOINT_INDEX[name]]] for name in ("neck", "head"))
    bones = (ankles - knees, knees - hips, neck - pelvis[:, None], head - neck)
    lengths = np.array([mean_seen(np.linalg.norm(bone, axis=2), axis=1) for bone in bones])
    lengths = np.array([smoothed(times, length, SIZE_SMOOTHING_S) for length in lengths])
    return filled(times, ratio(np.nansum(lengths, axis=0), SEGMENT_SHARES @ (lengths > 0)))


def _obliquity(headings: np.ndarray) -> np.ndarray:
    return np.degrees(np.arcsin(np.abs(np.sin(headings))))


def _passes(times: np.ndarray, headings: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Smoothed headings, the number of each frame's pass, and that pass's slant."""
    sin, cos = (
        filled(times, smoothed(times, part(headings), HEADING_SMOOTHING_S))
        for part in (np.sin, np.cos)
    )
    headings = np.unwrap(np.arctan2(sin, cos))
    way = np.where(_obliquity(headings) <= MAX_TIMED_DEG, np.sign(cos), 0)
    passes, slant = np.full(len(times), -1), np.full(len(times), np.pi / 2)
    for number, spell in enumerate(np.split(np.arange(len(times)), np.diff(way).nonzero()[0] + 1)):
        if way[spell[0]]:
            # A heading is relative to the line of sight, which sweeps either side of square.
            passes[spell] = number
            slant[spell] = np.median(np.arcsin(np.sin(headings[spell])))
    return headings, passes, slant


def _without_camera(
    paths: JointPaths, pelvis: np.ndarray, height_px: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pelvis's move since the frame before, in heights, and the turn that steadies a frame.

    Only neighbouring frames are compared, so a long pan neither drifts nor stretches the scale.
    """
    pelvis = np.column_stack([filled(paths.times, axis) for axis in pelvis.T])
    onward = np.linalg.pinv(paths.to_still[1:]) @ paths.to_still[:-1]

    def carried(points: np.ndarray) -> np.ndarray:
        mapped = np.einsum("nij,nj->ni", onward[..., :2], points) + onward[..., 2]
        return mapped[:, :2] / mapped[:, 2:]

    moves = (pelvis[1:] - carried(pelvis[:-1])) / height_px[1:, None]
    across, down = (carried(pelvis[:-1] + np.array([1, 0])) - carried(pelvis[:-1])).T
    roll = np.r_[0, -np.nancumsum(np.arctan2(down, across))]
    roll -= smoothed(paths.times, roll, ROLL_SMOOTHING_S)
    return np.vstack([np.zeros(2), np.nan_to_num(moves)]), roll


def _slopes(across: np.ndarray, values: np.ndarray, passes: np.ndarray) -> np.ndarray:
    """For each frame, how fast a value changes across the picture in its pass; 0 in a short one."""
    slopes = np.zeros(len(across))
    for spell in np.split(np.arange(len(across)), np.diff(passes).nonzero()[0] + 1):
        if passes[spell[0]] >= 0 and np.ptp(across[spell]) >= MIN_TRAVEL:
            slopes[spell] = np.polyfit(across[spell], values[spell], 1)[0]
    return slopes


def _rotations(angles: np.ndarray) -> np.ndarray:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.moveaxis(np.array([[cos, -sin], [sin, cos]]), 2, 0)
