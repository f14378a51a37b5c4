"""The camera that looks at a rendered figure."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, kw_only=True)
class Pinhole:
    """Stands on the +z side of the origin, and looks at the point `aim_m` above it.

    That point appears at `centre`, where a metre spans `pixels_per_m`.
    """

    centre: tuple[float, float]
    pixels_per_m: float
    distance_m: float = 6.0
    height_m: float = 1.2
    aim_m: float = 0.9

    def project(self, points: np.ndarray) -> np.ndarray:
        """`(…, 3)` world points as x and y in pixels and depth in metres."""
        reach = np.hypot(self.distance_m, self.height_m - self.aim_m)
        cos, sin = self.distance_m / reach, (self.height_m - self.aim_m) / reach
        axes = np.array([[1, 0, 0], [0, -cos, sin], [0, -sin, -cos]])
        seen = (points - (0, self.height_m, self.distance_m)) @ axes.T
        scale = self.pixels_per_m * reach / np.maximum(seen[..., 2:], 0.1)
        seen[..., :2] = seen[..., :2] * scale + self.centre
        return seen
