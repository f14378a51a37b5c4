"""What the fit finds. In all of it y is up, and the floor is at 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from shapewalk.body.contacts import contacts
from shapewalk.body.motion import Motion
from shapewalk.reconstruction.signals import RATE, Samples, nearest, resampled
from shapewalk.reconstruction.skeleton import stature

MARK_SD_PX = 2.0  # How well a mark on the floor is picked out


@dataclass(frozen=True, eq=False, kw_only=True)
class Reconstruction:
    """One person's joints in 3D, at each frame of their track.

    They mostly travel along x. A resting foot stays in one place, so someone on a treadmill
    travels along its belt.
    """

    frames: np.ndarray = field(repr=False)  # (n,)
    times: np.ndarray = field(repr=False)  # (n,) seconds
    joints: np.ndarray = field(repr=False)  # (n, joints, 3) in the order of `JOINTS`
    seen: np.ndarray = field(repr=False)  # (n, joints) false where a joint's place is a guess
    contacts: np.ndarray = field(repr=False)  # (n, 2) the probability that each foot is down
    exchanged: np.ndarray = field(repr=False)  # (n, 2) where the fit renamed arms, and legs


@dataclass(frozen=True, eq=False, kw_only=True)
class Stretch(Samples):
    """An unbroken part of the motion at `RATE`, in standing heights, and how well it is known."""

    times: np.ndarray
    joints: np.ndarray  # (n, joints, 3)
    contacts: np.ndarray  # (n, 2) log odds that each foot is down
    seen: np.ndarray  # (n, joints)
    sight: np.ndarray  # (n, 3) the direction in which the person was seen
    sds: np.ndarray  # (n, joints) of each joint, across that line
    depth_sds: np.ndarray  # (n, joints) along it, of the bone that ends at each joint
    gaps_s: np.ndarray  # (n,) between the frames on either side
    side_confidence: np.ndarray  # (n,)
    exchanged: np.ndarray  # (n, 2)
    travel_sd: np.ndarray  # (n,) the share by which doubt of the camera may change distances
    tilt_sd: np.ndarray  # (n,) radians, of the floor's normal
    ground_speed: np.ndarray  # (n,) of the floor past the camera: a belt's, or the camera's own


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """A track's whole motion."""

    stretches: Sequence[Stretch]
    frames: np.ndarray
    times: np.ndarray
    to_floor: np.ndarray | None = None  # From pixels: the best map, then others that are plausible

    @classmethod
    def exactly(cls, motion: Motion) -> tuple[Fit, float]:
        """A motion that needs no fitting, and the standing height of its person."""
        frames, height = np.arange(len(motion.joints)), stature(motion.joints)
        times, joints = frames / motion.fps, motion.joints / height
        grid = np.arange(0, times[-1] + 1e-9, 1 / RATE)
        count, each = len(grid), (len(grid), joints.shape[1])
        stretch = Stretch(
            times=grid,
            joints=resampled(times, joints, grid),
            contacts=resampled(times, logit(contacts(joints, motion.fps)[0]), grid),
            seen=np.ones(each, bool),
            sight=np.zeros((count, 3)),
            sds=np.zeros(each),
            depth_sds=np.zeros(each),
            gaps_s=np.full(count, 1 / motion.fps),
            side_confidence=np.ones(count),
            exchanged=np.zeros((count, 2), bool),
            travel_sd=np.zeros(count),
            tilt_sd=np.zeros(count),
            ground_speed=np.zeros(count),
        )
        return cls(stretches=[stretch], frames=frames + motion.first_frame, times=times), height

    @cached_property
    def samples(self) -> Stretch:
        """All the stretches in one, with their gaps."""
        return Stretch.joined(self.stretches)

    def at_frames(self, values: np.ndarray) -> np.ndarray:
        """From a row for each of `samples` to a row for each frame."""
        if values.dtype.kind != "f":
            return values[nearest(self.samples.times, self.times)]
        times = [stretch.times for stretch in self.stretches]
        rows = np.split(values, np.cumsum([len(each) for each in times[:-1]], dtype=int))
        frames = np.split(self.times, self.times.searchsorted([each[0] for each in times[1:]]))
        return np.concatenate([*map(resampled, times, rows, frames, strict=True)])

    def motion(self, height: float = 1.0) -> Reconstruction:
        return Reconstruction(
            frames=self.frames,
            times=self.times,
            joints=height * self.at_frames(self.samples.joints),
            seen=self.at_frames(self.samples.seen),
            contacts=expit(self.at_frames(self.samples.contacts)),
            exchanged=self.at_frames(self.samples.exchanged),
        )

    def floor_distance(self, marks: np.ndarray) -> tuple[float, float]:
        """Heights between two pixels on the floor, and the deviation; NaN above the horizon."""
        assert self.to_floor is not None
        nudged = marks + MARK_SD_PX * np.eye(4).reshape(4, 2, 2)
        pairs = [(each, marks) for each in self.to_floor] + [(self.to_floor[0], m) for m in nudged]
        mapped = np.array([np.c_[pixels, [1, 1]] @ to_floor.T for to_floor, pixels in pairs])
        if (mapped[0, :, 2] <= 0).any():
            return np.nan, np.nan
        best, *others = np.linalg.norm(
            np.diff(mapped[..., :2] / mapped[..., 2:], axis=1), axis=(1, 2)
        )
        return float(best), float(np.linalg.norm(np.subtract(others, best)))
