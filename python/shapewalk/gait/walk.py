"""Everything that is measured of each step, checked, in heights."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from shapewalk.gait.angles import MIN_SIDE_CONFIDENCE, Angles, checked_angles
from shapewalk.gait.cycles import Cycles
from shapewalk.gait.edits import LandingEdit, edited
from shapewalk.gait.events import find_contacts
from shapewalk.gait.kinematics import Kinematics, kinematics
from shapewalk.gait.landings import Landings, find_landings
from shapewalk.gait.limits import clock_fault, impossible
from shapewalk.gait.phases import gaits_of, turn_times, unsteadiness
from shapewalk.gait.steps import follows, step_measures
from shapewalk.gait.tables import TIMES, Reason
from shapewalk.gait.uncertainty import Measured
from shapewalk.reconstruction import Fit, Stretch
from shapewalk.reconstruction.signals import nearest

OF_ONE_STEP = ("step_time", "step_length", "step_width", "contact_time", "flight_time")


@dataclass(frozen=True, eq=False, kw_only=True)
class Walk:
    """Arrays and lists have an entry for each landing."""

    motion: Stretch  # The whole track, with its gaps
    moves: Kinematics
    angles: Angles
    landings: Landings
    cycles: Cycles
    measures: dict[str, Measured]
    turns: Measured
    gaits: np.ndarray
    sided: np.ndarray  # Whether left and right are known
    unsteady: list[Reason | None]
    impossible: np.ndarray  # Whether a measure was emptied for that
    clock_fault: Reason | None

    def steady(self, name: str = "step_time") -> np.ndarray:
        """The landings whose measure of this name counts: for a stride's, both steps are steady."""
        steady = np.array([reason is None for reason in self.unsteady], bool)
        return steady if name in OF_ONE_STEP else steady & np.roll(steady, 1)

    def of_side(self, side: int) -> np.ndarray:
        return self.sided & (self.landings.sides == side)


def measure_walk(fit: Fit, edits: Iterable[LandingEdit], scale_sd: float) -> Walk:
    motion = fit.samples
    moves = Kinematics.joined([kinematics(stretch) for stretch in fit.stretches])
    moves.facing[:] = np.unwrap(moves.facing, period=360)
    contacts = (contact for stretch in fit.stretches for contact in find_contacts(stretch))
    landings = find_landings(motion, edited(contacts, edits))
    angles = checked_angles(motion, moves)
    measures = step_measures(motion, moves, landings, scale_sd)
    fault = clock_fault({name: _median(each.values) for name, each in measures.items()})
    cycles = Cycles(motion, moves, angles, landings, measures["stride_time"].values)
    gaits = gaits_of(moves, landings)
    unsteady = unsteadiness(motion.times, moves, landings, measures["stride_length"].values, gaits)

    # A step that cannot be is a false landing, which also spoils the strides that span it.
    false = np.any([impossible(name, each.values) for name, each in measures.items()], axis=0)
    false &= fault is None
    measures |= cycles.measures(scale_sd)
    spoilt = false
    for _ in range(2):
        spoilt = spoilt | (np.roll(spoilt, 1) & follows(landings))
    emptied = spoilt.copy()
    for name, each in measures.items():
        wrong = impossible(name, each.values)
        measures[name] = each.where(~spoilt & ~wrong & (not fault or name not in TIMES))
        emptied |= wrong
    around = landings.strikes[:, None] + landings.usual_step_s * np.linspace(-1, 0.5, 5)
    confidence = np.median(motion.side_confidence[nearest(motion.times, around)], axis=1)
    turns = turn_times(motion.times, moves)
    return Walk(
        motion=motion,
        moves=moves,
        angles=angles,
        landings=landings,
        cycles=cycles,
        measures=measures,
        turns=turns.where(np.full(len(turns.values), not fault)),
        gaits=gaits,
        sided=confidence >= MIN_SIDE_CONFIDENCE,
        unsteady=unsteady,
        impossible=emptied,
        clock_fault=fault,
    )


def _median(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan
