"""The shape prior of eq. 6: a mesh, and probability tables for each landmark's deformation."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Self

import cv2
import numpy as np

from shapewalk import _core
from shapewalk.arguments import finite
from shapewalk.contour.mesh import NONE, Mesh, as_complex
from shapewalk.errors import InputError
from shapewalk.models import read_model, shipped, write_model

BINS = _core.contour.BINS
UNIFORM_NOISE = 0.018  # In heights: how far the uniform prior lets a landmark stray
UNIFORM_MOST_NOISE = 0.2  # And in lengths of its parent edge
UNIFORM_STRETCH = (0.8, 1.25)  # And its range of ρ
UNIFORM_SPREADS = (0.2, 0.25, 0.05)  # Of the proportions
# Neighbouring landmarks' proportions tell much the same, so each is trusted less.
WIDENING, LEAST_SPREADS = 1.5, (0.05, 0.05, 0.01)
KEPT_RANGE = (0.5, 99.5)  # Percentiles of the training fits; the rest are mostly failures.
RANGE_MARGIN, LEAST_MARGIN = 0.08, 0.01  # Added at each end: a share of that range, and a little
BLUR_BINS = 0.6  # Neighbouring bins share counts.
PSEUDO_COUNT = 1.5  # Of the marginal table, for each condition: an unseen pose stays possible.
UNIFORM_SHARE = 0.01  # A trace of the uniform table keeps every bin open.
MAX_LOG_LENGTH = 9  # Keeps a damaged file's lengths finite


class ShapeModel:
    """A mesh with its prior. Any number of threads may share one.

    Each landmark has a deformation `(a, b)`: `(ρ, θ)` at a joint (eq. 3), with θ counted from the
    reference pose, and otherwise the noise `n` of eq. 5, in lengths of its parent edge. `limits` is
    `(landmarks, 2, 2)`: the lowest and highest `(a, b)`. `tables` has `BINS` columns, and for each
    landmark from 2 on a row for `a`, then rows for `b`: given `a`, or given the parent angles.

    `proportions` is `(landmarks, 3, 2)`: in a shape of height 1, the mean and spread of the log
    distance to each end of the parent edge, and of the depth below the top.
    """

    def __init__(
        self, mesh: Mesh, limits: np.ndarray, tables: np.ndarray, proportions: np.ndarray
    ) -> None:
        self.mesh = mesh
        rows = _table_rows(mesh)
        self.proportions = finite(proportions, "proportions", (len(rows), 3, 2)).astype(np.float32)
        self.limits = finite(limits, "limits", (len(rows), 2, 2)).astype(np.float32)
        self.tables = finite(tables, "tables", (int(rows.sum()), BINS)).astype(np.float32)
        low, high = self.limits.transpose(1, 0, 2)
        if (high <= low).any() or self.tables.min() < 0 or self.tables.sum(axis=1).min() <= 0:
            raise InputError("The prior has an empty range or table.")
        cumulative = np.pad(self.tables.cumsum(axis=1), ((0, 0), (1, 0)))
        self.structure = _core.contour.Structure(
            list(self._growth_steps(rows.cumsum() - rows)),
            list(self._clusters()),
            cumulative / cumulative[:, -1:],
            mesh.covers,
        )

    def _growth_steps(self, first_rows: np.ndarray) -> Iterator[_core.contour.Growth]:
        mesh = self.mesh
        reference, shear, _ = _reference_growth(mesh)
        for t, (low, high) in enumerate(self.limits):
            *edge, apex = mesh.parents[t].tolist()
            yield _core.contour.Growth(
                edge=edge,
                apex=apex,
                is_joint=bool(mesh.is_joint[t]),
                angle_parents=mesh.angle_parents[t].tolist(),
                reference=complex(reference[t]),
                shear=shear[t],
                low=low.tolist(),
                bin_width=((high - low) / BINS).tolist(),
                table=first_rows[t],
            )

    def _clusters(self) -> Iterator[_core.contour.Clusters]:
        mesh = self.mesh
        _, _, orientation = _reference_growth(mesh)
        for t, (log_lengths, length_sds) in enumerate(self.proportions[:, :2].transpose(0, 2, 1)):
            pairs = [(earlier, unlike) for later, earlier, unlike in mesh.pairs if later == t]
            yield _core.contour.Clusters(
                part=mesh.part[t],
                orientation=orientation[t],
                lengths=np.exp(log_lengths.clip(-MAX_LOG_LENGTH, MAX_LOG_LENGTH)).tolist(),
                length_sds=length_sds.tolist(),
                cover=mesh.cover[t],
                edges=[earlier for later, earlier in mesh.edges if later == t],
                alike=[earlier for earlier, unlike in pairs if not unlike],
                unlike=[earlier for earlier, unlike in pairs if unlike],
            )

    @classmethod
    def uniform(cls, mesh: Mesh) -> Self:
        """The flat prior that training starts from (§4.2)."""
        points = as_complex(mesh.reference)
        edges = np.maximum(abs(points[mesh.parents[:, 1]] - points[mesh.parents[:, 0]]), 1e-9)
        reach = np.minimum(UNIFORM_NOISE * mesh.height / edges, UNIFORM_MOST_NOISE)
        limits = reach[:, None, None] * np.array([[-1.0, -1], [1, 1]])
        for strip in mesh.strips[1:]:
            limits[mesh.hinges[strip.name]] = np.c_[UNIFORM_STRETCH, np.radians(strip.swing_deg)]
        usual = _proportions(mesh, mesh.reference)
        proportions = np.stack(np.broadcast_arrays(usual, UNIFORM_SPREADS), axis=-1)
        return cls(mesh, limits, np.ones((_table_rows(mesh).sum(), BINS)), proportions)

    @classmethod
    def learn(cls, mesh: Mesh, shapes: np.ndarray) -> Self:
        """Pool the deformations of `(n, landmarks, 2)` shapes, none of them mirrored."""
        deformations = cls.uniform(mesh).structure.deformations(shapes)
        low, high = np.percentile(deformations, KEPT_RANGE, axis=0)
        margin = RANGE_MARGIN * (high - low) + LEAST_MARGIN
        low, high = low - margin, high + margin
        bins = np.clip((deformations - low) / (high - low) * BINS, 0, BINS - 1).astype(int)
        tables = np.concatenate(list(_pooled_tables(mesh, bins)))
        sizes = np.array([_proportions(mesh, shape) for shape in shapes])
        spreads = np.hypot(WIDENING * sizes.std(axis=0), LEAST_SPREADS)
        return cls(
            mesh, np.stack([low, high], axis=1), tables, np.dstack([sizes.mean(axis=0), spreads])
        )

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        arrays = read_model(path, "shape")
        text, *prior = (arrays[name] for name in ("mesh", "limits", "tables", "proportions"))
        try:
            return cls(Mesh.from_json(str(text)), *prior)
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged: {str(error).rstrip('.')}.") from error

    def write(self, path: str | os.PathLike[str]) -> None:
        arrays: dict[str, np.ndarray] = {
            "limits": self.limits,
            "proportions": self.proportions,
            "tables": self.tables.astype(np.float16),
        }
        write_model(path, "shape", {"mesh": np.array(self.mesh.to_json()), **arrays})


@cache
def shipped_shape() -> ShapeModel:
    return ShapeModel.read(shipped("shape"))


def _table_rows(mesh: Mesh) -> np.ndarray:
    conditions = np.where(mesh.is_joint, (mesh.angle_parents != NONE).sum(axis=1), 1)
    return (1 + BINS**conditions) * (np.arange(len(conditions)) >= 2)


def _proportions(mesh: Mesh, shape: np.ndarray) -> np.ndarray:
    points = as_complex(shape - shape.min(axis=0)) / np.ptp(shape[:, 1])
    lengths = abs(points[:, None] - points[mesh.parents[:, :2]])
    return np.c_[np.log(lengths + 1e-4), points.imag]


def _reference_growth(mesh: Mesh) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What carries each reference landmark along with its parent edge, or parent triangle."""
    points = as_complex(mesh.reference)
    start, end, apex = points[mesh.parents.T]
    with np.errstate(all="ignore"):
        place, third = (points - start) / (end - start), (apex - start) / (end - start)
        shear = np.where(mesh.is_affine, place.imag / third.imag, 0)
    if not np.isfinite(place[2:] * shear[2:]).all():
        raise InputError("The mesh has a triangle with no area.")
    place[:2] = third[:2] = 0
    return place - shear * third, shear, np.sign(place.imag)


def _pooled_tables(mesh: Mesh, bins: np.ndarray) -> Iterator[np.ndarray]:
    blur = cv2.getGaussianKernel(2 * BINS + 1, BLUR_BINS)[:, 0]
    spread = blur[BINS + np.subtract.outer(np.arange(BINS), np.arange(BINS))][bins]
    for t in range(2, len(mesh.reference)):
        a, b = spread[:, t, 0], spread[:, t, 1]
        condition = np.ones((len(bins), 1)) if mesh.is_joint[t] else a
        for parent in mesh.angle_parents[t][mesh.angle_parents[t] != NONE]:
            condition = (condition[:, :, None] * spread[:, parent, 1, None]).reshape(len(bins), -1)
        marginal_a, marginal_b = (axis.mean(axis=0) + UNIFORM_SHARE / BINS for axis in (a, b))
        rows = np.vstack([marginal_a, condition.T @ b + PSEUDO_COUNT * marginal_b])
        yield rows / rows.sum(axis=1, keepdims=True)
