from dataclasses import replace

import numpy as np
import pytest

from people import STIFF_RIGHT, mislabelled, person, track_of
from shapewalk.measuring.applying import corrected
from shapewalk.measuring.corrections import (
    ConfirmSides,
    CorrectionError,
    Drop,
    Join,
    SetLanding,
    SwapSides,
)
from shapewalk.measuring.measurement import Setup, measure
from walks import by_phone

WHOLE = person(1)


def landings(corrections, side="left"):
    steps = measure([WHOLE], Setup(), corrections).gaits[1].steps
    return [step["heel_strike"] for step in steps if step["side"] == side]


def test_exchanging_a_stretch_mends_its_joints_and_bodies_and_leaves_the_found_track():
    found = mislabelled(WHOLE, slice(30, 61))
    before = found.paths.positions.copy()
    (track,) = corrected([found], [SwapSides(track=1, start=1, end=2)]).tracks
    np.testing.assert_equal(track.paths.positions, WHOLE.paths.positions)
    for row in (29, 30, 60, 61):
        np.testing.assert_equal(dict(track.bodies[row].joints), WHOLE.bodies[row].joints)
    np.testing.assert_equal(found.paths.positions, before)


def test_exchanging_sides_moves_a_stiff_knee_to_the_other_leg():
    gait = measure([mislabelled(WHOLE)], Setup(), [SwapSides(track=1)]).gaits[1]
    for row in gait.summary:  # The two knees differ by 30°.
        assert row["knee_peak"] == pytest.approx(STIFF_RIGHT.peak_knee_deg(row["side"]), abs=6)


def test_exchanging_twice_changes_nothing():
    assert corrected([WHOLE], [SwapSides(track=1, end=2)] * 2).tracks == [WHOLE]


def test_exchanging_the_sides_of_a_mirror_image_keeps_its_numbers():
    _, paths = by_phone(STIFF_RIGHT, 45, seconds=4)
    track, setup = track_of(1, paths), Setup(distance=(400, 600, 900, 620, 2.4))
    before, after = (measure([track], setup, c).gaits[1] for c in ([], [SwapSides(track=1)]))
    assert after.length_unit == "m"
    for was, now in zip(before.summary, reversed(after.summary), strict=True):
        for name in ("speed", "step_length", "knee_peak"):
            assert now[name] == pytest.approx(was[name], rel=0.02)  # Well within their errors


def test_an_exchange_is_of_the_sides_in_the_tables_though_the_fit_has_renamed_them():
    _, paths = by_phone(STIFF_RIGHT, 45, seconds=4)
    found = mislabelled(track_of(1, replace(paths, side_confidence=np.full(120, 0.6))))
    assert found.motion.exchanged.all()
    for correction, stiff in ((ConfirmSides(track=1), "right"), (SwapSides(track=1), "left")):
        summary = measure([found], Setup(), [correction]).gaits[1].summary
        assert min(summary, key=lambda row: row["knee_peak"])["side"] == stiff


def test_even_a_short_dropped_stretch_has_no_frames_and_no_landings():
    assert any(1.5 < time < 1.8 for time in landings([]))
    drop = Drop(track=1, start=1.5, end=1.8)
    (track,) = corrected([WHOLE], [drop]).tracks
    assert [body.frame for body in track.bodies] == [*range(45), *range(55, 120)]
    assert landings([drop]) == pytest.approx(
        [t for t in landings([]) if not 1.5 < t < 1.8], abs=0.03
    )


def test_joined_pieces_are_the_whole_walk_under_the_first_number_listed():
    pieces = [person(1, rows=slice(64)), person(3, rows=slice(60, None))]
    (track,) = corrected(pieces, [Join(tracks=(3, 1))]).tracks
    np.testing.assert_equal(vars(track.paths), vars(WHOLE.paths))
    assert [(body.frame, body.track) for body in track.bodies] == [(n, 3) for n in range(120)]


def test_a_landing_is_moved_removed_and_added():
    first, second, *rest = landings([])
    left = {"track": 1, "side": "left"}
    moved = landings([SetLanding(**left, near=second + 0.05, heel_strike=second - 0.04)])
    assert moved == pytest.approx([first, second - 0.04, *rest])
    removal = SetLanding(**left, near=second)
    assert landings([removal]) == pytest.approx([first, *rest])
    added = landings([removal, SetLanding(**left, heel_strike=second + 0.03)])
    assert added == pytest.approx([first, second + 0.03, *rest])


def test_a_moved_landing_goes_with_its_foot_when_sides_are_exchanged_later():
    time = landings([])[1]
    move = SetLanding(track=1, side="left", near=time, heel_strike=time - 0.04)
    assert pytest.approx(time - 0.04) in landings([move, SwapSides(track=1)], "right")


def test_a_landing_that_is_not_there_names_its_entry():
    first, second, *_ = landings([])
    removals = [SetLanding(track=1, side="left", near=time) for time in (first, second, second)]
    with pytest.raises(CorrectionError, match=r"entry 3 \(set_landing\)"):
        landings(removals)


@pytest.mark.parametrize(
    ("correction", "why"),
    [
        (Drop(track=7), "no track 7; the tracks are: 1, 2"),
        (SwapSides(track=1, start=9), "no frame from 9 s; it runs from 0.00 to 3.97 s"),
        (SetLanding(track=1, side="left", heel_strike=8), "no frame at 8 s"),
        (Join(tracks=(1, 2)), "in view together"),
    ],
)
def test_what_does_not_fit_the_tracks_names_its_entry(correction, why):
    with pytest.raises(CorrectionError, match=f"entry 2 .*{why}"):
        corrected([WHOLE, person(2)], [SwapSides(track=2), correction])
