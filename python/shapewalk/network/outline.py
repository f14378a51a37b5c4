"""The last refinement: part polygons whose union follows the person's edges, at any heading."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from shapewalk import _core
from shapewalk.body.anatomy import (
    PART_NAMES,
    PARTS,
    VIEW_JOINT_INDEX,
    VIEW_JOINTS,
)
from shapewalk.network.part_maps import PartMaps
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Plate, crop


class Matting(NamedTuple):
    """How far colours may overrule the network near its boundary."""

    radius: int = 2  # Pixels; wider windows mix the colours of different clothes.
    sure: float = 1.5  # Log odds from which a pixel is an example of its side
    local_gain: float = 1.0  # Log odds at most, from the background beside a pixel
    plate_gain: float = 3.0  # And from the background behind it
    noise: float = 1000.0  # A squared colour distance that compression alone can make


MATTING = Matting()
TALLEST_PX = 280  # A taller person is reduced to this: the network's boundary is no finer.
TALLEST_MASK_PX = 1000  # A mask's own boundary is kept up to this height.
MARGIN = 0.06  # Around the network's box, in heights
BONE_PULL = 25.0  # Logits lost for a height's distance from a part's bone
LEAST_FAR_ARM = 0.0008  # The area, in squared heights, at which a part of the far arm shows
LEAST_INSIDE = 0.5  # A hidden part with less of its core in the foreground is drawn whole.
HAND = 0.62  # How far the forearm's bone goes on past the wrist, in forearms
# The radius, in heights, that each part has on any adult; it keeps this where it is covered.
CORE_RADII = {
    "head": 0.02,
    "torso": 0.05,
    "upper_arm": 0.022,
    "forearm": 0.016,
    "thigh": 0.034,
    "shank": 0.02,
    "foot": 0.012,
}

_IS_FAR_ARM = np.array([name.startswith("far_") and name.endswith("arm") for name in PART_NAMES])
_PART_ENDS = np.array([(VIEW_JOINT_INDEX[p.start], VIEW_JOINT_INDEX[p.end]) for p in PARTS])
_RADII = np.array([CORE_RADII[n.removeprefix("near_").removeprefix("far_")] for n in PART_NAMES])


def _bone_weights() -> np.ndarray:
    """Each bone's two ends as weights of the joints, `(2 * parts, joints)`."""
    joint = dict(zip(VIEW_JOINT_INDEX, np.eye(len(VIEW_JOINTS)), strict=True))
    ends = {part.name: (joint[part.start], joint[part.end]) for part in PARTS}
    neck, pelvis = joint["neck"], (joint["near_hip"] + joint["far_hip"]) / 2
    ends["torso"] = (0.8 * neck + 0.2 * pelvis, 0.05 * neck + 0.95 * pelvis)
    for depth in ("near", "far"):
        elbow, wrist = ends[f"{depth}_forearm"]
        ends[f"{depth}_forearm"] = (elbow, wrist + HAND * (wrist - elbow))
        ankle = joint[f"{depth}_ankle"]  # Heel and toe lie on the sole, and a bone lies inside.
        heel, toe = ends[f"{depth}_foot"]
        ends[f"{depth}_foot"] = (0.5 * heel + 0.5 * ankle, 0.8 * toe + 0.2 * ankle)
    return np.concatenate(list(ends.values()))


_BONE_WEIGHTS = _bone_weights()


def outline(
    frame: Frame,
    plate: Plate | None,
    maps: PartMaps,
    *,
    mask: np.ndarray | None = None,
) -> dict[str, np.ndarray]:
    """Each part's `(n, 2)` polygon in the displayed picture, by name.

    The far arm is there only where it shows. A part that something else hides keeps a plain shape
    along its bone. A `uint8` `mask` of 0 and 255, the size of the frame, replaces the network's
    foreground, and then no part leaves it. The result may be empty if there is no foreground.
    """
    height = maps.box[3]
    step = max(height / (TALLEST_PX if mask is None else TALLEST_MASK_PX), 1)
    origin, size = _window(maps, step, mask)
    if mask is None:
        field = _sharp_foreground(frame.image, plate, maps, origin, step, size)
    else:
        field = crop(mask, origin, step, size) - np.float32(127.5)

    bones = np.empty((len(PARTS), 7), np.float32)
    bones[:, :4] = ((_BONE_WEIGHTS @ maps.joints - origin) / step).reshape(-1, 4)
    bones[:, 4] = np.maximum(_RADII * (height / step), 1)
    bones[:, 5] = _IS_FAR_ARM * (LEAST_FAR_ARM * (height / step) ** 2)
    bones[:, 6] = LEAST_INSIDE * (maps.seen[_PART_ENDS].min(axis=1) < 0.5) if mask is None else 0
    cell = 2 * maps.step
    x, y = (origin - maps.origin - maps.step / 2) / cell
    points, ends = _core.contour.part_polygons(
        field, maps.parts, x, y, step / cell, BONE_PULL * step / height, bones
    )
    return named_polygons(PART_NAMES, frame.displayed(points * step + origin), ends)


def named_polygons(
    names: Sequence[str], points: np.ndarray, ends: Sequence[int]
) -> dict[str, np.ndarray]:
    """The polygons that lie one after another in `points`, but for the empty ones."""
    spans = zip(names, (0, *ends), ends, strict=False)
    return {name: points[start:end] for name, start, end in spans if start < end}


def _window(
    maps: PartMaps, step: float, mask: np.ndarray | None
) -> tuple[np.ndarray, tuple[int, int]]:
    """Where to work. It starts on a whole pixel, so that a piece at full size is not blurred."""
    x, y, width, height = maps.box if mask is None else cv2.boundingRect(mask)
    margin = MARGIN * height + 2 * step
    size = (int((width + 2 * margin) / step) + 1, int((height + 2 * margin) / step) + 1)
    return np.floor([x - margin, y - margin]), size


def _sharp_foreground(
    image: np.ndarray,
    plate: Plate | None,
    maps: PartMaps,
    origin: np.ndarray,
    step: float,
    size: tuple[int, int],
) -> np.ndarray:
    (x, y), scale = (origin - maps.origin) / maps.step, step / maps.step
    log_odds = cv2.warpAffine(
        maps.foreground,
        np.array([[scale, 0, x], [0, scale, y]]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderValue=-20,
    )
    behind = None if plate is None else plate.piece(origin, step, size)
    piece = crop(image, origin, step, size)
    return _core.contour.sharpen_foreground(log_odds, piece, behind, *MATTING)
