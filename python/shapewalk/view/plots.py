"""The geometry of the drawings that the templates write as SVG."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from shapewalk.body.anatomy import PARTS
from shapewalk.gait import Gait
from shapewalk.gait.cycles import PERCENT, Curve
from shapewalk.results import Body

WIDTH, HEIGHT = 250, 160  # Of a plot's axes, in SVG units.

# What is positive, and the least range shown: fitting the axis to a stiff joint would hide it.
AXES = {
    "hip": ("flexion", -20, 40),
    "thigh": ("forward", -20, 40),
    "knee": ("flexion", 0, 60),
    "ankle": ("dorsiflexion", -20, 20),
}
TICK_DEG = 20
DRAWN_EVERY = 2  # Percent of the cycle. A study's page holds thousands of curves.


@dataclass(frozen=True)
class Axis:
    """The degrees at the bottom and the top of a plot of one angle over the gait cycle."""

    angle: str
    low: float
    high: float

    @classmethod
    def around(cls, angle: str, *curves: np.ndarray) -> Self:
        degrees = np.concatenate([AXES[angle][1:], *map(np.ravel, curves)])
        return cls(angle, float(np.nanmin(degrees)), float(np.nanmax(degrees)))

    @property
    def positive(self) -> str:
        return AXES[self.angle][0]

    @property
    def ticks(self) -> dict[int, float]:
        """Round numbers of degrees, and their heights in the drawing."""
        steps = range(math.ceil(self.low / TICK_DEG), math.floor(self.high / TICK_DEG) + 1)
        return {TICK_DEG * step: float(self._y(np.array(TICK_DEG * step))) for step in steps}

    def line(self, curve: np.ndarray) -> str:
        """SVG points. There are none for a curve that was not measured."""
        points = np.column_stack([PERCENT * WIDTH / 100, self._y(curve)])[::DRAWN_EVERY]
        return svg_points(points) if np.isfinite(curve).all() else ""

    def band(self, mean: np.ndarray, sd: np.ndarray) -> str:
        return " ".join([self.line(mean + sd), *reversed(self.line(mean - sd).split())])

    def _y(self, degrees: np.ndarray) -> np.ndarray:
        return (self.high - degrees) * HEIGHT / (self.high - self.low)


def cycle_plots(gait: Gait) -> Iterator[tuple[Axis, dict[str, Curve]]]:
    """The axis and each side's curve, for each angle that has one."""
    for angle in AXES:
        if curves := {side: each[angle] for side, each in gait.curves.items() if angle in each}:
            edges = (c.mean + sign * c.sd for c in curves.values() for sign in (-1, 1))
            yield Axis.around(angle, *edges), curves


def coloured_parts(body: Body) -> Iterator[tuple[str, str]]:
    """Each part's points and CSS colour, the far ones first."""
    colours = {part.name: "#{2:02x}{1:02x}{0:02x}".format(*part.colour) for part in PARTS}
    for name, polygon in body.back_to_front():
        yield svg_points(polygon), colours.get(name, "#999999")


def svg_points(points: np.ndarray) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in np.asarray(points)[:, :2].tolist())
