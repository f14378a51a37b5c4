"""Footprints on the floor, and the feet that roll over them and swing between them.

Angles are radians. A heading of 0 faces +x, and a quarter turn faces −z. Pitch is toes up.
"""

from dataclasses import dataclass

import numpy as np

FULL_STRIDE_M = 1.3  # Shorter strides than this roll the foot less.
FLAT_FROM, FLAT_UNTIL = 0.2, 0.45  # The shares of stance between which the sole lies flat.
PELVIS_LEAD = 0.56  # At a landing, the pelvis has covered this share of the step.
RUNNING_REACH = 0.36  # The share of a runner's stance before the pelvis is over the ankle


def forward(heading: np.ndarray) -> np.ndarray:
    """Unit vectors the way that a body faces."""
    return np.stack([np.cos(heading), np.zeros_like(heading), -np.sin(heading)], axis=-1)


def rightward(heading: np.ndarray) -> np.ndarray:
    """Unit vectors to a body's right."""
    return forward(heading - np.pi / 2)


@dataclass(frozen=True)
class Footstep:
    """A true landing, that foot's next toe off, and how far it landed ahead of the other."""

    side: str
    heel_strike: float
    toe_off: float
    step_length_m: float


@dataclass(frozen=True, eq=False, kw_only=True)
class FootTrack:
    """One foot at `n` times, skimming the floor as it swings."""

    ankle: np.ndarray  # (n, 3)
    to_heel: np.ndarray  # (n, 3) from the ankle
    to_toe: np.ndarray
    stance: np.ndarray  # (n,) 0 to 1 through stance, then 1
    swing: np.ndarray  # (n,) 0 in stance, then 0 to 1
    vigour: np.ndarray  # (n,) from 0 when standing to 1 after a full stride
    lifted: np.ndarray  # (n,) whether this swing happens at all


@dataclass(frozen=True, eq=False, kw_only=True)
class Footprints:
    """Alternate landings on a regular beat. A foot whose print has not moved stays down."""

    sides: tuple[str, ...]
    landings: np.ndarray  # (steps,) seconds
    stance_s: float
    centres: np.ndarray  # (steps, 3) the point of the line of walk beside each ankle
    headings: np.ndarray
    lengths: np.ndarray

    def footsteps(self) -> list[Footstep]:
        """The landings of feet that moved. After a foot's last, its toe off is NaN."""
        moved = self.lengths + np.roll(self.lengths, 1) > 0
        leaves = np.where(np.roll(moved, -2), self.landings + self.stance_s, np.nan)
        return [
            Footstep(self.sides[n], *map(float, (self.landings[n], leaves[n], self.lengths[n])))
            for n in np.flatnonzero(moved)
        ]

    def pelvis(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The point of the floor below the pelvis, and its heading."""
        from scipy.interpolate import PchipInterpolator

        knots = np.column_stack([self.centres, self.headings])
        # A runner's foot lands nearer to the pelvis, since it must pass under it sooner.
        steps_down = self.stance_s / np.diff(self.landings).mean()
        lead = PELVIS_LEAD if steps_down > 1 else 1 - RUNNING_REACH * steps_down
        knots = knots[:-1] + lead * np.diff(knots, axis=0)
        path = PchipInterpolator(self.landings[1:], knots)(times)
        return path[:, :3], path[:, 3]

    def foot(
        self,
        side: str,
        times: np.ndarray,
        *,
        sole: np.ndarray,
        offset_m: float,
        toe_out: float,
        landing_pitch: float,
        leaving_pitch: float,
        tiptoe: float,
    ) -> FootTrack:
        """`sole` is how far the heel lies behind the ankle, the toe ahead, and both below."""
        own = np.array(self.sides) == side
        landings, yaws = self.landings[own], self.headings[own] + toe_out
        prints = self.centres[own] + offset_m * rightward(self.headings[own])
        strides = np.linalg.norm(np.diff(prints, axis=0, prepend=prints[:1]), axis=1)
        vigour = np.minimum(strides / FULL_STRIDE_M, 1)
        n = np.searchsorted(landings, times, side="right") - 1
        since, swing_s = times - landings[n], landings[n + 1] - landings[n] - self.stance_s
        stance = np.minimum(since / self.stance_s, 1)
        swing = np.maximum(since - self.stance_s, 0) / swing_s

        def sole_ends(pitch: np.ndarray, yaw: np.ndarray) -> list[np.ndarray]:
            cos, sin, up = np.cos(pitch)[:, None], np.sin(pitch)[:, None], np.array([0, 1, 0])
            along, normal = cos * forward(yaw) + sin * up, cos * up - sin * forward(yaw)
            return [reach * along - sole[2] * normal for reach in (-sole[0], sole[1])]

        def planted(k: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """Ankle and pitch on print `k`, pivoting on whichever end of the sole is down."""
            pitch = landing_pitch * vigour[k] * np.maximum(1 - share / FLAT_FROM, 0) ** 2 - tiptoe
            rise = np.maximum(share - FLAT_UNTIL, 0) / (1 - FLAT_UNTIL)
            pitch -= leaving_pitch * vigour[k + 1] ** 0.8 * rise**2.7
            on_heel = (pitch > 0)[:, None]
            pivot = prints[k] + np.where(on_heel, -sole[0], sole[1]) * forward(yaws[k])
            return pivot - np.where(on_heel, *sole_ends(pitch, yaws[k])), pitch

        (ankle, pitch), (next_ankle, next_pitch) = planted(n, stance), planted(n + 1, 0 * stance)
        eased = swing**2 * (3 - 2 * swing)
        # The ankle is already moving as the toe leaves, and has not quite stopped as it lands.
        travel = eased + 0.35 * swing * (1 - swing) ** 2 - 0.2 * swing**2 * (1 - swing)
        to_heel, to_toe = sole_ends(
            pitch + eased * (next_pitch - pitch), yaws[n] + eased * (yaws[n + 1] - yaws[n])
        )
        return FootTrack(
            ankle=ankle + travel[:, None] * (next_ankle - ankle),
            to_heel=to_heel,
            to_toe=to_toe,
            stance=stance,
            swing=swing,
            vigour=vigour[n],
            lifted=strides[n + 1] > 0,
        )
