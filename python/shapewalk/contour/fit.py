"""One person's fit: named parts and joints, and the population behind them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from shapewalk.body.anatomy import ARM
from shapewalk.body.sided import Named, sided
from shapewalk.contour.guidance import View
from shapewalk.contour.inference import Problem, Sighting
from shapewalk.contour.options import FitOptions
from shapewalk.contour.posterior import Posterior
from shapewalk.contour.walker_mesh import is_walker
from shapewalk.results import Body

SECOND_ARM_GAP = 0.6  # Between the hands, in widths of the torso (§4.3)
CLUSTER_ROUNDS = 5
ARM_PARTS = ("upper_arm", "forearm")
# In heights: with it, nine in ten true joints of rendered scenes fall inside their 90% ellipse.
MESH_SD = 0.017


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Body):
    """A `Body` with the posterior over its mesh's landmarks, in the picture's pixels.

    The default preset's `parts` and `joints` do not need the sweep, which then runs only when one
    of the properties below is first read.
    """

    _source: Problem | Posterior = field(repr=False)

    @cached_property
    def posterior(self) -> Posterior:
        return self._source.solve() if isinstance(self._source, Problem) else self._source

    @property
    def mean(self) -> np.ndarray:
        """`(landmarks, 2)`. `posterior.mesh.polygons` turns a shape into parts."""
        return self.posterior.mean

    @property
    def mode(self) -> np.ndarray:
        """`(landmarks, 2)`: the most probable sample."""
        return self.posterior.mode

    @property
    def samples(self) -> np.ndarray:
        """`(particles, landmarks, 2)`."""
        return self.posterior.samples

    @property
    def weights(self) -> np.ndarray:
        """`(particles,)`, which sum to 1."""
        return self.posterior.weights

    @property
    def covariances(self) -> np.ndarray:
        """`(landmarks, 2, 2)`."""
        return self.posterior.covariances

    @property
    def effective_sample_size(self) -> float:
        return self.posterior.effective_sample_size


def swept_fit(sighting: Sighting, options: FitOptions, seed: tuple[int, ...]) -> Fit:
    """The parts and joints of the posterior's mean mesh."""
    frame, maps = sighting.frame, sighting.maps
    posterior = Problem.of(sighting, options, seed).solve()
    heading, floor = 180.0 * posterior.mirrored, MESH_SD * sighting.box[3] * frame.scale
    parts, joints = _summary(posterior, floor)
    if is_walker(posterior.mesh):
        view = _view_from_arm(joints, posterior.mirrored) if maps is None else View.of(maps)
        parts, joints = ({view.name(n): v for n, v in named.items()} for named in (parts, joints))
        joints["far_hip"] = joints["near_hip"].copy()
        for depth, arm in zip(("near", "far"), split_arms(posterior), strict=False):
            arm_parts, arm_joints = _summary(arm, floor)
            parts |= {f"{depth}_{name}": arm_parts[name] for name in ARM_PARTS}
            joints |= {f"{depth}_{name}": arm_joints[name] for name in ARM}
        joints = sided(joints, parts, heading)
    return Fit(
        parts=parts,
        joints=joints,
        heading=heading,
        frame=frame.index,
        time=frame.time,
        _source=posterior,
    )


def split_arms(posterior: Posterior) -> list[Posterior]:
    """§4.3: the population in two clusters, the heavier first, if their hands lie far apart."""
    mesh, weights = posterior.mesh, posterior.weights
    hands = posterior.samples[:, mesh.chains["forearm"][-2:]].mean(axis=1)
    centre, spread = posterior.moments(hands[:, None])
    second = (hands - centre) @ np.linalg.eigh(spread[0])[1][:, -1] > 0
    for _ in range(CLUSTER_ROUNDS):  # Two means, from a split across the widest direction
        clusters = np.array([weights * ~second, weights * second])
        masses = clusters.sum(axis=1)
        if masses.min() <= 0:
            return []
        means = clusters @ hands / masses[:, None]
        second = (hands - means.mean(axis=0)) @ (means[1] - means[0]) > 0
    torso = posterior.mean[mesh.chains["torso"][2:]]
    width = np.hypot(*(torso[::2].mean(axis=0) - torso[1::2].mean(axis=0)))
    if np.hypot(*(means[1] - means[0])) <= SECOND_ARM_GAP * width:
        return []
    return [replace(posterior, weights=clusters[k] / masses[k]) for k in np.argsort(-masses)]


def _summary(posterior: Posterior, floor_sd: float) -> tuple[Named, Named]:
    mesh = posterior.mesh
    means, spreads = posterior.moments(posterior.joints)
    rows = np.c_[means, (spreads + floor_sd**2 * np.eye(2)).reshape(-1, 4)[:, [0, 1, 3]]]
    return mesh.polygons(posterior.mean), dict(zip(mesh.joints, rows, strict=True))


def _view_from_arm(joints: Named, mirrored: bool) -> View:
    """An arm swings back as the leg on its own side swings forward."""
    return View(mirrored, (joints["elbow"][0] > joints["shoulder"][0]) == mirrored)
