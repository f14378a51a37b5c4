"""The templates that the report, the study's page and the notebook share."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from shapewalk.body.anatomy import ARM, LEG, SIDES
from shapewalk.gait import Gait
from shapewalk.gait.tables import MEANS, SEPARATOR, WHOLE_WALK
from shapewalk.view import plots
from shapewalk.view.wording import advice_on, wording_of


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
        measures=MEANS,
        wording_of=wording_of,
        advice_on=advice_on,
        sides=SIDES,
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
        (gait.angle_rows, "angles in {} of {} views of a leg"),
        (gait.steps, "{} of {} landings"),
    ):
        counts = Counter(r for row in rows for r in row["reason"].split(SEPARATOR) if r)
        for reason, count in counts.most_common():
            extents.setdefault(reason, []).append(extent.format(count, len(rows)))
    for reason, affected in extents.items():
        yield reason, ", ".join(affected), advice_on(reason)
