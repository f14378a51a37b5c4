"""Makes templates from motion capture: finds the key frames and renders a figure in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import Motion, both, centred, heading_of, middle, turned
from shapewalk.body.render import render
from shapewalk.errors import InputError
from shapewalk.kernels.outlines import silhouette_from_mask
from shapewalk.keypose.templates import (
    GAP_LIMITS_S,
    MAX_SILHOUETTES,
    MAX_TEMPLATES,
    POINTS,
    TemplateBank,
)

VIEWS = (0.0, 45.0, 135.0, 180.0, 225.0, 315.0)  # Head on, a stride looks like any other pose.
PIXELS_PER_M, CANVAS_PX = 110, 512
MIN_STRIDE_M, MIN_STEP_S = 0.25, 0.3
MAX_TURN_DEG = 25  # Between the pelvis and the line from ankle to ankle. More is a turn.
SKIRT_EVERY, BACKPACK_EVERY, SKIRT_LENGTHS = 7, 9, (0.8, 1.3)
MIN_CLOSING_M = 0.1  # Of the ankles, between two strides
# The hips show a way of travel if they go this far within this long of a key frame.
TRAVEL_S, WALKING_TRAVEL_M, OTHER_TRAVEL_M = 0.3, 0.15, 0.4
ORDERED = 64  # This many templates are put in order of how well they stand for the rest.


@dataclass(frozen=True, kw_only=True)
class BankOptions:
    """`poses` key poses are each rendered from all `views`, on a figure of their own."""

    poses: int = 72
    silhouettes: int = 5
    gap_s: float = 0.08  # At the paper's 0.04, the three silhouettes hardly differ.
    views: tuple[float, ...] = VIEWS
    camera_height_m: float = 1.2
    seed: int = 0

    def __post_init__(self) -> None:
        if self.silhouettes not in range(1, MAX_SILHOUETTES + 1, 2):
            raise InputError(
                f"silhouettes is {self.silhouettes}; expected 1, 3, 5 … {MAX_SILHOUETTES}."
            )
        if (
            not 1 <= self.poses * len(self.views) <= MAX_TEMPLATES
            or not np.isfinite(self.views).all()
        ):
            raise InputError(f"poses times views must make 1 to {MAX_TEMPLATES:,} templates.")
        if not GAP_LIMITS_S[0] <= self.gap_s <= GAP_LIMITS_S[1]:
            raise InputError(
                f"gap is {self.gap_s} s; expected {GAP_LIMITS_S[0]} to {GAP_LIMITS_S[1]}."
            )
        if not 0 <= self.camera_height_m <= 12:
            raise InputError(f"camera height is {self.camera_height_m} m; expected 0 to 12.")

    def reach(self, motion: Motion) -> int:
        """The frames that a template needs on either side of its key frame."""
        return round(self.silhouettes // 2 * self.gap_s * motion.fps)


def widest_strides(motion: Motion, options: BankOptions) -> list[int]:
    """The frames of straight walking at which the ankles are furthest apart, from mid-take out."""
    from scipy.signal import find_peaks

    apart = np.diff(both(motion.joints, "ankle"), axis=1)[:, 0]
    gap = np.hypot(apart[:, 0], apart[:, 2])
    peaks, _ = find_peaks(
        gap, height=MIN_STRIDE_M, prominence=MIN_CLOSING_M, distance=max(MIN_STEP_S * motion.fps, 1)
    )
    askew = np.arctan2(-apart[:, 2], apart[:, 0]) - np.radians(heading_of(motion.joints))
    straight = np.abs(np.sin(askew)) < np.sin(np.radians(MAX_TURN_DEG))
    reach = options.reach(motion)
    usable = [int(n) for n in peaks if straight[n] and reach <= n < len(gap) - reach]
    return sorted(usable, key=lambda n: abs(n - len(gap) / 2))


def render_bank(
    keys: Sequence[tuple[Motion, int]], options: BankOptions, *, walking: bool
) -> TemplateBank:
    """Templates of these key frames. Too few of them come round again, in other builds."""
    rng = np.random.default_rng(options.seed)
    camera = Pinhole(
        centre=(CANVAS_PX / 2, CANVAS_PX / 2),
        pixels_per_m=PIXELS_PER_M,
        height_m=options.camera_height_m,
    )
    offsets_s = (np.arange(options.silhouettes) - options.silhouettes // 2) * options.gap_s
    outlines, orientations, poses = [], [], []
    for count in range(options.poses):
        motion, key = keys[count % len(keys)]
        skirt = rng.uniform(*SKIRT_LENGTHS) if count % SKIRT_EVERY == SKIRT_EVERY - 1 else 0
        figure = Figure.random(rng, skirt=skirt, backpack=count % BACKPACK_EVERY == 4)
        frames = key + np.rint(offsets_s * motion.fps).astype(int)
        facing = _facing(motion, key, walking)
        for view in options.views:
            # As on a treadmill: eq. 4's area makes up for the walker's and the camera's travel.
            sequence = turned(centred(motion.joints[frames]), view - facing)
            points, normals = _silhouettes(figure, sequence, camera)
            outlines.append(points)
            orientations.append(normals)
            poses.append(sequence[len(sequence) // 2])
    bank = TemplateBank(
        outlines=np.array(outlines),
        orientations=np.array(orientations),
        headings=np.tile(options.views, options.poses) % 360,
        poses=np.array(poses),
        gap_s=options.gap_s,
        walking=walking,
    )
    return bank.only(_most_typical_first(bank))


def _facing(motion: Motion, key: int, walking: bool) -> float:
    """The way of travel if there is any, since the pelvis swings; else where the pelvis faces."""
    reach = round(TRAVEL_S * motion.fps)
    around = motion.joints[max(key - reach, 0) : key + reach + 1]
    x, _, z = middle(around[-1], "hip") - middle(around[0], "hip")
    if np.hypot(x, z) > (WALKING_TRAVEL_M if walking else OTHER_TRAVEL_M):
        return float(np.degrees(np.arctan2(-z, x)))
    return float(heading_of(around.mean(axis=0)))


def _silhouettes(
    figure: Figure, sequence: np.ndarray, camera: Pinhole
) -> tuple[np.ndarray, np.ndarray]:
    lift = np.array([0, max(sequence[len(sequence) // 2, :, 1].min(), 0), 0])  # Of a jump
    points, orientations = [], []
    for pose in sequence - lift:
        drawn = render(figure, pose, camera, (CANVAS_PX, CANVAS_PX), samples=1)
        if not drawn.coverage.any():
            raise InputError("The figure moves out of the camera's view; try a shorter gap.")
        mask = cv2.morphologyEx(np.pad(drawn.coverage, 2), cv2.MORPH_CLOSE, np.ones((3, 3)))
        outline = silhouette_from_mask(mask)
        chosen = np.arange(POINTS) * len(outline.points) // POINTS
        points.append(
            outline.points[chosen] + np.array([side.start for side in drawn.window[::-1]])
        )
        orientations.append(outline.orientations[chosen])
    key = points[len(points) // 2]
    centre = (key.min(axis=0) + key.max(axis=0)) / 2
    return (np.array(points) - centre) / (np.ptp(key[:, 1]) + 1), np.array(orientations)


def _most_typical_first(bank: TemplateBank) -> np.ndarray:
    """Each next template is the one that brings all the others nearest to one already taken."""
    sketches = np.zeros((len(bank), 32, 32), np.float32)
    for sketch, points in zip(sketches, bank.outlines[:, bank.silhouettes // 2], strict=True):
        np.add.at(sketch, tuple(np.clip(points * 24 + 16, 0, 31).astype(int).T), 1)
        cv2.GaussianBlur(sketch, (0, 0), 0.8, sketch)
    flat = sketches.reshape(len(bank), -1)
    flat /= np.linalg.norm(flat, axis=1, keepdims=True)
    likeness = flat @ flat[:: len(bank) // 1000 + 1].T
    order: list[int] = []
    nearest = np.zeros(likeness.shape[1], np.float32)
    for _ in range(min(ORDERED, len(bank))):
        gains = np.maximum(likeness, nearest).sum(axis=1)
        gains[order] = -1
        order.append(int(gains.argmax()))
        nearest = np.maximum(nearest, likeness[order[-1]])
    return np.concatenate([order, np.setdiff1d(np.arange(len(bank)), order)])
