"""The angles over a gait cycle, from one landing to that foot's next."""

from dataclasses import dataclass

import numpy as np

from shapewalk.gait.angles import Angles
from shapewalk.gait.kinematics import POSTURES, Kinematics
from shapewalk.gait.landings import Landings
from shapewalk.gait.tables import ANGLES
from shapewalk.gait.uncertainty import Measured
from shapewalk.reconstruction import Stretch
from shapewalk.reconstruction.signals import nearest, resampled
from shapewalk.reconstruction.skeleton import pair

PERCENT = np.linspace(0, 100, 101)
MAX_GAP_SHARE = 0.15  # Of a cycle. If more is unsound, that could hide the peak.
MID_SWING = np.linspace(0.35, 0.75, 9)  # Shares of the swing in which a toe may catch the floor


@dataclass(frozen=True, eq=False)
class Curve:
    """An angle at each whole percent of the cycle, over the steady cycles of one side.

    `sd` is the spread between cycles, or the error of one measurement where that is larger.
    """

    mean: np.ndarray
    sd: np.ndarray
    cycles: int


class Cycles:
    """The stride that each landing ends. An angle is NaN all through one with a long gap."""

    def __init__(
        self,
        motion: Stretch,
        moves: Kinematics,
        angles: Angles,
        landings: Landings,
        stride_s: np.ndarray,
    ) -> None:
        self._motion, self._landings = motion, landings
        at = landings.strikes[:, None] + np.nan_to_num(stride_s)[:, None] * (PERCENT / 100 - 1)
        rows = nearest(motion.times, at), landings.sides[:, None]
        self.faults = angles.faults[rows]  # (k, percent, posture), as are the next three
        self._noise, self._sds = moves.sds[rows], angles.sds[rows]
        self._degrees = np.zeros(self.faults.shape)
        for side in range(2):
            own = landings.sides == side
            self._degrees[own] = resampled(motion.times, angles.degrees[:, side], at[own])
        unsound = ((self.faults > 0).mean(axis=1) > MAX_GAP_SHARE) | np.isnan(stride_s)[:, None]
        self._degrees[np.broadcast_to(unsound[:, None], self.faults.shape)] = np.nan

    def curves(self, wanted: np.ndarray) -> dict[str, Curve]:
        """A curve for each angle that was seen through one of these cycles."""
        curves = {}
        for n, name in enumerate(ANGLES):
            whole = wanted & np.isfinite(self._degrees[:, 0, n])
            if count := int(whole.sum()):
                values, sds = self._degrees[whole, :, n], self._sds[whole, :, n]
                spread = values.std(axis=0, ddof=min(count - 1, 1))
                curves[name] = Curve(
                    values.mean(axis=0), np.maximum(spread, sds.mean(axis=0)), count
                )
        return curves

    def measures(self, scale_sd: float) -> dict[str, Measured]:
        degrees, noise = (
            dict(zip(POSTURES, x.T, strict=True)) for x in (self._degrees, self._noise)
        )

        def extreme(name: str, way: int) -> Measured:
            at = np.nan_to_num(way * degrees[name]).argmax(axis=0)[None]
            return Measured(*(np.take_along_axis(x[name], at, 0)[0] for x in (degrees, noise)))

        def span(name: str) -> Measured:
            high, low = extreme(name, 1), extreme(name, -1)
            return Measured(high.values - low.values, np.hypot(high.noise, low.noise))

        tilt = np.degrees(self._motion.tilt_sd[self._landings.samples])
        return {
            **{f"{name}_range": span(name) for name in ("hip", "knee", "ankle")},
            "knee_peak": extreme("knee", 1),
            "knee_at_landing": Measured(degrees["knee"][-1], noise["knee"][-1]),
            "trunk_lean": Measured(
                degrees["trunk"].mean(axis=0), noise["trunk"].mean(axis=0), tilt
            ),
            "arm_swing": span("arm"),
            "toe_clearance": self._clearance(scale_sd).where(np.isfinite(degrees["ankle"][0])),
        }

    def _clearance(self, scale_sd: float) -> Measured:
        """The toe's least height in mid swing, above its height as that foot last stood."""
        motion, landings = self._motion, self._landings
        strikes, offs = (np.roll(times, 2)[:, None] for times in (landings.strikes, landings.offs))
        toes = np.take(pair("toe"), landings.sides)[:, None]
        swing = nearest(motion.times, offs + MID_SWING * (landings.strikes[:, None] - offs))
        stance = nearest(motion.times, strikes + MID_SWING * (offs - strikes))
        heights = motion.joints[swing, toes, 1].min(axis=1) - motion.joints[stance, toes, 1].mean(
            axis=1
        )
        heights = np.where(np.isfinite(offs[:, 0]), heights.clip(0), np.nan)
        return Measured(heights, motion.sds[swing, toes].mean(axis=1), scale_sd * heights)
