"""From what is known of one person to their posterior: cues, roots, both facings."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from shapewalk.contour import guidance
from shapewalk.contour.cues import Canvas, Evidence, paper_evidence
from shapewalk.contour.mesh import Mesh, as_complex
from shapewalk.contour.options import FitOptions
from shapewalk.contour.posterior import Posterior, scattered_roots, sweep
from shapewalk.contour.prior import ShapeModel, shipped_shape
from shapewalk.network.part_maps import PartMaps
from shapewalk.results import Box
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Plate

PILOT_PARTICLES = 1200  # Enough to tell which way someone faces
ROOT_BLUR = 0.03  # In heights, across the mask's rows that hold the first part


@dataclass(frozen=True, eq=False, kw_only=True)
class Sighting:
    """One person in `frame.image`, with a `mask` of 0 and 255, the network's `maps`, or both."""

    frame: Frame
    box: Box
    mask: np.ndarray | None = None
    maps: PartMaps | None = None
    plate: Plate | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """All that a sweep needs. It keeps nothing of the frame but small pieces."""

    canvas: Canvas  # In the displayed picture
    picture: np.ndarray | None
    inside: np.ndarray | None  # From a mask
    height: float  # Of the person on the canvas
    maps: PartMaps | None
    options: FitOptions
    seed: tuple[int, ...]

    @classmethod
    def of(cls, sighting: Sighting, options: FitOptions, seed: tuple[int, ...]) -> Problem:
        frame, mask, maps = sighting.frame, sighting.mask, sighting.maps
        if maps is None:
            canvas = Canvas.around(sighting.box)
        else:
            canvas = Canvas(maps.origin, maps.step, maps.foreground.shape[::-1])
        needs_picture = {*options.image_cues} - {"foreground", "network"}
        return cls(
            canvas=Canvas(frame.displayed(canvas.origin), canvas.step * frame.scale, canvas.size),
            picture=canvas.cut(frame.image) if needs_picture else None,
            inside=None if mask is None else canvas.cut_mask(mask),
            height=sighting.box[3] / canvas.step,
            maps=maps,
            options=options,
            seed=seed,
        )

    def solve(self) -> Posterior:
        options, maps, inside = self.options, self.maps, self.inside
        model, rng = options.model or shipped_shape(), np.random.default_rng(self.seed)
        mesh = model.mesh
        if inside is None:
            assert maps is not None
            inside = 0.5 + 0.5 * np.tanh(maps.foreground / 2)
        evidence = paper_evidence(
            self.canvas, self.picture, inside, mesh, options.image_cues, options.skin_model
        )
        evidence = replace(evidence, height=self.height)
        if maps is None:
            return self._from_mask(model, evidence, inside, rng)
        view = guidance.View.of(maps)
        anchors, planes = guidance.anchors(maps, mesh, view), guidance.part_planes(maps, mesh, view)
        by_part = {name: plane + evidence.by_part.get(name, 0) for name, plane in planes.items()}
        evidence = replace(evidence, by_part=by_part, anchors=anchors)
        centres = np.full(options.particles, as_complex(anchors[mesh.part == 0]).mean())
        roots = scattered_roots(_root_edge(mesh, anchors), centres, self._root_spread(mesh), rng)
        return sweep(model, evidence, roots, options, mirrored=view.mirrored, rng=rng)

    def _from_mask(
        self, model: ShapeModel, evidence: Evidence, inside: np.ndarray, rng: np.random.Generator
    ) -> Posterior:
        """Facing whichever way has the greater evidence."""
        mesh, options = model.mesh, self.options
        depths, spreads = model.proportions[:, 2].T * self.height
        rows = depths + (len(inside) - 1 - self.height) / 2
        # The box says how high each landmark is, not how far across.
        anchors = np.c_[0 * rows, rows, np.full_like(rows, np.inf), spreads]
        evidence = replace(evidence, anchors=anchors)
        centres = self._root_centres(rows[mesh.part == 0], inside, rng)
        edge = _root_edge(mesh, mesh.reference) * self.height / mesh.height

        def facing(mirrored: bool, count: int) -> Posterior:
            turned = -edge.conj() if mirrored else edge
            roots = scattered_roots(turned, centres[:count], self._root_spread(mesh), rng)
            return sweep(model, evidence, roots, options, mirrored=mirrored, rng=rng)

        # A user's cue is promised all the particles at each call.
        piloted = options.particles > 2 * PILOT_PARTICLES and not options.cues
        count = PILOT_PARTICLES if piloted else options.particles
        best = max(facing(False, count), facing(True, count), key=lambda each: each.log_evidence)
        return facing(best.mirrored, options.particles) if piloted else best

    def _root_spread(self, mesh: Mesh) -> tuple[float, ...]:
        return mesh.root_spread[0] * self.height, *mesh.root_spread[1:]

    def _root_centres(
        self, rows: np.ndarray, inside: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Places for the first part: in its rows, and across where the mask is."""
        top, bottom = max(int(rows.min()), 0), max(int(rows.max()), 0)
        band = inside[top : bottom + 1].sum(axis=0, dtype=float)
        # Squaring twice favours the middle of a blob over its sides.
        weights = cv2.GaussianBlur(band[None], (0, 0), ROOT_BLUR * self.height)[0] ** 4 + 1e-9
        columns = rng.choice(len(weights), self.options.particles, p=weights / weights.sum())
        return columns + 1j * rows.mean()


def _root_edge(mesh: Mesh, shape: np.ndarray) -> np.ndarray:
    """The first two landmarks, from the centre of their part."""
    points = as_complex(shape)
    return points[:2] - points[mesh.part == 0].mean()
