"""Fits another articulated object, a pair of dividers, from a model file of its own.

python examples/fit_dividers.py FOLDER
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import shapewalk as sw
from shapewalk.contour.mesh import Mesh, Strip
from shapewalk.contour.prior import ShapeModel
from shapewalk.workflows.train_shape import train_shape

# The points of a strip zigzag along it. A leg hangs from the last edge of the handle's strip, and
# turns about one end of it.
MESH = Mesh(
    [
        Strip(name="handle", points=[(-3, 0), (3, 0), (-4, 10), (4, 10), (-5, 22), (5, 22)]),
        Strip(
            name="right_leg",
            points=[(5, 23), (-3, 42), (4, 42), (-2, 62), (3, 62), (-2, 81), (2, 81), (0, 100)],
            hinge=("handle", -2, -1),
            swing_deg=(-40, 0),
        ),
        Strip(
            name="left_leg",
            points=[(-5, 23), (3, 42), (-4, 42), (2, 62), (-3, 62), (2, 81), (-2, 81), (0, 100)],
            hinge=("handle", -1, -2),
            swing_deg=(0, 40),
            follows=["right_leg"],
            overlaps=["right_leg"],
        ),
    ],
    joints={"right_point": ("right_leg", (0, 100)), "left_point": ("left_leg", (0, 100))},
)


def dividers(opening_deg):
    """A silhouette, and where its two points are."""
    mask = np.zeros((260, 300), np.uint8)
    cv2.fillPoly(mask, [np.array([(144, 20), (156, 20), (160, 66), (140, 66)])], 255)
    half = np.radians(opening_deg) / 2
    points = np.array(
        [(150 + side * 160 * np.sin(half), 64 + 160 * np.cos(half)) for side in (-1, 1)]
    )
    for x, y in points:
        cv2.fillPoly(mask, [np.int32([(140, 62), (160, 62), (x + 2, y), (x - 2, y)])], 255)
    return mask, points


def main(folder):
    """Returns the worse point's error, in pixels."""
    pictures = folder / "dividers"
    pictures.mkdir(parents=True, exist_ok=True)
    for opening in range(12, 70, 3):
        cv2.imwrite(pictures / f"{opening}.png", dividers(opening)[0])

    # The same as `shapewalk train shape PICTURES --mesh uniform.npz --out dividers.npz`.
    ShapeModel.uniform(MESH).write(folder / "uniform.npz")
    model, _ = train_shape([pictures], mesh=ShapeModel.read(folder / "uniform.npz").mesh)
    model.write(folder / "dividers.npz")

    mask, truth = dividers(47)
    noise = np.random.default_rng(0).integers(0, 60, mask.shape, np.uint8)
    fit = sw.fit(mask // 2 + noise, mask=mask, model=folder / "dividers.npz")
    found = np.array(sorted(joint[:2].tolist() for joint in fit.joints.values()))
    print(f"Parts: {', '.join(fit.parts)}. Points at {found.round().tolist()}.")
    return np.hypot(*(found - truth).T).max()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
