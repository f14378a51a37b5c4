from dataclasses import replace

from people import person
from shapewalk.gait.tables import Reason
from shapewalk.workflows.review.doubts import doubts_of


def test_an_even_walk_raises_no_doubt():
    assert doubts_of(person(1).gait()) == []


def test_a_missed_landing_comes_before_guessed_sides():
    gait = person(1).gait()
    rows = [
        {**row, "reason": Reason.SIDE_GUESSED} if 15 <= row["frame"] <= 30 else row
        for row in gait.angle_rows
    ]
    steps = [*gait.steps[:3], *gait.steps[4:]]
    missed, sides = doubts_of(replace(gait, angle_rows=rows, steps=steps))
    assert missed.start < gait.steps[3]["heel_strike"] < missed.end
    assert (sides.start, sides.end) == (0.5, 1)
