"""Mends left and right where the motion shows that the tracker exchanged them."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from shapewalk.reconstruction.lifter import Lifted, lift
from shapewalk.reconstruction.observations import Observations
from shapewalk.reconstruction.signals import RATE, likeliest, smoothed

TRAINED_LOG_ODDS = -1.8  # What the lifter says of an exchange when the motion does not tell.
TRACKER_WEIGHT = 0.5  # The tracker is surer of its names than it should be.
LOOK_S = 0.3  # Opinions that are closer together than this count as one.
MAX_ROUNDS = 4


def lifted_with_sides(seen: Observations, *, named: bool) -> tuple[Observations, Lifted]:
    """Where the sides were `named` by the user, they stand."""
    tracker = logit(seen.side_confidence.clip(0.5, 0.999))[:, None] * (1, 1)
    lifted = lift(seen)
    for _ in range(0 if named else MAX_ROUNDS):
        evidence = (lifted.exchanged - TRAINED_LOG_ODDS - TRACKER_WEIGHT * tracker) / (
            LOOK_S * RATE
        )
        wrong = np.column_stack(
            [*map(likeliest, evidence.T, (-lifted.switches.T).clip(0), strict=True)]
        )
        if not wrong.any():
            break
        seen, tracker = seen.with_exchanged(wrong), np.where(wrong, -tracker, tracker)
        lifted = lift(seen)
    odds = tracker[:, 1].clip(0) + smoothed(TRAINED_LOG_ODDS - lifted.exchanged[:, 1], LOOK_S)
    confidence = np.where(seen.side_confidence == 1, 1, expit(odds))
    return replace(seen, side_confidence=confidence), lifted
