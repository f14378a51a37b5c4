"""The distance transform and the cost map, beside OpenCV."""

import cv2
import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from machine_parts import blob, clutter
from shapewalk import kernels

SIZES = {"640 × 480": (640, 480), "1920 × 1080": (1920, 1080)}
MAP_JOB = "Chamfer maps of 100 outlines of 200 points, 640 × 480, transform included"


def edges_of(size):
    return kernels.edges_from_image(clutter(np.random.default_rng(0), size))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("who", ["shapewalk", "cv2.distanceTransformWithLabels", "scipy"])
def test_distance_transform(compare, size, who):
    edges, orientation = edges_of(SIZES[size])
    gaps = (~edges).astype(np.uint8)
    call = {
        "shapewalk": lambda: kernels.oriented_distance_transform(edges, orientation).distance,
        "cv2.distanceTransformWithLabels": lambda: cv2.distanceTransformWithLabels(
            gaps, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
        )[0],
        "scipy": lambda: distance_transform_edt(gaps, return_indices=True)[0],
    }[who]
    distance = compare(f"Oriented distance transform, {size}", who, call)
    compare.notes["worst error"] = f"{np.abs(distance - distance_transform_edt(gaps)).max():.2f} px"


@pytest.fixture(scope="module")
def silhouettes():
    rng = np.random.default_rng(0)
    return [kernels.silhouette_from_mask(blob(rng, 110), max_points=200) for _ in range(100)]


def test_cost_maps(compare, silhouettes):
    edges = edges_of((640, 480))

    def match_all():
        field = kernels.oriented_distance_transform(*edges)
        for silhouette in silhouettes:
            kernels.chamfer_cost_map(field, *silhouette)

    compare(MAP_JOB, "shapewalk", match_all)


def test_cost_maps_by_match_template(compare, silhouettes):
    gaps = (~edges_of((640, 480)).edges).astype(np.uint8)
    stencils = [np.zeros(points.max(axis=0)[::-1] + 1, np.float32) for points, _ in silhouettes]
    for stencil, (points, _) in zip(stencils, silhouettes, strict=True):
        stencil[points[:, 1], points[:, 0]] = 1 / len(points)

    def match_all():
        distance = cv2.distanceTransform(gaps, cv2.DIST_L2, 5)
        for stencil in stencils:
            cv2.matchTemplate(distance, stencil, cv2.TM_CCORR)

    compare(MAP_JOB, "cv2.matchTemplate", match_all)
