"""The person's height in metres, from whichever scales the user gave."""

from dataclasses import dataclass

import numpy as np

from shapewalk.errors import InputError
from shapewalk.limits import BELT_SPEED_LIMITS, DISTANCE_LIMITS_M, FOCAL_LIMITS_MM, HEIGHT_LIMITS_M
from shapewalk.reconstruction import Fit

# Shares by which a scale may be out: from the body's proportions, and from a belt's display.
STATURE_SD, BELT_SD = 0.02, 0.02
MIN_BELT_SPEED = 0.03  # Heights a second
MAX_DISAGREEMENT_SDS = 3

Distance = tuple[float, float, float, float, float]


@dataclass(frozen=True)
class Scale:
    """`height` is None if lengths stay in heights. `sd` is a share."""

    height: float | None = None
    sd: float = STATURE_SD
    notes: tuple[str, ...] = ()


def check_scales(
    height: float | None, focal: float | None, distance: Distance | None, belt_speed: float | None
) -> None:
    """Refuse a scale or a lens that cannot be one."""
    if distance is not None and (
        len(distance) != 5 or not np.isfinite(distance).all() or [*distance[:2]] == [*distance[2:4]]
    ):
        raise InputError(
            f"distance is {distance}; expected x1, y1, x2, y2 of two marks, and the metres between"
        )
    for name, value, (least, most), unit in (
        ("height", height, HEIGHT_LIMITS_M, "metres"),
        ("focal", focal, FOCAL_LIMITS_MM, "mm, as a 35 mm equivalent"),
        ("distance", None if distance is None else distance[4], DISTANCE_LIMITS_M, "metres"),
        ("belt_speed", belt_speed, BELT_SPEED_LIMITS, "metres a second"),
    ):
        if value is not None and not least <= value <= most:
            raise InputError(f"{name} is {value}; expected {least:g} to {most:g} {unit}")


def scale_of(
    fit: Fit, height: float | None, distance: Distance | None, belt_speed: float | None
) -> Scale:
    """Several scales are averaged, each weighted by how sure it is."""
    found, notes = {} if height is None else {"--height": (height, STATURE_SD)}, []
    if distance is not None:
        heights, sd = fit.floor_distance(np.reshape(distance[:4], (2, 2)))
        if np.isnan(heights):
            notes.append("--distance was not used: a mark is above the horizon, not on the floor.")
        else:
            found["--distance"] = distance[4] / heights, np.hypot(sd / heights, STATURE_SD / 2)
    if belt_speed is not None:
        speeds = fit.samples.ground_speed
        if not (moving := speeds > MIN_BELT_SPEED).any():
            notes.append("--belt-speed was not used: the ground under this person does not move.")
        else:
            found["--belt-speed"] = belt_speed / np.median(speeds[moving]), BELT_SD
    for name, (metres, _) in list(found.items()):
        if not HEIGHT_LIMITS_M[0] <= metres <= HEIGHT_LIMITS_M[1]:
            notes.append(f"{name} was not used: it makes this person {metres:.2f} m tall.")
            del found[name]
    if not found:
        return Scale(notes=tuple(notes))
    heights, sds = np.array([*found.values()]).T
    best, sd = np.average(heights, weights=sds**-2), np.sum(sds**-2) ** -0.5
    if np.ptp(heights) / best > MAX_DISAGREEMENT_SDS * np.linalg.norm(sds):
        said = " and ".join(f"{metres:.2f} m by {name}" for name, (metres, _) in found.items())
        notes.append(f"The scales disagree: this person is {said}.")
        sd = np.ptp(heights) / best / 2
    return Scale(float(heights[0] if len(found) == 1 else best), float(sd), tuple(notes))
