"""The image cues of §2.2, computed on a small canvas around one person.

The canvas shows every person at about the same height, which makes one set of weights serve all.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import cv2
import numpy as np

from shapewalk import _core
from shapewalk.contour.mesh import NONE, Mesh
from shapewalk.results import Box
from shapewalk.scene.colour import SkinModel, quantise, shipped_skin
from shapewalk.scene.compass import compass_edges
from shapewalk.scene.plate import crop

PERSON_PX, CANVAS_HEIGHT_PX, CANVAS_WIDTHS_PX = 128, 160, (112, 320)

# Eqs. 10 to 12: α = log(p10 / p00) and β = log(p11 / p01), each tempered, since neighbouring
# pixels are far from independent.
FOREGROUND = 0.08 * np.log([0.1 / 0.85, 0.9 / 0.15])
SKIN = 0.08 * np.log([0.65 / 0.9, 0.35 / 0.1])
EDGE_SD = 0.48  # Eq. 9
APPEARANCE_SD = 0.9  # Eq. 13
# The edges' palette is from the trunk's columns, or it would miss the shading beside a sleeve.
TRUNK_PX = 26


@dataclass(frozen=True, eq=False)
class Canvas:
    """Its pixel `(x, y)` lies at `(x, y) * step + origin` in a picture."""

    origin: np.ndarray
    step: float
    size: tuple[int, int]

    @classmethod
    def around(cls, box: Box) -> Self:
        x, y, width, height = box
        step = height / PERSON_PX
        columns = int(np.clip(width / step + CANVAS_HEIGHT_PX - PERSON_PX, *CANVAS_WIDTHS_PX))
        size = (columns, CANVAS_HEIGHT_PX)
        centre = np.array([x + (width - 1) / 2, y + (height - 1) / 2])
        return cls(centre - step * (np.array(size) - 1) / 2, step, size)

    def cut(self, image: np.ndarray) -> np.ndarray:
        return crop(image, self.origin, self.step, self.size)

    def cut_mask(self, mask: np.ndarray) -> np.ndarray:
        """The share of each pixel that a mask of 0 and 255 covers."""
        return self.cut(mask) / np.float32(255)


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    """Planes on a canvas. `foreground` and `by_part` hold a log potential for each pixel."""

    canvas: Canvas
    height: float = 0  # Of the person, on the canvas; 0 if unknown
    foreground: np.ndarray | None = None  # For the union of all parts
    by_part: Mapping[str, np.ndarray] = field(default_factory=dict)
    edges: np.ndarray | None = None  # (height, width, 2): the vector u of eq. 8
    colours: np.ndarray | None = None  # Each pixel's histogram bin
    anchors: np.ndarray | None = None  # (landmarks, 4): x, y and their standard deviations

    def for_core(self, mesh: Mesh) -> dict[str, Any]:
        regions = [self.foreground, *map(self.by_part.get, mesh.part_names)]
        given = [region is not None for region in regions]
        foreground, *by_part = np.where(given, np.cumsum(given) - 1, NONE).tolist()
        planes = [region / _core.contour.REGION_UNIT for region in regions if region is not None]
        return {
            "planes": np.array(planes, np.int32).reshape(-1, *self.canvas.size[::-1]),
            "scale": self.height,
            "foreground": foreground,
            "by_part": by_part,
            "colours": self.colours,
            "colour_sharpness": APPEARANCE_SD**-2,
            "edges": self.edges,
            "edge_sharpness": EDGE_SD**-2,
            "anchors": self.anchors,
        }


def paper_evidence(
    canvas: Canvas,
    picture: np.ndarray | None,
    inside: np.ndarray,
    mesh: Mesh,
    names: Collection[str],
    skin_model: SkinModel | None = None,
) -> Evidence:
    """The paper's cues that `names` asks for, from a picture and a mask on the canvas."""
    found: dict[str, Any] = {}
    if "foreground" in names:
        found["foreground"] = _region(inside, FOREGROUND)
    if picture is None:
        return Evidence(canvas=canvas, **found)
    if "edges" in names:
        left = max(picture.shape[1] - TRUNK_PX, 0) // 2
        found["edges"] = compass_edges(picture, slice(left, left + TRUNK_PX))
    if "skin" in names:
        skin = _region((skin_model or shipped_skin()).mask(picture), SKIN)
        found["by_part"] = {strip.name: skin for strip in mesh.strips if strip.skin}
    if "appearance" in names:
        lab = cv2.cvtColor(picture, cv2.COLOR_BGR2Lab)
        middle = lab[:, lab.shape[1] // 3 : -lab.shape[1] // 3]  # Mostly the person's own colours
        found["colours"] = quantise(lab, _core.contour.COLOURS, examples=middle)[0]
    return Evidence(canvas=canvas, **found)


def _region(inside: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    alpha, beta = coefficients.astype(np.float32)
    return alpha + (beta - alpha) * inside
