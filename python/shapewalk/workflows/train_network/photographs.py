"""Labelled photographs of people: a folder with `crops/`, `joints.csv` and perhaps `masks/`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from shapewalk.body.anatomy import JOINT_INDEX, JOINTS, SIDES
from shapewalk.body.motion import both, middle
from shapewalk.errors import InputError
from shapewalk.io.images import read_image, read_labels
from shapewalk.io.tables import read_table
from shapewalk.results import Box

LEAST_PROBABILITY = 0.35  # Of a model-labelled joint
NECK_RISE = 0.08  # Above the shoulders, in trunks
SQUARE_WIDTH = 0.42  # In trunks, the mean of shoulders' and hips' widths seen from the front


@dataclass(frozen=True, eq=False, kw_only=True)
class Photograph:
    image: np.ndarray
    mask: np.ndarray | None
    box: Box
    joints: np.ndarray  # In the order of JOINTS; NaN where not labelled
    seen: np.ndarray  # 1, or NaN where something may hide the joint
    heading: float  # Roughly, from the joints


def read_photographs(folder: Path) -> Iterator[Photograph]:
    table = folder / "joints.csv"
    try:
        for row in read_table(table):
            if row.get("all_on_mask") != "0":
                yield from _photograph(folder, row)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Can't read {table}: {error.strerror}.") from error
    except KeyError as error:
        raise InputError(f"{table} lacks the column {error}.") from error
    except (TypeError, ValueError) as error:
        raise InputError(f"{table} has a cell that is not a number: {error}.") from error


def _photograph(folder: Path, row: Mapping[str, str]) -> Iterator[Photograph]:
    """Nothing, if the trunk is not labelled."""
    points = np.array([_point(row, name.replace("_toe", "_foot_index")) for name in JOINTS])
    joints, seen = points[:, :2], points[:, 2]
    shoulders, hips = middle(joints, "shoulder"), middle(joints, "hip")
    if not np.linalg.norm(shoulders - hips) > 0:
        return
    ears, nose = np.array([_point(row, f"{side}_ear")[:2] for side in SIDES]), _point(row, "nose")
    ears = ears[np.isfinite(ears[:, 0])]
    head = ears.mean(axis=0) if len(ears) else np.full(2, np.nan)
    if len(ears) == 1 and np.isfinite(nose[0]):
        head = 0.75 * head + 0.25 * np.array(nose[:2])
    for name, point in ("head", head), ("neck", shoulders + NECK_RISE * (shoulders - hips)):
        joints[JOINT_INDEX[name]], seen[JOINT_INDEX[name]] = point, 1
    mask, path = None, folder / "masks" / f"{row['name']}.png"
    if path.exists():  # Garments are labelled one by one, with seams between them.
        mask = (read_labels(path) > 0) * np.uint8(255)
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8))
    x, y, width, height = (float(row[name]) for name in ("x", "y", "width", "height"))
    yield Photograph(
        image=read_image(folder / "crops" / f"{row['name']}.jpg"),
        mask=mask,
        box=(x, y, width, height) if mask is None else cv2.boundingRect(mask),
        joints=joints,
        seen=seen,
        heading=_heading(joints, nose[0] - head[0]),
    )


def _point(row: Mapping[str, str], name: str) -> tuple[float, float, float]:
    """x, y and `seen`. COCO's `_v` is 1 for a hidden joint; `_p` is a model's confidence."""
    probability = float(row.get(f"{name}_p") or 1)
    if not row.get(f"{name}_x") or probability < LEAST_PROBABILITY:
        return np.nan, np.nan, np.nan
    clear = row.get(f"{name}_v") != "1" and probability > 0.8
    return float(row[f"{name}_x"]), float(row[f"{name}_y"]), 1 if clear else np.nan


def _heading(joints: np.ndarray, nose_ahead: float) -> float:
    """The trunk's width gives the sine. Nose, toes and bent knees give the cosine's sign."""
    trunk = np.linalg.norm(middle(joints, "shoulder") - middle(joints, "hip"))
    width = np.diff(both(joints, "shoulder") + both(joints, "hip"), axis=0)[0, 0] / 2
    sin = np.clip(width / trunk / SQUARE_WIDTH, -1, 1)
    x = {name: both(joints, name)[:, 0] for name in ("hip", "knee", "ankle", "heel", "toe")}
    knees_ahead = x["knee"] - (x["hip"] + x["ankle"]) / 2
    ahead = np.nansum([2 * nose_ahead, *(x["toe"] - x["heel"]) / 2, *knees_ahead])
    return float(np.degrees(np.arctan2(sin, np.copysign(np.sqrt(1.001 - sin**2), ahead))) % 360)
