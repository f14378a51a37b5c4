"""The lifter's inputs and right answers, for simulated tracks."""

from collections.abc import Sequence

import numpy as np

from shapewalk.body.contacts import contacts
from shapewalk.body.motion import Motion, middle
from shapewalk.reconstruction.lifter import OUTPUT_UNITS, named
from shapewalk.reconstruction.observations import observe
from shapewalk.reconstruction.sight import FEATURES, features, sight_of
from shapewalk.reconstruction.signals import RATE, nearest
from shapewalk.reconstruction.skeleton import from_pelvis
from shapewalk.workflows.train_lifter.filming import film, tracked
from shapewalk.workflows.train_lifter.motions import FPS, Motions

SAMPLES = 96
SECONDS = SAMPLES / RATE + 0.3  # The last frame of a slow camera may come early.
FILMINGS = 3  # Of each motion
EXCHANGED_SHARE, KNOWN_LENS_SHARE = 0.22, 0.3


def examples(
    captured: Sequence[Motion], count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """`(count, SAMPLES, …)` inputs and answers. An answer that is log odds is a probability."""
    motions = Motions(captured)
    inputs = np.zeros((count, SAMPLES, FEATURES), np.float16)
    answers = np.zeros((count, SAMPLES, len(OUTPUT_UNITS)), np.float16)
    for start in range(0, count, FILMINGS):
        joints = motions.draw(SECONDS, rng)
        down, rests = contacts(joints, FPS)
        for n in range(start, min(start + FILMINGS, count)):
            inputs[n] = _example(joints, down, rests, named(answers[n]), rng)
    return inputs, answers


def _example(
    joints: np.ndarray,
    down: np.ndarray,
    rests: np.ndarray,
    answers: dict[str, np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Fills in `answers`, and returns the inputs."""
    filmed = film(joints, rng)
    paths, wrong = tracked(filmed, rng, exchanges=rng.random() < EXCHANGED_SHARE)
    focal_px = filmed.focal_px if rng.random() < KNOWN_LENS_SHARE else None
    seen = max(observe(paths, focal_px), key=lambda stretch: len(stretch.times))[:SAMPLES]
    if len(seen.times) < SAMPLES:
        return _example(joints, down, rests, answers, rng)
    sight, rows = sight_of(seen), np.rint(seen.times * FPS).astype(int)
    poses = filmed.joints[rows]
    pelvis = middle(poses, "hip")
    true = sight.places(filmed.focal_px * poses[..., :2] / poses[..., 2:])
    shifts, wrong = true - sight.places(seen.points), wrong[nearest(paths.times, seen.times)]
    distances = np.linalg.norm(pelvis, axis=1, keepdims=True)
    ahead = pelvis / distances
    right = ahead[:, ::-1] * (1, 0, -1) / np.hypot(ahead[:, :1], ahead[:, 2:])
    axes = np.stack([right, np.cross(ahead, right), ahead], axis=1)
    velocity = FPS * np.gradient(middle(joints, "hip"), axis=0)[rows] @ filmed.axes.T
    # The size is in the assumed lens's terms, so that it gives the right number of pixels.
    size = (
        filmed.focal_px / sight.focal_px / distances * (sight.axes[:, 2, 2:] / ahead[:, 2:]) ** 1.5
    )
    found = {
        "x_shifts": shifts[..., 0],
        "y_shifts": shifts[..., 1],
        "depths": np.einsum("nji,ni->nj", from_pelvis(poses), ahead),
        "contacts": down[rows],
        "rests": rests[rows].reshape(-1, 4),
        "exchanged": wrong,
        "switches": np.diff(wrong, axis=0, prepend=wrong[:1]),
        "up": (axes @ filmed.axes[:, 1])[:, ::2],
        "velocity": np.einsum("nij,nj->ni", axes, velocity),
        "log_size": np.log(size / sight.sizes[:, None]),
    }
    for name, values in found.items():
        answers[name][:] = np.clip(values, -9, 9)
    return features(seen, sight)
