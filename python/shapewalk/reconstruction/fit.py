"""Fits the body, the camera and the floor to a few seconds of a track."""

from dataclasses import replace

import numpy as np

from shapewalk.body.motion import middle, unit
from shapewalk.reconstruction import residuals
from shapewalk.reconstruction.bearing import facing_of
from shapewalk.reconstruction.camera import CONSTANTS, PITCH, ROLL, Camera
from shapewalk.reconstruction.lifter import Lifted
from shapewalk.reconstruction.observations import Observations
from shapewalk.reconstruction.residuals import CAMERA, FITTED, LOOKS, State
from shapewalk.reconstruction.result import Stretch
from shapewalk.reconstruction.sight import rays
from shapewalk.reconstruction.signals import RATE, runs, smoothed
from shapewalk.reconstruction.skeleton import ARMS, NECK, SOLES, TO_BONES
from shapewalk.reconstruction.solver import Step

MAX_STEPS = 6
SETTLED = 0.002  # Heights. The fit ends when a step changes the bones by less than this.
MAX_CAMERA_STEP = np.array([0.25, 0.15, 0.15])  # Beyond these the linear model fails.
PACE_SMOOTHING_S = 0.3
BELT_SHARE = 0.45  # Whoever covers less than this share of what their legs walk is on a belt.
MAX_STILL_PX = 1.0
STRIDE_DEPTH_SD, USUAL_MISMATCH = 0.15, 0.12  # Shares of a stride
# Moving ground gets its speed from the feet on it. Smoothing slows a foot by the square of this
# over its time on the ground: a tenth for a runner's.
BLUR_S = 0.085
STANDING_SPEED = 0.03  # Heights a second


def fit(seen: Observations, lifted: Lifted) -> tuple[Stretch, np.ndarray]:
    """The motion, and `(4, 3, 3)` maps from the middle sample's pixels to the floor.

    The first map is the fit's. Each other is out by a standard deviation, in a way of its own.
    """
    state = start = _start(seen, lifted)
    for _ in range(MAX_STEPS):
        within = [
            residuals.in_the_picture(state, lifted),
            residuals.in_depth(state, start, lifted, seen),
            residuals.of_constant_length(state),
            residuals.of_steady_lean(state),
            residuals.along_the_path(state),
            residuals.on_the_floor(state, lifted),
        ]
        between = [
            residuals.at_rest(state, lifted),
            residuals.gently_corrected(state, start),
            *residuals.steady_camera(state),
        ]
        step = Step(within, between, residuals.near_the_start(state, start, seen.focal_known))
        share = 1 / max(1, *np.abs(step.constants[: len(CONSTANTS)]) / MAX_CAMERA_STEP)
        state = _moved(state, share * step.points, share * step.constants)
        if np.diff(step.points[:, :CAMERA], axis=1).std() < SETTLED:
            break

    count = len(seen.times)
    errors = np.linalg.cholesky(step.covariance * max(count / LOOKS, 1)).T[: len(CONSTANTS)]
    others = [_moved(state, step.response(error), error) for error in errors]
    drift = RATE * np.gradient(state.points[:, CAMERA], axis=0)
    stretch = Stretch(
        times=seen.times,
        joints=_with_arms(state, lifted),
        contacts=lifted.contacts,
        seen=seen.seen,
        sight=state.sight,
        sds=lifted.sds,
        depth_sds=residuals.DEPTH_SD_GAIN * lifted.depth_sds,
        gaps_s=seen.gaps_s,
        side_confidence=seen.side_confidence,
        exchanged=seen.exchanged,
        travel_sd=np.full(count, _travel_sd(state, others, lifted)),
        tilt_sd=np.full(count, np.linalg.norm(errors[:, [PITCH, ROLL]])),
        ground_speed=np.linalg.norm(drift, axis=1) * (state.mounting != "fixed"),
    )
    places = [(each.camera, each.points[count // 2, CAMERA]) for each in (state, *others)]
    return stretch, np.array([camera.to_floor(count // 2, place) for camera, place in places])


def _start(seen: Observations, lifted: Lifted) -> State:
    """The lifter's poses, each at the distance that gives its size; and how the camera is held."""
    camera = Camera.facing(seen, lifted.up)
    axes = camera.axes()
    distances = np.exp(-smoothed(np.log(lifted.sizes), 2 / RATE))
    joints = _on_rays(lifted, camera, distances)
    walked = smoothed(np.einsum("ni,nij->nj", lifted.velocity, axes), PACE_SMOOTHING_S)[:, ::2]
    covered = smoothed(RATE * np.gradient(middle(joints, "hip"), axis=0), PACE_SMOOTHING_S)[:, ::2]
    share = (np.mean(covered * walked) + STANDING_SPEED**2) / (
        np.mean(walked**2) + STANDING_SPEED**2
    )
    mounting = "over a belt" if share < BELT_SHARE else "fixed"
    mounting = "carried" if np.ptp(seen.pans, axis=0).max() > MAX_STILL_PX else mounting

    points = np.pad(joints[:, FITTED], ((0, 0), (0, 1), (0, 0)))
    points[..., 1] -= np.median(joints[:, SOLES.ravel(), 1].min(axis=1))
    if mounting != "fixed":
        points[..., ::2] += seen.times[:, None, None] * np.mean(walked - covered, axis=0)
    points[..., ::2] -= points[0, CAMERA, ::2]
    return State(points, camera, residuals.usual_lengths(points), facing_of(joints), mounting)


def _on_rays(lifted: Lifted, camera: Camera, distances: np.ndarray) -> np.ndarray:
    """Every joint from the camera, at the lifter's depth beyond a pelvis this far away."""
    directions = rays(lifted.points, camera.focal_px) @ camera.axes()
    along = np.sum(directions * unit(middle(directions, "hip"))[:, None], axis=2).clip(0.1)
    return directions * ((distances[:, None] + lifted.depths) / along)[..., None]


def _moved(state: State, points: np.ndarray, constants: np.ndarray) -> State:
    lengths, camera = state.lengths + constants[len(CONSTANTS) :], state.camera.changed(constants)
    return replace(state, points=state.points + points, camera=camera, lengths=lengths)


def _travel_sd(state: State, others: list[State], lifted: Lifted) -> float:
    """The share by which distances over the floor may be out, apart from the scale."""
    moves = [np.gradient(each.points[:, :CAMERA].mean(axis=1), axis=0) for each in (state, *others)]
    velocities = [smoothed(RATE * each, PACE_SMOOTHING_S) for each in moves]
    velocities.append(smoothed(lifted.velocity, PACE_SMOOTHING_S))
    fitted, *other, walked = np.log(
        np.linalg.norm(velocities, axis=2).mean(axis=1) + STANDING_SPEED
    )
    # Over moving ground, only the legs' depths show how far they go along the line of sight.
    moving = state.mounting != "fixed"
    along = np.mean(np.sum(unit(velocities[0]) * state.sight, axis=1) ** 2) * moving
    # If the legs and the path disagree, the camera may have moved unseen.
    mismatch = max(abs(fitted - walked) - USUAL_MISMATCH, 0)
    down = lifted.contacts > 0
    contact_s = max(down.sum() / max(sum(len(runs(each)) for each in down.T), 1) / RATE, BLUR_S)
    blur = (BLUR_S / contact_s) ** 2 * moving
    doubts = STRIDE_DEPTH_SD * along, mismatch, blur
    return float(np.linalg.norm([*(np.array(other) - fitted), *doubts]))


def _with_arms(state: State, lifted: Lifted) -> np.ndarray:
    """Arms bear on nothing else, so they are hung on afterwards, with constant lengths."""
    joints = np.zeros((*lifted.depths.shape, 3))
    joints[:, FITTED] = state.points[:, :CAMERA]
    distances = np.linalg.norm(middle(joints, "hip") - state.points[:, CAMERA], axis=1)
    bones = (TO_BONES @ _on_rays(lifted, state.camera, distances))[:, ARMS]
    lengths = np.median(np.linalg.norm(bones, axis=3), axis=(0, 1))
    joints[:, ARMS] = joints[:, NECK, None, None] + np.cumsum(
        unit(bones) * lengths[:, None], axis=2
    )
    return joints
