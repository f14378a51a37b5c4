"""TRC markers and MOT joint angles, for OpenSim, Sports2D and Pose2Sim."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from shapewalk.body.anatomy import JOINTS, SIDES
from shapewalk.body.motion import both
from shapewalk.errors import InputError
from shapewalk.gait.angles import leg_angles
from shapewalk.gait.crossings import checked_view
from shapewalk.gait.side_view import SideView
from shapewalk.gait.signals import bridged, filled, mean_seen, smoothed
from shapewalk.gait.tables import ANGLES, Reason
from shapewalk.io.export.selection import Selection

# Sports2D's names in its order, and how far to the side each lies, in heights.
LEG_MARKERS = {"Hip": "hip", "Knee": "knee", "Ankle": "ankle", "BigToe": "toe", "Heel": "heel"}
ARM_MARKERS = {"Shoulder": "shoulder", "Elbow": "elbow", "Wrist": "wrist"}
LEG_ASIDE, ARM_ASIDE = 0.052, 0.11
HEAD_TOP = 0.65  # `Head` is the crown: this share of the neck-to-head bone beyond the head.

MAX_DROP_S = 0.1  # Dropped frames are bridged up to this; longer gaps stay gaps.
FLOOR_SMOOTHING_S = 0.6


def write_trc(selection: Selection, path: Path) -> None:
    track = selection.one_track("trc")
    height = selection.results.height_of(track)
    if height is None:
        names, points, _ = _markers(track.paths.positions)
        points = np.dstack([points, 0 * points[..., 0]])
    else:
        view, _ = checked_view(track.paths)
        if not (usable := view.square & view.sided).any():
            raise _unmeasured(track.number, view)
        facing = np.where(np.cos(view.headings) < 0, -1, 1)
        way = facing[usable][0]
        names, points, aside = _markers(_over_the_ground(view, facing * way))
        points = height * np.dstack([points, aside * (facing * way)[:, None]])
        points[~usable] = np.nan
    points[np.isnan(points).any(axis=2)] = np.nan

    rate = selection.results.fps or 1
    times, rows = _uniform(track.paths.times, points.reshape(len(points), -1), rate)
    about = {"DataRate": rate, "CameraRate": rate, "NumFrames": len(rows)}
    about |= {"NumMarkers": len(names)}
    units = {"Units": "px" if height is None else "m"}
    original = {"OrigDataRate": rate, "OrigDataStartFrame": 1, "OrigNumFrames": len(rows)}
    header: list[list[object]] = [
        ["PathFileType", 4, "(X/Y/Z)", f"{selection.name}.trc"],
        [*about, *units, *original],
        [*about.values(), *units.values(), *original.values()],
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
        ["", "", *(f"{axis}{n + 1}" for n in range(len(names)) for axis in "XYZ")],
    ]
    body = ([n, *_cells(row)] for n, row in enumerate(np.c_[times, rows], 1))
    _write_lines(path, header, body)


def write_mot(selection: Selection, path: Path) -> None:
    track = selection.one_track("mot")
    view, _ = checked_view(track.paths)
    legs = {
        side: dict(zip(ANGLES, leg_angles(view, side).degrees.T, strict=True)) for side in SIDES
    }
    # The pelvis is not seen apart from the trunk. With this tilt the thighs point as filmed.
    tilt = mean_seen(np.array([leg["thigh"] - leg["hip"] for leg in legs.values()]), axis=0)
    columns = {"pelvis_tilt": tilt}
    for side in reversed(SIDES):
        columns[f"hip_flexion_{side[0]}"] = legs[side]["hip"]
        columns[f"knee_angle_{side[0]}"] = legs[side]["knee"] * (-1 if selection.gait2392 else 1)
        columns[f"ankle_angle_{side[0]}"] = legs[side]["ankle"]
    angles = np.column_stack(list(columns.values()))
    if np.isnan(angles).all():
        raise _unmeasured(track.number, view)
    times, rows = _uniform(view.times, angles, selection.results.fps or 1)
    header = ["Coordinates", "version=1", f"nRows={len(rows)}", f"nColumns={len(columns) + 1}"]
    header += ["inDegrees=yes", "endheader"]
    lines = [*([line] for line in header), ["time", *columns]]
    _write_lines(path, lines, map(_cells, np.c_[times, rows]))


def _unmeasured(number: int, view: SideView) -> InputError:
    why = Reason.SIDE_GUESSED if not view.sided.any() else Reason.LEG_HIDDEN
    why = why if view.square.any() else Reason.OBLIQUE
    return InputError(f"Track {number} has nothing to export in this format: {why}.")


def _over_the_ground(view: SideView, facing: np.ndarray) -> np.ndarray:
    """Joints in heights: x from the start of the track, y from the floor."""
    x = np.cumsum(np.diff(view.travel[:, 0], prepend=0) * facing)
    ends = np.hstack([both(view.points, "heel"), both(view.points, "toe")])[..., 1]
    lowest = np.fmin.reduce(ends, axis=1) + view.travel[:, 1]
    floor = filled(view.times, smoothed(view.times, lowest, FLOOR_SMOOTHING_S))
    turned = view.points * np.c_[facing, np.ones(len(facing))][:, None]
    return turned + np.c_[x, view.travel[:, 1] - floor][:, None]


def _markers(joints: np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The markers' names, their `(n, markers, 2)` places, and how far each is to the right."""
    at = dict(zip(JOINTS, joints.swapaxes(0, 1), strict=True))

    def paired(names: dict[str, str], aside: float) -> dict[str, tuple[np.ndarray, float]]:
        return {
            side[0].upper() + marker: (at[f"{side}_{joint}"], sign * aside)
            for side, sign in (("right", 1), ("left", -1))
            for marker, joint in names.items()
        }

    markers = {
        "Hip": (mean_seen(both(joints, "hip"), axis=1), 0.0),
        **paired(LEG_MARKERS, LEG_ASIDE),
        "Neck": (at["neck"], 0.0),
        "Head": (at["head"] + HEAD_TOP * (at["head"] - at["neck"]), 0.0),
        **paired(ARM_MARKERS, ARM_ASIDE),
    }
    places, asides = zip(*markers.values(), strict=True)
    return list(markers), np.stack(places, axis=1), np.array(asides)


def _uniform(times: np.ndarray, values: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Columns resampled at a steady rate. What was unseen in the nearest frame stays unseen."""
    steady = times[0] + np.arange(round((times[-1] - times[0]) * rate) + 1) / rate
    at = np.minimum(steady, times[-1])
    nearest = np.rint(np.interp(at, times, np.arange(len(times)))).astype(int)
    gap_s = max(MAX_DROP_S, 1.5 / rate)
    rows = np.column_stack([bridged(times, column, at, gap_s) for column in values.T])
    # Timestamps are often rounded, so a frame beside a gap may lie just off the grid.
    close = np.abs(times[nearest] - at) < 0.1 / rate
    return steady, np.where(close[:, None] | np.isnan(values[nearest]), values[nearest], rows)


def _cells(row: np.ndarray) -> list[str]:
    return [f"{value:.6f}".replace("nan", "NaN") for value in row.tolist()]


def _write_lines(path: Path, *blocks: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(map(str, line)) + "\n" for block in blocks for line in block)
