"""The bare matcher beside OpenFDCM and LINE-2D: which of 432 silhouettes is where, in clutter?

Each contender prepares its templates beforehand. A hit is a best match whose box is centred within
`HIT_PX` of the figure's. OpenFDCM is handed the scene's line segments for free.
"""

from itertools import cycle

import cv2
import numpy as np
import pytest

from machine_parts import clutter, with_noise
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.render import render
from shapewalk.keypose.matcher import Matcher
from shapewalk.keypose.templates import shipped_templates

JOB = "Matching 432 silhouettes on 640 × 480"
SIZE, SCENES, HIT_PX = (640, 480), 40, 6


@pytest.fixture(scope="module")
def figures():
    rng = np.random.default_rng(0)
    return [
        render(
            Figure.random(rng),
            pose,
            Pinhole(centre=(200, 200), pixels_per_m=rng.uniform(64, 113) / 1.7),
            SIZE,
        )
        for pose in shipped_templates().poses
    ]


@pytest.fixture(scope="module")
def masks(figures):
    return [np.pad(figure.coverage > 0.5, 12) * np.uint8(255) for figure in figures]


@pytest.fixture(scope="module")
def scenes(figures):
    """Pictures of one clothed figure each, with the centre of its box."""
    rng, made = np.random.default_rng(1), []
    for figure in rng.choice(figures, SCENES):
        image, (height, width) = clutter(rng, SIZE), figure.coverage.shape
        x, y = rng.integers(20, np.subtract(SIZE, (width + 20, height + 20)))
        piece = image[y : y + height, x : x + width]
        piece[:] = np.minimum(piece * (1 - figure.coverage[..., None]) + figure.colour, 255)
        made.append(
            (
                with_noise(rng, image),
                np.add(centre_of(np.argwhere(figure.coverage.T > 0.5)), (x, y)),
            )
        )
    return made


def centre_of(points):
    return (points.min(axis=0) + points.max(axis=0)) / 2


def contest(compare, who, find, inputs, scenes):
    turns = cycle(inputs)
    compare(JOB, who, lambda: find(next(turns)), rounds=len(scenes))
    places = [find(each) for each in inputs]
    hits = [
        place is not None and np.hypot(*(place - truth)) <= HIT_PX
        for place, (_, truth) in zip(places, scenes, strict=True)
    ]
    compare.notes["hit rate"] = f"{np.mean(hits):.0%}"


@pytest.mark.parametrize("exact", [False, True])
def test_shapewalk(compare, masks, scenes, exact):
    matcher = Matcher(masks)

    def find(image):
        found = matcher.match(image, max_cost=0.4, max_matches=1, exact=exact)
        return centre_of(found[0].outline) if found else None

    who = "shapewalk, safe bounds only" if exact else "shapewalk"
    contest(compare, who, find, [image for image, _ in scenes], scenes)


def test_linemod(compare, masks, scenes):
    if not hasattr(cv2, "linemod"):
        pytest.skip("needs opencv-contrib")
    detector, centres = cv2.linemod.getDefaultLINE(), {}
    for mask in masks:
        picture = cv2.cvtColor(mask, cv2.COLOR_GRAY2BGR)
        number, box = detector.addTemplate([picture], "figure", cv2.dilate(mask, np.ones((3, 3))))
        centres[number] = centre_of(np.argwhere(mask.T)) - box[:2]

    def find(image):
        found, _ = detector.match([image], 80)
        return np.add(centres[found[0].template_id], (found[0].x, found[0].y)) if found else None

    contest(compare, "cv2.linemod", find, [image for image, _ in scenes], scenes)


def test_openfdcm(compare, masks, scenes):
    fdcm = pytest.importorskip("openfdcm")
    templates = []
    for mask in masks:
        outline = max(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0], key=len)
        corners = cv2.approxPolyDP(outline, 1.5, True)[:, 0]
        corners = corners - centre_of(corners)
        templates.append(np.hstack([corners, np.roll(corners, -1, axis=0)]).T.astype(np.float32))
    segments = cv2.createLineSegmentDetector()
    lines = [
        segments.detect(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))[0][:, 0].T for image, _ in scenes
    ]
    pool, lengths = fdcm.ThreadPool(1), fdcm.get_template_lengths(templates)
    strategy = fdcm.DefaultMatch(), fdcm.DefaultSearch(4, 10), fdcm.BatchOptimize(10, pool)

    def find(scene):
        features = fdcm.build_cpu_featuremap(
            scene, fdcm.Dt3CpuParameters(30, 5.0, 1.0, fdcm.L2), pool
        )
        found = fdcm.search(*strategy, features, templates, scene)
        found = fdcm.sort_matches(fdcm.penalize(fdcm.ExponentialPenalty(tau=1.5), found, lengths))
        return found[0].transform[:2, 2] if found else None

    contest(compare, "OpenFDCM", find, lines, scenes)
