"""C3D markers and gait events, for Mokka, Visual3D and ezc3d."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapewalk.errors import InputError
from shapewalk.io.export.markers import Markers, markers_in_space
from shapewalk.io.export.selection import Selection

# The format counts events in a byte, and some readers count frames in a signed 16-bit word.
MAX_EVENTS, MAX_FRAME = 255, 2**15 - 1
# A column of `steps.csv`, with the label and icon that laboratory software knows it by.
EVENT_KINDS = {"heel_strike": ("Foot Strike", 1), "toe_off": ("Foot Off", 2)}


class Event(NamedTuple):
    time: float
    context: str
    label: str
    icon: int


def write_c3d(selection: Selection, path: Path) -> None:
    """A walk that is too long for one file goes on in `NAME-2.c3d`, and so on."""
    track = selection.one_track("c3d")
    gait = selection.results.gait_of(track)
    if gait.length_unit != "m":
        raise InputError(
            f"A c3d file needs real lengths, and track {track.number} has no scale; first run "
            f"shapewalk measure {selection.results.folder} --height METRES."
        )
    markers = markers_in_space(gait.motion, selection.rate)
    events = sorted(
        Event(step[column], (step["side"] or "general").capitalize(), *kind)
        for step in gait.steps
        for column, kind in EVENT_KINDS.items()
        if step[column] is not None and markers.times[0] <= step[column] <= markers.times[-1]
    )
    frames = np.searchsorted(markers.times, [event.time for event in events], "right") - 1
    for number, span in enumerate(_spans(len(markers.times), frames), 1):
        own = events[slice(*np.searchsorted(frames, (span.start, span.stop)))]
        part = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        _write(part, markers, span, own)


def _spans(count: int, event_frames: np.ndarray) -> Iterator[slice]:
    start = 0
    while start < count:
        first_left_out = np.searchsorted(event_frames, start) + MAX_EVENTS
        end = min(count, start + MAX_FRAME, *event_frames[first_left_out:][:1].tolist())
        yield slice(start, end := max(end, start + 1))
        start = end


def _write(path: Path, markers: Markers, span: slice, events: Sequence[Event]) -> None:
    try:
        import ezc3d
    except ImportError as error:
        raise InputError('The c3d format needs: pip install "shapewalk[c3d]"') from error

    points, start_s = 1000 * markers.points[span].T, markers.times[span.start]
    first = round(start_s * markers.rate)
    first = first if 0 <= first <= MAX_FRAME - points.shape[2] else 0
    file = ezc3d.c3d()
    file["header"]["points"]["first_frame"] = first
    about = {"RATE": [markers.rate], "LABELS": markers.names, "UNITS": ["mm"]}
    for name, value in (about | {"X_SCREEN": ["+X"], "Y_SCREEN": ["+Y"]}).items():
        file.add_parameter("POINT", name, value)
    file["data"]["points"] = points
    file["data"]["meta_points"]["residuals"] = np.where(np.isnan(points[:1]), -1.0, 0.0)
    for time, context, label, icon in events:
        seconds = time - start_s + first / markers.rate
        file.add_event([0, seconds], context=context, label=label, icon_id=icon)
    # ezc3d would add its suffix to any other name.
    written = path.with_name(f"{path.name}.c3d")
    file.write(str(written))
    written.replace(path)
