"""From one person's joint paths to the rows of the gait tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from shapewalk.body.anatomy import SIDES
from shapewalk.body.motion import Motion, middle
from shapewalk.errors import InputError
from shapewalk.gait.angles import AngleRows, LegAngles, leg_angles
from shapewalk.gait.crossings import checked_view
from shapewalk.gait.cycles import Curve, cycle_measures, cycles_of, mean_curves
from shapewalk.gait.side_view import SideView
from shapewalk.gait.steps import Step, cadence_fault, find_steps
from shapewalk.gait.summary import TIMES, Mean, mean_of, step_means, symmetry
from shapewalk.gait.tables import (
    COMPARED,
    CYCLE_COLUMNS,
    CYCLE_MEASURES,
    LENGTHS,
    MEANS,
    STEP_COLUMNS,
    STEP_MEASURES,
    Reason,
    Row,
    cell,
    worded,
)
from shapewalk.reconstruction import Reconstruction
from shapewalk.results import Drawable, JointPaths

MIN_HEIGHT_M, MAX_HEIGHT_M = 0.5, 2.5
COMMON_FAULT_SHARE = 0.1  # A fault in this share of the frames is named when a mean is missing.


@dataclass(frozen=True, eq=False, kw_only=True)
class Gait(Drawable):
    """One person's gait.

    `angles`, `steps` and `summary` are the rows of the CSV files of those names, as dictionaries
    that hold `None` in an empty cell. `curves[side][angle]` is an angle over the gait cycle.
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


def check_height(height: float | None) -> None:
    """Refuse a standing height that is not a person's, in metres."""
    if height is not None and not MIN_HEIGHT_M <= height <= MAX_HEIGHT_M:
        raise InputError(f"height is {height}; expected {MIN_HEIGHT_M} to {MAX_HEIGHT_M} metres")


def measure_gait(
    paths: JointPaths, *, height: float | None = None, track: int | None = None
) -> Gait:
    """Measure a walk. Lengths are metres given the standing `height`, and else in heights."""
    check_height(height)
    if not len(paths.times) or not (np.diff(paths.times) >= 0).all():
        raise InputError("paths.times is empty or out of order; expected ascending seconds")
    view, landings = checked_view(paths)
    legs = {side: leg_angles(view, side) for side in SIDES}
    found = find_steps(view, landings)
    fault = cadence_fault(found)
    steps = [_as_reported(step, height or 1, fault) for step in found]

    means, curves, counts, reasons = {}, {}, {}, {}
    for side in SIDES:
        own = [step for step in found if step.side == side]
        strides = [s for s in own if s.steady_stride and np.isfinite(s.measures["stride_time"][0])]
        cycles = cycles_of(view, legs[side], strides)
        curves[side] = mean_curves(cycles)
        means[side] = step_means(steps, side, (n for n in MEANS if n not in CYCLE_MEASURES))
        means[side] |= {name: mean_of(each) for name, each in cycle_measures(cycles).items()}
        counts[side] = {
            "steps": sum(s.steady and np.isfinite(s.measures["step_time"][0]).item() for s in own),
            "cycles": len(strides),
        }
        reasons[side] = _why_missing(legs[side], steps, fault)

    unit = "heights" if height is None else "m"
    quality = "good" if steps else "unusable"
    summary = []
    for side, other in (SIDES, SIDES[::-1]):
        cells = _summary_cells(means[side], means[other])
        whole = all(value is not None for name, value in cells.items() if not name.endswith("_sd"))
        reason = worded([Reason.NO_SPREAD] * (None in cells.values()) if whole else reasons[side])
        head = {"track": track, "side": side, **counts[side]}
        summary.append({**head, **cells, "length_unit": unit, "reason": reason, "quality": quality})
    return Gait(
        track=track,
        length_unit=unit,
        quality=quality,
        causes=() if steps else (str(Reason.NO_STEPS),),
        notes=(),
        motion=_flat_motion(paths, view, height or 1),
        angle_rows=AngleRows(track, paths.frames, paths.times, legs),
        steps=[_step_row(step, unit, track) for step in steps],
        summary=summary,
        curves=curves,
    )


def measure_motion(motion: Motion) -> Gait:
    """Measure motion capture or a `Walker`'s joints, in metres, as a video's would be."""
    joints, count = motion.joints, len(motion.joints)
    travel = np.diff(middle(joints, "hip")[[0, -1]], axis=0)[0]
    ahead = travel * (1, 0, 1) / np.hypot(travel[0], travel[2])
    positions = 200 * np.stack([joints @ ahead, -joints[..., 1]], axis=-1)
    paths = JointPaths(
        frames=np.arange(count),
        times=np.arange(count) / motion.fps,
        positions=positions,
        covariances=np.broadcast_to(np.eye(2), (*positions.shape, 2)),
        headings=np.zeros(count),
        side_confidence=np.ones(count),
        to_still=np.broadcast_to(np.eye(3), (count, 3, 3)),
        size=(1280, 720),
    )
    return measure_gait(paths, height=float(joints[:, 0, 1].max() / 0.935))


def _flat_motion(paths: JointPaths, view: SideView, height: float) -> Reconstruction:
    points = np.nan_to_num(view.points + view.travel[:, None])
    points[..., 1] -= np.median(points[..., 1].min(axis=1))
    across = np.broadcast_to([0, 0, *[-0.05] * 8, *[0.05] * 8], points.shape[:2])
    return Reconstruction(
        frames=paths.frames,
        times=paths.times,
        joints=height * np.dstack([points, across]),
        seen=np.isfinite(paths.positions[..., 0]),
        contacts=np.full((len(points), 2), 0.5),
    )


def _as_reported(step: Step, height: float, fault: Reason | None) -> Step:
    """The step in the user's unit of length, and without durations if the clock is in doubt."""
    measures = dict(step.measures)
    for name in LENGTHS:
        measures[name] = measures[name][0] * height, measures[name][1] * height
    if fault:
        measures |= dict.fromkeys(TIMES, (np.nan, np.nan))
    return replace(step, measures=measures, reasons=(*filter(None, [fault]), *step.reasons))


def _why_missing(leg: LegAngles, steps: Sequence[Step], fault: Reason | None) -> list[Reason]:
    counts = Counter(reason for reasons in leg.reasons for reason in reasons)
    common = [r for r, n in counts.most_common() if n >= COMMON_FAULT_SHARE * len(leg.reasons)]
    if not steps:
        return [Reason.NO_STEPS, *common]
    if any(Reason.LEGS_CONFUSED in step.reasons for step in steps):
        common.append(Reason.LEGS_CONFUSED)
    return [*filter(None, [fault]), *common] or [Reason.FEW_STEPS]


def _summary_cells(own: Mapping[str, Mean], other: Mapping[str, Mean]) -> Row:
    cells: dict[str, float] = {}
    for name in MEANS:
        cells |= {name: own[name].value, f"{name}_sd": own[name].sd, f"{name}_se": own[name].se}
    for name in COMPARED:
        cells[f"{name}_symmetry"], cells[f"{name}_symmetry_se"] = symmetry(own[name], other[name])
    return {name: cell(value) for name, value in cells.items()}


def _step_row(step: Step, unit: str, track: int | None) -> Row:
    landing = step.landing
    measures = {name: step.measures[name] for name in STEP_MEASURES}
    measures["heel_strike"] = landing.heel_strike, landing.sd_s
    measures["toe_off"] = landing.toe_off, landing.sd_s
    row: Row = {"track": track, "side": step.side, "length_unit": unit}
    row |= {"reason": worded(step.reasons), "steady": int(step.steady), "gait": "walk"}
    for name, (value, sd) in measures.items():
        row |= {name: cell(value), f"{name}_sd": cell(sd) if np.isfinite(value) else None}
    return {name: row[name] for name in STEP_COLUMNS}
