"""A bank of spatio-temporal templates: §3.1 of Dimitrijevic, Lepetit and Fua (2006)."""

import os
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.errors import InputError
from shapewalk.models import read_model, shipped, write_model

MAX_TEMPLATES = 10_000  # Over twenty times the paper's.
MAX_SILHOUETTES = 15
POINTS = 64  # In each silhouette, evenly spaced along its outline.
MAX_REACH = 4.0  # Heights from a template's centre. A body lying flat reaches about three.
GAP_LIMITS_S = (0.005, 2.0)
STEPS = 256  # A file holds lengths in this many steps to a height, and angles to π.


@dataclass(frozen=True, eq=False, kw_only=True)
class TemplateBank:
    """Each template is an odd number of silhouettes, `gap_s` apart, about the key pose.

    Lengths are in heights of the middle silhouette, from the centre of its box. The templates are
    in order of how well they stand for the rest, so that the first few lead the search's groups.
    """

    outlines: np.ndarray  # (templates, silhouettes, POINTS, 2)
    orientations: np.ndarray  # (templates, silhouettes, POINTS)
    headings: np.ndarray  # (templates,) degrees
    poses: np.ndarray  # (templates, joints, 3) as in KeyPose.joints_3d
    gap_s: float
    walking: bool  # Whether the key pose is the widest stride, and not a frame that a user named.

    def __len__(self) -> int:
        return len(self.headings)

    @property
    def silhouettes(self) -> int:
        return self.outlines.shape[1]

    def width(self, template: int) -> float:
        return float(np.ptp(self.outlines[template, self.silhouettes // 2, :, 0]))

    def only(self, templates: slice | np.ndarray) -> Self:
        return replace(
            self,
            outlines=self.outlines[templates],
            orientations=self.orientations[templates],
            headings=self.headings[templates],
            poses=self.poses[templates],
        )

    def shortened(self, silhouettes: int) -> Self:
        """With only this many silhouettes, the middle ones."""
        if silhouettes not in range(1, self.silhouettes + 1, 2):
            raise InputError(
                f"silhouettes is {silhouettes}; expected an odd number up to the "
                f"{self.silhouettes} that the templates hold."
            )
        middle, side = self.silhouettes // 2, int(silhouettes) // 2
        kept = slice(middle - side, middle + side + 1)
        return replace(
            self, outlines=self.outlines[:, kept], orientations=self.orientations[:, kept]
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        steps = np.rint(self.outlines * STEPS).astype(np.int16)
        arrays = {
            "outline_steps": np.diff(steps, axis=2, prepend=np.int16(0)),  # These pack smaller.
            "orientations": (np.rint(self.orientations * STEPS / np.pi) % STEPS).astype(np.uint8),
            "headings": self.headings,
            "poses": self.poses.astype(np.float32),
            "gap_s": np.array(self.gap_s),
            "walking": np.array(self.walking),
        }
        write_model(path, "templates", arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        arrays = read_model(path, "templates")
        count, silhouettes = (*arrays["orientations"].shape, 0, 0)[:2]
        shapes = {
            "outline_steps": (count, silhouettes, POINTS, 2),
            "orientations": (count, silhouettes, POINTS),
            "headings": (count,),
            "poses": (count, len(JOINTS), 3),
            "gap_s": (),
            "walking": (),
        }
        damaged = InputError(f"{path} is damaged: its templates are out of shape or of range.")
        if not 1 <= count <= MAX_TEMPLATES or silhouettes not in range(1, MAX_SILHOUETTES + 1, 2):
            raise damaged
        for name, shape in shapes.items():
            array = arrays[name]
            if (
                array.shape != shape
                or array.dtype.kind not in "biuf"
                or not np.isfinite(array).all()
            ):
                raise damaged
        outlines = arrays["outline_steps"].cumsum(axis=2, dtype=np.float32) / STEPS
        gap_s = float(arrays["gap_s"])
        if np.abs(outlines).max() > MAX_REACH or not GAP_LIMITS_S[0] <= gap_s <= GAP_LIMITS_S[1]:
            raise damaged
        return cls(
            outlines=outlines,
            orientations=arrays["orientations"] * np.float32(np.pi / STEPS),
            headings=arrays["headings"].astype(float),
            poses=arrays["poses"].astype(float),
            gap_s=gap_s,
            walking=bool(arrays["walking"]),
        )


@cache
def shipped_templates() -> TemplateBank:
    return TemplateBank.load(shipped("templates"))
