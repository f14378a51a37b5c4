"""Side views with known parts and joints, as a faultless network would read them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from shapewalk.body.anatomy import ARM, JOINTS, OTHER_HALF, OTHER_HALF_LABEL, PARTS, SIDES
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import centred, heading_of, turned
from shapewalk.body.render import render
from shapewalk.body.walker import Walker
from shapewalk.contour.inference import Sighting
from shapewalk.io.mocap import read_motion
from shapewalk.network.part_maps import PartMaps
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import crop
from shapewalk.workflows.scenes import Scene
from shapewalk.workflows.train_templates import capture_files

SIZE, PERSON_PX = (128, 160), 128  # Of a figure's picture, and of the figure in it
SURE = 8.0  # The log odds that stand for a known label
VIEW_SD_DEG = 7  # Of rendered figures from a true side view
CAPTURED_SHARE, SKIRT_SHARE = 0.6, 0.08  # Of rendered figures
SKIRT_LENGTHS, DISTANCES_M, WALK_S = (0.4, 1), (4, 10), 4
CROWN_M = 0.11  # Above the centre of the skull
# For scenes that label only the limbs: the neck's share of the way from shoulders to head, the
# heel and toe in shanks from the ankle (along it, and forward), and their spread in heights.
NECK_SHARE, SOLE, SOLE_SD = 0.25, {"heel": 0.18 + 0.13j, "toe": 0.18 - 0.45j}, 0.05
_LIMB_JOINTS = {f"{side}_{name}" for side in SIDES for name in (*ARM, "hip", "knee", "ankle")}


def rendered_figures(
    count: int, captures: Sequence[str | os.PathLike[str]], rng: np.random.Generator
) -> Iterator[Sighting]:
    """Random builds and clothes, posed by the project's walker or by the BVH `captures`."""
    motions = [read_motion(path).joints for path in capture_files([*map(Path, captures)])]
    for _ in range(count):
        if motions and rng.random() < CAPTURED_SHARE:
            pose = rng.choice(motions[rng.integers(len(motions))])
        else:
            pose = Walker.random(rng).joints(rng.uniform(0, WALK_S))[0]
        pose = turned(centred(pose), rng.normal(0, VIEW_SD_DEG) - heading_of(pose))
        height_m = pose[:, 1].max() + CROWN_M
        camera = Pinhole(
            centre=(SIZE[0] / 2, SIZE[1] / 2),
            pixels_per_m=PERSON_PX / height_m,
            distance_m=rng.uniform(*DISTANCES_M),
            aim_m=height_m / 2,
        )
        skirt = rng.uniform(*SKIRT_LENGTHS) * (rng.random() < SKIRT_SHARE)
        drawn = render(Figure.random(rng, skirt=skirt), pose, camera, SIZE)
        coverage, labels = np.zeros((2, *SIZE[::-1]), np.float32)
        coverage[drawn.window], labels[drawn.window] = drawn.coverage, drawn.labels
        joints = camera.project(pose)[OTHER_HALF, :2]  # Its right side is the near one.
        yield _sighting(coverage, labels, joints, np.zeros_like(joints))


def scene_figures(scene: Scene, every: int) -> Iterator[Sighting]:
    """From the labels alone, if the scene shows one person from the side. No picture is read."""
    if scene.about.get("heading") not in (0, 180):
        return
    for frame in scene.scored_frames[::every]:
        labels, people = scene.parts(frame), scene.people[frame]
        if labels is None or len(people) != 1 or not people[0].scored:
            continue
        named = scene.joints.get((frame, people[0].person), {})
        if not named.keys() >= _LIMB_JOINTS or not (labels == 1).any():
            continue
        points = {name: complex(*point) for name, point in named.items()}
        if scene.about["heading"] == 180:  # Made to face right, its near side is still its left.
            points = {name: labels.shape[1] - 1 - at.conjugate() for name, at in points.items()}
            labels, order = cv2.flip(labels, 1), list(JOINTS)
        else:
            labels, order = np.take(OTHER_HALF_LABEL, labels), [JOINTS[k] for k in OTHER_HALF]
        points = _guessed_joints(points, labels) | points
        x, y, width, height = cv2.boundingRect((labels > 0).astype(np.uint8))
        step = height / PERSON_PX
        origin = np.array([x + width / 2, y + height / 2]) - step * np.array(SIZE) / 2
        shows = [
            crop((labels == label) * np.uint8(255), origin, step, SIZE) / np.float32(255)
            for label in range(1, len(PARTS) + 1)
        ]
        joints = (np.array([(points[n].real, points[n].imag) for n in order]) - origin) / step
        guessed = [name not in named and name.endswith(tuple(SOLE)) for name in order]
        coverage = np.minimum(np.sum(shows, axis=0), 1)
        labels = (coverage > 0.5) * (1 + np.argmax(shows, axis=0))
        yield _sighting(coverage, labels, joints, np.outer(guessed, [SOLE_SD * PERSON_PX] * 2))


def _guessed_joints(limbs: dict[str, complex], labels: np.ndarray) -> dict[str, complex]:
    """Of a figure that faces right."""
    rows, columns = np.nonzero(labels == 1)
    head = complex(columns.mean(), rows.mean())
    shoulders = (limbs["left_shoulder"] + limbs["right_shoulder"]) / 2
    guessed = {"head": head, "neck": shoulders + NECK_SHARE * (head - shoulders)}
    for side in SIDES:
        knee, ankle = limbs[f"{side}_knee"], limbs[f"{side}_ankle"]
        guessed |= {f"{side}_{name}": ankle + at * (ankle - knee) for name, at in SOLE.items()}
    return guessed


def _sighting(
    coverage: np.ndarray, labels: np.ndarray, joints: np.ndarray, joint_sd: np.ndarray
) -> Sighting:
    shows = (labels[..., None] == 1 + np.arange(len(PARTS))).astype(np.float32)
    shares = shows.reshape(SIZE[1] // 2, 2, -1, 2, len(PARTS)).mean(axis=(1, 3))
    mask = (255 * coverage).astype(np.uint8)
    maps = PartMaps(
        origin=np.zeros(2),
        step=1,
        foreground=SURE * (2 * coverage - 1),
        parts=np.log(shares + np.exp(-SURE, dtype=np.float32)),
        joints=joints,
        joint_sd=joint_sd,
        seen=np.ones(len(joints)),
        depths=np.zeros(len(joints)),
        depth_sd=np.ones(len(joints)),
        contacts=np.zeros(2),
        box=cv2.boundingRect((coverage > 0.5).astype(np.uint8)),
        person=SURE,
        near_leg=SURE,
        heading=0,
        facing=SURE,
    )
    return Sighting(frame=Frame(0, 0, mask), box=maps.box, mask=mask, maps=maps)
