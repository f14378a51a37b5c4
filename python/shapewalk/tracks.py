"""One person followed through a clip."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from shapewalk.gait import Gait, LandingEdit, measure_gait
from shapewalk.gait.scale import Distance, check_scales, scale_of
from shapewalk.reconstruction import Reconstruction, reconstruct
from shapewalk.results import Body, Drawable, JointPaths, KeyPose
from shapewalk.scene.camera import focal_px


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
        return reconstruct(self.paths).motion()

    def gait(
        self,
        height: float | None = None,
        *,
        focal: float | None = None,
        distance: Distance | None = None,
        belt_speed: float | None = None,
    ) -> Gait:
        """Angles, steps and means. Any one scale gives lengths in metres.

        The scales are the standing `height` in metres; a `distance`, `(x1, y1, x2, y2, metres)`
        between two marks on the floor in the clip's first frame; and a treadmill's `belt_speed` in
        metres a second. `focal` is the lens in millimetres, as its 35 mm equivalent.
        """
        check_scales(height, focal, distance, belt_speed)
        fit = reconstruct(self.paths, focal and focal_px(focal, self.paths.size))
        scale = scale_of(fit, height, distance, belt_speed)
        return measure_gait(fit, scale, self.landing_edits, self.number)
