"""Table 1 of the 2004 paper on labelled scenes: the outline's error with each set of cues."""

import csv
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from shapewalk.contour.inference import Sighting
from shapewalk.contour.options import PAPER_CUES, PRESETS, FitOptions
from shapewalk.contour.subtraction import by_subtraction
from shapewalk.errors import InputError
from shapewalk.network.inference import shipped_network
from shapewalk.results import Box
from shapewalk.scene.boxes import overlap
from shapewalk.tracking import sightings
from shapewalk.tracking.fits import fit_sighting
from shapewalk.workflows.scenes import UNSURE, Scene
from shapewalk.workflows.train_shape import Watcher

TABLE = "contour_errors.csv"
IMAGES = 50  # As in the paper
REFERENCE_HEIGHT_PX = 200  # Errors are scaled to a person of the paper's size.
MATCH = 0.5  # The overlap of a fit's box with the true one
FINE = 7  # Polygons are filled at this many samples a pixel's side, then read at pixel centres.
ARM_LABELS = {"left": (3, 4), "right": (8, 9)}
MEASURES = ("body chamfer", "arm chamfer", "body hausdorff", "arm hausdorff")

_PUBLISHED, _DEFAULT = PRESETS["published"], PRESETS["default"]
ROWS = {
    "edges only": replace(_PUBLISHED, image_cues=["edges"]),
    "foreground only": replace(_PUBLISHED, image_cues=["foreground"]),
    **{f"no {cue}": replace(_PUBLISHED, image_cues={*PAPER_CUES} - {cue}) for cue in PAPER_CUES},
    "all four (published)": _PUBLISHED,
    "default, mean mesh": replace(_DEFAULT, refine=False),
    "default": _DEFAULT,
}


@dataclass(frozen=True, eq=False)
class Truth:
    box: Box
    body: np.ndarray
    arm: np.ndarray | None


def evaluate_contours(
    scenes: Sequence[Scene],
    out: str | os.PathLike[str] | None = None,
    *,
    images: int = IMAGES,
    seed: int = 0,
    watcher: Watcher | None = None,
    compared: Mapping[str, FitOptions] = ROWS,
) -> str:
    """The table as text, from about `images` labelled frames; `out` is a folder for it as CSV."""
    labelled = [(scene, n) for scene in scenes for n in _labelled_frames(scene)]
    if not labelled:
        raise InputError("None of these scenes has masks or parts to measure outlines against.")
    chosen = defaultdict(set)
    for index in np.linspace(0, len(labelled) - 1, min(images, len(labelled))).round().astype(int):
        chosen[labelled[index][0]].add(labelled[index][1])

    errors: dict[str, list[list[float]]] = {name: [] for name in compared}
    people = 0
    for scene in watcher(iter(chosen), len(chosen), "Fitting") if watcher else chosen:
        truths = {n: list(_truths(scene, n)) for n in chosen[scene]}
        people += sum(map(len, truths.values()))
        kinds = {options.uses_network: options for options in compared.values()}
        seen = {kind: list(_sightings(scene, truths, options)) for kind, options in kinds.items()}
        for name, options in compared.items():
            for sighting, truth in seen[options.uses_network]:
                if fit := fit_sighting(sighting, options, (seed, sighting.frame.index)):
                    errors[name].append(outline_errors(fit.parts, truth))

    header = ["cues", "people", *MEASURES]
    rows = [[name, f"{len(e)} of {people}", *_spreads(e)] for name, e in errors.items()]
    if out is not None:
        with Path(out, TABLE).open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    lines = [f"{row[0]:22}" + "".join(f"{cell:>16}" for cell in row[1:]) for row in [header, *rows]]
    title = f"Outline errors, mean ± sd, in pixels for a person {REFERENCE_HEIGHT_PX} px tall"
    return "\n".join([title, *lines])


def outline_errors(parts: Mapping[str, np.ndarray], truth: Truth) -> list[float]:
    """`MEASURES`, with NaN for an arm that is not labelled or not fitted."""
    body = boundary_errors(filled(parts.values(), truth.body.shape), truth.body)
    arm = (np.nan, np.nan)
    if truth.arm is not None:
        near = [parts[name] for name in ("near_upper_arm", "near_forearm") if name in parts]
        arm = boundary_errors(filled(near, truth.arm.shape), truth.arm)
    return (np.c_[body, arm].ravel() * REFERENCE_HEIGHT_PX / truth.box[3]).tolist()


def boundary_errors(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """§4.3: symmetric chamfer and Hausdorff distances between the borders of two masks."""
    if not (a.any() and b.any()):
        return np.nan, np.nan
    x, y, width, height = cv2.boundingRect((a | b).astype(np.uint8))
    crops = [np.pad(mask[y : y + height, x : x + width], 1).astype(np.uint8) for mask in (a, b)]
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    borders = [crop > cv2.erode(crop, cross) for crop in crops]
    distances = [
        cv2.distanceTransform((~other).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[own]
        for own, other in (borders, borders[::-1])
    ]
    return float(sum(map(np.mean, distances)) / 2), float(sum(map(np.max, distances)) / 2)


def filled(polygons: Iterable[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """The pixels whose centres lie in any of the polygons."""
    mask = np.zeros(shape, bool)
    for polygon in polygons:
        low, high = np.clip([polygon.min(axis=0), polygon.max(axis=0) + 1], 0, shape[::-1]).astype(
            int
        )
        if (high > low).all():
            fine = np.zeros((high - low)[::-1] * FINE, np.uint8)
            cv2.fillPoly(fine, [((polygon - low) * FINE).round().astype(np.int32)], 1)
            mask[low[1] : high[1], low[0] : high[0]] |= fine[::FINE, ::FINE] > 0
    return mask


def _labelled_frames(scene: Scene) -> list[int]:
    drawn = {
        path.stem for kind in ("masks", "parts") for path in (scene.folder / kind).glob("*.png")
    }
    return [
        n
        for n in scene.scored_frames
        if f"{n:06}" in drawn and any(p.scored for p in scene.people[n])
    ]


def _truths(scene: Scene, frame: int) -> Iterator[Truth]:
    numbers, parts = scene.mask(frame), scene.parts(frame)
    assert numbers is not None
    labels = ARM_LABELS.get(scene.about.get("near_side", ""))
    arm = np.isin(parts, labels) if parts is not None and labels else None
    for person in scene.people[frame]:
        if person.scored and not (numbers == UNSURE).any():  # An unsure rim has no one border.
            yield Truth(person.box, numbers == person.person, arm)


def _sightings(
    scene: Scene, truths: Mapping[int, list[Truth]], options: FitOptions
) -> Iterator[tuple[Sighting, Truth]]:
    """Each true person that this preset finds by itself, or in a still from the scene's box."""
    found: Iterable[Sighting]
    if not scene.is_video:
        box = tuple(scene.about["box"]) if "box" in scene.about else None
        try:
            seen = sightings.in_image(shipped_network(), scene.image(), options, box=box)
            found = [seen] if seen else []
        except InputError:
            found = []
    elif options.uses_network:
        found = sightings.in_frames(shipped_network(), scene.video(), options)
    else:
        found = by_subtraction(scene.video(), wanted=truths.__contains__)
    for sighting in found:
        frame, (x, y, width, height) = sighting.frame, sighting.box
        x, y = frame.displayed(np.array([x, y]))
        shown = (x, y, width * frame.scale, height * frame.scale)
        for truth in truths.get(frame.index, ()):
            if overlap(shown, truth.box) >= MATCH:
                yield sighting, truth


def _spreads(errors: list[list[float]]) -> list[str]:
    columns = [column[np.isfinite(column)] for column in np.reshape(errors, (-1, len(MEASURES))).T]
    return [
        f"{column.mean():.2f} ± {column.std():.2f}" if len(column) else "" for column in columns
    ]
