import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk.kernels.resampling import stratified_resample

pytestmark = pytest.mark.usefixtures("each_instruction_set")
weight_lists = st.lists(st.just(0.0) | st.floats(1e-6, 1e3), min_size=1, max_size=700).filter(any)


@given(weight_lists, st.integers(0, 900), st.integers(0, 2**32))
def test_each_draw_comes_from_a_particle_that_reaches_its_stratum(weights, size, seed):
    weights = np.array(weights)
    drawn = stratified_resample(weights, size=size, rng=seed)
    edges = np.r_[0, np.cumsum(weights)] * size / weights.sum()
    strata = np.arange(size)
    assert drawn.shape == (size,)
    assert (np.diff(drawn) >= 0).all()
    assert (weights[drawn] > 0).all()
    assert (edges[drawn] <= strata + 1 + 1e-6).all()  # The slack is the fixed point's rounding.
    assert (edges[drawn + 1] >= strata - 1e-6).all()


def test_draws_are_uniform_in_their_strata_and_independent():
    rng = np.random.default_rng(0)
    within = np.array([stratified_resample(np.ones(2000), size=20, rng=rng) for _ in range(2000)])
    within %= 100
    counts = np.bincount(within.ravel(), minlength=100)
    assert ((counts - 400) ** 2 / 400).sum() < 160  # χ² with 99 degrees of freedom, at 10⁻⁴.
    assert np.abs(np.corrcoef(within.T) - np.eye(20)).max() < 4.5 / np.sqrt(2000)


def test_a_seed_is_the_same_as_its_generator_and_none_is_fresh():
    weights = np.random.default_rng(0).random(999)
    seeded = stratified_resample(weights, rng=5)
    assert (seeded == stratified_resample(weights, rng=np.random.default_rng(5))).all()
    assert (stratified_resample(weights) != stratified_resample(weights)).any()


@pytest.mark.parametrize("unit", [5e-324, 1e-300, 1, 5e307, np.float32(2), np.uint8(7)])
def test_the_scale_and_type_of_weights_do_not_matter(unit):
    weights = (np.array([3, 9, 0, 9, 1], np.uint8) % 9 * unit)[::-2]
    assert stratified_resample(weights, size=4).tolist() == [0, 2, 2, 2]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1.0])
@pytest.mark.parametrize("at", [0, 17, 39])
def test_a_bad_weight_is_refused_wherever_it_lies(bad, at):
    weights = np.ones(40)
    weights[at] = bad
    with pytest.raises(ValueError, match="weights holds"):
        stratified_resample(weights)


@pytest.mark.parametrize(
    ("weights", "options", "named"),
    [
        ([], {}, "weights"),
        ([0, 0], {}, "weights"),
        ([[1]], {}, "weights"),
        (["a"], {}, "weights"),
        ([1], {"size": -1}, "size"),
        ([1], {"size": 2.5}, "size"),
        ([1], {"size": 10**12}, "size"),
        ([1], {"rng": "seed"}, "rng"),
    ],
)
def test_bad_arguments_are_named(weights, options, named):
    with pytest.raises((ValueError, TypeError), match=named):
        stratified_resample(weights, **options)
