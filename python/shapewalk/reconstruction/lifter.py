"""A small network over time, which reads depth and contact from a second of joints either side.

Its input is joints, not pixels, so what it learns from simulated tracks holds for real ones.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from scipy.special import expit

from shapewalk.body.anatomy import JOINTS, OTHER_HALF
from shapewalk.body.motion import unit
from shapewalk.models import read_model, shipped
from shapewalk.reconstruction.observations import Observations
from shapewalk.reconstruction.sight import features, mirrored_features, sight_of
from shapewalk.reconstruction.signals import Samples

KIND = "lifter"
DILATIONS = (1, 2, 4, 8, 14, 1)
CHUNK, MARGIN = 900, 60  # Samples at a time, so that memory stays flat, and those that bear on them
NORM_EPSILON = 1e-5
OUTLIER = 0.06  # Heights
MAX_SHOWN_GAP_S = 0.11  # Between frames that are further apart, a spline misses the motion.

_SAME, _HALVES = [1] * len(JOINTS), OTHER_HALF
# Each output's unit, and the order and signs of its numbers in a mirror.
OUTPUTS: dict[str, tuple[float, list[int], list[int]]] = {
    "x_shifts": (0.03, _HALVES, [-1] * len(JOINTS)),  # What to add to each joint's place
    "y_shifts": (0.03, _HALVES, _SAME),
    "depths": (0.1, _HALVES, _SAME),  # Heights beyond the pelvis
    "log_sds": (1, _HALVES, _SAME),  # Of a place, over `SD_UNIT`
    "log_depth_sds": (1, _HALVES, _SAME),  # Of the depth of the bone that ends at each joint
    "contacts": (3, [1, 0], [1, 1]),  # Log odds, as are the next three
    "rests": (3, [2, 3, 0, 1], [1] * 4),
    "exchanged": (3, [0, 1], [1, 1]),
    "switches": (3, [0, 1], [1, 1]),
    "up": (0.2, [0, 1], [-1, 1]),  # The x and z of the floor's normal
    "velocity": (0.4, [0, 1, 2], [-1, 1, 1]),
    "log_size": (0.1, [0], [1]),  # Of the true size over the rough one
}
SD_UNIT = 0.01
_STARTS = [0, *accumulate(len(order) for _, order, _ in OUTPUTS.values())]
OUTPUT_UNITS = np.array([u for u, order, _ in OUTPUTS.values() for _ in order], np.float32)
_MIRROR_ORDER = [
    start + n
    for start, (_, order, _) in zip(_STARTS, OUTPUTS.values(), strict=False)
    for n in order
]
_MIRROR_SIGNS = np.array([sign for *_, signs in OUTPUTS.values() for sign in signs], np.float32)


@dataclass(frozen=True, eq=False, kw_only=True)
class Lifted(Samples):
    """The lifter's opinion of each sample. Lengths are heights, and axes the camera's."""

    points: np.ndarray  # (n, joints, 2) pixels from the centre, with gaps and outliers mended
    sds: np.ndarray  # (n, joints) of those, in heights
    depths: np.ndarray  # (n, joints) beyond the pelvis
    depth_sds: np.ndarray  # (n, joints) of the bone that ends at each
    contacts: np.ndarray  # (n, side) log odds that a foot is down
    rests: np.ndarray  # (n, side, 2) the probability that a heel, and a toe, is still on the floor
    exchanged: np.ndarray  # (n, 2) log odds that the arms', and the legs', names are wrong
    switches: np.ndarray  # (n, 2) log odds that this has just changed
    up: np.ndarray  # (n, 3)
    velocity: np.ndarray  # (n, 3) of the pelvis over the ground, a second
    sizes: np.ndarray  # (n,) the person's height over their distance


def named(outputs: Any) -> dict[str, Any]:
    """The last axis of an array or a tensor, split into `OUTPUTS`."""
    return {name: outputs[..., _STARTS[n] : _STARTS[n + 1]] for n, name in enumerate(OUTPUTS)}


def mirrored_outputs(outputs: np.ndarray) -> np.ndarray:
    return outputs[..., _MIRROR_ORDER] * _MIRROR_SIGNS


@cache
def shipped_weights() -> Mapping[str, np.ndarray]:
    return {name: w.astype(np.float32) for name, w in read_model(shipped(KIND), KIND).items()}


def lift(seen: Observations) -> Lifted:
    return Lifted.joined([
        _lifted(seen[max(start - MARGIN, 0) : start + CHUNK + MARGIN])[min(start, MARGIN) :][:CHUNK]
        for start in range(0, len(seen.times), CHUNK)
    ])  # fmt: skip


def _lifted(seen: Observations) -> Lifted:
    """The mean of the opinions on the clip and on its mirror image, so neither side is favoured."""
    sight = sight_of(seen)
    inputs = features(seen, sight)
    plain, mirror = forward(shipped_weights(), np.stack([inputs, mirrored_features(inputs)]))
    out = named((plain + mirrored_outputs(mirror)).astype(float) / 2)
    shifts = np.dstack([out["x_shifts"], out["y_shifts"]])
    # The lifter draws a joint toward the gaits that it knows, which would hide a limp. So it moves
    # only those that are far out, or that no frame shows.
    squares = np.sum(shifts**2, axis=2)
    shown = seen.seen & (seen.gaps_s <= MAX_SHOWN_GAP_S)[:, None]
    shifts *= np.where(shown, squares**2 / (squares**2 + OUTLIER**4), 1)[..., None]
    up = np.insert(out["up"], 1, -np.sqrt((1 - np.sum(out["up"] ** 2, axis=1)).clip(0.01)), axis=1)
    return Lifted(
        points=sight.pixels(sight.places(seen.points) + shifts),
        sds=SD_UNIT * np.exp(out["log_sds"].clip(-2, 4)),
        depths=out["depths"],
        depth_sds=SD_UNIT * np.exp(out["log_depth_sds"].clip(-2, 4)),
        contacts=out["contacts"],
        rests=expit(out["rests"]).reshape(-1, 2, 2),
        exchanged=out["exchanged"],
        switches=out["switches"],
        up=unit(np.einsum("ni,nij->nj", up, sight.axes)),
        velocity=np.einsum("ni,nij->nj", out["velocity"], sight.axes),
        sizes=sight.sizes * np.exp(out["log_size"][:, 0].clip(-1, 1)),
    )


def forward(weights: Mapping[str, np.ndarray], inputs: np.ndarray) -> np.ndarray:
    """`(clips, n, FEATURES)` to outputs: residual blocks of a dilated convolution and a mixing."""

    def layer(name: str, values: np.ndarray) -> np.ndarray:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normed(values: np.ndarray) -> np.ndarray:
        values = values - values.mean(axis=-1, keepdims=True)
        return values / np.sqrt(np.mean(values**2, axis=-1, keepdims=True) + NORM_EPSILON)

    state, count = layer("first", inputs), inputs.shape[1]
    for n, step in enumerate(DILATIONS):
        padded = np.pad(normed(state), ((0, 0), (step, step), (0, 0)))
        taps = np.concatenate([padded[:, k * step :][:, :count] for k in range(3)], axis=-1)
        state = state + layer(f"mixes.{n}", np.maximum(layer(f"taps.{n}", taps), 0))
    return layer("last", state) * OUTPUT_UNITS
