"""The cue of depth_cue.pyx as a vectorised Python function, and a scene to try both on.

cythonize -i depth_cue.pyx && python in_python.py
"""

import numpy as np

import shapewalk as sw
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import centred
from shapewalk.body.render import render
from shapewalk.body.walker import Walker

PERSON_M, WALL_M = 6.0, 9.0


def depth_cue(depth_m, person_m):
    height, width = depth_m.shape

    def cue(triangles, part):
        x, y = (triangles[:, 0] + triangles[:, 1] + triangles[:, 2]).T / 3 + 0.5
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        depth = depth_m[y.astype(int) * inside, x.astype(int) * inside]
        return np.where(inside & (abs(depth - person_m) < 0.5), 0.0, -3.0)

    return cue


def scene():
    """A picture too dark to show much, its depth map, and the box of the walker in it."""
    pose = centred(Walker().joints(1.1)[0])
    camera = Pinhole(centre=(160, 120), pixels_per_m=110)
    drawn = render(Figure.random(np.random.default_rng(1)), pose, camera, (320, 240))
    depth = np.full((240, 320), WALL_M, np.float32)
    depth[drawn.window][drawn.coverage > 0.5] = PERSON_M
    image = np.zeros((240, 320, 3), np.uint8)
    drawn.draw_over(image)
    rows, columns = drawn.window
    box = columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start
    return image // 3, depth, box


def fit_by_depth(make_cue, image, depth, box):
    """The sweep with the depth map as its only cue."""
    cue = make_cue(depth, PERSON_M)
    return sw.fit(image, box=box, preset="published", image_cues=[], cues=[cue])


if __name__ == "__main__":
    from depth_cue import depth_cue as compiled

    for name, make_cue in ("Python", depth_cue), ("Cython", compiled):
        print(name, fit_by_depth(make_cue, *scene()).joints["left_ankle"][:2].round(1))
