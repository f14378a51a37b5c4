"""MakeHuman's body, read from the data folder of MPFB2: its mesh, bones and builds."""

import gzip
import itertools
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import orjson

from shapewalk.body.anatomy import JOINT_INDEX, JOINTS, SIDES
from shapewalk.body.motion import middle
from shapewalk.errors import InputError
from shapewalk.workflows.train_network.photographs import NECK_RISE

# The files are in decimetres, facing +z.
TO_METRES = np.array([(0, 0, -0.1), (0, 0.1, 0), (0.1, 0, 0)], np.float32)
_LIMB_BONES = {
    "clavicle": "collar", "upperarm": "upper_arm", "lowerarm": "forearm", "thigh": "thigh",
    "calf": "shank", "foot": "foot", "ball": "foot",
}  # fmt: skip
_TRUNK_BONES = {
    "Root": "pelvis", "pelvis": "pelvis", "spine_01": "pelvis", "spine_02": "waist",
    "spine_03": "chest", "neck_01": "neck", "head": "head",
}  # fmt: skip
BONES = (
    *dict.fromkeys(_TRUNK_BONES.values()),
    *(
        f"{side}_{bone}"
        for side in SIDES
        for bone in dict.fromkeys([*_LIMB_BONES.values(), "hand"])
    ),
)
_MARKERS = {
    "shoulder": "shoulder", "elbow": "elbow", "wrist": "hand", "hip": "upper-leg", "knee": "knee",
    "ankle": "ankle", "heel": "ankle", "toe": "toe-2-4",
}  # fmt: skip
# Metres forward from the rig's joints to those of the labelled scenes, whose knees bend 2° more.
_FORWARD_M = {"hip": -0.007, "knee": 0.002, "ankle": -0.005}
EAR_RISE = 0.24  # From the skull's base to its top
_SEXES, _AGES = ("female", "male"), ("child", "young", "old")
_ORIGINS, _AMOUNTS = ("african", "asian", "caucasian"), ("min", "average", "max")


@dataclass(frozen=True, eq=False, kw_only=True)
class MakeHuman:
    points: np.ndarray  # The skin's vertices, and then the markers of the joints
    faces: np.ndarray
    weights: np.ndarray  # (skin vertices, BONES)
    builds: np.ndarray  # Each is a shift of every point.
    markers: dict[str, np.ndarray]

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            points, groups = _read_mesh(folder / "3dobjs/base.obj")
            quads = groups["body"]
            weights = _read_weights(folder / "rigs/standard/weights.game_engine.json", len(points))
            builds = [_read_build(folder, name, len(points)) for name in _build_names()]
        except (OSError, ValueError, LookupError) as error:
            raise InputError(f"{folder} is not MPFB2's data folder: {error}.") from error
        return cls(
            points=points,
            faces=quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
            weights=weights[: quads.max() + 1],
            builds=np.array(builds),
            markers={name: np.unique(each) for name, each in groups.items() if "joint" in name},
        )

    def random_build(self, child: bool, rng: np.random.Generator) -> np.ndarray:
        sex, origin = rng.dirichlet([0.3] * 2), rng.dirichlet([0.5] * 3)
        age = _three_way(rng.uniform(-1, -0.5) if child else rng.triangular(-0.3, 0, 1))
        muscle, weight = map(_three_way, rng.triangular(-1, (0, 0.1), 1))
        shares = np.r_[
            np.einsum("i,j,k", origin, sex, age).ravel(),
            np.einsum("i,j,k,l", sex, age, muscle, weight).ravel(),
        ]
        used = np.flatnonzero(shares > 0.01)
        return self.points + np.tensordot(shares[used].astype(np.float32), self.builds[used], 1)

    def joints(self, points: np.ndarray) -> np.ndarray:
        """The pose in which a build stands."""
        pose = np.zeros((len(JOINTS), 3))

        def marked(name: str) -> np.ndarray:
            return points[self.markers[f"joint-{name}"]].mean(axis=0)

        for side in SIDES:
            for name, marker in _MARKERS.items():
                pose[JOINT_INDEX[f"{side}_{name}"]] = marked(f"{side[0]}-{marker}")
                pose[JOINT_INDEX[f"{side}_{name}"], 0] += _FORWARD_M.get(name, 0)
            foot = points[np.flatnonzero(self.weights[:, BONES.index(f"{side}_foot")] > 0.9)]
            low, high = foot.min(axis=0), foot.max(axis=0)
            pose[JOINT_INDEX[f"{side}_heel"], :2] = low[:2]
            pose[JOINT_INDEX[f"{side}_toe"], :2] = high[0], low[1]
        shoulders = middle(pose, "shoulder")
        pose[JOINT_INDEX["neck"]] = shoulders + NECK_RISE * (shoulders - middle(pose, "hip"))
        pose[JOINT_INDEX["head"]] = marked("head") + EAR_RISE * (marked("head-2") - marked("head"))
        return pose


def _three_way(amount: float) -> np.ndarray:
    """The shares of the least, the average and the most, for an amount from -1 to 1."""
    return np.maximum(1 - abs(amount - np.arange(-1, 2)), 0)


def _build_names() -> list[str]:
    return [
        *map("-".join, itertools.product(_ORIGINS, _SEXES, _AGES)),
        *itertools.starmap(
            "universal-{}-{}-{}muscle-{}weight".format,
            itertools.product(_SEXES, _AGES, _AMOUNTS, _AMOUNTS),
        ),
    ]


def _read_mesh(path: Path) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The vertices, and each group's quadrilaterals."""
    points, groups, group = [], defaultdict(list), ""
    for line in path.read_text().splitlines():
        match line.split():
            case ["v", *place]:
                points.append(place)
            case ["g", name]:
                group = name
            case ["f", *corners]:
                groups[group].append([int(corner.partition("/")[0]) - 1 for corner in corners])
    quads = {name: np.array(each, np.int32) for name, each in groups.items()}
    return np.array(points, np.float32) @ TO_METRES, quads


def _read_weights(path: Path, count: int) -> np.ndarray:
    weights = np.zeros((count, len(BONES)), np.float32)
    for name, pairs in orjson.loads(path.read_bytes())["weights"].items():
        side = SIDES[name.endswith("_r")]
        bone = _TRUNK_BONES.get(name) or f"{side}_{_LIMB_BONES.get(name[:-2], 'hand')}"
        vertices, shares = np.reshape(pairs, (-1, 2)).T
        weights[vertices.astype(int), BONES.index(bone)] += shares
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-6)


def _read_build(folder: Path, name: str, count: int) -> np.ndarray:
    path = folder / f"targets/macrodetails/{name}.target.gz"
    rows = np.array(gzip.decompress(path.read_bytes()).split(), np.float32).reshape(-1, 4)
    shifts = np.zeros((count, 3), np.float32)
    shifts[rows[:, 0].astype(int)] = rows[:, 1:] @ TO_METRES
    return shifts
