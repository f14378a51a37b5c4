"""Whether corrections that were made on one run's tracks still fit those of the next."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from shapewalk.body.anatomy import JOINTS, LEG, OTHER_HALF
from shapewalk.measuring.applying import LANDING_REACH_S
from shapewalk.measuring.corrections import (
    ConfirmSides,
    Correction,
    CorrectionError,
    SetDistance,
    SetLanding,
    SwapSides,
    tracks_named,
)
from shapewalk.measuring.sides import renamed
from shapewalk.results import JointPaths
from shapewalk.tracks import Track

SAME_PERSON_HEIGHTS = 0.15  # Between two runs' joints. The next person is a body's width away.
PLAINLY_NEARER = 0.5  # A frame's sides have changed if exchanging them more than halves the gap.
MAX_CHANGED_SHARE = 0.25  # Of frames. Legs that are side by side, in about half, can't show it.
SAME_TIME_S = 0.02
_LEGS = [name.endswith(LEG[1:]) for name in JOINTS]


def check_fit(
    corrections: Sequence[Correction], earlier: Sequence[Track], now: Sequence[Track]
) -> None:
    """Raise a `CorrectionError` if a number now means someone else, or their sides have changed."""
    named = {number for correction in corrections for number in tracks_named(correction)}
    before, after = (
        {t.number: renamed(t.paths, t.motion.exchanged) for t in run if t.number in named}
        for run in (earlier, now)
    )
    for entry, correction in enumerate(corrections, 1):
        for number in before.keys() & after.keys() & {*tracks_named(correction)}:
            if why := _change(correction, before[number], after[number]):
                raise CorrectionError(entry, correction.do, f"track {number} {why} in this run")


def check_marks(
    corrections: Sequence[Correction],
    earlier: Mapping[str, Any],
    options: Mapping[str, Any],
    now: Sequence[Track],
) -> None:
    """Raise a `CorrectionError` if marks on the floor were made in another first frame.

    `earlier` and `options` are the two runs' options. A fixed camera's frames are all alike.
    """
    moves = any(not np.allclose(track.paths.to_still, np.eye(3)) for track in now)
    names = ("rotate", "mirror", *["start"] * moves)
    changed = [name for name in names if (earlier.get(name) or 0) != (options.get(name) or 0)]
    for entry, correction in enumerate(corrections, 1):
        if changed and isinstance(correction, SetDistance):
            why = f"the marks were made with another --{changed[0]}"
            raise CorrectionError(entry, correction.do, why)


def _change(correction: Correction, before: JointPaths, after: JointPaths) -> str | None:
    _, old, new = np.intersect1d(before.frames, after.frames, return_indices=True)
    was, now, times = before.positions[old], after.positions[new], before.times[old]
    if not len(old):
        return "is someone else"
    if abs(times - after.times[new]).max() > SAME_TIME_S:
        return "has other times"
    as_named, exchanged = _gap(was, now), _gap(was, now[:, OTHER_HALF])
    heights = np.fmax.reduce(was[..., 1], axis=1) - np.fmin.reduce(was[..., 1], axis=1)
    if np.mean(np.fmin(as_named, exchanged) > SAME_PERSON_HEIGHTS * heights) > MAX_CHANGED_SHARE:
        return "is someone else, or somewhere else,"
    match correction:
        case SwapSides(start=start, end=end) | ConfirmSides(start=start, end=end):
            within = (times >= (start or 0)) & (times <= (np.inf if end is None else end))
        case SetLanding(near=near, heel_strike=heel_strike):
            within = abs(times - (heel_strike or near or 0)) < LANDING_REACH_S
        case _:
            return None
    changed = (exchanged < PLAINLY_NEARER * as_named)[within]
    return "has other sides" if changed.sum() > MAX_CHANGED_SHARE * len(changed) else None


def _gap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each frame's mean distance between the legs' joints that both runs saw."""
    distances = np.linalg.norm(first - second, axis=-1)[:, _LEGS]
    return np.nansum(distances, axis=1) / np.maximum(np.isfinite(distances).sum(axis=1), 1)
