"""A procedural walker: footprints are laid first, then the body is hung between them.

Metres, y up, floor at 0. The walk starts along +x, so the person's right is +z.
"""

from dataclasses import dataclass, replace
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from shapewalk.body.anatomy import JOINT_INDEX, SIDES
from shapewalk.body.footprints import Footprints, Footstep, FootTrack, forward, rightward
from shapewalk.body.motion import UP

# Lengths as shares of standing height, near the usual anthropometric means.
ANKLE_HEIGHT, HEEL_BEHIND, TOE_AHEAD = 0.042, 0.035, 0.112
NECK_HEIGHT, NECK_TO_HEAD, SHOULDER_DROP = 0.84, 0.095, 0.025
HALF_HIPS, HALF_SHOULDERS, UPPER_ARM, FOREARM = 0.052, 0.105, 0.17, 0.148

TURN_STEPS = 4  # People turn round in three to five steps.
NORMAL_SWING_KNEE_DEG = 62.0
CLEARANCE_M = 0.012  # The least gap under a swinging foot.
RUNNING_BOUNCE_M = 0.06
PELVIS_EASE_M = 0.004  # Rounds the hand-over of the pelvis from one leg to the other.


@dataclass(frozen=True, kw_only=True)
class Walker:
    """A way of walking. Pairs are (left, right). The right foot lands at time 0.

    `starts_s`, `stops_s` and `turns_s` break up an otherwise endless straight walk.
    """

    height_m: float = 1.72
    leg_share: float = 0.485  # Thigh and shank over standing height.
    step_length_m: tuple[float, float] = (0.68, 0.68)
    step_time_s: tuple[float, float] = (0.54, 0.54)
    stance_share: float = 0.62
    step_width_m: float = 0.11
    toe_out_deg: float = 6.0
    swing_knee_deg: tuple[float, float] = (NORMAL_SWING_KNEE_DEG, NORMAL_SWING_KNEE_DEG)
    stance_knee_deg: float = 5.0
    tiptoe_deg: float = 0.0
    lean_deg: float = 3.0
    arm_swing_deg: tuple[float, float] = (20.0, 20.0)
    elbow_deg: tuple[float, float] = (22.0, 22.0)
    starts_s: float = -inf
    stops_s: float = inf
    turns_s: float = inf
    turn_deg: float = 180.0

    @classmethod
    def kinds(cls) -> dict[str, Walker]:
        """Normal gait, and those that clinics film, by name."""
        slow = cls(step_length_m=(0.5, 0.5), step_time_s=(0.62, 0.62), stance_share=0.65)
        halting = replace(slow, stance_share=0.72, lean_deg=10, arm_swing_deg=(5, 5))
        return {
            "normal": cls(),
            "shuffle": replace(
                halting, step_length_m=(0.15, 0.15), step_time_s=(0.5, 0.5),
                swing_knee_deg=(38, 38), stance_knee_deg=14, elbow_deg=(45, 45),
            ),
            "step-to": replace(
                halting, step_length_m=(0.0, 0.38), step_time_s=(0.65, 0.8), swing_knee_deg=(45, 42)
            ),
            "crouch": replace(slow, stance_knee_deg=38, swing_knee_deg=(72, 72), lean_deg=14),
            "toe-walking": replace(slow, tiptoe_deg=24, step_time_s=(0.52, 0.52)),
            "stiff-left": replace(slow, swing_knee_deg=(28, 60)),
            "stiff-right": replace(slow, swing_knee_deg=(60, 28)),
            "run": cls(
                step_length_m=(1.05, 1.05), step_time_s=(0.36, 0.36), stance_share=0.34,
                swing_knee_deg=(98, 98), stance_knee_deg=42, step_width_m=0.07, lean_deg=8,
                elbow_deg=(80, 80),
            ),
            "standing": cls(starts_s=inf),
        }  # fmt: skip

    @classmethod
    def random(cls, rng: np.random.Generator) -> Walker:
        """Any kind of walker, half of them normal. Starts, stops and turns fall in 0 to 4 s."""
        kinds = list(cls.kinds().values())
        kind = kinds[0 if rng.random() < 0.45 else rng.integers(len(kinds))]
        height = rng.uniform(1.45, 1.95)
        order = slice(None, None, rng.choice([1, -1]))

        def varied(pair: tuple[float, float], low: float, high: float) -> tuple[float, float]:
            left, right = np.array(pair)[order] * rng.uniform(low, high) * rng.normal(1, 0.03, 2)
            return float(left), float(right)

        size = height / kind.height_m
        walker = replace(
            kind,
            height_m=height,
            leg_share=rng.uniform(0.465, 0.505),
            step_length_m=varied(kind.step_length_m, 0.72 * size, 1.15 * size),
            step_time_s=varied(kind.step_time_s, 0.85, 1.2),
            stance_share=kind.stance_share + rng.uniform(-0.02, 0.02),
            step_width_m=rng.uniform(0.07, 0.2),
            toe_out_deg=rng.uniform(-3, 16),
            swing_knee_deg=varied(kind.swing_knee_deg, 0.88, 1.12),
            stance_knee_deg=kind.stance_knee_deg * rng.uniform(0.6, 1.4),
            tiptoe_deg=kind.tiptoe_deg * rng.uniform(0.6, 1.4),
            lean_deg=kind.lean_deg + rng.uniform(-5, 6),
            arm_swing_deg=varied(kind.arm_swing_deg, 0.2, 1.6),
            elbow_deg=varied(kind.elbow_deg, 0.5, 1.8),
            turn_deg=rng.choice([-180, -90, 90, 180]),
        )
        if kind.stance_share < 0.5:  # A runner neither halts nor turns within four steps.
            return walker
        change, at = rng.choice(4, p=[0.76, 0.08, 0.08, 0.08]), rng.uniform(0, 4)
        changed = (
            replace(walker, starts_s=at),
            replace(walker, stops_s=at),
            replace(walker, turns_s=at),
        )
        return (walker, *changed)[change]

    def footsteps(self, start_s: float, end_s: float) -> list[Footstep]:
        """The true landings between two times."""
        steps = self._footprints(np.array([start_s, end_s])).footsteps()
        return [step for step in steps if start_s <= step.heel_strike <= end_s]

    def peak_knee_deg(self, side: str) -> float:
        """The true greatest flexion of a knee, in the stride from time 0."""
        poses = self.joints(np.linspace(0, sum(self.step_time_s), 200))
        hip, ankle = (poses[:, JOINT_INDEX[f"{side}_{name}"]] for name in ("hip", "ankle"))
        reach = np.linalg.norm(hip - ankle, axis=1).min() / (self.leg_share * self.height_m)
        return float(2 * np.degrees(np.arccos(reach)))

    def headings(self, times: ArrayLike) -> np.ndarray:
        """Where the body faces, in degrees: 0 toward +x, 90 toward −z."""
        times = np.atleast_1d(np.asarray(times, float))
        return np.degrees(self._footprints(times).pelvis(times)[1])

    def joints(self, times: ArrayLike) -> np.ndarray:
        """`(len(times), len(JOINTS), 3)` positions."""
        times = np.atleast_1d(np.asarray(times, float))
        prints, height = self._footprints(times), self.height_m
        pelvis, heading = prints.pelvis(times)
        ahead, right = forward(heading), rightward(heading)
        feet = [self._foot(prints, side, times) for side in range(2)]
        # From −1, with the left foot a long step ahead, to 1 with the right.
        spread = np.sum((feet[1].ankle - feet[0].ankle) * ahead, axis=1) / (0.36 * height)
        hip_line = rightward(heading + np.radians(6) * spread)
        hips = [pelvis + sign * HALF_HIPS * height * hip_line for sign in (-1, 1)]
        lift = self._pelvis_height(hips, feet, times)[:, None] * UP

        lean = np.radians(self.lean_deg)
        trunk = np.cos(lean) * UP + np.sin(lean) * ahead
        neck = pelvis + lift + (NECK_HEIGHT - ANKLE_HEIGHT - self.leg_share) * height * trunk
        joints = [neck + NECK_TO_HEAD * height * (np.cos(0.2) * UP + np.sin(0.2) * ahead), neck]
        shoulder_line = rightward(heading - np.radians(4) * spread)
        for side, sign in enumerate((-1, 1)):
            shoulder = neck + height * (
                sign * HALF_SHOULDERS * shoulder_line - SHOULDER_DROP * trunk
            )
            joints += self._arm(side, shoulder, -sign * spread, ahead, sign * right)
            joints += self._leg(side, hips[side] + lift, feet[side], ahead)
        return np.stack(joints, axis=1)

    def _footprints(self, times: np.ndarray) -> Footprints:
        stride_s = sum(self.step_time_s)
        first, last = min(times.min(), 0) // stride_s - 3, max(times.max(), 0) // stride_s + 4
        index = np.arange(2 * int(first), 2 * int(last))
        side = 1 - index % 2
        landings = index // 2 * stride_s + index % 2 * self.step_time_s[0]
        # Steps lengthen over the first two of a walk, and shorten over the last two.
        pace = np.minimum(landings - self.starts_s, self.stops_s - landings) / stride_s
        pace = np.where(pace > 0, np.minimum(0.45 + 0.7 * pace, 1), 0)
        turning = (landings > self.turns_s) & (pace > 0)
        turning &= np.cumsum(turning) <= TURN_STEPS
        heading = np.cumsum(turning) * np.radians(self.turn_deg) / TURN_STEPS
        lengths = np.array(self.step_length_m)[side] * pace * np.where(turning, 0.4, 1)
        centres = np.cumsum(lengths[:, None] * forward(heading), axis=0)
        return Footprints(
            sides=tuple(SIDES[n] for n in side),
            landings=landings,
            stance_s=self.stance_share * stride_s,
            centres=centres - centres[index == 0],
            headings=heading,
            lengths=lengths,
        )

    def _foot(self, prints: Footprints, side: int, times: np.ndarray) -> FootTrack:
        # A stiff knee cannot fold to let the heel rise far.
        folding = min(1, self.swing_knee_deg[side] / NORMAL_SWING_KNEE_DEG)
        return prints.foot(
            SIDES[side],
            times,
            sole=np.array([HEEL_BEHIND, TOE_AHEAD, ANKLE_HEIGHT]) * self.height_m,
            offset_m=(side - 0.5) * self.step_width_m,
            toe_out=np.radians(self.toe_out_deg) * (1 - 2 * side),
            landing_pitch=0 if self.tiptoe_deg else np.radians(22 - 0.4 * self.stance_knee_deg),
            leaving_pitch=np.radians(58 - 0.6 * self.tiptoe_deg) * folding,
            tiptoe=np.radians(self.tiptoe_deg),
        )

    def _drop(self, hip: np.ndarray, ankle: np.ndarray, knee_deg: ArrayLike) -> np.ndarray:
        """How far the ankle lies below the hip when the knee has this angle."""
        reach = self.leg_share * self.height_m * np.cos(np.radians(knee_deg) / 2)
        return np.sqrt(np.maximum(reach**2 - np.sum((ankle - hip)[:, ::2] ** 2, axis=1), 0.01))

    def _pelvis_height(
        self, hips: list[np.ndarray], feet: list[FootTrack], times: np.ndarray
    ) -> np.ndarray:
        """A walker vaults over the standing leg, and a runner sinks on it."""
        legs = list(zip(hips, feet, strict=True))
        if self.stance_share > 0.5:
            highest = [self._hip_height(hip, foot) for hip, foot in legs]
        else:
            leg = self.leg_share * np.cos(np.radians(self.stance_knee_deg) / 2)
            phase = 2 * times / sum(self.step_time_s) - 0.9 * self.stance_share
            bounce = RUNNING_BOUNCE_M * np.sin(np.pi * phase) ** 2
            highest = [(ANKLE_HEIGHT + leg) * self.height_m + bounce]
            for hip, foot in legs:
                free = np.sin(np.pi * foot.swing) ** 2
                highest.append(foot.ankle[:, 1] + self._drop(hip, foot.ankle, 8) + free)
        return -PELVIS_EASE_M * np.logaddexp.reduce(-np.array(highest) / PELVIS_EASE_M)

    def _hip_height(self, hip: np.ndarray, foot: FootTrack) -> np.ndarray:
        """The highest hip that this leg allows. The knee gives a little as it takes the load."""
        give = 13 * foot.vigour * np.sin(np.pi * np.minimum(foot.stance / 0.6, 1) ** 0.8) ** 2
        slack = 0.06 * foot.lifted * np.sin(np.pi * foot.swing) ** 2 * (1 - foot.swing)
        return foot.ankle[:, 1] + slack + self._drop(hip, foot.ankle, self.stance_knee_deg + give)

    def _leg(
        self, side: int, hip: np.ndarray, foot: FootTrack, ahead: np.ndarray
    ) -> list[np.ndarray]:
        ankle, swing = foot.ankle.copy(), foot.swing
        # The knee folds most a third of the way through the swing.
        fold = foot.lifted * (swing / 0.3) ** 1.2 * ((1 - swing) / 0.7) ** 2.8
        folded = hip[:, 1] - self._drop(hip, ankle, self.swing_knee_deg[side])
        lowest = foot.lifted * CLEARANCE_M * np.sin(np.pi * swing) ** 0.5
        lowest -= np.minimum(foot.to_heel[:, 1], foot.to_toe[:, 1])
        lowest = np.maximum(lowest, hip[:, 1] - self._drop(hip, ankle, 2))
        ankle[:, 1] = np.maximum(ankle[:, 1] + fold * (folded - ankle[:, 1]), lowest)

        reach = np.linalg.norm(ankle - hip, axis=1, keepdims=True)
        along = (ankle - hip) / reach
        bend = ahead - along * np.sum(ahead * along, axis=1, keepdims=True)
        bend /= np.linalg.norm(bend, axis=1, keepdims=True)
        out = np.sqrt(np.maximum((self.leg_share * self.height_m) ** 2 - reach**2, 0)) / 2
        knee = (hip + ankle) / 2 + out * bend
        return [hip, knee, ankle, ankle + foot.to_heel, ankle + foot.to_toe]

    def _arm(
        self, side: int, shoulder: np.ndarray, swing: np.ndarray, ahead: np.ndarray, out: np.ndarray
    ) -> list[np.ndarray]:
        def hanging(angle_deg: np.ndarray) -> np.ndarray:
            angle = np.radians(angle_deg)[:, None]
            return np.cos(0.1) * (np.sin(angle) * ahead - np.cos(angle) * UP) + np.sin(0.1) * out

        upper = self.arm_swing_deg[side] * swing - 5
        lower = upper + self.elbow_deg[side] + 0.5 * self.arm_swing_deg[side] * swing
        elbow = shoulder + UPPER_ARM * self.height_m * hanging(upper)
        return [shoulder, elbow, elbow + FOREARM * self.height_m * hanging(lower)]
