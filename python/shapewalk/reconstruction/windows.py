"""Fits a track of any length in overlapping windows, so that time and memory stay linear."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from shapewalk.body.motion import middle, rightward, turned
from shapewalk.errors import InputError
from shapewalk.reconstruction.fit import fit
from shapewalk.reconstruction.observations import Observations, observe
from shapewalk.reconstruction.result import Fit, Stretch
from shapewalk.reconstruction.sides import lifted_with_sides
from shapewalk.reconstruction.signals import nearest
from shapewalk.results import JointPaths

WINDOW, OVERLAP = 300, 30  # Samples: several strides, and one in which to hand over

_FITS = WeakKeyDictionary[JointPaths, dict[float | None, Fit]]()


def reconstruct(paths: JointPaths, focal_px: float | None = None) -> Fit:
    """The motion of a track. The last answer is kept for as long as `paths` is."""
    if not len(paths.times) or not (np.diff(paths.times) >= 0).all():
        raise InputError("paths.times is empty or out of order; expected ascending seconds")
    if focal_px not in _FITS.get(paths, {}):
        _FITS[paths] = {focal_px: _reconstructed(paths, focal_px)}
    return _FITS[paths][focal_px]


def _reconstructed(paths: JointPaths, focal_px: float | None) -> Fit:
    named = bool((paths.side_confidence == 1).any())  # Only a correction is that sure.
    fits = [_fitted(seen, paths, named) for seen in observe(paths, focal_px)]
    longest, to_floor = max(fits, key=lambda each: len(each[0].times))
    # Directions are doubled, so that walking to and fro does not cancel.
    rights = rightward(longest.joints)[:, ::2] @ (1j, 1)
    axis = np.sqrt(np.mean(rights**2))
    yaw = -np.angle(
        axis if np.real(rights[: len(rights) // 4 + 1] / (axis or 1)).sum() >= 0 else -axis
    )
    origin = middle(fits[0][0].joints[0], "hip") * (1, 0, 1)
    shift = -turned(origin, np.degrees(yaw))
    return Fit(
        stretches=[_placed(stretch, yaw, shift) for stretch, _ in fits],
        frames=paths.frames,
        times=paths.times,
        to_floor=to_floor,
    )


def _fitted(seen: Observations, paths: JointPaths, named: bool) -> tuple[Stretch, np.ndarray]:
    """One stretch, and maps to the floor from the pixels that `to_still` gives."""
    seen, lifted = lifted_with_sides(seen, named=named)
    # If the user's names for the legs fit no body in this picture, it is a mirror image.
    mirrored = named and lifted.exchanged[:, 1].mean() > 0
    if mirrored:
        seen, lifted = lifted_with_sides(seen.in_a_mirror(), named=True)
    count = len(seen.times)
    edges = np.linspace(0, max(count - OVERLAP, 0), -(-count // WINDOW) + 1).astype(int)
    parts: list[Stretch] = []
    for start, end in zip(edges, edges[1:] + OVERLAP, strict=False):
        part, to_floor = fit(seen[start:end], lifted[start:end])
        if parts:
            parts[-1:] = _handed_over(parts[-1], part)
        else:
            parts, at = [part], len(part.times) // 2
            maps = to_floor @ _from_still(seen, at, paths, mirrored)
    return Stretch.joined(parts), maps


def _handed_over(last: Stretch, new: Stretch) -> list[Stretch]:
    """The two without their overlap: the new one is laid over the last, and fades in."""
    old_points, new_points = (
        j[..., ::2] @ (1j, 1) for j in (last.joints[-OVERLAP:], new.joints[:OVERLAP])
    )
    old_points, new_points = old_points - old_points.mean(), new_points - new_points.mean()
    yaw = np.angle(np.vdot(new_points, old_points))
    shift = np.mean(
        last.joints[-OVERLAP:] - turned(new.joints[:OVERLAP], np.degrees(yaw)), axis=(0, 1)
    )
    new = _placed(new, float(yaw), shift * (1, 0, 1))
    fading = np.linspace(1, 0, OVERLAP)[:, None, None]
    new.joints[:OVERLAP] += fading * (last.joints[-OVERLAP:] - new.joints[:OVERLAP])
    return [last[:-OVERLAP], new]


def _placed(stretch: Stretch, yaw: float, shift: np.ndarray) -> Stretch:
    joints, sight = (turned(each, np.degrees(yaw)) for each in (stretch.joints, stretch.sight))
    return replace(stretch, joints=joints + shift, sight=sight)


def _from_still(seen: Observations, at: int, paths: JointPaths, mirrored: bool) -> np.ndarray:
    """The homography from the still camera's pixels to those of a sample."""
    (x, y), shake = (np.array(paths.size) - 1) / 2, seen.shakes[at]
    steadied = np.array([[shake.real, -shake.imag, 0], [shake.imag, shake.real, 0], [0, 0, 1]])
    centred = np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])
    centred[0] *= -1 if mirrored else 1
    return steadied @ centred @ np.linalg.pinv(paths.to_still[nearest(paths.times, seen.times[at])])
