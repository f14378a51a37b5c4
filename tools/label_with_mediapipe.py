"""Makes a photo set for `shapewalk train network`, model-labelled by MediaPipe Pose.

    label_with_mediapipe.py SOURCE OUT

From a photo set, it keeps every label, and adds the heels, toes and masks that are missing where
MediaPipe agrees with the legs. From a fixed camera's video that starts empty, it takes each frame
in which MediaPipe is sure of a whole person. Run it in the peers' environment (bench/README.md).
"""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mediapipe.python.solutions.pose import Pose, PoseLandmark

NAMES = [landmark.name.lower() for landmark in PoseLandmark]
LEGS = [f"{side}_{name}" for side in ("left", "right") for name in ("hip", "knee", "ankle")]
FEET = [f"{side}_{name}" for side in ("left", "right") for name in ("heel", "foot_index")]
AGREEMENT = 0.06  # Heights
SURE = 0.6
LEAST_CHANGE = 25  # Grey levels
HEIGHT_PX = 200

Labelled = tuple[dict[str, Any], np.ndarray, np.ndarray | None]


def landmarks(pose: Pose, image: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
    """Each landmark's x, y and visibility, and the mask."""
    found = pose.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
    if not found.pose_landmarks:
        return {}, None
    rows = np.array([(p.x, p.y, p.visibility) for p in found.pose_landmarks.landmark])
    rows = rows * (*image.shape[1::-1], 1) - (0.5, 0.5, 0)
    return dict(zip(NAMES, rows, strict=True)), (found.segmentation_mask > 0.5) * np.uint8(255)


def cells(points: dict[str, np.ndarray], names: list[str]) -> dict[str, float]:
    return {f"{n}_{axis}": round(points[n][k], 2) for n in names for k, axis in enumerate("xyp")}


def completed(folder: Path) -> Iterator[Labelled]:
    pose = Pose(static_image_mode=True, enable_segmentation=True)
    for row in csv.DictReader((folder / "joints.csv").read_text().splitlines()):
        image = cv2.imread(str(folder / "crops" / f"{row['name']}.jpg"))
        points, mask = landmarks(pose, image)
        gaps = [
            np.hypot(*(points[n][:2] - (float(row[f"{n}_x"]), float(row[f"{n}_y"]))))
            for n in LEGS
            if points and row[f"{n}_x"]
        ]
        agrees = bool(gaps) and max(gaps) < AGREEMENT * float(row["height"])
        if (own := folder / "masks" / f"{row['name']}.png").exists():
            mask = cv2.imread(str(own), cv2.IMREAD_GRAYSCALE)
        elif not agrees:
            mask = None
        yield (cells(points, FEET) if agrees else {}) | row, image, mask


def from_video(path: Path) -> Iterator[Labelled]:
    pose, video, index = Pose(enable_segmentation=True), cv2.VideoCapture(str(path)), 0
    last, empty = np.zeros((len(LEGS), 2)), video.read()[1]
    while (image := video.read()[1]) is not None:
        index += 1
        points, mask = landmarks(pose, image)
        if mask is None or not mask.any() or mask[[0, -1]].any() or mask[:, [0, -1]].any():
            continue
        if max(cv2.mean(cv2.absdiff(image, empty), mask)) < LEAST_CHANGE:
            pose.reset()  # It has taken furniture for a person.
            continue
        x, y, width, height = cv2.boundingRect(mask)
        legs = np.array([points[name] for name in LEGS])
        if np.median(legs[:, 2]) < SURE or abs(legs[:, :2] - last).max() < AGREEMENT * height / 2:
            continue
        last, scale = legs[:, :2], HEIGHT_PX / height
        corner = np.maximum([x - height // 3, y - height // 6], 0)
        window = np.s_[corner[1] : y + height * 7 // 6, corner[0] : x + width + height // 3]
        image, mask = (
            cv2.resize(each[window], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            for each in (image, mask)
        )
        moved = {name: (p - (*corner, 0)) * (scale, scale, 1) for name, p in points.items()}
        box = np.array([x - corner[0], y - corner[1], width, height]) * scale
        row = {"name": f"{index:06}", **dict(zip(("x", "y", "width", "height"), box, strict=True))}
        yield row | cells(moved, NAMES), image, (mask > 127) * np.uint8(255)


def main(source: Path, out: Path) -> None:
    (out / "crops").mkdir(parents=True)
    (out / "masks").mkdir()
    rows = []
    for row, image, mask in completed(source) if source.is_dir() else from_video(source):
        cv2.imwrite(str(out / "crops" / f"{row['name']}.jpg"), image)
        if mask is not None:
            cv2.imwrite(str(out / "masks" / f"{row['name']}.png"), mask)
        rows.append(row)
    with (out / "joints.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, sorted({name for row in rows for name in row}))
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
