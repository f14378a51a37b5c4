"""The templates that the report and the notebook share, and the wording of their tables."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from shapewalk.body.anatomy import ARM, LEG, SIDES
from shapewalk.gait import Gait
from shapewalk.gait.summary import WHOLE_WALK
from shapewalk.gait.tables import SEPARATOR, Reason
from shapewalk.view import plots

# A summary's column, with its label, unit and decimals. `{}` is the unit of length.
SUMMARY_LINES = {
    "cadence": ("Cadence", "steps/min", 0),
    "speed": ("Speed", "{}/s", 2),
    "stride_time": ("Stride time", "s", 2),
    "stride_length": ("Stride length", "{}", 2),
    "double_support": ("Double support", "% of stride", 0),
    "step_time": ("Step time", "s", 2),
    "step_length": ("Step length", "{}", 2),
    "stance": ("Stance", "% of stride", 0),
    "hip_range": ("Hip range", "°", 0),
    "knee_range": ("Knee range", "°", 0),
    "knee_peak": ("Peak knee flexion", "°", 0),
    "ankle_range": ("Ankle range", "°", 0),
}

ADVICE = {
    Reason.OBLIQUE: "Film square to the line of walk.",
    Reason.LEG_HIDDEN: "Keep both legs in view, in clothes that show the knees.",
    Reason.FOOT_HIDDEN: "Keep the feet in the picture, on a floor of another colour.",
    Reason.TRUNK_HIDDEN: "Keep the whole person in the picture.",
    Reason.SIDE_GUESSED: "Film from nearer, in even light, with the arms free.",
    Reason.NO_EARLIER_LANDING: "Usual for the first two landings of a walk.",
    Reason.NO_TOE_OFF: "Usual for the last landings of a walk.",
    **dict.fromkeys((Reason.FEW_STEPS, Reason.NO_SPREAD), "Film six or more steady steps."),
    **dict.fromkeys((Reason.STARTING, Reason.STOPPING, Reason.TURNING), "Left out of the means."),
}


def render(template: str, **values: Any) -> str:
    """Fill in a template. Every value is escaped."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        plots=plots,
        limbs=_limbs,
        omissions=_omissions,
        summary_lines=SUMMARY_LINES,
        whole_walk=WHOLE_WALK,
    )
    return environment.get_template(template).render(values)


def _limbs(joints: Mapping[str, np.ndarray]) -> Iterator[tuple[str, str]]:
    """Each arm and leg's side, and the SVG points of those of its joints that were seen."""
    for side in SIDES:
        for limb in (ARM, LEG):
            seen = [joints[name][:2] for joint in limb if (name := f"{side}_{joint}") in joints]
            if len(seen) > 1:
                yield side, plots.svg_points(np.array(seen))


def _omissions(gait: Gait) -> Iterator[tuple[str, str, str]]:
    """Each reason in the tables, how much it affects, and what to do about it."""
    extents: dict[str, list[str]] = {}
    for rows, extent in (
        (gait.summary, "the means of {} of {} sides"),
        (gait.angles, "angles in {} of {} views of a leg"),
        (gait.steps, "{} of {} landings"),
    ):
        counts = Counter(r for row in rows for r in row["reason"].split(SEPARATOR) if r)
        for reason, count in counts.most_common():
            extents.setdefault(reason, []).append(extent.format(count, len(rows)))
    for reason, affected in extents.items():
        yield reason, ", ".join(affected), ADVICE.get(Reason(reason), "")
