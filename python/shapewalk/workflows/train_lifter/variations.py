"""Changes to a motion in heights that leave its standing feet at rest on the floor."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from shapewalk.body.motion import UP, both, middle, rightward, unit
from shapewalk.reconstruction.skeleton import ARMS, HEAD, LEGS, NECK, SOLES

STRIDE_FRAMES = 25  # The width of a mean that evens out a stride
ARM_BONES = np.array([0.165, 0.148])


def bent(
    joints: np.ndarray, down: np.ndarray, running: bool, rng: np.random.Generator
) -> np.ndarray:
    """With a knee that bends less or more, a crouch, or hips that swing less or more."""
    if rng.random() < 0.45:
        return joints
    right, changed = _right(joints), joints.copy()
    ahead = np.cross(UP, right)
    crouch = rng.uniform(0, 0.9) * (rng.random() < 0.35 and not running)
    swing = rng.uniform(0.8, 1.3) if running or rng.random() < 0.7 else rng.uniform(0.25, 0.9)
    folds = rng.uniform(0.75, 1.2) * rng.normal(1, 0.05, 2)
    if not running and rng.random() < 0.5:
        folds[rng.integers(2)] = rng.uniform(0.15, 0.8)
    for leg, fold in zip(LEGS, folds, strict=True):
        bones = np.diff(joints[:, leg[:3]], axis=1)
        thigh, shank = np.arctan2(np.sum(bones * ahead[:, None], axis=2), -bones[..., 1]).T
        at_hip = (swing - 1) * (thigh - thigh.mean()) + crouch * rng.uniform(0.45, 0.65)
        at_knee = (1 - fold) * (thigh - shank) - crouch * (1 - 0.4 * (thigh - shank))
        at_ankle = -(at_hip + at_knee) * rng.uniform(0.5, 1)
        for n, angle in enumerate((at_hip, at_knee, at_ankle)):
            _turn(changed, changed[:, leg[n]], leg[n + 1 :], right, angle)
    # The whole body then moves so that the standing foot keeps its old path.
    weights = down + 1e-3
    weights = (weights / weights.sum(axis=1, keepdims=True))[..., None]
    slips = np.gradient((changed - joints)[:, SOLES].mean(axis=2), axis=0)
    slips = np.sum(slips * weights, axis=1)
    if running:
        standing = down.max(axis=1, keepdims=True) + 1e-3
        slips = _mean(slips * standing, 6) / _mean(standing, 6)
    rises = changed[:, SOLES, 1].min(axis=2) - joints[:, SOLES, 1].min(axis=2)
    changed -= np.cumsum(slips * (1, 0, 1), axis=0)[:, None]
    changed[..., 1] -= _mean(np.sum(rises * weights[..., 0], axis=1), 2)[:, None]
    return changed


def restepped(
    joints: np.ndarray, down: np.ndarray, running: bool, rng: np.random.Generator
) -> np.ndarray:
    """With other strides, widths, foot lifts and foot angles. The legs follow the feet."""
    right, bold = _right(joints)[:, None], not running and rng.random() < 0.55
    ahead, sides = np.cross(UP, right), np.array([-1.0, 1.0])[:, None]
    stride = rng.uniform(0.85, 1.12)
    if bold and rng.random() < 0.6:
        stride = np.exp(rng.uniform(np.log(0.08), 0))
    lifts = rng.uniform(0.7, 1.3) * rng.normal(1, 0.1, 2) * min(1, stride + 0.3)
    rolls = rng.uniform(0.75, 1.1, 2) * min(1, stride + 0.15)
    swinging = _mean(1 - down, 4)[..., None]
    extra, toes_down = np.zeros((len(joints), 2, 3)), np.zeros(2)
    if bold:
        hurt = rng.random(2) < 0.4
        lifts, rolls = (x * np.where(hurt, rng.uniform(0, 0.7), 1) for x in (lifts, rolls))
        extra += swinging**3 * UP * rng.uniform(0, 0.2) * (rng.random(2) < 0.15)[:, None]
        extra += swinging**2 * sides * right * rng.uniform(0, 0.06) * hurt[:, None]
        extra += sides * ahead * rng.normal(0, 0.045) * (rng.random() < 0.5)
        toes_down += rng.uniform(0, 0.5) * (rng.random(2) < 0.15)

    pelvis, ankles = middle(joints, "hip")[:, None], both(joints, "ankle")
    soles = joints[:, SOLES] - ankles[:, :, None]
    along = unit(soles[:, :, 1] - soles[:, :, 0])
    pitch = np.arctan2(along[..., 1], np.sum(along * ahead, axis=2))
    turned = _rotated(soles, right[:, None], ((rolls - 1) * pitch - toes_down)[..., None])
    turned = _rotated(turned, UP, (sides * rng.normal(0, 0.1)).T[..., None])
    turned *= rng.normal(1, 0.07)
    shift = (stride - 1) * pelvis * (1, 0, 1)
    reach = np.sum((ankles - pelvis) * ahead, axis=2, keepdims=True)
    feet = ankles + shift + (stride - 1) * reach * ahead + extra
    feet += sides * right * (rng.normal(0.003, 0.012) + bold * rng.exponential(0.02))
    sway = np.sum((pelvis - _mean(pelvis, STRIDE_FRAMES)) * right, axis=2, keepdims=True) * right
    feet -= (stride - 1) * sway
    shift += sway * (1 - stride + rng.uniform(-0.3, 0.3 + bold))
    clearance = (ankles[..., 1] + soles[..., 1].min(axis=2)).clip(0) * _mean(1 - down, 1)
    feet[..., 1] = lifts * clearance - turned[..., 1].min(axis=2) + extra[..., 1]
    return _hung(joints, shift, _planted(feet, turned, down), turned, down, rng)


def _planted(ankles: np.ndarray, soles: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Ankles moved so that the lower end of a standing foot does not slip. Swings catch up."""
    on_toe = _mean((soles[:, :, 1, 1] < soles[:, :, 0, 1]) * 1.0, 1.5)[..., None]
    heel, toe = np.gradient(ankles[:, :, None] + soles, axis=0).transpose(2, 0, 1, 3)
    standing = down[..., None] ** 3
    slips = 0.95 * standing * (heel + on_toe * (toe - heel)) * (1, 0, 1)
    swinging = _mean(1 - down, 2)[..., None] ** 3 + 1e-4
    owed = swinging * _mean(slips, STRIDE_FRAMES) / _mean(swinging, STRIDE_FRAMES)
    drift = np.cumsum(owed - slips, axis=0)
    return ankles + drift - (owed - slips) / 2 - drift.mean(axis=0)


def with_other_trunk(joints: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With another build, lean and carriage of the arms."""
    joints, right = joints.copy(), _right(joints)
    ahead, pelvis = np.cross(UP, right), middle(joints, "hip")
    busy, swing = rng.random() < 0.3, rng.uniform(0, 1.4)  # Holding a phone, a stick or a rail
    for arm, outward in zip(ARMS, (1, -1), strict=True):
        bones = np.diff(joints[:, arm], axis=1)
        axes = np.stack([ahead, np.broadcast_to(UP, ahead.shape), right], axis=1)
        local = bones @ axes.mT
        local += (swing * rng.uniform(0.7, 1.2) - 1) * (local - local.mean(axis=0))
        bones = unit(local @ axes) * (ARM_BONES * rng.normal(1, 0.05, 2))[:, None]
        joints[:, arm[0]] += (joints[:, arm[0]] - joints[:, NECK]) * rng.normal(0, 0.08)
        joints[:, arm[1:]] = joints[:, arm[:1]] + np.cumsum(bones, axis=1)
        _turn(
            joints,
            joints[:, arm[1]],
            arm[2:],
            right,
            rng.normal(0, 0.15) + busy * rng.uniform(0, 2),
        )
        _turn(joints, joints[:, arm[1]], arm[2:], UP, -outward * busy * rng.uniform(-0.3, 1.3))
        _turn(joints, joints[:, arm[0]], arm[1:], right, rng.normal(0, 0.1 + 0.25 * busy))
        _turn(joints, joints[:, arm[0]], arm[1:], ahead, outward * rng.normal(0.02, 0.08))
    _turn(joints, joints[:, NECK], np.array([HEAD]), right, rng.normal(-0.12, 0.2))
    joints[:, HEAD] += (joints[:, HEAD] - joints[:, NECK]) * rng.normal(0, 0.1)
    upper = np.array([HEAD, NECK, *ARMS.ravel()])
    stoop = rng.uniform(0, 0.6) * (rng.random() < 0.15)
    _turn(joints, pelvis, upper, right, rng.normal(0, 0.06) - stoop)
    _turn(joints, pelvis, upper, ahead, rng.normal(0, 0.025))
    joints[:, upper] += ((joints[:, NECK] - pelvis) * rng.normal(-0.02, 0.06))[:, None]
    return joints


def _hung(
    joints: np.ndarray,
    shift: np.ndarray,
    ankles: np.ndarray,
    soles: np.ndarray,
    down: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The body shifted, at the height that keeps the standing knee's bend, over new feet."""
    old_hips, old_knees, old_ankles = (joints[:, LEGS[:, n]] for n in range(3))
    joints = joints + shift
    hips = joints[:, LEGS[:, 0]]
    hips = hips + (hips - hips[:, ::-1]) * rng.normal(0, 0.06)
    bones = (old_knees - old_hips, old_ankles - old_knees)
    length = sum(np.linalg.norm(bone, axis=2).mean() for bone in bones)
    thigh = length * rng.normal(0.5, 0.015)
    apart = np.sum((hips - ankles)[..., ::2] ** 2, axis=2)

    def rise(reach: np.ndarray | float) -> np.ndarray:
        return ankles[..., 1] + np.sqrt((reach**2 - apart).clip(0.01)) - hips[..., 1]

    weights = _mean(down, 2) + 1e-3
    reach = np.linalg.norm(old_hips - old_ankles, axis=2)
    reach += (length - reach) * rng.uniform(0, 0.6) * (rng.random() < 0.5)
    lift = np.sum(rise(reach) * weights, axis=1) / weights.sum(axis=1)
    lift = _mean(np.minimum(lift, rise(0.999 * length).min(axis=1)), 1.5)[:, None, None] * UP
    joints, hips = joints + lift, hips + lift
    reach = np.linalg.norm(ankles - hips, axis=2, keepdims=True)
    along = (ankles - hips) / reach
    # A straight knee does not show which way it bends, so the hinge is taken from its bends.
    hinge = unit(
        _mean(np.cross(bones[1], bones[0]), STRIDE_FRAMES) + 0.005 * _right(joints)[:, None]
    )
    hinge = _rotated(hinge, UP, rng.normal(0, 0.08, 2))
    to_knee = (reach**2 + thigh**2 - (length - thigh) ** 2) / (2 * reach)
    out = np.sqrt((thigh**2 - to_knee**2).clip(0))
    joints[:, LEGS[:, 0]], joints[:, LEGS[:, 2]] = hips, ankles
    joints[:, LEGS[:, 1]] = hips + to_knee * along + out * unit(np.cross(hinge, along))
    joints[:, SOLES] = ankles[:, :, None] + soles
    return joints


def _mean(values: np.ndarray, frames: float) -> np.ndarray:
    return gaussian_filter1d(values, frames, axis=0, truncate=3)


def _right(joints: np.ndarray) -> np.ndarray:
    across = rightward(joints) + rightward(joints, "shoulder")
    return unit(_mean(across, STRIDE_FRAMES) * (1, 0, 1))


def _rotated(vectors: np.ndarray, axis: np.ndarray, angle: np.ndarray | float) -> np.ndarray:
    cos, sin = np.cos(angle)[..., None], np.sin(angle)[..., None]
    along = axis * np.sum(axis * vectors, axis=-1, keepdims=True)
    return along + cos * (vectors - along) + sin * np.cross(axis, vectors)


def _turn(
    joints: np.ndarray,
    pivot: np.ndarray,
    moved: np.ndarray,
    axis: np.ndarray,
    angle: np.ndarray | float,
) -> None:
    arms = joints[:, moved] - pivot[:, None]
    joints[:, moved] = pivot[:, None] + _rotated(
        arms, axis[..., None, :], np.array(angle)[..., None]
    )
