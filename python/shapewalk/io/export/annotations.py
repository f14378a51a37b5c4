"""COCO masks and keypoints, and MOTChallenge boxes."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from shapewalk.body.anatomy import SIDES
from shapewalk.io.export.keypoints import scored_joints
from shapewalk.io.export.labels import labels_of
from shapewalk.io.export.pictures import frame_name
from shapewalk.io.export.selection import Selection
from shapewalk.results import Body

COCO_PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
COCO_KEYPOINTS = ("nose", *(f"{side}_{name}" for name in COCO_PAIRS for side in SIDES))
COCO_BONES = [
    (6, 7),
    (12, 13),
    (6, 12),
    (7, 13),
    *((n, n + 2) for n in (6, 7, 8, 9, 12, 13, 14, 15)),
]
VISIBLE = 2


def write_coco(selection: Selection, path: Path) -> None:
    width, height = size = selection.results.size
    source = selection.results.run["input"]
    is_picture = source["frames"] == 1 and source["fps"] is None
    images, annotations = [], list[dict[str, Any]]()
    for frame, bodies in selection.by_frame().items():
        name = source["name"] if is_picture else frame_name(frame)
        images.append({"id": frame + 1, "file_name": name, "width": width, "height": height})
        for shape in filter(None, (_coco_shape(body, size) for body in bodies)):
            annotations.append({"id": len(annotations) + 1, "image_id": frame + 1, **shape})
    person = {"id": 1, "name": "person", "supercategory": "person"}
    document = {
        "info": {"description": f"Model-labelled by shapewalk from {source['name']}"},
        "licenses": [],
        "categories": [{**person, "keypoints": COCO_KEYPOINTS, "skeleton": COCO_BONES}],
        "images": images,
        "annotations": annotations,
    }
    path.write_text(json.dumps(document, separators=(",", ":")))


def _coco_shape(body: Body, size: tuple[int, int]) -> dict[str, Any] | None:
    labels, (width, height) = labels_of(body, size), size
    columns, rows = np.nonzero(labels.pixels.T)
    if not len(rows):
        return None
    columns, rows = columns + labels.left, rows + labels.top
    # Runs go down the columns, and the first is of background.
    places = columns * height + rows
    breaks = np.flatnonzero(np.diff(places) > 1)
    edges = np.c_[places[np.r_[0, breaks + 1]], places[np.r_[breaks, -1]] + 1].ravel()
    counts = np.trim_zeros(np.diff(np.r_[0, edges, width * height]), "b")
    # COCO puts a pixel's corner on the integers.
    points = {name: (x + 0.5, y + 0.5, VISIBLE) for name, (x, y, _) in scored_joints(body).items()}
    return {
        "category_id": 1,
        "iscrowd": 0,
        "segmentation": {"size": [height, width], "counts": counts.tolist()},
        "area": len(rows),
        "bbox": np.r_[columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1].tolist(),
        "keypoints": [round(v, 2) for name in COCO_KEYPOINTS for v in points.get(name, (0, 0, 0))],
        "num_keypoints": len(points.keys() & COCO_KEYPOINTS),
        **({} if body.track is None else {"track_id": body.track}),
    }


def write_motchallenge(selection: Selection, path: Path) -> None:
    selection.tracked("motchallenge")
    with path.open("w", newline="\n") as file:
        for body in selection.bodies:
            x, y, width, height = body.box
            box = ",".join(f"{value:.2f}" for value in (x + 1, y + 1, width, height))
            file.write(f"{body.frame + 1},{body.track},{box},1,-1,-1,-1\n")
