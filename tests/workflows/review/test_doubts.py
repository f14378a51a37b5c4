from dataclasses import replace

import numpy as np

from people import person
from shapewalk.workflows.review.doubts import doubts_of

TRACK = person(1)
GAIT = TRACK.gait()


def test_an_even_walk_raises_no_doubt():
    assert doubts_of(TRACK.paths, GAIT) == []


def test_a_missed_landing_comes_before_uncertain_sides():
    unsure = np.where((TRACK.paths.frames >= 15) & (TRACK.paths.frames <= 30), 0.6, 0.99)
    steps = [*GAIT.steps[:3], *GAIT.steps[4:]]
    missed, sides = doubts_of(
        replace(TRACK.paths, side_confidence=unsure), replace(GAIT, steps=steps)
    )
    assert missed.start < GAIT.steps[3]["heel_strike"] < missed.end
    assert (sides.start, sides.end) == (0.5, 1)
