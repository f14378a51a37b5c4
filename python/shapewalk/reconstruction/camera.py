"""The camera's lens and attitude over the floor. The world's y is up."""

from dataclasses import dataclass

import numpy as np

from shapewalk.reconstruction.observations import Observations

CONSTANTS = LOG_FOCAL, PITCH, ROLL = range(3)


@dataclass(frozen=True, eq=False)
class Camera:
    """With no pan, pitch or roll it looks along −z. Pitch is downward; angles are radians."""

    constants: np.ndarray
    pans: np.ndarray  # (n, 2) pixels, as in `Observations`

    @classmethod
    def facing(cls, seen: Observations, up: np.ndarray) -> Camera:
        """The camera in whose axes the floor's normal is `up`, on average."""
        x, y, z = up.mean(axis=0)
        constants = np.log(seen.focal_px), np.arctan2(-z, np.hypot(x, y)), np.arctan2(-x, -y)
        return cls(np.array(constants), seen.pans - seen.pans.mean(axis=0))

    @property
    def focal_px(self) -> float:
        return float(np.exp(self.constants[LOG_FOCAL]))

    def changed(self, by: np.ndarray) -> Camera:
        return Camera(self.constants + by[: len(CONSTANTS)], self.pans)

    def axes(self) -> np.ndarray:
        """`(n, 3, 3)`: its right, down and ahead, as rows in the world's axes."""
        yaw, pitch = self.pans.T / self.focal_px
        yaw, pitch = yaw / max(np.cos(self.constants[PITCH]), 0.3), pitch + self.constants[PITCH]
        level, zeros = np.cos(pitch), np.zeros_like(yaw)
        right = np.column_stack([np.cos(yaw), zeros, np.sin(yaw)])
        ahead = np.column_stack([level * right[:, 2], -np.sin(pitch), -level * right[:, 0]])
        down = np.column_stack([ahead[:, 1] * right[:, 2], -level, -ahead[:, 1] * right[:, 0]])
        cos, sin = np.cos(self.constants[ROLL]), np.sin(self.constants[ROLL])
        return np.stack([cos * right + sin * down, cos * down - sin * right, ahead], axis=1)

    def to_floor(self, sample: int, place: np.ndarray) -> np.ndarray:
        """A homography from pixels to the floor's x and z. w is positive below the horizon."""
        x, y, z = self.axes()[sample].T / (self.focal_px, self.focal_px, 1)
        return np.array([place[1] * x - place[0] * y, place[1] * z - place[2] * y, -y])
