"""Applies corrections in order. The tracks that were found are never changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from shapewalk.errors import InputError
from shapewalk.gait import LandingEdit
from shapewalk.measuring.corrections import (
    ConfirmSides,
    Correction,
    CorrectionError,
    Drop,
    Join,
    SetDistance,
    SetLanding,
    SetSubject,
    Stretch,
    SwapSides,
    tracks_named,
)
from shapewalk.measuring.drafts import Draft
from shapewalk.measuring.sides import OTHER_SIDE
from shapewalk.tracks import Track

ROUNDING_S = 5e-4  # A time typed to the millisecond still means its frame.
MAX_OVERLAP_S = 0.5  # Of tracks to be joined. One person's two tracks overlap only as one is lost.
LANDING_REACH_S = 0.25  # How far a landing may lie from the nearest frame of its track.


@dataclass(frozen=True, eq=False, kw_only=True)
class Corrected:
    """The tracks after correction, in order of number, and what else the corrections settle."""

    tracks: Sequence[Track]
    picked: int | None  # The subject's number, if the user named one
    distance: tuple[float, float, float, float, float] | None
    entries: Mapping[int, Sequence[int]]  # For each track, the entries that are about it
    landing_entries: Mapping[int, Sequence[int]]  # And the entry behind each of its landing edits


def corrected(
    tracks: Sequence[Track],
    corrections: Sequence[Correction],
    picked: int | None = None,
    focal: float | None = None,
) -> Corrected:
    """Raises a `CorrectionError` for the first entry that does not fit. `picked` follows joins."""
    found = {track.number: track for track in tracks}
    drafts, distance = {number: Draft.of(number, found) for number in found}, None
    for entry, correction in enumerate(corrections, 1):
        try:
            named = [_draft(drafts, number) for number in tracks_named(correction)]
            about_sides = isinstance(correction, SwapSides | ConfirmSides)
            for draft in named:
                draft.entries.append(entry)
                if about_sides or any(each.has_fixed_sides for each in named):
                    draft.fix_sides(focal)
            match correction:
                case SwapSides():
                    _swap(named[0], correction)
                case ConfirmSides():
                    named[0].frames["confirmed"] |= _frames_in(named[0], correction)
                case Drop():
                    _drop(named[0], correction)
                    if not len(named[0].frames):
                        del drafts[correction.track]
                case SetLanding():
                    named[0].landings.append((entry, _landing(named[0], correction)))
                case Join(tracks=(first, *others)):
                    drafts[first] = _joined(named)
                    drafts = {n: draft for n, draft in drafts.items() if n not in others}
                    picked = first if picked in others else picked
                case SetSubject():
                    picked = correction.track
                case SetDistance():
                    distance = (*correction.marks, correction.metres)
        except InputError as error:
            raise CorrectionError(entry, correction.do, error) from None
    return Corrected(
        tracks=[drafts[number].finished() for number in sorted(drafts)],
        picked=picked,
        distance=distance,
        entries={number: sorted({*draft.entries}) for number, draft in drafts.items()},
        landing_entries={n: [entry for entry, _ in d.landings] for n, d in drafts.items()},
    )


def _draft(drafts: Mapping[int, Draft], number: int) -> Draft:
    if number not in drafts:
        there = ", ".join(map(str, sorted(drafts))) or "none"
        raise InputError(f"there is no track {number}; the tracks are: {there}")
    return drafts[number]


def _within(times: np.ndarray | float, stretch: Stretch) -> np.ndarray:
    start = -np.inf if stretch.start is None else stretch.start - ROUNDING_S
    end = np.inf if stretch.end is None else stretch.end + ROUNDING_S
    return np.logical_and(start <= times, times <= end)


def _frames_in(draft: Draft, stretch: Stretch) -> np.ndarray:
    inside = _within(draft.times, stretch)
    if not inside.any():
        raise InputError(f"track {stretch.track} has no frame {stretch.span}; {_extent(draft)}")
    return inside


def _extent(draft: Draft) -> str:
    return f"it runs from {draft.times[0]:.2f} to {draft.times[-1]:.2f} s"


def _is_in(edit: LandingEdit, stretch: Stretch) -> bool:
    """By the landing that the edit looks for, or else by the one that it adds."""
    return bool(_within((edit.heel_strike or 0) if edit.near is None else edit.near, stretch))


def _swap(draft: Draft, stretch: Stretch) -> None:
    draft.frames["exchanged"] ^= _frames_in(draft, stretch)
    draft.landings = [
        (entry, replace(edit, side=OTHER_SIDE[edit.side]) if _is_in(edit, stretch) else edit)
        for entry, edit in draft.landings
    ]


def _drop(draft: Draft, stretch: Stretch) -> None:
    dropped = _frames_in(draft, stretch)
    draft.frames["cut"][1:] |= dropped[:-1]
    draft.frames = draft.frames[~dropped]
    draft.landings = [(entry, edit) for entry, edit in draft.landings if not _is_in(edit, stretch)]


def _landing(draft: Draft, landing: SetLanding) -> LandingEdit:
    for time in (landing.near, landing.heel_strike, landing.toe_off):
        if time is not None and abs(draft.times - time).min() > LANDING_REACH_S:
            raise InputError(f"track {landing.track} has no frame at {time:g} s; {_extent(draft)}")
    return LandingEdit(landing.side, landing.near, landing.heel_strike, landing.toe_off)


def _joined(drafts: Sequence[Draft]) -> Draft:
    """Where two share a frame, that of the one listed first counts."""
    frames = np.concatenate([draft.frames for draft in drafts])
    times, first, counts = np.unique(frames["time"], return_index=True, return_counts=True)
    shared = times[counts > 1]
    overlap_s = sum(gap for a, b in pairwise(shared) if (gap := b - a) < MAX_OVERLAP_S)
    if overlap_s > MAX_OVERLAP_S:
        raise InputError(
            f"these tracks are in view together from {shared[0]:.2f} to {shared[-1]:.2f} s, so "
            "they are different people; if not, first drop that stretch from one"
        )
    landings = sorted((each for draft in drafts for each in draft.landings), key=lambda e: e[0])
    entries = [entry for draft in drafts for entry in draft.entries]
    return replace(drafts[0], frames=frames[first], landings=landings, entries=entries)
