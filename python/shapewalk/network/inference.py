"""A small convolutional network that says where a person's parts and joints are, given a box."""

import math
import os
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from shapewalk import _core
from shapewalk.arguments import Box
from shapewalk.errors import InputError
from shapewalk.models import read_model, shipped
from shapewalk.network import layout
from shapewalk.network.layout import CELL_PX, CROP_SIZE, JOINT_COUNT
from shapewalk.network.part_maps import PartMaps
from shapewalk.scene.plate import Plate, crop

_CENTRE = (np.array(CROP_SIZE) - 1) / 2
_NO_PLATE = np.zeros((*CROP_SIZE[::-1], 4), np.uint8)
_COLUMNS, _ROWS = layout.CROP_WIDTH // CELL_PX, layout.CROP_HEIGHT // CELL_PX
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
        piece = crop(image, origin, step, CROP_SIZE)
        if mirrored:
            piece, behind = cv2.flip(piece, 1), cv2.flip(behind, 1)
        pixels, cells, whole = self._network.run(layout.network_input(piece, behind), self._heads)

        pairs = pixels.view(np.uint64)[..., :2]  # Each row of a cell's 2 × 2, moved as one number
        foreground = pairs.swapaxes(1, 2).copy().view(np.float32).reshape(CROP_SIZE[::-1])
        peaks = _core.network.heat_peaks(cells, JOINT_COUNT).astype(float) * CELL_PX
        joints, joint_sd = peaks[:, :2] + (CELL_PX - 1) / 2, peaks[:, 2:]
        whole = whole.mean(axis=(0, 1), dtype=float)
        near_leg = float(whole[layout.NEAR_LEG]) + _nearness(cells[..., layout.NEARNESS], joints)
        parts = pixels[..., 4:]
        if mirrored:
            foreground, parts = cv2.flip(foreground, 1), parts[:, ::-1]
            joints[:, 0] = layout.CROP_WIDTH - 1 - joints[:, 0]
            whole[[layout.FACING, layout.HEADING.start]] *= -1
        left, top, right, bottom = _extent(foreground, joints)
        maps = PartMaps(
            origin=origin,
            step=step,
            foreground=foreground,
            parts=parts,
            joints=joints * step + origin,
            joint_sd=joint_sd * step,
            seen=0.5 + 0.5 * np.tanh(whole[layout.SEEN] / 2),
            depths=np.zeros(JOINT_COUNT),
            depth_sd=np.ones(JOINT_COUNT),
            contacts=np.zeros(2),
            box=(
                float(left * step + origin[0] + 0.5),
                float(top * step + origin[1] + 0.5),
                (right - left) * step,
                (bottom - top) * step,
            ),
            person=float(whole[layout.PERSON]),
            near_leg=near_leg,
            heading=math.degrees(math.atan2(*whole[layout.HEADING][::-1])) % 360,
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


def _nearness(log_odds: np.ndarray, joints: np.ndarray) -> float:
    """How much nearer the first leg's knee and ankle look than the second's."""
    knee, ankle, other_knee, other_ankle = (
        log_odds.item(int(min(max(y, 0), _ROWS - 1)), int(min(max(x, 0), _COLUMNS - 1)))
        for x, y in (joints[layout.KNEES_AND_ANKLES] / CELL_PX).tolist()
    )
    return (knee + ankle - other_knee - other_ankle) / 4


def _extent(foreground: np.ndarray, joints: np.ndarray) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of the joints, and of the foreground that lies near them."""
    xs, ys = joints.T.tolist()
    height = max(max(ys) - min(ys), 0.3 * layout.PERSON_PX)
    left, right, bottom = min(xs) - 0.5, max(xs) + 0.5, max(ys) + 0.5
    top = min(*ys, ys[0] - HEAD_RADIUS * height, max(ys) - height) - 0.5
    x, y, width, tall = cv2.boundingRect(cv2.compare(foreground, 0.5, cv2.CMP_GT))
    if not width:
        return left, top, right, bottom
    return (
        max(min(left, x - 0.5), left - 0.2 * height),
        max(min(top, y - 0.5), top - 0.04 * height),
        min(max(right, x + width - 0.5), right + 0.2 * height),
        min(max(bottom, y + tall - 0.5), bottom + 0.03 * height),
    )
