"""A track under correction: which found frames it is made of, and which have sides exchanged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from shapewalk.body.anatomy import DEPTHS, JOINTS, OTHER_HALF, SIDES
from shapewalk.body.lazy import LazySequence
from shapewalk.gait import LandingEdit
from shapewalk.results import Body, JointPaths, KeyPose
from shapewalk.tracks import Track

OTHER_SIDE = dict(zip(SIDES, reversed(SIDES), strict=True))
_OTHER_JOINT = {name: JOINTS[other] for name, other in zip(JOINTS, OTHER_HALF, strict=True)}
_OTHER_DEPTH = dict(zip(DEPTHS, reversed(DEPTHS), strict=True))
# A frame of the draft: the found track and the row of it, and whether its sides are exchanged.
_FRAME = np.dtype([("time", float), ("track", int), ("row", int), ("exchanged", bool)])


@dataclass(eq=False)
class Draft:
    """Corrections change only this light index. The paths are copied once, by `finished`."""

    frames: np.ndarray
    landings: list[tuple[int, LandingEdit]]  # Each with the number of the entry that made it
    entries: list[int]  # All that are about this track

    @classmethod
    def of(cls, track: Track) -> Self:
        frames = np.zeros(len(track.paths.times), _FRAME)
        frames["time"], frames["track"] = track.paths.times, track.number
        frames["row"] = np.arange(len(frames))
        return cls(frames, [], [])

    @property
    def times(self) -> np.ndarray:
        return self.frames["time"]

    def finished(self, number: int, found: Mapping[int, Track]) -> Track:
        """The corrected track. Unchanged paths stay the same object, whose 3D fit is kept."""
        track, edits = found[number], tuple(edit for _, edit in self.landings)
        if np.array_equal(self.frames, Draft.of(track).frames):
            return replace(track, landing_edits=edits) if edits else track
        sources = [found[n] for n in np.unique(self.frames["track"]).tolist()]
        return Track(
            number=number,
            bodies=_Bodies(number, self.frames, found),
            paths=_exchanged(_gathered(self.frames, sources), self.frames["exchanged"]),
            key_poses=_key_poses(number, self.frames, sources),
            landing_edits=edits,
        )


def _gathered(frames: np.ndarray, sources: Sequence[Track]) -> JointPaths:
    starts = np.cumsum([0, *(len(track.paths.times) for track in sources)])
    rows = starts[np.searchsorted([t.number for t in sources], frames["track"])] + frames["row"]
    first = sources[0].paths
    names = [f.name for f in fields(first) if isinstance(getattr(first, f.name), np.ndarray)]
    columns = {n: np.concatenate([getattr(t.paths, n) for t in sources])[rows] for n in names}
    return replace(first, **columns)


def _exchanged(paths: JointPaths, where: np.ndarray) -> JointPaths:
    """In place. A body and its reflection in depth look alike, and have opposite sides."""
    for joints in (paths.positions, paths.covariances, paths.depths, paths.depth_sds):
        if joints is not None:
            joints[where] = joints[where][:, OTHER_HALF]
    if paths.depths is not None:
        paths.depths[where] *= -1
    if paths.contacts is not None:
        paths.contacts[where] = paths.contacts[where, ::-1]
    paths.headings[where] = -paths.headings[where] % 360
    paths.side_confidence[where] = 1  # The user has looked.
    return paths


def _key_poses(number: int, frames: np.ndarray, sources: Sequence[Track]) -> list[KeyPose]:
    poses = []
    for track in sources:
        own = frames[frames["track"] == track.number]
        kept = dict(zip(track.paths.frames[own["row"]].tolist(), own["exchanged"], strict=True))
        for pose in track.key_poses:
            if kept.get(pose.frame):
                joints = pose.joints_3d
                joints = None if joints is None else joints[OTHER_HALF] * (1, 1, -1)
                pose = replace(pose, heading=-pose.heading % 360, joints_3d=joints)
            poses += [replace(pose, track=number)] if pose.frame in kept else []
    return sorted(poses, key=lambda pose: pose.time)


@dataclass(frozen=True, eq=False)
class _Bodies(LazySequence[Body]):
    number: int
    frames: np.ndarray
    found: Mapping[int, Track]

    def __len__(self) -> int:
        return len(self.frames)

    def _item(self, index: int) -> Body:
        _, track, row, exchanged = self.frames[index].item()
        body = replace(self.found[track].bodies[row], track=self.number)
        if not exchanged:
            return body
        return replace(
            body,
            joints={_OTHER_JOINT.get(name, name): joint for name, joint in body.joints.items()},
            parts={_other_part(name): polygon for name, polygon in body.parts.items()},
            heading=-body.heading % 360,
        )


def _other_part(name: str) -> str:
    depth, *rest = name.partition("_")
    return "".join([_OTHER_DEPTH.get(depth, depth), *rest])
