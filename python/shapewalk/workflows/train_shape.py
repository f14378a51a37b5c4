"""Bootstraps a shape prior from clean pictures, as in §4.2 of the 2004 paper."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from shapewalk.body.anatomy import OTHER_HALF, PARTS
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import centred, heading_of, turned
from shapewalk.body.render import render
from shapewalk.body.walker import Walker
from shapewalk.contour.inference import Problem, Sighting
from shapewalk.contour.mesh import Mesh
from shapewalk.contour.options import FitOptions
from shapewalk.contour.prior import ShapeModel
from shapewalk.contour.subtraction import SMALLEST_PX
from shapewalk.contour.walker_mesh import LEG_PARTS, LEGS, is_walker, walker_mesh
from shapewalk.errors import InputError
from shapewalk.io.images import is_image, read_image, read_mask
from shapewalk.io.mocap import read_motion
from shapewalk.network.layout import CROP_SIZE, PERSON_PX
from shapewalk.network.part_maps import PartMaps
from shapewalk.scene.background import blobs
from shapewalk.scene.frames import Frame

Watcher = Callable[[Iterator[Any], int, str], Iterable[Any]]

ROUNDS = 2  # The first fits with the uniform prior, and each later one with the last one's.
LEAST_EXAMPLES = 5
GREEN_EXCESS = 30  # Grey levels of green over red and blue that mark a green screen
VIEW_SD_DEG = 7  # Of rendered figures from a true side view
SURE = 8.0  # The log odds that stand for a known label

_SILHOUETTE = FitOptions(image_cues=["foreground"], particles=3000, moves=1, refine=False)
_LABELLED = FitOptions(particles=600, moves=2, refine=False)


def train_shape(
    folders: Sequence[str | os.PathLike[str]],
    *,
    mesh: Mesh | None = None,
    rendered: int = 0,
    captures: Sequence[str | os.PathLike[str]] = (),
    every: int = 1,
    rounds: int = ROUNDS,
    seed: int = 0,
    watcher: Watcher | None = None,
) -> tuple[ShapeModel, int]:
    """A model, and the number of shapes that it was learned from.

    `folders` hold silhouettes or green-screen frames, of which one in `every` is used. `rendered`
    figures of random builds and clothes are added, walking as the project's own walker does, or as
    in the BVH files `captures`. Their parts and joints are known, so they also show the arm.
    """
    mesh = mesh or walker_mesh()
    if rendered and not is_walker(mesh):
        raise InputError("Rendered figures are people, and this mesh is not a walker's.")
    paths = [path for folder in folders for path in _pictures_under(Path(folder))[::every]]
    examples = [(sighting, _SILHOUETTE) for path in paths for sighting in _silhouette(path)]
    figures = _figures(rendered, captures, np.random.default_rng(seed))
    examples += [(sighting, _LABELLED) for sighting in figures]
    if len(examples) < LEAST_EXAMPLES:
        raise InputError(
            f"Found {len(examples)} whole silhouettes; training needs at least {LEAST_EXAMPLES}."
        )
    problems = [Problem.of(*example, (seed, n)) for n, example in enumerate(examples)]
    model = ShapeModel.uniform(mesh)
    for done in range(rounds):
        fits = (_mean_shape(problem, model) for problem in problems)
        label = f"Round {done + 1} of {rounds}"
        shapes = list(watcher(fits, len(problems), label) if watcher else fits)
        model = ShapeModel.learn(mesh, np.array(shapes))
    return model, len(problems)


def _mean_shape(problem: Problem, model: ShapeModel) -> np.ndarray:
    """The posterior mean, facing as the reference does, and with the front leg first."""
    posterior = replace(problem, options=replace(problem.options, model=model)).solve()
    shape, mesh = posterior.mean * (-1 if posterior.mirrored else 1, 1), model.mesh
    if is_walker(mesh):
        front, back = (
            np.isin(mesh.part, [mesh.part_names.index(f"{leg}_{part}") for part in LEG_PARTS])
            for leg in LEGS
        )
        knees = [shape[mesh.chains[f"{leg}_thigh"][-2:], 0].mean() for leg in LEGS]
        if knees[0] < knees[1]:
            shape[front], shape[back] = shape[back], shape[front]
    return shape


def _pictures_under(folder: Path) -> list[Path]:
    paths = sorted(p for p in folder.rglob("*") if is_image(p) and not p.name.startswith("."))
    if not paths:
        raise InputError(f"There is no picture in {folder}.")
    return paths


def _silhouette(path: Path) -> list[Sighting]:
    """The largest shape in a mask or before a green screen, unless the picture's side cuts it."""
    blue, green, red = cv2.split(read_image(path))
    screen = cv2.subtract(green, cv2.max(blue, red)) > GREEN_EXCESS
    inside = ~screen if screen.mean() > 0.5 else read_mask(path)
    for (x, y, width, height), own in blobs(inside * np.uint8(255), least_height=SMALLEST_PX):
        if min(x, y) <= 0 or x + width >= own.shape[1] or y + height >= own.shape[0]:
            break
        piece = own[int(y) : int(y + height), int(x) : int(x + width)].copy()
        return [Sighting(frame=Frame(0, 0, piece), box=(0, 0, width, height), mask=piece)]
    return []


def _figures(
    count: int, captures: Sequence[str | os.PathLike[str]], rng: np.random.Generator
) -> Iterator[Sighting]:
    files = [f for path in map(Path, captures) for f in (sorted(path.glob("*.bvh")) or [path])]
    motions = [read_motion(file).joints for file in files]
    for _ in range(count):
        if motions and rng.random() < 0.6:
            pose = rng.choice(motions[rng.integers(len(motions))])
        else:
            pose = Walker.random(rng).joints(rng.uniform(0, 4))[0]
        yield _labelled(turned(centred(pose), rng.normal(0, VIEW_SD_DEG) - heading_of(pose)), rng)


def _labelled(pose: np.ndarray, rng: np.random.Generator) -> Sighting:
    """A figure that faces right, as a faultless network would read it."""
    height_m = pose[:, 1].max() + 0.11
    centre = (CROP_SIZE[0] / 2, CROP_SIZE[1] / 2)
    camera = Pinhole(
        centre=centre,
        pixels_per_m=PERSON_PX / height_m,
        distance_m=rng.uniform(4, 10),
        aim_m=height_m / 2,
    )
    figure = Figure.random(rng, skirt=rng.uniform(0.4, 1) * (rng.random() < 0.08))
    drawn = render(figure, pose, camera, CROP_SIZE)
    coverage, labels = np.zeros((2, *CROP_SIZE[::-1]), np.float32)
    coverage[drawn.window], labels[drawn.window] = drawn.coverage, drawn.labels
    shows = (labels[..., None] == 1 + np.arange(len(PARTS))).astype(np.float32)
    shares = shows.reshape(CROP_SIZE[1] // 2, 2, -1, 2, len(PARTS)).mean(axis=(1, 3))
    joints = camera.project(pose)[OTHER_HALF, :2]  # Its right side is the near one.
    mask = (255 * coverage).astype(np.uint8)
    maps = PartMaps(
        origin=np.zeros(2),
        step=1,
        foreground=SURE * (2 * coverage - 1),
        parts=np.log(shares + np.exp(-SURE, dtype=np.float32)),
        joints=joints,
        joint_sd=np.zeros_like(joints),
        seen=np.ones(len(joints)),
        depths=np.zeros(len(joints)),
        depth_sd=np.ones(len(joints)),
        contacts=np.zeros(2),
        box=cv2.boundingRect(mask),
        person=SURE,
        near_leg=SURE,
        heading=0,
        facing=SURE,
    )
    return Sighting(frame=Frame(0, 0, mask), box=maps.box, mask=mask, maps=maps)
