"""The sweep against closed forms and slow oracles, on every instruction set."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk.contour import cues
from shapewalk.contour.cues import Canvas, Evidence
from shapewalk.contour.fit import split_arms
from shapewalk.contour.mesh import Mesh, Strip, as_complex
from shapewalk.contour.options import FitOptions
from shapewalk.contour.posterior import sample_prior, sweep
from shapewalk.contour.prior import BINS, ShapeModel, shipped_shape
from shapewalk.contour.walker_mesh import walker_mesh
from shapewalk.errors import InputError
from shapewalk.kernels import triangle_pixel_counts
from shapewalk.models import read_model, write_model

CANVAS = Canvas(np.zeros(2), 1.0, (70, 90))
ARM = [(40.3, 41.7), (20.2, 60.4), (38.9, 61.2), (22.6, 80.3)]
MESH = Mesh(
    [
        Strip(name="top", points=[(20.4, 10.2), (40.7, 10.9), (19.6, 40.1), (40.2, 39.3)]),
        Strip(name="first", points=ARM, hinge=("top", -2, -1), unlike_parent=True),
        Strip(
            name="second",
            points=ARM,
            hinge=("top", -2, -1),
            follows=["first"],
            overlaps=["first"],
            looks_like="first",
        ),
    ]
)


@pytest.fixture(autouse=True)
def _fresh_model(each_instruction_set):
    """A model stays with the build of the core that made it."""
    shipped_shape.cache_clear()
    yield
    shipped_shape.cache_clear()


def run(model, evidence, *, particles=1, seed=0, mirrored=False, roots=None, **options):
    roots = np.broadcast_to(model.mesh.reference[:2] if roots is None else roots, (particles, 2, 2))
    chosen = FitOptions(particles=particles, **{"moves": 0, **options})
    return sweep(model, evidence, roots, chosen, mirrored=mirrored, rng=seed)


def triangles_of(shape):
    return {t: shape[[*MESH.parents[t, :2], t]].astype(float) for t in range(2, len(shape))}


def pixels_in(triangle):
    y, x = np.indices(CANVAS.size[::-1])
    ends = zip(triangle, np.roll(triangle, -1, axis=0), strict=True)
    sides = [np.sign((b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])) for a, b in ends]
    return abs(np.sum(sides, axis=0)) == 3


def union_area(shape):
    masks = {t: pixels_in(triangle) for t, triangle in triangles_of(shape).items()}
    first = np.any([mask for t, mask in masks.items() if MESH.part[t] == 1], axis=0)
    hull = (first.cumsum(axis=1) > 0) & (first[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
    return sum((mask & ~(hull & (MESH.part[t] == 2))).sum() for t, mask in masks.items())


def appearance_of(shape, colours):
    triangles, expected = triangles_of(shape), 0
    for a, b, unlike in MESH.pairs:
        pair = [triangles[a], triangles[b]]
        counts = np.array([triangle_pixel_counts(colours == k, pair)[:, 1] for k in range(8)])
        distance = np.sqrt(max(1 - np.sqrt((counts / counts.sum(axis=0)).prod(axis=1)).sum(), 0))
        expected -= (1 - distance if unlike else distance) ** 2 / cues.APPEARANCE_SD**2
    return expected


def one_particle(seed, **planes):
    """A single particle's log evidence is the sum of its log potentials."""
    posterior = run(ShapeModel.uniform(MESH), Evidence(canvas=CANVAS, **planes), seed=seed)
    return posterior.samples[0], posterior.log_evidence


@given(st.integers(0, 2**32))
def test_a_part_sums_its_own_plane(seed):
    plane = -np.random.default_rng(seed).random(CANVAS.size[::-1])
    shape, total = one_particle(seed, by_part={"first": plane})
    own = [triangle for t, triangle in triangles_of(shape).items() if MESH.part[t] == 1]
    assert total == pytest.approx(
        sum(plane[pixels_in(triangle)].sum() for triangle in own), abs=0.05
    )


@given(st.integers(0, 2**32))
def test_overlapping_limbs_count_a_pixel_once(seed):
    shape, total = one_particle(seed, foreground=np.full(CANVAS.size[::-1], -1.0))
    assert total == pytest.approx(-union_area(shape), abs=0.01)


@given(st.integers(0, 2**32), st.floats(0, 7), st.floats(0, 1))
def test_edge_potentials_follow_equations_8_and_9(seed, angle, strength):
    u = strength * np.array([np.cos(angle), np.sin(angle)])
    shape, total = one_particle(seed, edges=np.broadcast_to(u, (*CANVAS.size[::-1], 2)))
    sides = np.array([shape[a] - shape[b] for a, b in MESH.edges])
    energies = abs(sides @ u) / np.hypot(*sides.T)
    assert total == pytest.approx(-((1 - energies) ** 2).sum() / cues.EDGE_SD**2, abs=1e-3)


@given(st.integers(0, 2**32))
def test_appearance_potentials_follow_equation_13(seed):
    colours = (
        np.random.default_rng(seed).integers(0, 8, (9, 7), np.uint8).repeat(10, 0).repeat(10, 1)
    )
    shape, total = one_particle(seed, colours=colours)
    assert total == pytest.approx(appearance_of(shape, colours), abs=0.01)  # Single precision


def test_a_resampled_particle_keeps_its_own_landmarks_cover_and_colours():
    """Its score is worked out again from its final shape, less that shape's prior."""
    rng, model = np.random.default_rng(0), ShapeModel.uniform(MESH)
    colours = rng.integers(0, 8, (9, 7), np.uint8).repeat(10, 0).repeat(10, 1)
    evidence = Evidence(canvas=CANVAS, foreground=np.full(colours.shape, -0.01), colours=colours)
    posterior = run(model, evidence, particles=37, resample_below=2)
    flat_prior = run(model, Evidence(canvas=CANVAS)).log_posterior[0]
    expected = [appearance_of(s, colours) - 0.01 * union_area(s) for s in posterior.samples]
    assert len(np.unique(posterior.samples[:, 2, 0])) < 30
    assert posterior.log_posterior - flat_prior == pytest.approx(expected, abs=0.03)


def test_growth_follows_equations_3_and_5():
    shapes = sample_prior(50, model=ShapeModel.uniform(MESH), rng=0)
    measured = ShapeModel.uniform(MESH).structure.deformations(shapes)
    reference = as_complex(MESH.reference)
    for shape, deformation in zip(as_complex(shapes), measured, strict=True):
        for t in range(2, len(shape)):
            (start, end, _), (a, b) = MESH.parents[t], deformation[t]
            edge = shape[end] - shape[start]
            similar = edge * (reference[t] - reference[start]) / (reference[end] - reference[start])
            expected = shape[start] + similar + edge * (a + 1j * b)
            if MESH.is_joint[t]:
                expected = shape[start] + similar * a * np.exp(1j * b)
            elif MESH.is_affine[t]:
                parent = np.c_[MESH.reference[MESH.parents[t]], np.ones(3)]
                affine = np.linalg.solve(parent, shape[MESH.parents[t]])
                expected = np.r_[MESH.reference[t], 1] @ affine + edge * (a + 1j * b)
            assert abs(shape[t] - expected) < 1e-3


def test_a_learned_prior_keeps_the_tie_between_two_angles():
    uniform = ShapeModel.uniform(MESH)
    shapes = sample_prior(3000, model=uniform, rng=0)

    def angles(shapes):
        return uniform.structure.deformations(shapes)[:, MESH.is_joint, 1]

    opposed = shapes[abs(angles(shapes).sum(axis=1)) < 0.1]
    again = angles(sample_prior(2000, model=ShapeModel.learn(MESH, opposed), rng=1))
    assert abs(np.corrcoef(angles(shapes).T)[0, 1]) < 0.06
    assert np.corrcoef(again.T)[0, 1] < -0.8


def test_a_mirrored_sweep_draws_the_mirror_image():
    model, nothing = shipped_shape(), Evidence(canvas=CANVAS)
    roots = model.mesh.reference[:2] * (-1, 1)
    mirrored = run(model, nothing, particles=20, mirrored=True, roots=roots).samples
    assert mirrored * (-1, 1) == pytest.approx(run(model, nothing, particles=20).samples, abs=0.01)


def test_resampling_agrees_with_plain_importance_sampling():
    model, nothing = ShapeModel.uniform(MESH), Evidence(canvas=CANVAS)

    def cue(triangles, part):
        return -(((triangles[:, 2, 0] - 34) / 14) ** 2)

    plain = run(model, nothing, particles=20_000, cues=[cue], resample_below=0)
    resampled = run(model, nothing, particles=20_000, cues=[cue], resample_below=2, seed=1)
    assert resampled.mean == pytest.approx(plain.mean, abs=0.5)  # A few standard errors
    assert resampled.log_evidence == pytest.approx(plain.log_evidence, abs=0.05)
    assert plain.effective_sample_size == pytest.approx(1 / (plain.weights**2).sum())


def test_moves_leave_the_prior_as_it_is():
    model, nothing = shipped_shape(), Evidence(canvas=CANVAS)
    still, moved = (run(model, nothing, particles=1500, moves=n) for n in (0, 3))
    before, after = (model.structure.deformations(p.samples)[:, 3:] for p in (still, moved))
    assert (moved.samples != still.samples).mean() > 0.5
    assert (abs(after.mean(axis=0) - before.mean(axis=0)) / before.std(axis=0)).max() < 0.15
    assert after.std(axis=0) == pytest.approx(before.std(axis=0), rel=0.12)


def test_two_far_hands_make_two_arms_and_near_ones_do_not():
    posterior = run(shipped_shape(), Evidence(canvas=CANVAS), particles=10)
    mesh = posterior.mesh
    for gap, arms in (6, []), (10, [0.7, 0.3]):  # The torso is about 13 wide.
        samples = np.tile(mesh.reference, (10, 1, 1))
        samples[:3, mesh.chains["forearm"][-2:], 0] += gap
        found = split_arms(replace(posterior, samples=samples))
        assert [(arm.weights > 0).mean() for arm in found] == arms


def test_the_walker_has_the_papers_nine_joints_and_ten_parts():
    mesh = walker_mesh()
    assert (mesh.is_joint.sum(), len(mesh.part_names)) == (9, 10)
    assert shipped_shape().mesh.to_json() == mesh.to_json()


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30, 0.0])
def test_absurd_roots_do_no_harm(value):
    ones = np.ones(CANVAS.size[::-1])
    evidence = Evidence(
        canvas=CANVAS,
        height=60,
        foreground=ones,
        edges=np.dstack([ones] * 2),
        colours=np.uint8(ones),
    )
    posterior = run(shipped_shape(), evidence, particles=21, moves=1, roots=np.full((2, 2), value))
    assert posterior.weights.sum() == pytest.approx(1)


@given(st.lists(st.tuples(st.integers(0, 10**4), st.sampled_from('0123456789-e[]",')), max_size=3))
def test_a_damaged_mesh_runs_or_gives_a_plain_error(tmp_path, changes):
    path = tmp_path / "model.npz"
    ShapeModel.uniform(MESH).write(path)
    arrays = read_model(path, "shape")
    text = list(str(arrays["mesh"]))
    digits = [at for at, letter in enumerate(text) if letter.isdigit()]
    for at, letter in changes:
        text[digits[at % len(digits)]] = letter
    write_model(path, "shape", {**arrays, "mesh": np.array("".join(text))})
    try:
        model = ShapeModel.read(path)
    except InputError as error:
        assert "model.npz is damaged" in str(error)
    else:
        assert sample_prior(3, model=model).shape == (3, len(model.mesh.reference), 2)


def test_tables_of_the_wrong_size_are_refused():
    model = ShapeModel.uniform(MESH)
    with pytest.raises(InputError, match="tables has shape"):
        ShapeModel(MESH, model.limits, np.ones((5, BINS)), model.proportions)
