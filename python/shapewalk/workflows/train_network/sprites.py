"""People cut out from their background, with their labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from shapewalk.body.anatomy import (
    JOINT_INDEX,
    JOINTS,
    OTHER_HALF,
    OTHER_HALF_LABEL,
    SIDES,
    near_side,
)
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import Motion, turned
from shapewalk.body.render import Light, render
from shapewalk.workflows.scenes import Scene
from shapewalk.workflows.train_network.poses import random_pose

PIXELS_PER_M = 120  # About twice the crop's resolution, so that edges are soft once reduced.
MARGIN_PX = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Sprite:
    """Labels and joints are in near-and-far order. A joint that is not labelled is NaN."""

    picture: np.ndarray  # BGRA, the colour multiplied by alpha
    labels: np.ndarray
    joints: np.ndarray
    covered: np.ndarray  # Which joints a skirt hides
    heading: float


def rendered_sprite(motions: Sequence[Motion], rng: np.random.Generator) -> Sprite:
    view = rng.choice([0, 45, -45, 90], p=[0.55, 0.17, 0.17, 0.11])
    heading = (view + rng.normal(0, 40 if view == 90 else 13) + 180 * rng.integers(2)) % 360
    pose = turned(random_pose(motions, rng), heading)
    skirt = rng.choice([0, rng.uniform(0.2, 0.7), rng.uniform(0.7, 1.6)], p=[0.72, 0.15, 0.13])
    backpack, handbag, cane = (bool(has) for has in rng.random(3) < (0.17, 0.08, 0.04))
    figure = Figure.random(rng, skirt=skirt, backpack=backpack, handbag=handbag, cane=cane)
    distance = rng.uniform(3, 12)
    rise = distance * rng.uniform(0, 0.45) if rng.random() < 0.2 else rng.normal(0.3, 0.35)
    camera = Pinhole(
        centre=(200, 200), pixels_per_m=PIXELS_PER_M, distance_m=distance, height_m=0.9 + rise
    )
    direct = rng.uniform(0.1, 0.9)
    light = Light(
        direction=(rng.normal(0, 0.7), rng.uniform(0.2, 1), rng.normal(0.5, 0.5)),
        ambient=rng.uniform(0.8, 1.1) - 0.6 * direct,
        direct=direct,
        shade_per_m=rng.uniform(0, 1.1) * (rng.random() < 0.7),
    )
    drawn = render(figure, pose, camera, (400, 400), light=light, samples=1)
    joints = camera.project(pose)[:, :2] - (drawn.window[1].start, drawn.window[0].start)
    covered = np.zeros(len(JOINTS), bool)
    covered[[JOINT_INDEX[f"{side}_knee"] for side in SIDES]] = skirt > 1.05
    joints = joints[OTHER_HALF] if near_side(heading) == "right" else joints
    return _cut_out(drawn.colour, drawn.coverage > 0, drawn.labels, joints, covered, heading)


def labelled_sprites(scene: Scene) -> Iterator[Sprite]:
    """The walker in each frame of a scene that has part labels and joints."""
    if not scene.joints:
        return
    right_is_near = scene.about["near_side"] == "right"
    for frame in scene.video().read():
        labels, people = scene.parts(frame.index), scene.people[frame.index]
        if labels is None or len(people) != 1 or not people[0].scored:
            continue
        named = scene.joints[frame.index, people[0].person]
        joints = np.array([named.get(name, (np.nan, np.nan)) for name in JOINTS])
        if right_is_near:
            labels, joints = np.array(OTHER_HALF_LABEL, np.uint8)[labels], joints[OTHER_HALF]
        # The outermost pixels are part background: give them the colour of those further in.
        mask = (labels > 0).astype(np.uint8)
        core = cv2.erode(mask, np.ones((2, 2))) & cv2.erode(mask, np.ones((2, 2)), anchor=(0, 0))
        weight = (core + 0.02 * mask).astype(np.float32)[..., None]
        inner = cv2.blur(frame.image * weight, (3, 3)) / (
            cv2.blur(weight, (3, 3))[..., None] + 1e-6
        )
        colour = np.where(core[..., None], frame.image, inner).astype(np.uint8)
        covered = np.zeros(len(JOINTS), bool)
        yield _cut_out(colour, mask > 0, labels, joints, covered, scene.about["heading"])


def _cut_out(
    colour: np.ndarray,
    mask: np.ndarray,
    labels: np.ndarray,
    joints: np.ndarray,
    covered: np.ndarray,
    heading: float,
) -> Sprite:
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    picture = np.dstack([colour, np.full_like(labels, 255)]) * mask[..., None]
    picture, labels = (
        cv2.copyMakeBorder(image[y : y + height, x : x + width], *[MARGIN_PX] * 4, 0)
        for image in (picture, labels)
    )
    if height > 150:  # It will be halved, by a filter too narrow to stop aliasing alone.
        picture = cv2.GaussianBlur(picture, (3, 3), 0.6)
    joints = joints - (x, y) + MARGIN_PX
    return Sprite(picture=picture, labels=labels, joints=joints, covered=covered, heading=heading)
