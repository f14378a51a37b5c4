"""From one person's motion to the rows of the gait tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from shapewalk.body.anatomy import SIDES
from shapewalk.body.motion import Motion
from shapewalk.gait.angles import AngleRows
from shapewalk.gait.cycles import Curve
from shapewalk.gait.edits import LandingEdit
from shapewalk.gait.limits import too_uncertain
from shapewalk.gait.phases import GAITS
from shapewalk.gait.scale import Scale
from shapewalk.gait.steps import follows
from shapewalk.gait.summary import summary_rows
from shapewalk.gait.tables import (
    CYCLE_COLUMNS,
    LENGTHS,
    STEP_COLUMNS,
    STEP_MEASURES,
    SUMMARY_COLUMNS,
    Reason,
    Row,
    cell,
    worded,
)
from shapewalk.gait.uncertainty import Measured
from shapewalk.gait.verdict import missed_stretches, notes_on, verdict
from shapewalk.gait.walk import Walk, measure_walk
from shapewalk.reconstruction import Fit, Reconstruction
from shapewalk.results import Drawable


@dataclass(frozen=True, eq=False, kw_only=True)
class Gait(Drawable):
    """One person's gait.

    `angles`, `steps` and `summary` are the rows of the CSV files of those names, as dictionaries
    that hold `None` in an empty cell. `curves[side][angle]` is an angle over the gait cycle.
    `quality` is `good`, `check` or `unusable`, for these `causes`. `notes` are sentences for the
    user. `motion` is in `length_unit`.
    """

    track: int | None
    length_unit: str
    quality: str
    causes: tuple[str, ...]
    notes: tuple[str, ...]
    motion: Reconstruction = field(repr=False)
    angle_rows: Sequence[Row] = field(repr=False)
    steps: Sequence[Row] = field(repr=False)
    summary: Sequence[Row] = field(repr=False)
    curves: Mapping[str, Mapping[str, Curve]] = field(repr=False)

    @cached_property
    def angles(self) -> list[Row]:
        """`angle_rows` as a list. That makes each row as it is read, and so takes no memory."""
        return list(self.angle_rows)

    @property
    def cycles(self) -> list[Row]:
        """The rows of `cycles.csv`."""
        return [
            dict(zip(CYCLE_COLUMNS, (self.track, side, angle, percent, *pair), strict=True))
            for side, curves in self.curves.items()
            for angle, curve in curves.items()
            for percent, pair in enumerate(np.column_stack([curve.mean, curve.sd]).tolist())
        ]

    @property
    def steady_steps(self) -> int:
        """How many landings are outside starts, stops and turns."""
        return sum(step["steady"] for step in self.steps)


def measure_gait(
    fit: Fit, scale: Scale, edits: Iterable[LandingEdit] = (), track: int | None = None
) -> Gait:
    """Measure a motion. Lengths are metres if the scale has a height, and else in heights."""
    walk = measure_walk(fit, edits, scale.sd)
    height, unit = (1, "heights") if scale.height is None else (scale.height, "m")
    summary, missed = list(summary_rows(walk, height)), missed_stretches(walk)
    quality, causes = verdict(walk, summary, bool(missed), bool(scale.notes))
    shared = {"track": track, "length_unit": unit, "quality": quality}

    def table(rows: Iterable[Row], columns: Sequence[str]) -> list[Row]:
        return [{name: row.get(name, shared.get(name)) for name in columns} for row in rows]

    strides = walk.steady("stride_time") & ~walk.impossible
    return Gait(
        track=track,
        length_unit=unit,
        quality=quality,
        causes=causes,
        notes=(*scale.notes, *notes_on(missed)),
        motion=fit.motion(height),
        angle_rows=AngleRows.of(track, fit, walk.angles),
        steps=table(_step_rows(walk, height), STEP_COLUMNS),
        summary=table(summary, SUMMARY_COLUMNS),
        curves={
            side: walk.cycles.curves(strides & walk.of_side(n)) for n, side in enumerate(SIDES)
        },
    )


def measure_motion(motion: Motion) -> Gait:
    """Measure motion capture or a `Walker`'s joints, in metres, by the same definitions."""
    fit, height = Fit.exactly(motion)
    return measure_gait(fit, Scale(height, sd=0))


def _step_rows(walk: Walk, height: float) -> Iterator[Row]:
    landings, linked = walk.landings, follows(walk.landings)
    measures = {name: walk.measures[name] for name in STEP_MEASURES}
    measures["heel_strike"] = Measured(landings.strikes, landings.strike_sds)
    measures["toe_off"] = Measured(landings.offs, landings.off_sds)
    columns, vague = dict[str, np.ndarray](), np.zeros(len(linked), bool)
    for name, each in measures.items():
        values, sds = each.values, each.sds(name)
        if name in STEP_MEASURES:
            vague |= (wide := too_uncertain(name, values, sds))
            values = np.where(wide, np.nan, values)
        unit = height if name in LENGTHS else 1
        columns |= {
            name: unit * values,
            f"{name}_sd": unit * np.where(np.isnan(values), np.nan, sds),
        }
    faults = {
        Reason.SIDE_GUESSED: ~walk.sided,
        Reason.IMPOSSIBLE: walk.impossible,
        Reason.UNCERTAIN: vague,
        Reason.NO_EARLIER_LANDING: ~(linked & np.roll(linked, 1)),
        Reason.NO_TOE_OFF: np.isnan(landings.offs),
        Reason.NO_NEXT_LANDING: linked & ~np.roll(linked, -1),
    }
    for n, unsteady in enumerate(walk.unsteady):
        yield {name: cell(values[n]) for name, values in columns.items()} | {
            "side": SIDES[landings.sides[n]] if walk.sided[n] else None,
            "gait": GAITS[walk.gaits[n]],
            "steady": int(unsteady is None),
            "reason": worded(
                [walk.clock_fault, unsteady, *(r for r, met in faults.items() if met[n])]
            ),
        }
