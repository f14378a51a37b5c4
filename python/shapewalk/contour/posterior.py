"""The particle sweep of §3, and summaries of the population that it leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from shapewalk.arguments import Seed
from shapewalk.contour.cues import Canvas, Evidence
from shapewalk.contour.mesh import Mesh, as_complex, as_points
from shapewalk.contour.options import FitOptions
from shapewalk.contour.own_cues import for_core
from shapewalk.contour.prior import ShapeModel, shipped_shape
from shapewalk.kernels.resampling import draw_seed

MOVE_SD_PX = 0.5  # On the canvas: larger moves are mostly refused, and smaller ones spread less.


@dataclass(frozen=True, eq=False)
class SweepStep:
    """The landmarks placed so far, after one step of the sweep (Fig. 8)."""

    mean: np.ndarray  # (placed, 2)
    covariances: np.ndarray  # (placed, 2, 2)


@dataclass(frozen=True, eq=False, kw_only=True)
class Posterior:
    """A weighted population of shapes, in the picture's pixels."""

    mesh: Mesh = field(repr=False)
    samples: np.ndarray = field(repr=False)  # (particles, landmarks, 2)
    weights: np.ndarray = field(repr=False)  # (particles,), which sum to 1
    log_posterior: np.ndarray = field(repr=False)  # (particles,) eq. 14, up to a constant
    effective_sizes: np.ndarray = field(repr=False)  # (landmarks,) after each step's weighting
    steps: Sequence[SweepStep] = field(repr=False)  # Empty unless `record_steps` was chosen
    log_evidence: float
    mirrored: bool  # Whether the shape faces the other way from the reference mesh

    @cached_property
    def mean(self) -> np.ndarray:
        return np.tensordot(self.weights, self.samples, 1)

    @property
    def mode(self) -> np.ndarray:
        """The most probable sample."""
        return self.samples[np.nan_to_num(self.log_posterior, nan=-np.inf).argmax()]

    @cached_property
    def covariances(self) -> np.ndarray:
        """`(landmarks, 2, 2)`."""
        return self.moments(self.samples)[1]

    @property
    def joints(self) -> np.ndarray:
        """`(particles, joints, 2)`, in the order of `mesh.joints`."""
        both_axes = np.kron(self.mesh.joint_weights.T, np.eye(2)).astype(np.float32)
        flat = self.samples.reshape(len(self.samples), -1)
        return (flat @ both_axes).reshape(len(flat), -1, 2)

    @property
    def effective_sample_size(self) -> float:
        """That of the last step's weights."""
        return float(self.effective_sizes[-1])

    def moments(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The means and covariances of `(particles, n, 2)` points."""
        flat = points.reshape(len(points), -1)  # NumPy is slow along an axis of two.
        mean = self.weights @ flat
        apart = flat - mean
        x, y = apart[:, ::2], apart[:, 1::2]
        spreads = [self.weights @ product for product in (x * x, x * y, x * y, y * y)]
        return mean.reshape(-1, 2), np.transpose(spreads).reshape(-1, 2, 2)


def sweep(
    model: ShapeModel,
    evidence: Evidence,
    roots: np.ndarray,
    options: FitOptions,
    *,
    mirrored: bool,
    rng: Seed,
) -> Posterior:
    """Grow a shape from each of `(particles, 2, 2)` root edges on the evidence's canvas."""
    origin, step = evidence.canvas.origin, evidence.canvas.step
    shapes, weights, log_posterior, sizes, steps, log_evidence = model.structure.sweep(
        roots,
        **evidence.for_core(model.mesh),
        cues=for_core(options.cues, model.mesh.part_names),
        origin=origin.tolist(),
        step=step,
        seed=draw_seed(rng),
        mirrored=mirrored,
        resample_below=options.resample_below,
        move_rounds=options.moves,
        move_sd=MOVE_SD_PX,
        record_steps=options.record_steps,
    )
    shapes *= step
    shapes += np.tile(origin.astype(np.float32), (shapes.shape[1], 1))  # Whole rows add quicker.
    return Posterior(
        mesh=model.mesh,
        samples=shapes,
        weights=weights,
        log_posterior=log_posterior,
        effective_sizes=sizes,
        steps=[
            SweepStep(
                state[: t + 1, :2] * step + origin, state[: t + 1, [[2, 3], [3, 4]]] * step**2
            )
            for t, state in enumerate(steps)
        ],
        log_evidence=log_evidence,
        mirrored=mirrored,
    )


def scattered_roots(
    edge: np.ndarray, centres: np.ndarray, spread: Sequence[float], rng: np.random.Generator
) -> np.ndarray:
    """A root `edge`, given from its part's centre, about each centre; all as complex numbers.

    `spread` is as the mesh's `root_spread`, with the position's in pixels.
    """
    shift, scale, turn = spread
    noise = as_complex(
        rng.normal(size=(2, len(centres), 2)) * [[[shift] * 2], [[scale, np.radians(turn)]]]
    )
    return as_points((centres + noise[0])[:, None] + np.exp(noise[1])[:, None] * edge)


def sample_prior(count: int, *, model: ShapeModel | None = None, rng: Seed = None) -> np.ndarray:
    """`(count, landmarks, 2)` shapes drawn from the prior, all from the reference's root edge."""
    model = model or shipped_shape()
    options = FitOptions(particles=count, moves=0)
    roots = np.broadcast_to(model.mesh.reference[:2], (count, 2, 2))
    nothing = Evidence(canvas=Canvas(np.zeros(2), 1.0, (1, 1)))
    return sweep(model, nothing, roots, options, mirrored=False, rng=rng).samples
