"""The model: what one body on one floor, seen by one camera, should satisfy. Lengths are heights.

The points are the head, the neck, the legs' joints and the camera. The constants are the
camera's, and then the bones' lengths.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.body.motion import UP, unit
from shapewalk.reconstruction.bearing import travel_of
from shapewalk.reconstruction.camera import CONSTANTS, PITCH, Camera
from shapewalk.reconstruction.lifter import Lifted
from shapewalk.reconstruction.observations import Observations
from shapewalk.reconstruction.signals import RATE
from shapewalk.reconstruction.skeleton import (
    HEAD,
    HIPS,
    LEGS,
    NECK,
    SOLES,
    STACK,
    STACKED_SHARE,
    TO_BONES,
)
from shapewalk.reconstruction.solver import ACCELERATION, VELOCITY, Changes, Prior, Residuals

FITTED = np.array([HEAD, NECK, *LEGS.ravel()])
CAMERA = len(FITTED)

BONE_SD = 0.012  # A tracked joint slides about this far on the true one.
DEPTH_SD_GAIN = 1.5  # The lifter's errors last for several samples.
NETWORK_DEPTH_SD_GAIN = 4.0  # And the image network's for longer.
FLOOR_SD = 0.015
LEAN_SD = 0.01
# Where the knees pass each other, the image network draws the hips together. So the gap between
# them comes mostly from the model: this wide, and square to the line of travel.
HIP_GAP_SD, HIP_WIDTH, PELVIS_SD = 0.05, 0.115, 0.006
KNEE_SLIDE = 2.0  # A knee is this much harder to place along its leg than across it.
HINGE_SD = 0.006  # Of a knee, to one side of its hip and ankle
TURN_RATE = 0.5  # Radians a second, at which those two hold half as well
REST_SD = 0.12  # A second
CORRECTION_SD = 4.0  # A second squared: of the change to the lifter's motion, not of the motion
OUTLIER_SDS = 2.0
# A second, and a second squared, along x, y and z.
CAMERA_SDS = {
    "fixed": ((1e-3, 1e-3, 1e-3), (np.inf,) * 3),
    "over a belt": ((np.inf, 1e-3, np.inf), (0.1, np.inf, 0.1)),
    "carried": ((1.0, 0.1, 1.0), (0.4, 0.4, 0.4)),
}
KNOWN_LENS_SD, UNKNOWN_LENS_SD = 0.05, 0.2  # Of its logarithm
PITCH_SD, ROLL_SD, LEVEL_SD = np.radians([14, 3, 4])
LENGTH_SD, STATURE_SD = 0.01, 1e-4
# Errors that last, such as a joint's offset, make a window worth only this many separate looks.
LOOKS = 6


def _over_points(sums: np.ndarray) -> np.ndarray:
    return np.pad(sums[..., FITTED], ((0, 0), (0, 1)))


_EACH = np.eye(len(JOINTS))
_FROM_CAMERA = _over_points(_EACH[FITTED]) - np.eye(CAMERA + 1)[CAMERA]
_PELVIS = _over_points(_EACH[HIPS]).mean(axis=0)
_ACROSS = np.diff(_over_points(_EACH[HIPS]), axis=0)[0]
_KNEES = _over_points(_EACH[LEGS[:, 1]] - _EACH[LEGS[:, [0, 2]]].mean(axis=1))
# What is compared with the picture: each point's x and y, but the hips' mean x and their gap.
_LOOKED_AT = np.eye(2 * CAMERA)
_HIP_XS = 2 * FITTED.searchsorted(HIPS)
_LOOKED_AT[np.ix_(_HIP_XS, _HIP_XS)] = (0.5, 0.5), (-1, 1)
_MEAN_OVER = abs(_LOOKED_AT) / abs(_LOOKED_AT).sum(axis=1, keepdims=True)
_SOLES = _over_points(_EACH[SOLES.ravel()])
_CHAIN = _over_points(TO_BONES[FITTED])
# Every bone of the chain, and then the two soles. Left and right share a length.
_BONES = np.vstack([_CHAIN, _SOLES[1::2] - _SOLES[::2]])
_LENGTH_OF = np.eye(8)[[0, 1, *range(2, 7), *range(2, 7), 7, 7]]
_STACK = STACK[FITTED] @ _LENGTH_OF[: len(FITTED)]


@dataclass(frozen=True, eq=False)
class State:
    points: np.ndarray  # (n, points, 3)
    camera: Camera
    lengths: np.ndarray
    facing: np.ndarray  # (n, 3) as the lifter has it
    mounting: str  # A key of CAMERA_SDS

    @cached_property
    def ahead(self) -> np.ndarray:
        """Along the path. A carried camera's own may bend that, so the facing counts as much."""
        along = travel_of(_PELVIS @ self.points, self.facing).ahead
        return unit(along + self.facing * (self.mounting == "carried"))

    @cached_property
    def sight(self) -> np.ndarray:
        """`(n, 3)` the direction from the camera to the pelvis."""
        return unit(_PELVIS @ self.points - self.points[:, CAMERA])


def usual_lengths(points: np.ndarray) -> np.ndarray:
    lengths = np.median(np.linalg.norm(_BONES @ points, axis=2), axis=0)
    return lengths @ _LENGTH_OF / _LENGTH_OF.sum(axis=0)


def in_the_picture(state: State, lifted: Lifted) -> Residuals:
    """Each joint lies on the ray through its pixel."""
    offsets, pixels = _FROM_CAMERA @ state.points, lifted.points[:, FITTED]
    count, nudge = len(offsets), 1e-5

    def misses(camera: Camera) -> np.ndarray:
        seen = offsets @ camera.axes().mT
        each = seen[..., :2] - seen[..., 2:] * pixels / camera.focal_px
        return each.reshape(count, -1) @ _LOOKED_AT.T

    errors, axes = misses(state.camera), state.camera.axes()[:, None]
    slopes = axes[:, :, :2] - pixels[..., None] / state.camera.focal_px * axes[:, :, 2:]
    by_constants = np.zeros((*errors.shape, len(CONSTANTS) + len(state.lengths)))
    for n, change in enumerate(nudge * np.eye(len(CONSTANTS))):
        by_constants[..., n] = (misses(state.camera.changed(change)) - errors) / nudge
    sds = lifted.sds[:, FITTED].repeat(2, axis=1) @ _MEAN_OVER.T
    sds[:, _HIP_XS[1]] = HIP_GAP_SD
    sds[:, 2 * FITTED.searchsorted(LEGS[:, 1]) + 1] *= KNEE_SLIDE
    sums = _LOOKED_AT @ _FROM_CAMERA.repeat(2, axis=0)
    return Residuals(errors, sds, sums, _MEAN_OVER @ slopes.reshape(count, -1, 3), by_constants)


def in_depth(state: State, start: State, lifted: Lifted, seen: Observations) -> Residuals:
    """Each bone reaches as far along the line of sight as the lifter and the image network say."""
    bones = TO_BONES[FITTED].T
    own = (DEPTH_SD_GAIN * lifted.depth_sds[:, FITTED]) ** -2
    other = (NETWORK_DEPTH_SD_GAIN * seen.depth_sds[:, FITTED].clip(0.01)) ** -2
    depths = (own * (lifted.depths @ bones) + other * (seen.depths @ bones)) / (own + other)
    sight = state.sight[:, None]
    # If the camera looks further down than they took it to, what is higher is that much nearer.
    steeper = state.camera.constants[PITCH] - start.camera.constants[PITCH]
    way = sight - np.tan(steeper) * state.camera.axes()[:, None, 1]
    errors = np.sum(_CHAIN @ state.points * way, axis=2) - depths
    return Residuals(errors, _robust(errors, (own + other) ** -0.5), _CHAIN, sight)


def of_constant_length(state: State) -> Residuals:
    bones = _BONES @ state.points
    errors = np.linalg.norm(bones, axis=2) - _LENGTH_OF @ state.lengths
    by_constants = np.pad(-_LENGTH_OF, ((0, 0), (len(CONSTANTS), 0)))
    return Residuals(errors, _robust(errors, BONE_SD), _BONES, unit(bones), by_constants)


def of_steady_lean(state: State) -> Residuals:
    """The trunk leans forward about as far all the way. From above, verticals fan out."""
    trunk, ahead = _CHAIN[[1]], state.ahead[:, None]
    leans = np.sum(trunk @ state.points * ahead, axis=2)
    errors = leans - np.median(leans)
    return Residuals(errors, _robust(errors, LEAN_SD), trunk, ahead)


def along_the_path(state: State) -> Residuals:
    """The pelvis lies across the line of travel and the knees bend along it, but for in a turn."""
    sums, right = np.vstack([_ACROSS, _ACROSS, _KNEES]), np.cross(state.ahead, UP)
    ways = np.stack([state.ahead, right, right, right], axis=1)
    errors = np.sum(sums @ state.points * ways, axis=2) - (0, HIP_WIDTH, 0, 0)
    turning = RATE * np.linalg.norm(np.gradient(state.ahead, axis=0), axis=1, keepdims=True)
    sds = np.repeat([PELVIS_SD, HINGE_SD], 2) * (1 + (turning / TURN_RATE) ** 2)
    return Residuals(errors, _robust(errors, sds), sums, ways)


def on_the_floor(state: State, lifted: Lifted) -> Residuals:
    """A heel or toe that rests is on the floor, and none is below it."""
    heights = state.points[..., 1] @ _SOLES.T
    weights = np.maximum(_resting(lifted), 0.5 * (heights < -FLOOR_SD))
    return Residuals(heights, _robust(heights, FLOOR_SD) / weights, _SOLES, UP)


def at_rest(state: State, lifted: Lifted) -> Changes:
    """A heel or toe that rests stays where it is."""
    resting = _resting(lifted)
    slips = np.linalg.norm(np.diff(_SOLES @ state.points, axis=0), axis=2)
    weights = np.minimum(resting[1:], resting[:-1]) / _robust(slips, REST_SD / RATE)
    return Changes(VELOCITY, state.points, 1 / (weights @ _SOLES + 1e-9)[..., None])


def gently_corrected(state: State, start: State) -> Changes:
    """The fit's changes to the lifter's motion are smooth. A limp or a sharp peak costs nothing."""
    sds = np.r_[np.full(CAMERA, CORRECTION_SD / RATE**2), np.inf]
    return Changes(ACCELERATION, state.points - start.points, sds[:, None])


def steady_camera(state: State) -> list[Changes]:
    """The floor's frame is the belt's, so over a belt the camera travels, at an even speed."""
    sds = np.full((2, CAMERA + 1, 3), np.inf)
    sds[:, CAMERA] = CAMERA_SDS[state.mounting]
    return [
        Changes(VELOCITY, state.points, sds[0] / RATE),
        Changes(ACCELERATION, state.points, sds[1] / RATE**2),
    ]


def near_the_start(state: State, start: State, focal_known: bool) -> Prior:
    """The constants stay near their first estimates, cameras are about level, and height is 1."""
    now, first = (np.r_[each.camera.constants, each.lengths] for each in (state, start))
    lens_sd = KNOWN_LENS_SD if focal_known else UNKNOWN_LENS_SD
    slopes = np.vstack([np.eye(len(now)), np.eye(len(now))[2], np.r_[0, 0, 0, _STACK]])
    sds = np.r_[lens_sd, PITCH_SD, ROLL_SD, [LENGTH_SD] * len(_STACK), LEVEL_SD, STATURE_SD]
    weights = np.sqrt(len(state.points) / LOOKS) / sds
    errors = slopes @ now - np.r_[first, 0, STACKED_SHARE]
    return Prior(weights * errors, weights[:, None] * slopes)


def _resting(lifted: Lifted) -> np.ndarray:
    return np.clip(2 * lifted.rests.reshape(-1, SOLES.size) - 1, 1e-6, 1)


def _robust(errors: np.ndarray, sds: np.ndarray | float) -> np.ndarray:
    """Deviations that grow with large errors, so that those pull no harder than moderate ones."""
    return sds * (1 + (errors / sds / OUTLIER_SDS) ** 2) ** 0.25
