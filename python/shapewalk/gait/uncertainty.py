"""Errors that change from step to step, and errors that last and so do not average out."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from shapewalk.models import read_model, shipped

KIND = "errors"

# What no simulation shows: clothes and build shift a joint, and shoes blur a contact. In each
# measure's unit, with lengths in heights.
OFFSETS = {
    "heel_strike": 0.015, "toe_off": 0.02,
    "step_time": 0.006, "contact_time": 0.018, "flight_time": 0.012, "stance": 1.2,
    "double_support": 2.4, "step_length": 0.005, "step_width": 0.004, "toe_clearance": 0.004,
    "hip": 2.0, "thigh": 1.2, "knee": 1.5, "ankle": 3.0,
    "hip_range": 1.5, "knee_range": 2.0, "ankle_range": 3.0, "knee_peak": 2.0, "trunk_lean": 2.0,
    "arm_swing": 2.0, "knee_at_landing": 2.0,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Measured:
    """A measure of each of several steps, with NaN where there is none."""

    values: np.ndarray
    noise: np.ndarray  # The deviation that the fit gives each
    shared: np.ndarray | float = 0.0  # The deviation that scale, lens and floor give all alike

    def where(self, wanted: np.ndarray) -> Measured:
        return Measured(np.where(wanted, self.values, np.nan), self.noise, self.shared)

    def sds(self, name: str) -> np.ndarray:
        """Each value's whole error."""
        return np.hypot(gains()[name][0] * self.noise, self.lasting(name))

    def lasting(self, name: str) -> np.ndarray:
        """The part of each error that more steps do not shrink."""
        return np.hypot(self.own_lasting(name), self.shared)

    def own_lasting(self, name: str) -> np.ndarray:
        """That part, less what the two sides share."""
        return np.hypot(gains()[name][1] * self.noise, OFFSETS.get(name, 0) * (self.noise > 0))


@cache
def gains() -> Mapping[str, np.ndarray]:
    """For each measure, its passing and its lasting error over the fit's deviation.

    `bench/gait_errors.py` sets them on simulated walks.
    """
    return read_model(shipped(KIND), KIND)
