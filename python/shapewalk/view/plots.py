"""The geometry of the drawings that the templates write as SVG."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from shapewalk.body.anatomy import PARTS
from shapewalk.gait import Gait
from shapewalk.gait.cycles import PERCENT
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


@dataclass(frozen=True)
class Trace:
    """One side's curve and band as SVG points, and where along the axis its toe comes off."""

    side: str
    line: str
    band: str
    toe_off: float | None


@dataclass(frozen=True)
class Plot:
    """One angle over the gait cycle. `ticks` maps degrees to a height in the drawing."""

    angle: str
    positive: str
    ticks: Mapping[int, float]
    traces: list[Trace]


def cycle_plots(gait: Gait) -> Iterator[Plot]:
    """A plot for each angle that has a curve on either side."""
    stances = {row["side"]: row["stance"] for row in gait.summary}
    x = PERCENT * WIDTH / 100
    for angle, (positive, low, high) in AXES.items():
        curves = {side: each[angle] for side, each in gait.curves.items() if angle in each}
        if not curves:
            continue
        low = min(low, *((c.mean - c.sd).min() for c in curves.values()))
        high = max(high, *((c.mean + c.sd).max() for c in curves.values()))
        ticks = TICK_DEG * np.arange(np.ceil(low / TICK_DEG), high // TICK_DEG + 1, dtype=int)
        gain = HEIGHT / (high - low)
        traces = []
        for side, curve in curves.items():
            y, reach = (high - curve.mean) * gain, curve.sd * gain
            band = np.r_[np.c_[x, y - reach], np.c_[x, y + reach][::-1]]
            toe_off = stances[side] and stances[side] * WIDTH / 100
            traces.append(Trace(side, svg_points(np.c_[x, y]), svg_points(band), toe_off))
        yield Plot(angle, positive, {int(tick): (high - tick) * gain for tick in ticks}, traces)


def coloured_parts(body: Body) -> Iterator[tuple[str, str]]:
    """Each part's points and CSS colour, the far ones first."""
    colours = {part.name: "#{2:02x}{1:02x}{0:02x}".format(*part.colour) for part in PARTS}
    for name, polygon in body.back_to_front():
        yield svg_points(polygon), colours.get(name, "#999999")


def svg_points(points: np.ndarray) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in np.asarray(points)[:, :2].tolist())
