"""The angles of a leg in each frame, with the joints' covariances carried through."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan

import numpy as np

from shapewalk.body.anatomy import JOINT_INDEX, SIDES
from shapewalk.body.lazy import LazySequence
from shapewalk.gait.side_view import SideView
from shapewalk.gait.signals import ratio
from shapewalk.gait.tables import ANGLE_COLUMNS, ANGLES, Reason, Row, worded

MAX_SD_DEG = 15  # A quarter of a knee's range: a vaguer angle says nothing about gait.


@dataclass(frozen=True, eq=False)
class LegAngles:
    """One leg. `degrees` and `sd` are `(n, len(ANGLES))`, NaN where `reasons` has one."""

    degrees: np.ndarray
    sd: np.ndarray
    reasons: list[tuple[Reason, ...]]


@dataclass(frozen=True, eq=False)
class AngleRows(LazySequence[Row]):
    """A row for each frame and side."""

    track: int | None
    frames: np.ndarray
    times: np.ndarray
    legs: Mapping[str, LegAngles]

    def __len__(self) -> int:
        return len(SIDES) * len(self.frames)

    def _item(self, index: int) -> Row:
        at, side = divmod(index, len(SIDES))
        leg = self.legs[SIDES[side]]
        pairs = zip(leg.degrees[at].tolist(), leg.sd[at].tolist(), strict=True)
        cells = [None if isnan(value) else value for pair in pairs for value in pair]
        head = self.track, self.frames.item(at), self.times.item(at), SIDES[side]
        return dict(zip(ANGLE_COLUMNS, (*head, *cells, worded(leg.reasons[at])), strict=True))


def leg_angles(view: SideView, side: str) -> LegAngles:
    """Hip, thigh, knee and ankle angles: forward, flexion and dorsiflexion are positive."""
    hip, knee, ankle, heel, toe = (
        JOINT_INDEX[f"{side}_{name}"] for name in ("hip", "knee", "ankle", "heel", "toe")
    )
    # The trunk runs to the pelvis, which is the origin and is about as uncertain as a hip.
    other_hip = JOINT_INDEX[f"{SIDES[side == 'left']}_hip"]
    points, covariances = view.points.copy(), view.covariances.copy()
    points[:, other_hip], covariances[:, other_hip] = 0, covariances[:, hip]
    trunk, thigh, shank, sole = (
        (JOINT_INDEX["neck"], other_hip),
        (hip, knee),
        (knee, ankle),
        (heel, toe),
    )

    def between(*signed: tuple[int, tuple[int, int]], offset: float = 0.0) -> np.ndarray:
        """A signed sum of bones' angles from straight down, and its standard deviation."""
        angle, slopes = np.full(len(points), offset), dict[int, np.ndarray]()
        for sign, (start, end) in signed:
            ahead, up = (points[:, end] - points[:, start]).T
            angle += sign * np.arctan2(ahead, -up)
            slope = sign * ratio(np.array([-up, ahead]), ahead**2 + up**2).T
            slopes[end] = slopes.get(end, 0) + slope
            slopes[start] = slopes.get(start, 0) - slope
        variance = sum(
            np.einsum("ni,nij,nj->n", slope, covariances[:, joint], slope)
            for joint, slope in slopes.items()
        )
        return np.degrees([(angle + np.pi) % (2 * np.pi) - np.pi, np.sqrt(np.abs(variance))])

    measured = {
        "hip": between((1, thigh), (-1, trunk)),
        "thigh": between((1, thigh)),
        "knee": between((1, thigh), (-1, shank)),
        "ankle": between((1, sole), (-1, shank), offset=-np.pi / 2),
    }
    degrees, sd = np.stack([measured[name] for name in ANGLES], axis=2)
    clear = sd <= MAX_SD_DEG
    hip_clear, thigh_clear, knee_clear, ankle_clear = clear.T
    faults = {
        Reason.OBLIQUE: ~view.square,
        Reason.SIDE_GUESSED: view.square & ~view.sided,
        Reason.LEG_HIDDEN: view.square & ~(thigh_clear & knee_clear),
        Reason.TRUNK_HIDDEN: view.square & thigh_clear & ~hip_clear,
        Reason.FOOT_HIDDEN: view.square & knee_clear & ~ankle_clear,
    }
    patterns, pattern_of = np.unique([*faults.values()], axis=1, return_inverse=True)
    reasons = [tuple(r for r, met in zip(faults, row, strict=True) if met) for row in patterns.T]
    given = clear & (view.square & view.sided)[:, None]
    return LegAngles(
        np.where(given, degrees, np.nan),
        np.where(given, sd, np.nan),
        [reasons[index] for index in pattern_of.ravel()],
    )
