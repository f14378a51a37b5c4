"""TRC markers and MOT joint angles, for OpenSim, Sports2D and Pose2Sim."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from shapewalk.errors import InputError
from shapewalk.io.export.coordinates import coordinates
from shapewalk.io.export.markers import markers_in_picture, markers_in_space, resampled
from shapewalk.io.export.selection import Selection


def write_trc(selection: Selection, path: Path) -> None:
    track = selection.one_track("trc")
    gait, rate = selection.results.gait_of(track), selection.rate
    in_metres = gait.length_unit == "m"
    markers = (
        markers_in_space(gait.motion, rate) if in_metres else markers_in_picture(track.paths, rate)
    )
    count, names = len(markers.times), markers.names
    about = {
        "DataRate": rate,
        "CameraRate": rate,
        "NumFrames": count,
        "NumMarkers": len(names),
        "Units": "m" if in_metres else "px",
        "OrigDataRate": rate,
        "OrigDataStartFrame": 1,
        "OrigNumFrames": count,
    }
    header: list[list[object]] = [
        ["PathFileType", 4, "(X/Y/Z)", f"{selection.name}.trc"],
        [*about],
        [*about.values()],
        # Pose2Sim adds its own markers where it finds three tabs at the end of this line.
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", "")), ""],
        ["", "", *(f"{axis}{n + 1}" for n in range(len(names)) for axis in "XYZ")],
    ]
    rows = np.column_stack([markers.times, markers.points.reshape(count, -1)])
    _write_lines(path, header, ([n, *_cells(row)] for n, row in enumerate(rows, 1)))


def write_mot(selection: Selection, path: Path) -> None:
    track = selection.one_track("mot")
    gait = selection.results.gait_of(track)
    columns = coordinates(gait)
    knees = [name for name in columns if name.startswith("knee")]
    if all(np.isnan(columns[name]).all() for name in knees):
        why = gait.angle_rows[len(gait.angle_rows) // 2]["reason"]
        raise InputError(f"Track {track.number} has no leg angles to export: {why}.")
    if selection.gait2392:
        columns |= {name: -columns[name] for name in knees}
    times, rows = resampled(gait.motion.times, np.column_stack([*columns.values()]), selection.rate)
    header = ["Coordinates", "version=1", f"nRows={len(rows)}", f"nColumns={len(columns) + 1}"]
    header += ["inDegrees=yes", "endheader"]
    lines = [*([line] for line in header), ["time", *columns]]
    _write_lines(path, lines, map(_cells, np.column_stack([times, rows])))


def _cells(row: np.ndarray) -> list[str]:
    return [f"{value:.6f}".replace("nan", "NaN") for value in row.tolist()]


def _write_lines(path: Path, *blocks: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(map(str, line)) + "\n" for block in blocks for line in block)
