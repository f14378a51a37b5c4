"""A track under correction: which found frames it is made of, and how their sides are named."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np

from shapewalk.body.lazy import LazySequence
from shapewalk.gait import LandingEdit
from shapewalk.measuring.sides import exchanged_pose, reflected, renamed, renamed_body
from shapewalk.results import Body, JointPaths, KeyPose
from shapewalk.tracks import Track

_FRAME = np.dtype(
    [
        ("time", float),
        ("track", int),  # The found track,
        ("row", int),  # and the place in it
        ("renamed", bool, 2),  # By the fit: the arms, and the legs
        ("exchanged", bool),  # By the user
        ("confirmed", bool),
        ("cut", bool),  # Whether it follows a dropped stretch
    ]
)


@dataclass(eq=False)
class Draft:
    """Corrections change only this light index. The paths are copied once, by `finished`."""

    number: int
    frames: np.ndarray
    found: Mapping[int, Track]
    landings: list[tuple[int, LandingEdit]] = field(default_factory=list)  # With their entries
    entries: list[int] = field(default_factory=list)  # All that are about this track
    has_fixed_sides: bool = False

    @classmethod
    def of(cls, number: int, found: Mapping[int, Track]) -> Self:
        times = found[number].paths.times
        frames = np.zeros(len(times), _FRAME)
        frames["time"], frames["track"], frames["row"] = times, number, np.arange(len(times))
        return cls(number, frames, found)

    @property
    def times(self) -> np.ndarray:
        return self.frames["time"]

    def fix_sides(self, focal: float | None) -> None:
        """Take the sides as the tables now have them. The fit renames no corrected track."""
        if not self.has_fixed_sides:
            motion = replace(self.finished(), landing_edits=()).gait(focal=focal).motion
            self.frames["renamed"], self.has_fixed_sides = motion.exchanged, True

    def finished(self) -> Track:
        """The corrected track. Unchanged paths stay the same object, whose 3D fit is kept."""
        frames, edits = self.frames.copy(), tuple(edit for _, edit in self.landings)
        checked = frames["exchanged"] | frames["confirmed"]
        frames["renamed"] &= checked.any()
        if np.array_equal(frames, Draft.of(self.number, self.found).frames):
            track = self.found[self.number]
            return replace(track, landing_edits=edits) if edits else track
        sources = [self.found[n] for n in np.unique(frames["track"]).tolist()]
        paths = reflected(renamed(_gathered(frames, sources), _limbs(frames)), frames["exchanged"])
        confidence = np.where(checked, 1, paths.side_confidence)
        cuts = frames["cut"] if frames["cut"].any() else None
        return Track(
            number=self.number,
            bodies=_Bodies(self.number, frames, self.found),
            paths=replace(paths, side_confidence=confidence, cuts=cuts),
            key_poses=_key_poses(self.number, frames, sources),
            landing_edits=edits,
        )


def _limbs(frames: np.ndarray) -> np.ndarray:
    """Whether the arms, and the legs, end up with the opposite of the tracker's names."""
    return frames["renamed"] ^ np.asarray(frames["exchanged"])[..., None]


def _gathered(frames: np.ndarray, sources: Sequence[Track]) -> JointPaths:
    starts = np.cumsum([0, *(len(track.paths.times) for track in sources)])
    rows = starts[np.searchsorted([t.number for t in sources], frames["track"])] + frames["row"]
    first = sources[0].paths
    names = [f.name for f in fields(first) if isinstance(getattr(first, f.name), np.ndarray)]
    columns = {n: np.concatenate([getattr(t.paths, n) for t in sources])[rows] for n in names}
    return replace(first, **columns)


def _key_poses(number: int, frames: np.ndarray, sources: Sequence[Track]) -> list[KeyPose]:
    poses = []
    for track in sources:
        own = frames[frames["track"] == track.number]
        exchanged = dict(
            zip(track.paths.frames[own["row"]].tolist(), _limbs(own)[:, 1], strict=True)
        )
        kept = (replace(pose, track=number) for pose in track.key_poses if pose.frame in exchanged)
        poses += [exchanged_pose(pose) if exchanged[pose.frame] else pose for pose in kept]
    return sorted(poses, key=lambda pose: pose.time)


@dataclass(frozen=True, eq=False)
class _Bodies(LazySequence[Body]):
    number: int
    frames: np.ndarray
    found: Mapping[int, Track]

    def __len__(self) -> int:
        return len(self.frames)

    def _item(self, index: int) -> Body:
        frame = self.frames[index]
        body = replace(self.found[frame["track"]].bodies[frame["row"]], track=self.number)
        return renamed_body(body, _limbs(frame), reflect=frame["exchanged"])
