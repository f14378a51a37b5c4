"""What the part network says about the person in a box."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapewalk.arguments import Box

LEAST_SHOWN = 0.035  # In squared heights: about a quarter of a person


@dataclass(frozen=True, eq=False, kw_only=True)
class PartMaps:
    """Evidence about one person. Parts and joints are in the body table's near-and-far order.

    The pixel `(x, y)` of `foreground` lies at `(x, y) * step + origin` in the image. `parts`
    covers the same ground at half that resolution.
    """

    origin: np.ndarray  # (2,)
    step: float
    foreground: np.ndarray  # (128, 96) log odds that a pixel shows this person
    parts: np.ndarray  # (64, 48, parts) logits of which part shows, given that one does
    joints: np.ndarray  # (joints, 2) in the image
    joint_sd: np.ndarray  # (joints, 2) along x and y, in image pixels
    seen: np.ndarray  # (joints,) the probability that nothing but the body itself hides a joint
    depths: np.ndarray  # (joints,) heights beyond the pelvis, along the line of sight
    depth_sd: np.ndarray  # (joints,)
    contacts: np.ndarray  # (2,) log odds that the near and the far foot are on the ground
    box: Box  # Around the whole person, hidden parts included
    person: float  # Log odds that the box holds a person
    # Log odds that the limb called near is on the side that `near_side(heading)` names
    near_leg: float
    near_arm: float = 0.0
    heading: float  # Degrees
    facing: float  # Log odds that the person faces the picture's right
    mirrored: bool = False  # Whether the network saw the mirror image

    @cached_property
    def area(self) -> float:
        """Of the foreground, in the image's pixels."""
        return float(np.count_nonzero(self.foreground > 0) * self.step**2)

    @property
    def shows(self) -> bool:
        """The network goes on placing joints for someone who has walked out of the picture."""
        return self.area > LEAST_SHOWN * self.box[3] ** 2
