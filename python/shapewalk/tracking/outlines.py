"""A track's bodies, packed small: an hour of one walker has a hundred thousand of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np

from shapewalk.body.anatomy import JOINTS, OTHER_HALF_LABEL, PART_NAMES
from shapewalk.body.lazy import LazySequence
from shapewalk.network.outline import named_polygons
from shapewalk.results import Body, JointPaths

_OTHER_NAMES = [PART_NAMES[label - 1] for label in OTHER_HALF_LABEL[1:]]
_NO_POINTS = np.empty((0, 2))


@dataclass(frozen=True, eq=False, slots=True)
class PackedOutline:
    """Every part's polygon, in 65,535 steps across the body."""

    steps: np.ndarray
    ends: tuple[int, ...]  # Of each of PARTS, in `steps`
    corner: tuple[float, float]
    step_px: float

    @classmethod
    def of(cls, parts: Mapping[str, np.ndarray]) -> Self:
        polygons = [parts.get(name, _NO_POINTS) for name in PART_NAMES]
        points = np.concatenate(polygons)
        corner = points.min(axis=0)
        step_px = max(float((points - corner).max()), 1) / 65535
        ends = tuple(accumulate(map(len, polygons)))
        steps = np.rint((points - corner) / step_px).astype(np.uint16)
        return cls(steps, ends, tuple(corner.tolist()), step_px)

    def parts(self, shift: np.ndarray, exchanged: Sequence[bool]) -> dict[str, np.ndarray]:
        """The polygons, moved by `shift`, with near and far `exchanged` in the arms, the legs."""
        points = self.steps * self.step_px + (self.corner + shift)
        arms, legs = exchanged
        names = [
            other if (arms if name.endswith("arm") else legs) else name
            for name, other in zip(PART_NAMES, _OTHER_NAMES, strict=True)
        ]
        parts = named_polygons(names, points, self.ends)
        return {name: parts[name] for name in PART_NAMES if name in parts}


@dataclass(frozen=True, eq=False, kw_only=True)
class Bodies(LazySequence[Body]):
    """A body for each frame of `paths`, unpacked when it is asked for."""

    track: int
    paths: JointPaths
    outlines: Sequence[PackedOutline]
    shifts: np.ndarray  # From where each outline was seen; zero but in an interpolated frame
    exchanged: np.ndarray  # (n, 2) as `PackedOutline.parts` takes it
    confidences: np.ndarray

    def __len__(self) -> int:
        return len(self.outlines)

    def _item(self, index: int) -> Body:
        paths = self.paths
        covariances = paths.covariances[index].reshape(-1, 4)[:, [0, 1, 3]]
        joints = np.concatenate([paths.positions[index], covariances], axis=1)
        seen = np.isfinite(joints[:, 0]).tolist()
        return Body(
            parts=self.outlines[index].parts(self.shifts[index], self.exchanged[index]),
            joints={name: joints[n] for n, name in enumerate(JOINTS) if seen[n]},
            heading=float(paths.headings[index]),
            frame=int(paths.frames[index]),
            time=float(paths.times[index]),
            track=self.track,
            confidence=float(self.confidences[index]),
        )
