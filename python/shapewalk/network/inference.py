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
from shapewalk.models import shipped
from shapewalk.network import layout
from shapewalk.network.layout import ANKLES, ARMS, CELL_PX, CROP_SIZE, LEGS, LOWER_LEGS
from shapewalk.network.limbs import is_crossed, named_by_heading, near_first
from shapewalk.network.merging import merged, pooled
from shapewalk.network.part_maps import PartMaps
from shapewalk.network.weights import Weights, read_weights
from shapewalk.scene.plate import Plate, crop

HEAD_RADIUS = 0.062  # Of a person's height: from the joint `head` to the crown.
LAPLACE_SD = math.sqrt(2)  # Of a scale of 1
_CENTRE = (np.array(CROP_SIZE) - 1) / 2
_NO_PLATE = np.zeros((*CROP_SIZE[::-1], 4), np.uint8)
_WHOLE, _JOINTS, _EVERYTHING = 1, 2, 3  # How much of the network to run
_DEPTH, _DEPTH_SPREAD, _GROUNDED, _NEARNESS = range(4, 8)  # Columns of the readout
_SHANK = slice(8, 10)
_HEAT_CHANNELS = 32  # The core takes channels sixteen at a time.
_LEGS = LEGS.joints.ravel()


class PartNetwork:
    """Any number of threads may share one."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        weights = read_weights(path)
        self.reads_legs = weights.reads_legs
        try:
            self._reader = _reader(weights)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged: its layers do not fit together.") from error

    def person(self, image: np.ndarray, box: Box, plate: Plate | None = None) -> float:
        """The `person` of `read` alone, in under half the time."""
        (whole,) = self._run(image, plate, *_place(box), False, _WHOLE)
        return float(whole[layout.PERSON])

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
        origin, step = _place(box)
        plate = Plate.of(plate) if isinstance(plate, np.ndarray) else plate
        whole, peaks, foreground, parts = self._run(
            image, plate, origin, step, mirrored, _EVERYTHING
        )
        whole, peaks = whole.astype(float), peaks.astype(float)
        if self._crossed(peaks):
            order = LOWER_LEGS.joints_exchanged
            peaks, parts = peaks[order], parts.take(LOWER_LEGS.parts_exchanged, axis=2)
            whole[layout.SEEN] = whole[layout.SEEN][order]
            whole[layout.CONTACT] = whole[layout.CONTACT][::-1]
        joints, joint_sd = _in_crop(peaks, mirrored)
        cos, sin = abs(whole[layout.HEADING])
        facing, away = float(whole[layout.FACING]) * (1 - 2 * mirrored), float(whole[layout.AWAY])
        heading = (
            math.degrees(math.atan2(math.copysign(sin, away), math.copysign(cos, facing))) % 360
        )

        def near(limbs: layout.Limbs, channel: int) -> float:
            first, second = peaks[limbs.joints[:, 1:3], _NEARNESS].sum(axis=1)
            start, end = joints[limbs.joints[:, 0], 0] / layout.PERSON_PX
            nearer = float(whole[channel] + (first - second) / 4)
            return named_by_heading(heading, facing, away, nearer, end - start)

        left, top, right, bottom = _extent(foreground, joints)
        x, y = (np.array([left, top]) * step + origin + 0.5).tolist()
        return near_first(
            PartMaps(
                origin=origin,
                step=step,
                foreground=foreground,
                parts=parts,
                joints=joints * step + origin,
                joint_sd=joint_sd * step,
                seen=0.5 + 0.5 * np.tanh(whole[layout.SEEN] / 2),
                depths=layout.DEPTH_UNIT * peaks[:, _DEPTH],
                depth_sd=layout.DEPTH_UNIT
                * LAPLACE_SD
                * np.exp(peaks[:, _DEPTH_SPREAD].clip(-4, 2)),
                contacts=whole[layout.CONTACT] + peaks[ANKLES, _GROUNDED],
                box=(x, y, (right - left) * step, (bottom - top) * step),
                person=float(whole[layout.PERSON]),
                near_leg=near(LEGS, layout.NEAR_LEG),
                near_arm=near(ARMS, layout.NEAR_ARM),
                heading=heading,
                facing=facing,
                mirrored=mirrored,
            )
        )

    def read_again(self, image: np.ndarray, maps: PartMaps, plate: Plate | None) -> PartMaps:
        """The mean of a reading and of another of the same crop, seen the other way round."""
        x, y = maps.origin + maps.step * _CENTRE + 0.5
        height = maps.step * layout.PERSON_PX
        box = (x, y - height / 2, 0, height)
        return merged([maps, self.read(image, box, plate, mirrored=not maps.mirrored)])

    def read_legs(
        self, image: np.ndarray, maps: PartMaps, plate: Plate | None, *, mirrored: bool = False
    ) -> PartMaps:
        """A reading of the same image, with its legs' joints bettered from a closer crop."""
        if not self.reads_legs:
            return maps
        middle, zoom = layout.leg_crop(maps.joints[_LEGS], maps.box[3])
        step = maps.box[3] / layout.PERSON_PX / zoom
        origin = middle - step * _CENTRE
        peaks = self._run(image, plate, origin, step, mirrored, _JOINTS)[1].astype(float)
        peaks = peaks[LOWER_LEGS.joints_exchanged] if self._crossed(peaks) else peaks
        close, close_sd = _in_crop(peaks, mirrored)
        close, close_sd = close * step + origin, close_sd * step
        order = LEGS.joints[::-1].ravel() if is_crossed(maps.joints, close, LEGS) else _LEGS
        joints, joint_sd = maps.joints.copy(), maps.joint_sd.copy()
        joints[_LEGS], joint_sd[_LEGS] = pooled(
            np.array([joints[_LEGS], close[order]]), np.array([joint_sd[_LEGS], close_sd[order]])
        )
        return replace(maps, joints=joints, joint_sd=joint_sd)

    def _crossed(self, peaks: np.ndarray) -> bool:
        """Whether the first knee's ankle is the second."""
        shanks = layout.SHANK_UNIT_CELLS * peaks[:, _SHANK]
        return self.reads_legs and layout.crossing(peaks[:, :2], shanks) > 0

    def _run(
        self,
        image: np.ndarray,
        plate: Plate | None,
        origin: np.ndarray,
        step: float,
        mirrored: bool,
        count: int,
    ) -> tuple[np.ndarray, ...]:
        behind = _NO_PLATE if plate is None else plate.piece(origin, step, CROP_SIZE)
        return self._reader.read(crop(image, origin, step, CROP_SIZE), behind, mirrored, count)


@cache
def shipped_network() -> PartNetwork:
    return PartNetwork(shipped("network"))


def _reader(weights: Weights) -> _core.network.Reader:
    """Of the layer "joints", the core works out only the heat everywhere."""
    arrays, names = weights.arrays, ["input", *weights.layers]
    joint_weights, joint_bias = arrays["joints_weights"], arrays["joints_bias"]
    sizes = len(arrays["pixels_bias"]), len(arrays["whole_bias"]), joint_weights.shape[:2]
    if sizes != (layout.LAYERS["pixels"].outputs, layout.LAYERS["whole"].outputs, (1, 1)):
        raise ValueError("a head has the wrong size")
    layers = []
    for name, layer in weights.layers.items():
        given = arrays[f"{name}_weights"], arrays[f"{name}_bias"]
        if not all(np.isfinite(each).all() for each in given):
            raise ValueError("a weight is not a number")
        kept = slice(_HEAT_CHANNELS if name == "joints" else None)
        source, onto = names.index(layer.source), names.index(layer.onto) if layer.onto else -1
        layers.append(
            (source, onto, layer.stride, layer.rectified, given[0][..., kept], given[1][kept])
        )
    return _core.network.Reader(
        (*CROP_SIZE[::-1], layout.INPUTS),
        layers,
        tuple(map(names.index, ("pixels", weights.layers["joints"].source, "joints", "whole"))),
        layout.INPUT_TABLES,
        joint_weights[0, 0][:, layout.READOUT].swapaxes(0, 1),
        joint_bias[layout.READOUT],
    )


def _place(box: Box) -> tuple[np.ndarray, float]:
    """The origin and step of the crop around a box."""
    x, y, width, height = box
    step = height / layout.PERSON_PX
    return np.array([x + (width - 1) / 2, y + (height - 1) / 2]) - step * _CENTRE, step


def _in_crop(peaks: np.ndarray, mirrored: bool) -> tuple[np.ndarray, np.ndarray]:
    """The joints and their standard deviations, in pixels of the crop as it was cut."""
    joints = CELL_PX * peaks[:, :2] + (CELL_PX - 1) / 2
    if mirrored:
        joints[:, 0] = layout.CROP_WIDTH - 1 - joints[:, 0]
    return joints, CELL_PX * peaks[:, 2:4]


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
