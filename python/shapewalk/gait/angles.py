"""The angles of both legs in each frame."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from shapewalk.body.anatomy import SIDES
from shapewalk.body.lazy import LazySequence
from shapewalk.gait.kinematics import POSTURES, Kinematics
from shapewalk.gait.limits import impossible, too_uncertain
from shapewalk.gait.tables import ANGLE_COLUMNS, ANGLES, Reason, Row, worded
from shapewalk.gait.uncertainty import Measured
from shapewalk.reconstruction import Fit, Stretch

MIN_SIDE_CONFIDENCE = 0.8
FAULTS = (None, Reason.SIDE_GUESSED, Reason.HIDDEN, Reason.UNCERTAIN, Reason.IMPOSSIBLE)


@dataclass(frozen=True, eq=False)
class Angles:
    """`(n, side, len(POSTURES))`. A fault is an index into `FAULTS`; 0 where an angle is sound."""

    degrees: np.ndarray
    sds: np.ndarray
    faults: np.ndarray


def checked_angles(motion: Stretch, moves: Kinematics) -> Angles:
    sds, faults = np.zeros_like(moves.sds), np.zeros(moves.sds.shape, np.int8)
    for n, name in enumerate(POSTURES):
        tilt = np.degrees(motion.tilt_sd[:, None]) * (name in ("thigh", "trunk"))
        angle = Measured(moves.degrees[..., n], moves.sds[..., n], tilt)
        sds[..., n] = angle.sds(name)
        found = [
            (motion.side_confidence[:, None] < MIN_SIDE_CONFIDENCE) & (name != "trunk"),
            ~moves.seen[..., n],
            too_uncertain(name, angle.values, sds[..., n]),
            impossible(name, angle.values),
        ]
        faults[..., n] = np.select(found, range(1, len(FAULTS)))
    return Angles(moves.degrees, sds, faults)


@dataclass(frozen=True, eq=False)
class AngleRows(LazySequence[Row]):
    """A row for each frame and side."""

    track: int | None
    frames: np.ndarray
    times: np.ndarray
    cells: np.ndarray  # (n, side, angle, 2) degrees and deviation
    faults: np.ndarray

    @classmethod
    def of(cls, track: int | None, fit: Fit, angles: Angles) -> AngleRows:
        legs = np.s_[:, :, : len(ANGLES)]
        cells = fit.at_frames(np.stack([angles.degrees[legs], angles.sds[legs]], axis=-1))
        faults = fit.at_frames(angles.faults[legs])
        cells[faults > 0] = np.nan
        return cls(track, fit.frames, fit.times, cells, faults)

    def __len__(self) -> int:
        return len(SIDES) * len(self.frames)

    def _item(self, index: int) -> Row:
        at, side = divmod(index, len(SIDES))
        cells = [None if isnan(value) else value for value in self.cells[at, side].ravel().tolist()]
        head = self.track, self.frames.item(at), self.times.item(at), SIDES[side]
        reason = worded(FAULTS[fault] for fault in self.faults[at, side].tolist())
        return dict(zip(ANGLE_COLUMNS, (*head, *cells, reason), strict=True))
