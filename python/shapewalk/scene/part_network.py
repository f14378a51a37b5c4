"""A small convolutional network that says where a person's parts and joints are, given a box."""

import os
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from shapewalk import _core
from shapewalk.arguments import Box
from shapewalk.errors import InputError
from shapewalk.models import read_model, shipped
from shapewalk.scene import network_layout as layout
from shapewalk.scene.network_layout import CELL_PX, CROP_SIZE, JOINT_COUNT
from shapewalk.scene.part_maps import PartMaps
from shapewalk.scene.plate import Plate, piece_of

_CENTRE = (np.array(CROP_SIZE) - 1) / 2
_NO_PLATE = np.zeros((*CROP_SIZE[::-1], 4), np.uint8)
_COLUMNS, _ROWS = layout.CROP_WIDTH // CELL_PX, layout.CROP_HEIGHT // CELL_PX
_EACH_JOINT = np.arange(JOINT_COUNT)[:, None]
_CELLS = np.mgrid[:_ROWS, :_COLUMNS][::-1].reshape(2, -1).T  # x and y
# The 3 × 3 cells around each cell, moved inwards at the border.
_AROUND = (np.clip(_CELLS, 1, (_COLUMNS - 2, _ROWS - 2)) @ (1, _COLUMNS))[:, None] + (
    np.arange(-1, 2)[:, None] * _COLUMNS + np.arange(-1, 2)
).ravel()
_OFFSET_CHANNELS = JOINT_COUNT + 4 * _EACH_JOINT[..., None] + np.arange(4)
HEAD_RADIUS = 0.062  # Of a person's height: from the joint `head` to the crown.


class PartNetwork:
    """Any number of threads may share one."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        arrays, names = read_model(path, "network"), ["input", *layout.LAYERS]
        layers = [
            (
                names.index(layer.source),
                names.index(layer.onto) if layer.onto else -1,
                layer.stride,
                layer.rectified,
                arrays[f"{name}_weights"],
                arrays[f"{name}_bias"],
            )
            for name, layer in layout.LAYERS.items()
        ]
        try:
            self._network = _core.network.Network((*CROP_SIZE[::-1], layout.INPUTS), layers)
        except (TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged: its layers do not fit together.") from error
        self._heads = [names.index(head) for head in layout.HEADS]

    def read(
        self,
        image: np.ndarray,
        box: Box,
        plate: Plate | np.ndarray | None = None,
        *,
        mirrored: bool = False,
    ) -> PartMaps:
        """Look at the person in the middle of `box`, whose height may be off by a fifth.

        `image` is BGR, and so is `plate` if it is a picture of the empty scene. With `mirrored` the
        network sees the mirror image: the answer means the same, and its errors differ.
        """
        x, y, width, height = box
        step = height / layout.PERSON_PX
        origin = np.array([x + (width - 1) / 2, y + (height - 1) / 2]) - step * _CENTRE
        if isinstance(plate, np.ndarray):
            plate = Plate.of(plate)
        behind = _NO_PLATE if plate is None else plate.piece(origin, step, CROP_SIZE)
        crop = piece_of(image, origin, step, CROP_SIZE)
        if mirrored:
            crop, behind = cv2.flip(crop, 1), cv2.flip(behind, 1)
        pixels, cells, whole = self._network.run(layout.network_input(crop, behind), self._heads)

        quarters = pixels[..., :4].reshape(*pixels.shape[:2], 2, 2)
        foreground = quarters.transpose(0, 2, 1, 3).reshape(CROP_SIZE[::-1])
        joints, joint_sd = _joints(cells.reshape(_ROWS * _COLUMNS, -1))
        whole = whole.mean(axis=(0, 1), dtype=float)
        near_leg = float(whole[layout.NEAR_LEG]) + _nearness(cells[..., layout.NEARNESS], joints)
        parts = pixels[..., 4:]
        if mirrored:
            foreground, parts = cv2.flip(foreground, 1), parts[:, ::-1]
            joints[:, 0] = layout.CROP_WIDTH - 1 - joints[:, 0]
            whole[[layout.FACING, layout.HEADING.start]] *= -1
        left, top, right, bottom = _extent(foreground, joints).tolist()
        maps = PartMaps(
            origin=origin,
            step=step,
            foreground=foreground,
            parts=parts,
            joints=joints * step + origin,
            joint_sd=joint_sd * step,
            seen=0.5 + 0.5 * np.tanh(whole[layout.SEEN] / 2),
            box=(
                float(left * step + origin[0] + 0.5),
                float(top * step + origin[1] + 0.5),
                (right - left) * step,
                (bottom - top) * step,
            ),
            person=float(whole[layout.PERSON]),
            near_leg=near_leg,
            heading=float(np.degrees(np.arctan2(*whole[layout.HEADING][::-1])) % 360),
            facing=float(whole[layout.FACING]),
            mirrored=mirrored,
        )
        return _near_leg_first(maps)


@cache
def shipped_network() -> PartNetwork:
    return PartNetwork(shipped("network"))


def read_parts(
    image: np.ndarray,
    box: Box,
    plate: Plate | np.ndarray | None = None,
    *,
    mirrored: bool = False,
) -> PartMaps:
    """`PartNetwork.read`, with the shipped weights."""
    return shipped_network().read(image, box, plate, mirrored=mirrored)


def read_again_mirrored(image: np.ndarray, maps: PartMaps, plate: Plate | None) -> PartMaps:
    """The mean of a reading and of another of the same crop, seen the other way round."""
    x, y = maps.origin + maps.step * _CENTRE + 0.5
    height = maps.step * layout.PERSON_PX
    other = read_parts(image, (x, y - height / 2, 0, height), plate, mirrored=not maps.mirrored)
    crossed = abs(maps.joints - other.joints[layout.JOINTS_EXCHANGED]).sum()
    if crossed < abs(maps.joints - other.joints).sum():
        other = _legs_exchanged(other)
    # Two readings of a joint may be on different limbs, so the surer counts for much more.
    weights = np.array([maps.joint_sd, other.joint_sd]).prod(axis=2, keepdims=True) ** -2.0
    share, gap = weights[1] / weights.sum(axis=0), other.joints - maps.joints
    variance = (1 - share) * maps.joint_sd**2 + share * other.joint_sd**2
    return _near_leg_first(
        replace(
            maps,
            foreground=(maps.foreground + other.foreground) / 2,
            parts=(maps.parts + other.parts) / 2,
            joints=maps.joints + share * gap,
            joint_sd=np.sqrt(variance + share * (1 - share) * gap**2),
            near_leg=(maps.near_leg + other.near_leg) / 2,
        )
    )


def _near_leg_first(maps: PartMaps) -> PartMaps:
    return maps if maps.near_leg >= 0 else _legs_exchanged(maps)


def _legs_exchanged(maps: PartMaps) -> PartMaps:
    order = layout.JOINTS_EXCHANGED
    return replace(
        maps,
        parts=maps.parts.take(layout.PARTS_EXCHANGED, axis=2),
        joints=maps.joints[order],
        joint_sd=maps.joint_sd[order],
        seen=maps.seen[order],
        near_leg=-maps.near_leg,
    )


def _joints(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each joint's place and spread in the crop, by the votes of the cells round its hottest."""
    heat = np.ascontiguousarray(cells[:, :JOINT_COUNT].T)
    around = _AROUND[heat.argmax(axis=1)]
    heat = np.exp(np.maximum(heat - heat.max(axis=1, keepdims=True), -30))
    said = cells[around[..., None], _OFFSET_CHANNELS]
    votes, variances = _CELLS[around] + said[..., :2], 2 * np.exp(2 * np.clip(said[..., 2:], -4, 2))
    weights = heat[_EACH_JOINT, around]
    share = weights.sum(axis=1, keepdims=True) / heat.sum(axis=1, keepdims=True)
    weights = (weights / weights.sum(axis=1, keepdims=True))[:, None]
    joints = (weights @ votes)[:, 0]
    variance = (weights @ (variances + (votes - joints[:, None]) ** 2))[:, 0]
    # Heat that lies elsewhere means that the joint may too.
    return (joints + 0.5) * CELL_PX - 0.5, np.sqrt(variance) / share * CELL_PX


def _nearness(log_odds: np.ndarray, joints: np.ndarray) -> float:
    """How much nearer the first leg's knee and ankle look than the second's."""
    cells = np.clip(joints[layout.KNEES_AND_ANKLES] // CELL_PX, 0, (_COLUMNS - 1, _ROWS - 1))
    x, y = cells.astype(int).T
    return float(log_odds[y, x] @ (1, 1, -1, -1)) / 4


def _extent(foreground: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Left, top, right and bottom of the joints, and of the foreground that lies near them."""
    low, high = joints.min(axis=0), joints.max(axis=0)
    height = max(high[1] - low[1], 0.3 * layout.PERSON_PX)
    low[1] = min(low[1], joints[0, 1] - HEAD_RADIUS * height, high[1] - height)
    extent = np.concatenate([low - 0.5, high + 0.5])
    x, y, width, tall = cv2.boundingRect(cv2.compare(foreground, 0.5, cv2.CMP_GT))
    if not width:
        return extent
    outwards = np.array([-1, -1, 1, 1])
    beyond = (np.array([x, y, x + width, y + tall]) - 0.5 - extent) * outwards
    return extent + outwards * np.clip(beyond, 0, height * np.array([0.2, 0.04, 0.2, 0.03]))
