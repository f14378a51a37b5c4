"""What the page is told about a clip, as values for JSON in which NaN becomes null."""

from typing import Any

import numpy as np

from shapewalk.body.anatomy import JOINTS, SIDES
from shapewalk.gait import Gait
from shapewalk.gait.tables import SEPARATOR, WHOLE_WALK, Row, worded
from shapewalk.io.corrections import as_entry
from shapewalk.io.record import damage_notes
from shapewalk.io.results import Results
from shapewalk.measuring.corrections import SetDistance
from shapewalk.measuring.measurement import Measurement
from shapewalk.measuring.sides import renamed
from shapewalk.measuring.subject import presence
from shapewalk.tracks import Track
from shapewalk.view.wording import MEASURES
from shapewalk.workflows.review.doubts import doubts_of
from shapewalk.workflows.review.film import Film

CURVES = ("hip", "knee", "ankle")
LANDING_S = 0.15  # A foot is in the air this long before it lands, and down this long after.


def clip_view(
    found: Results, measurement: Measurement, film: Film | None, wanted: int | None
) -> dict[str, Any]:
    """Everyone in brief, and one in full: the track `wanted`, or else the likeliest subject."""
    tracks, gaits, subject = measurement.tracks, measurement.gaits, measurement.subject
    order = sorted(tracks, key=lambda number: (number != subject, -presence(tracks[number])))
    shown = wanted if wanted is not None and wanted in tracks else next(iter(order), None)
    quality, causes = measurement.verdict
    marked = [(*c.marks, c.metres) for c in measurement.corrections if isinstance(c, SetDistance)]
    unfinished = [] if found.run["finished"] else [f"Unfinished: {found.run.get('problem')}"]
    return {
        "quality": quality,
        "causes": causes,
        "notes": [*unfinished, *damage_notes(found.run), *measurement.notes],
        "subject": subject,
        "entries": [*map(as_entry, measurement.corrections)],
        "corrections": [*map(str, measurement.corrections)],
        "distance": marked[-1] if marked else found.setup.distance,
        "has_pictures": film is not None,
        "window": film.window if film else (0, 0, *found.size),
        "times": _rounded(film.times if film else _even_times(found), 4),
        "joint_names": JOINTS,
        "people": [_person(tracks[number], gaits[number]) for number in order],
        "track": None if shown is None else _in_full(tracks[shown], gaits[shown]),
    }


def _even_times(found: Results) -> np.ndarray:
    """The frames of the tracks, and others at the usual rate in the gaps between."""
    if not found.tracks:
        return np.zeros(1)
    frames = np.concatenate([track.paths.frames for track in found.tracks])
    times = np.concatenate([track.paths.times for track in found.tracks])
    frames, first = np.unique(frames, return_index=True)
    return np.interp(np.arange(frames[0], frames[-1] + 1), frames, times[first])


def _person(track: Track, gait: Gait) -> dict[str, Any]:
    joints = track.paths.positions
    corners = np.hstack([np.fmin.reduce(joints, axis=1), np.fmax.reduce(joints, axis=1)])
    return {
        "number": track.number,
        "steps": len(gait.steps),
        "times": _rounded(track.paths.times, 4),
        "corners": _rounded(corners, 0),
    }


def _in_full(track: Track, gait: Gait) -> dict[str, Any]:
    paths, motion = renamed(track.paths, gait.motion.exchanged), gait.motion
    moves = not np.allclose(paths.to_still, np.eye(3))
    return {
        "number": track.number,
        "times": _rounded(paths.times, 4),
        "joints": _rounded(paths.positions, 1),
        "to_still": _rounded(paths.to_still, 9) if moves else None,
        "motion": {"times": _rounded(motion.times, 4), "joints": _rounded(motion.joints, 3)},
        "curves": _curves(gait),
        "steps": [_with_foot(step, gait) for step in gait.steps],
        "means": _means(gait),
        "reason": worded(
            why for row in gait.summary for why in row["reason"].split(SEPARATOR) if why
        ),
        "unit": gait.length_unit,
        "notes": gait.notes,
        "doubts": [doubt._asdict() for doubt in doubts_of(gait)],
    }


def _with_foot(step: Row, gait: Gait) -> Row:
    """Where the table leaves the side empty, the foot that comes down, marked as a guess."""
    times, contacts = gait.motion.times, gait.motion.contacts
    rows = times.searchsorted(step["heel_strike"] + np.array([-LANDING_S, LANDING_S]))
    before, after = contacts[rows.clip(max=len(times) - 1)]
    return {
        **step,
        "side": step["side"] or SIDES[np.argmax(after - before)],
        "guess": not step["side"],
    }


def _curves(gait: Gait) -> dict[str, dict[str, np.ndarray]]:
    """For each angle and side, rows of time, degrees and their standard deviation."""
    columns = ["time", *(name + suffix for name in CURVES for suffix in ("", "_sd"))]
    rows: dict[str, list[list[float | None]]] = {side: [] for side in SIDES}
    for row in gait.angle_rows:
        rows[row["side"]].append([row[column] for column in columns])
    tables = {side: np.array(own, float).reshape(-1, len(columns)) for side, own in rows.items()}
    return {
        name: {side: _rounded(t[:, [0, 2 * at + 1, 2 * at + 2]], 4) for side, t in tables.items()}
        for at, name in enumerate(CURVES)
    }


def _means(gait: Gait) -> list[dict[str, Any]]:
    """Each mean's label and unit, and its value and error for each side, or once for both."""
    lines = []
    for name, (label, unit, decimals) in MEASURES.items():
        rows = gait.summary[:1] if name in WHOLE_WALK else gait.summary
        cells = [(row[name], row[f"{name}_se"]) for row in rows]
        unit = unit.format(gait.length_unit)
        lines.append({"label": label, "unit": unit, "decimals": decimals, "cells": cells})
    return lines


def _rounded(values: np.ndarray, decimals: int) -> np.ndarray:
    return np.ascontiguousarray(values, float).round(decimals)
