"""Dresses a figure in the clothes, skin and face of someone photographed from the front."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from shapewalk.body.anatomy import JOINT_INDEX, SIDES
from shapewalk.body.fabric import TEXELS
from shapewalk.body.figure import Figure
from shapewalk.body.motion import middle, unit
from shapewalk.workflows.train_network.photographs import Photograph

Outfit = Mapping[str, np.ndarray]  # A texture for each shape of tube
FRONT_DEG, FRONT_TOLERANCE_DEG = 270, 30
# Each shape's stretch of its bone in the photograph, as shares of it, and its radius in heights.
_STRETCHES = {
    "torso": ("pelvis", "neck", -0.2, 1.05, 0.075),
    "neck": ("neck", "head", -0.1, 0.5, 0.025),
    "head": ("chin", "crown", 0, 1, 0.043),
    "upper_arm": ("shoulder", "elbow", -0.05, 1.1, 0.02),
    "forearm": ("elbow", "wrist", -0.1, 1, 0.016),
    "hand": ("elbow", "wrist", 1, 1.3, 0.01),
    "thigh": ("hip", "knee", -0.16, 1.1, 0.035),
    "shank": ("knee", "ankle", -0.1, 1.05, 0.02),
    "foot": ("ankle", "toe", 0.1, 1, 0.016),
    "skirt": ("pelvis", "knees", -0.3, 0.8, 0.08),
}
_ANGLES = (np.arange(TEXELS) + 0.5) / TEXELS * 2 * np.pi
_BEHIND = np.cos(_ANGLES) < -0.1


def outfit_of(photograph: Photograph, rng: np.random.Generator) -> Outfit | None:
    """None, unless the whole person is labelled and faces the camera."""
    joints, height = photograph.joints, photograph.box[3]
    turned_deg = abs(photograph.heading - FRONT_DEG)
    if photograph.mask is None or np.isnan(joints).any() or turned_deg > FRONT_TOLERANCE_DEG:
        return None
    side = SIDES[rng.integers(2)]
    at = {name.removeprefix(f"{side}_"): joints[n] for name, n in JOINT_INDEX.items()}
    up = unit(at["head"] - at["neck"]) * height
    at |= {"pelvis": middle(joints, "hip"), "knees": middle(joints, "knee")}
    at |= {"chin": at["head"] - 0.065 * up, "crown": at["head"] + 0.075 * up}
    image, outfit = _spread(photograph.image, photograph.mask), {}
    for shape, (start, end, first, last, radius) in _STRETCHES.items():
        along, across = np.linspace(first, last, TEXELS)[:, None], np.sin(_ANGLES)
        if shape == "torso":  # The back has no neckline and no buttons.
            along = np.where(_BEHIND, np.minimum(along, 0.75 + 0.1 * along), along)
            across = np.where(_BEHIND, np.sign(across) * (0.5 + abs(across) / 2), across)
        elif shape in ("head", "neck"):  # Hair covers the back of the head.
            hair = _BEHIND & (along > rng.uniform(-0.3, 0.3)) & (shape == "head")
            along = np.where(hair, 0.86 + 0.1 * along, along)
        bone = at[end] - at[start]
        normal = unit(bone[::-1] * (1, -1)) * radius * height
        places = at[start] + along[..., None] * bone + across[..., None] * normal
        texture = cv2.remap(image, places.astype(np.float32), None, cv2.INTER_LINEAR, None, 1)
        outfit[shape] = texture / np.float32(235)
    return outfit


def dressed(figure: Figure, outfit: Outfit, shapes: set[str]) -> Figure:
    """The figure with these shapes of tube in the outfit's textures."""
    tubes = (
        replace(tube, texture=outfit[tube.shape]) if tube.shape in shapes else tube
        for tube in figure.tubes
    )
    return replace(figure, tubes=tuple(tubes))


def _spread(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The image, with the nearest colour from well inside the mask in place of the background."""
    inside = cv2.erode(mask, np.ones((3, 3), np.uint8)) > 0
    nearest = cv2.distanceTransformWithLabels(
        (~inside).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    return image[inside][nearest - 1]
