"""One person followed through a clip."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from shapewalk.gait import Gait, LandingEdit, measure_gait
from shapewalk.reconstruction import Reconstruction
from shapewalk.results import Body, Drawable, JointPaths, KeyPose


@dataclass(frozen=True, eq=False, kw_only=True)
class Track(Drawable):
    """One person: a body for each frame of `paths`, and their key poses. Numbers start at 1."""

    number: int
    bodies: Sequence[Body] = field(repr=False)
    paths: JointPaths = field(repr=False)
    key_poses: Sequence[KeyPose] = field(repr=False)
    landing_edits: Sequence[LandingEdit] = field(default=(), repr=False)

    @property
    def motion(self) -> Reconstruction:
        """The joints in 3D, in units of the person's height."""
        return self.gait().motion

    def gait(
        self,
        height: float | None = None,
        *,
        focal: float | None = None,
        distance: tuple[float, float, float, float, float] | None = None,
        belt_speed: float | None = None,
    ) -> Gait:
        """Angles, steps and means. `height`, standing and in metres, gives lengths in metres."""
        return measure_gait(self.paths, height=height, track=self.number)
