"""Films a motion with a random camera, and errs about its joints as a tracker does."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from shapewalk.body.anatomy import JOINTS, OTHER_HALF
from shapewalk.body.motion import middle, rightward, turned, unit
from shapewalk.reconstruction.observations import USUAL_FOCAL
from shapewalk.reconstruction.signals import resampled
from shapewalk.reconstruction.skeleton import ARMS, HEAD, HIPS, LEGS, SOLES
from shapewalk.results import JointPaths
from shapewalk.workflows.train_lifter.motions import FPS

SIZE = (1280, 1280)
FRAME_RATES = {30: 0.66, 25: 0.12, 60: 0.06, 15: 0.06, 10: 0.04, 6: 0.04, 4: 0.02}
# A tracker's usual error at each joint, over its error at a knee.
NOISE_SHARES = np.ones(len(JOINTS))
NOISE_SHARES[ARMS], NOISE_SHARES[SOLES], NOISE_SHARES[HIPS] = (1.1, 1.6, 2.2), 1.3, 1.1
LEADING_SHARE = 0.3  # Of exchanges: for a while, whichever leg leads gets the same name.
USUAL_NOISE = 0.006  # Heights, along each axis
CLEAR_BEND = (
    0.09  # Heights of a knee from the line of its leg, at which it is half as hard to place
)
NOISE_SPELLS = (
    (0.35, 0),
    (0.5, 0.05),
    (0.45, 0.2),
    (0.6, 5),
)  # Its shares, and the seconds they last


@dataclass(frozen=True, eq=False, kw_only=True)
class Filmed:
    """A motion in a camera's axes, at `FPS`."""

    joints: np.ndarray  # (n, joints, 3)
    axes: np.ndarray  # (3, 3) rows, in the world's axes
    focal_px: float

    def at(self, times: np.ndarray) -> np.ndarray:
        return resampled(np.arange(len(self.joints)) / FPS, self.joints, times)


def film(joints: np.ndarray, rng: np.random.Generator) -> Filmed:
    """From any side and height, near or far; on a treadmill or followed, at times."""
    right = rightward(joints).mean(axis=0)
    heading = rng.choice([0, 90, 180, 270, rng.uniform(0, 360)], p=[0.1, 0.15, 0.1, 0.15, 0.5])
    heading += rng.normal(0, 10)
    yaw = heading - np.degrees(np.arctan2(right[0], right[2]))
    joints = turned(joints, yaw)
    path = middle(joints, "hip") * (1, 0, 1)
    followed = rng.choice([0, 1, rng.uniform(0.3, 1.1)], p=[0.7, 0.18, 0.12])
    steady = np.linspace(path[0], path[-1], len(path))
    # A camera that is carried along hardly turns, so the background does not show its motion.
    carried = 0 < followed != 1
    wobble = 0.05 * carried * _wander(rng, (len(path), 3), FPS) * (1, 0.3, 1)
    joints = joints - (followed * steady + wobble)[:, None]
    joints = joints - middle(joints, "hip").mean(axis=0) * (1, 0, 1)

    focal = np.exp(rng.normal(0, 0.25)) * SIZE[0] * USUAL_FOCAL
    pelvis = middle(joints, "hip")
    distance = max(np.exp(rng.normal(1.0, 0.45)), 1.1 * np.abs(pelvis[:, 0]).max())
    distance = max(distance, pelvis[:, 2].max() + rng.uniform(0.9, 1.6))
    height = rng.uniform(0.2, 1.0)
    if rng.random() < 0.22:
        height += distance * np.tan(rng.uniform(0, 0.8))
    pitch = np.arctan2(height - 0.5, distance) + rng.normal(0, 0.07)
    angles = [np.pi - pitch, rng.normal(0, 0.1), rng.normal(0, 0.03)]
    axes = Rotation.from_euler("XYZ", angles).as_matrix().T
    seen = (joints - (0, height, distance)) @ axes.T
    seen[..., 2] = seen[..., 2].clip(0.3)
    return Filmed(joints=seen, axes=axes @ turned(np.eye(3), yaw).T, focal_px=focal)


def tracked(
    filmed: Filmed, rng: np.random.Generator, *, exchanges: bool = False, noise: float = USUAL_NOISE
) -> tuple[JointPaths, np.ndarray]:
    """The joint paths, and `(n, 2)` whether the names of the arms and of the legs are wrong."""
    fps = rng.choice([*FRAME_RATES], p=[*FRAME_RATES.values()])
    times = np.arange(0, (len(filmed.joints) - 1) / FPS, 1 / fps)
    count, joints = len(times), filmed.at(times)
    pixels = filmed.focal_px * joints[..., :2] / joints[..., 2:]
    scale = filmed.focal_px / middle(joints, "hip")[:, 2, None, None]
    places, spreads = _with_errors(pixels / scale, joints[..., 2], fps, noise, rng)
    wrong = _exchanges(places, fps, rng) if exchanges else np.zeros((count, 2), bool)
    for limb, rows in zip((ARMS, LEGS), wrong.T, strict=True):
        for values in (places, spreads):
            values[np.ix_(rows, limb.ravel())] = values[np.ix_(rows, limb[::-1].ravel())]
    positions = places * scale
    if rng.random() < 0.6:  # Trackers smooth, with a filter that keeps peaks.
        once = gaussian_filter1d(positions, rng.uniform(0.015, 0.05) * fps, 0, mode="nearest")
        positions[2:-2] = (2 * once - gaussian_filter1d(once, 0.03 * fps, 0, mode="nearest"))[2:-2]
    positions[_unseen(positions, scale, fps, rng)] = np.nan
    stated = spreads**0.7 * noise**0.3 * np.exp(rng.normal(0.1, 0.3)) * scale[..., 0]
    kept = ~_spell(count, fps, rng.uniform(0.05, 0.4), rng) | (rng.random() < 0.88)
    kept[[0, -1]] = True
    paths = JointPaths(
        frames=np.flatnonzero(kept),
        times=times[kept],
        positions=positions[kept] + (np.array(SIZE) - 1) / 2,
        covariances=stated[kept, :, None, None] ** 2 * np.eye(2),
        headings=np.zeros(kept.sum()),
        side_confidence=np.full(kept.sum(), 0.95),
        to_still=np.tile(np.eye(3), (kept.sum(), 1, 1)),
        size=SIZE,
    )
    return paths, wrong[kept]


def _wander(rng: np.random.Generator, shape: tuple[int, ...], frames: float) -> np.ndarray:
    """Noise of unit spread that changes over about this many frames."""
    knots = rng.normal(0, 1.2, (int(shape[0] / max(2 * frames, 1)) + 3, *shape[1:]))
    at = rng.random() + np.arange(shape[0]) / max(2 * frames, 1)
    share = (at % 1).reshape(-1, *[1] * (len(shape) - 1))
    share = share**2 * (3 - 2 * share)
    return knots[at.astype(int)] * (1 - share) + knots[at.astype(int) + 1] * share


def _spell(count: int, fps: float, seconds: float, rng: np.random.Generator) -> np.ndarray:
    return np.abs(np.arange(count) - rng.uniform(0, count)) < seconds * fps / 2


def _with_errors(
    places: np.ndarray, depths: np.ndarray, fps: float, noise: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Places in heights with lasting and passing errors, and the spread of those."""
    count, level = len(places), noise * np.exp(rng.normal(0, 0.45))
    apart = places[:, OTHER_HALF] - places
    overlap = np.exp(-np.sum(apart**2, axis=2) / 0.06**2)
    behind = np.clip((depths - depths[:, OTHER_HALF]) / 0.08, 0, 1)
    spreads = level * NOISE_SHARES * np.exp(0.3 * _wander(rng, (count, len(JOINTS)), 0.15 * fps))
    spreads *= 1 + behind * (0.2 + rng.uniform(0, 1.2) * overlap)
    spreads[:, ARMS] *= (1 + rng.exponential(1.5) * behind[:, ARMS[:, :1]]) * rng.uniform(0.8, 2.2)
    spreads[:, SOLES] *= rng.uniform(0.8, 1.7)
    errors = np.zeros(places.shape)
    for share, seconds in NOISE_SPELLS:
        errors += share * rng.uniform(0.5, 1.3) * _wander(rng, places.shape, seconds * fps)
    errors[:, SOLES] = 0.8 * errors[:, SOLES] + 0.6 * errors[:, LEGS[:, 2:3]]
    errors[:, HIPS] = 0.6 * errors[:, HIPS] + 0.8 * errors[:, HIPS[:1]]
    noisy = places + errors * spreads[..., None]
    # Clothes and build shift both of a pair of joints alike, and for good.
    offsets = rng.normal(0, 0.004, (len(JOINTS), 2)) * (0.7, 1.2) * NOISE_SHARES[:, None]
    offsets[HEAD] *= 2
    noisy += (offsets + offsets[OTHER_HALF]) / np.sqrt(2)
    noisy += _hedged(places, rng)
    # A limb is drawn toward its twin, or taken for it, most of all as they cross.
    noisy += apart * (overlap * behind * rng.uniform(-0.1, 0.5))[..., None]
    for _ in range(rng.poisson(1.5 * level / USUAL_NOISE)):
        limb = (LEGS, ARMS)[int(rng.random() < 0.3)][:, rng.integers(1, 3) :]
        moved = (limb[0], limb[1], limb.ravel())[rng.integers(3)]
        rows = np.flatnonzero(_spell(count, fps, rng.exponential(0.12), rng))[:, None]
        near = np.exp(-np.sum(apart[rows, moved] ** 2, axis=2, keepdims=True) / 0.25**2)
        noisy[rows, moved] += near * apart[rows, moved] * rng.uniform(0.4, 1.1) + rng.normal(
            0, 0.015, 2
        )
        spreads[rows, moved] *= rng.uniform(1, 2.2)
    return noisy, spreads


def _hedged(places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What the picture hardly shows, the part network puts where it usually is."""
    apart, errors = places[:, OTHER_HALF] - places, np.zeros(places.shape)
    errors[:, HIPS] = apart[:, HIPS] * (rng.normal(0.06, 0.13), rng.uniform(0.1, 0.5))
    # From the front or back, the feet are put at more nearly one level.
    frontal = np.clip(np.abs(apart[:, HIPS[0], :1]) / 0.1, 0, 1) ** 3
    errors[:, LEGS[:, 2:], 1] = frontal[..., None] * apart[:, LEGS[:, 2:], 1] * rng.uniform(0, 0.25)
    # On a leg that looks straight, the knee slides to about half way.
    hips, knees, ankles = ((places + errors)[:, LEGS[:, n]] for n in range(3))
    along = unit(ankles - hips)
    to_half = hips + rng.normal(0.5, 0.015) * (ankles - hips) - knees
    slides = np.sum(to_half * along, axis=2, keepdims=True) * along
    bends = np.sum((to_half - slides) ** 2, axis=2, keepdims=True)
    errors[:, LEGS[:, 1]] = slides * rng.uniform(0.35, 1) / (1 + bends / CLEAR_BEND**2)
    return errors


def _exchanges(places: np.ndarray, fps: float, rng: np.random.Generator) -> np.ndarray:
    """Names go wrong anywhere, and most easily where the ankles pass each other."""
    count = len(places)
    apart = np.linalg.norm(np.diff(places[:, LEGS[:, 2]], axis=1)[:, 0], axis=1)
    chances = np.exp(-(apart - apart.min()) / 0.04) + 0.02

    def state() -> np.ndarray:
        switches = rng.choice(
            count, rng.choice(5, p=[0.3, 0.3, 0.25, 0.1, 0.05]), p=chances / chances.sum()
        )
        wrong = np.cumsum(np.bincount(switches, minlength=count)) % 2 == 1
        return wrong ^ (rng.random() < (0.5 if len(switches) else 1))

    legs = state()
    if rng.random() < LEADING_SHARE:
        leads = np.diff(places[:, LEGS[:, 2], 0], axis=1)[:, 0] * rng.choice([-1, 1]) > 0
        legs = leads & _spell(count, fps, rng.uniform(1, 6), rng)
    return np.column_stack([(legs, legs, np.zeros(count, bool), state())[rng.integers(4)], legs])


def _unseen(
    positions: np.ndarray, scale: np.ndarray, fps: float, rng: np.random.Generator
) -> np.ndarray:
    """Joints beyond an edge of the picture, or behind something for a while."""
    count, unseen = len(positions), np.zeros(positions.shape[:2], bool)
    if rng.random() < 0.25:
        along = positions[..., rng.integers(2)] * rng.choice([-1, 1])
        edge = along.max() - rng.uniform(0, 0.35) * scale.max()
        unseen |= along > max(edge, along[:, HIPS].max())
    for _ in range(rng.poisson(0.7)):
        limb = (ARMS, ARMS, LEGS)[rng.integers(3)][rng.integers(2), rng.integers(3) :]
        unseen[np.ix_(_spell(count, fps, rng.exponential(0.5), rng), limb)] = True
    for joints, chance in ((ARMS[0, 1:], 0.06), (ARMS[1, 1:], 0.06), (HEAD, 0.03), (SOLES, 0.02)):
        unseen[:, joints] |= rng.random() < chance
    return unseen
