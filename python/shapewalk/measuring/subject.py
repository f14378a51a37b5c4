"""Who a clip is about."""

from collections.abc import Callable, Sequence

import numpy as np

from shapewalk.errors import InputError
from shapewalk.tracks import Track

# How many times anyone else's presence the subject's must be: as if the other stood twice as far.
DOMINANCE = 4.0
POINT_REACH_S, POINT_REACH_HEIGHTS = 0.5, 0.25  # How far `--at` may miss a person's box.


def subject_of(
    tracks: Sequence[Track], picked: int | None, takes_steps: Callable[[Track], bool]
) -> int | None:
    """The number of the person whom the user picked, or on whom the camera plainly is. Else None.

    The picture decides, not who has the better steps: a patient may have none while a passer-by
    has many. Nor is someone without steps the subject while another walks, for that may be a
    helper who stands near the camera.
    """
    if picked is not None:
        return picked if any(track.number == picked for track in tracks) else None
    if len(tracks) < 2:
        return tracks[0].number if tracks else None
    first, *others = sorted(tracks, key=presence, reverse=True)
    if presence(first) <= DOMINANCE * presence(others[0]):
        return None
    return first.number if takes_steps(first) or not any(map(takes_steps, others)) else None


def presence(track: Track) -> float:
    """How much of the clip a person fills: their usual height in pixels, squared, times frames."""
    rows = track.paths.positions[..., 1]
    heights = np.nan_to_num(np.fmax.reduce(rows, axis=1) - np.fmin.reduce(rows, axis=1))
    return float(np.median(heights) ** 2 * len(heights))


def person_at(tracks: Sequence[Track], x: float, y: float, time: float) -> int:
    """The number of the track at this pixel and time. Of two, that with the nearer middle."""
    candidates = []
    for track in tracks:
        row = int(abs(track.paths.times - time).argmin())
        late_s, body = abs(track.paths.times[row] - time), track.bodies[row]
        if late_s <= POINT_REACH_S and body.parts:
            left, top, width, height = body.box
            off = abs(np.array([x - left - width / 2, y - top - height / 2]))
            outside = np.hypot(*np.maximum(off - (width / 2, height / 2), 0)) / height
            if outside <= POINT_REACH_HEIGHTS:
                miss = outside / POINT_REACH_HEIGHTS + late_s / POINT_REACH_S
                candidates.append((miss + np.hypot(*off) / height, track.number))
    if not candidates:
        raise InputError(
            f"Nobody was tracked at the point given with --at, pixel {x:g}, {y:g}; it counts from "
            "the picture's top left, at a time when the person is in view."
        )
    return min(candidates)[1]
