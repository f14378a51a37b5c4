"""Bootstraps a shape prior from clean pictures, as in §4.2 of the 2004 paper."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from shapewalk.contour.inference import Problem, Sighting
from shapewalk.contour.mesh import Mesh
from shapewalk.contour.options import FitOptions
from shapewalk.contour.prior import ShapeModel
from shapewalk.contour.subtraction import SMALLEST_PX
from shapewalk.contour.walker_mesh import LEG_PARTS, LEGS, is_walker, walker_mesh
from shapewalk.errors import InputError
from shapewalk.io.images import is_image, read_image, read_mask
from shapewalk.scene.background import blobs
from shapewalk.scene.frames import Frame
from shapewalk.workflows.labelled_figures import rendered_figures, scene_figures
from shapewalk.workflows.scenes import read_scenes

Watcher = Callable[[Iterator[Any], int, str], Iterable[Any]]

ROUNDS = 2  # The first fits with the uniform prior, and each later one with the last one's.
LEAST_EXAMPLES = 5
GREEN_EXCESS = 30  # Grey levels of green over red and blue that mark a green screen
GREEN_SHARE = 0.5  # Of a picture that is one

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

    `folders` hold silhouettes, green-screen frames or labelled side views, of which one frame in
    `every` is used. `rendered` figures of random builds and clothes are added, walking as the
    project's own walker does, or as in the BVH files `captures`. Known parts also show the arm.
    """
    mesh = mesh or walker_mesh()
    if rendered and not is_walker(mesh):
        raise InputError("Rendered figures are people, and this mesh is not a walker's.")
    examples = [each for folder in folders for each in _examples_in(Path(folder), mesh, every)]
    figures = rendered_figures(rendered, captures, np.random.default_rng(seed))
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


def _examples_in(folder: Path, mesh: Mesh, every: int) -> list[tuple[Sighting, FitOptions]]:
    if is_walker(mesh) and any(folder.rglob("scene.json")):
        scenes = read_scenes(folder)
        return [(each, _LABELLED) for scene in scenes for each in scene_figures(scene, every)]
    paths = pictures_under(folder)[::every]
    return [(sighting, _SILHOUETTE) for path in paths for sighting in _silhouette(path)]


def pictures_under(folder: Path) -> list[Path]:
    paths = sorted(p for p in folder.rglob("*") if is_image(p) and not p.name.startswith("."))
    if not paths:
        raise InputError(f"There is no picture in {folder}.")
    return paths


def _silhouette(path: Path) -> list[Sighting]:
    """The largest shape in a mask or before a green screen, unless the picture's side cuts it."""
    blue, green, red = cv2.split(read_image(path))
    screen = cv2.subtract(green, cv2.max(blue, red)) > GREEN_EXCESS
    inside = ~screen if screen.mean() > GREEN_SHARE else read_mask(path)
    for (x, y, width, height), own in blobs(inside * np.uint8(255), least_height=SMALLEST_PX):
        if min(x, y) <= 0 or x + width >= own.shape[1] or y + height >= own.shape[0]:
            break
        piece = own[int(y) : int(y + height), int(x) : int(x + width)].copy()
        return [Sighting(frame=Frame(0, 0, piece), box=(0, 0, width, height), mask=piece)]
    return []
