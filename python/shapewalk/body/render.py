"""Draws a figure in a pose, as a camera sees it."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.linalg import null_space

from shapewalk import _core
from shapewalk.body.anatomy import OTHER_HALF_LABEL, near_side
from shapewalk.body.camera import Pinhole
from shapewalk.body.fabric import TEXELS
from shapewalk.body.figure import Figure, Mesh
from shapewalk.body.motion import heading_of, unit

SHADOW_CELL_M = 0.012


@dataclass(frozen=True, kw_only=True)
class Light:
    direction: tuple[float, float, float] = (-0.4, 0.7, 0.6)  # Toward the light
    ambient: float = 0.55
    direct: float = 0.55
    shade_per_m: float = 0.4  # The body shades its own far side.
    shadows: bool = False  # Of one limb on another


@dataclass(frozen=True, eq=False, kw_only=True)
class Rendering:
    """The piece of the picture that a figure touches: `image[rendering.window]`."""

    window: tuple[slice, slice]
    colour: np.ndarray  # BGR uint8, already multiplied by coverage
    coverage: np.ndarray  # 0 to 1
    labels: np.ndarray  # 0, or 1 + the index into PARTS of what shows at the pixel's centre

    def draw_over(self, image: np.ndarray) -> None:
        behind = image[self.window] * (1 - self.coverage[..., None])
        image[self.window] = np.minimum(behind + self.colour + 0.5, 255)


def render(
    figure: Figure,
    pose: np.ndarray,
    camera: Pinhole,
    size: tuple[int, int],
    *,
    light: Light | None = None,
    samples: int = 3,
) -> Rendering:
    """Render into a picture of `size` (width, height), with an odd number² of samples a pixel."""
    light = light or Light()
    mesh = figure.mesh(pose)
    seen = camera.project(mesh.points)
    left, top = np.clip(np.floor(seen[:, :2].min(axis=0)), 0, np.subtract(size, 1))
    right, bottom = np.clip(np.ceil(seen[:, :2].max(axis=0)) + 1, 1, size)
    width, height = int(right - left), int(bottom - top)
    seen[:, :2] = (seen[:, :2] - (left, top)) * samples + samples // 2

    brightness = _brightness(mesh, light) * (1 - light.shade_per_m * _depth_behind(seen))
    vertices = np.column_stack([seen, brightness, mesh.texels])
    drawn, face = _core.figure.draw_faces(vertices, mesh.faces, width * samples, height * samples)

    hit = face >= 0
    tube, pixels = mesh.tubes[face[hit]], drawn[hit]
    row, column = np.clip(pixels[:, 4:].T, 0, TEXELS - 1).astype(int)
    textures = np.array([each.texture for each in figure.tubes], np.float32)
    colour = np.zeros((*hit.shape, 3), np.uint8)
    colour[hit] = np.clip(255 * textures[tube, row, column] * pixels[:, 3:4], 0, 255)
    tube_labels = np.array([each.label for each in figure.tubes])
    if near_side(float(heading_of(pose))) == "right":
        tube_labels = np.take(OTHER_HALF_LABEL, tube_labels)
    labels = np.zeros(hit.shape, np.uint8)
    labels[hit] = tube_labels[tube]
    return Rendering(
        window=(slice(int(top), int(bottom)), slice(int(left), int(right))),
        colour=cv2.resize(colour, (width, height), interpolation=cv2.INTER_AREA),
        coverage=cv2.resize(hit.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA),
        labels=labels[samples // 2 :: samples, samples // 2 :: samples],
    )


def _brightness(mesh: Mesh, light: Light) -> np.ndarray:
    toward = unit(np.array(light.direction))
    direct = np.maximum(mesh.normals @ toward, 0)
    return light.ambient + light.direct * direct * (_lit(mesh, toward) if light.shadows else 1)


def _lit(mesh: Mesh, toward: np.ndarray) -> np.ndarray:
    """Whether the light reaches each point: that is, whether a camera at the light would see it."""
    seen = mesh.points @ np.vstack([null_space(toward[None]).T, -toward]).T / SHADOW_CELL_M
    seen -= seen.min(axis=0)
    x, y = np.rint(seen[:, :2]).astype(int).T
    nearest, _ = _core.figure.draw_faces(seen, mesh.faces, x.max() + 1, y.max() + 1)
    depths = nearest[y, x, 2]
    return (depths == 0) | (seen[:, 2] < depths + 3)


def _depth_behind(seen: np.ndarray) -> np.ndarray:
    return np.clip(seen[:, 2] - np.median(seen[:, 2]), -0.3, 0.3)
