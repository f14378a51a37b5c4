"""What the stages report about a body. Coordinates are pixels of the picture as displayed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from shapewalk.arguments import Box


class Drawable:
    """A result that draws itself in a notebook. The package's root supplies the `drawer`."""

    drawer: ClassVar[Callable[[object], str | None] | None] = None

    def _repr_html_(self) -> str | None:
        return Drawable.drawer(self) if Drawable.drawer else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Body(Drawable):
    """One person in one picture.

    `parts` maps a part's name to its `(n, 2)` polygon; their union is the silhouette. `joints`
    maps each joint that was seen to `[x, y, cov_xx, cov_xy, cov_yy]`. `heading` is in degrees:
    0 toward the picture's right, 90 away, 180 left. `confidence` is the probability that this is a
    person, or None where the part network was not asked.
    """

    parts: Mapping[str, np.ndarray] = field(repr=False)
    joints: Mapping[str, np.ndarray] = field(repr=False)
    heading: float
    frame: int = 0
    time: float = 0.0
    track: int | None = None
    confidence: float | None = None

    @property
    def box(self) -> Box:
        """The tight box around the silhouette."""
        return box_around(np.vstack(list(self.parts.values())))

    def back_to_front(self) -> list[tuple[str, np.ndarray]]:
        """Each part's name and polygon, in the order to draw them. The near arm comes last."""

        def depth(name: str) -> tuple[int, bool]:
            return ("far" not in name) + ("near" in name), name.startswith("near") and "arm" in name

        return [(name, self.parts[name]) for name in sorted(self.parts, key=depth)]


@dataclass(frozen=True, eq=False, kw_only=True)
class KeyPose(Drawable):
    """One person at the widest moment of a step, or at another action's key frame.

    `time` may fall between frames, and `frame` is the nearest. `cost` is that of the best template,
    and lower for a better match. `joints_3d` is that template's pose, `(len(JOINTS), 3)` in metres:
    x to the picture's right, y up from the floor, z toward the camera.
    """

    frame: int
    time: float
    box: Box
    heading: float
    cost: float
    joints_3d: np.ndarray | None = field(default=None, repr=False)
    track: int | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class JointPaths:
    """One person's joints through `n` frames, in the order of `JOINTS`. Frames may be missing."""

    frames: np.ndarray  # (n,)
    times: np.ndarray  # (n,) seconds
    positions: np.ndarray  # (n, joints, 2); NaN where a joint is hidden or out of the picture
    covariances: np.ndarray  # (n, joints, 2, 2)
    headings: np.ndarray  # (n,) degrees
    side_confidence: np.ndarray  # (n,) the probability that left and right are as labelled
    to_still: np.ndarray  # (n, 3, 3) homographies from each frame to the clip's first
    size: tuple[int, int]  # The picture's width and height
    focal_px: float | None = None  # The lens, if the file names it
    # The network's opinions, which results of format 1 lack.
    depths: np.ndarray | None = None  # (n, joints) heights beyond the pelvis, on the line of sight
    depth_sds: np.ndarray | None = None  # (n, joints)
    contacts: np.ndarray | None = None  # (n, 2) the probability that each foot is on the ground
    cuts: np.ndarray | None = None  # (n,) true after a stretch that the user dropped


def box_around(points: np.ndarray) -> Box:
    """The box of the pixels inside an outline: `x` and `y` are the first column and row."""
    (x, y), (width, height) = points.min(axis=0) + 0.5, np.ptp(points, axis=0)
    return float(x), float(y), float(width), float(height)
