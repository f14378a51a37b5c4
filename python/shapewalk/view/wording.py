"""What the pages call each measure, and what they advise when one is missing."""

from typing import NamedTuple

from shapewalk.gait.tables import Reason


class Wording(NamedTuple):
    """`{}` in a unit is the unit of length."""

    label: str
    unit: str
    decimals: int

    def plain_unit(self, length_unit: str) -> str:
        """In ASCII, for a table."""
        return self.unit.format(length_unit).replace("°", "deg")


MEASURES = {
    "cadence": Wording("Cadence", "steps/min", 0),
    "speed": Wording("Speed", "{}/s", 2),
    "step_time": Wording("Step time", "s", 2),
    "stride_time": Wording("Stride time", "s", 2),
    "step_length": Wording("Step length", "{}", 2),
    "stride_length": Wording("Stride length", "{}", 2),
    "step_width": Wording("Step width", "{}", 2),
    "contact_time": Wording("Contact time", "s", 2),
    "flight_time": Wording("Flight time", "s", 2),
    "stance": Wording("Stance", "% of stride", 0),
    "double_support": Wording("Double support", "% of stride", 0),
    "hip_range": Wording("Hip range", "°", 0),
    "knee_range": Wording("Knee range", "°", 0),
    "ankle_range": Wording("Ankle range", "°", 0),
    "knee_peak": Wording("Peak knee flexion", "°", 0),
    "trunk_lean": Wording("Trunk lean", "°", 0),
    "arm_swing": Wording("Arm swing", "°", 0),
    "knee_at_landing": Wording("Knee at landing", "°", 0),
    "toe_clearance": Wording("Toe clearance", "{}", 3),
    "stride_time_cv": Wording("Stride time variation", "%", 1),
    "turn_time": Wording("Turn time", "s", 1),
}

ADVICE: dict[str, str] = {
    Reason.SIDE_GUESSED: "Film from nearer, in even light, with the arms free.",
    Reason.HIDDEN: "Keep the whole person in the picture, in clothes that show the knees.",
    Reason.UNCERTAIN: "Film from nearer, and more from the side.",
    Reason.FEW_FRAMES: "Film at 30 frames a second or more.",
    Reason.NO_NEXT_LANDING: "Usual for the last landing of a walk.",
    Reason.FEW_STEPS: "Film six or more steady steps.",
    Reason.NO_EARLIER_LANDING: "Usual for the first two landings of a walk.",
    Reason.NO_TOE_OFF: "Usual for the last landings of a walk.",
    **dict.fromkeys((Reason.STARTING, Reason.STOPPING, Reason.TURNING), "Left out of the means."),
}


def wording_of(measure: str) -> Wording:
    """For a column of `summary.csv`."""
    compared = measure.removesuffix("_symmetry")
    wording = MEASURES[compared]
    return wording if compared == measure else Wording(f"{wording.label}, left − right", "%", 0)


def advice_on(reason: str) -> str:
    return ADVICE.get(reason, "")
