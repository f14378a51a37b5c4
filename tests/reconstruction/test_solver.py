import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk.reconstruction.signals import likeliest
from shapewalk.reconstruction.solver import (
    ACCELERATION,
    DAMPING,
    VELOCITY,
    Changes,
    Prior,
    Residuals,
    Step,
)


@given(seed=st.integers(0, 10**6), count=st.integers(3, 7), points=st.integers(1, 3))
def test_the_banded_step_is_the_dense_one(seed, count, points):
    rng, errors, constants = np.random.default_rng(seed), 5, 2
    residuals = Residuals(
        rng.normal(size=(count, errors)),
        rng.uniform(0.5, 2, (count, errors)),
        rng.normal(size=(errors, points)),
        rng.normal(size=(count, errors, 3)),
        rng.normal(size=(count, errors, constants)),
    )
    changes = [
        Changes(stencil, rng.normal(size=(count, points, 3)), rng.uniform(0.5, 2, (points, 3)))
        for stencil in (VELOCITY, ACCELERATION)
    ]
    prior = Prior(rng.normal(size=constants), np.eye(constants))

    def all_errors(step):
        moves, shifts = step[:-constants].reshape(count, points, 3), step[-constants:]
        own = np.sum(residuals.sums @ moves * residuals.slopes, axis=2)
        parts = [(residuals.errors + own + residuals.by_constants @ shifts) / residuals.sds]
        parts += [np.diff(c.values + moves, len(c.stencil) - 1, axis=0) / c.sds for c in changes]
        parts += [prior.errors + shifts, np.sqrt(DAMPING) * moves]
        return np.concatenate([part.ravel() for part in parts])

    size = count * points * 3 + constants
    start = all_errors(np.zeros(size))
    slopes = np.column_stack([all_errors(each) - start for each in np.eye(size)])
    step = Step([residuals], changes, prior)
    assert np.r_[step.points.ravel(), step.constants] == pytest.approx(
        np.linalg.lstsq(slopes, -start)[0], abs=1e-8
    )
    covariance = np.linalg.inv(slopes.T @ slopes)[-constants:, -constants:]
    assert step.covariance == pytest.approx(covariance, abs=1e-8)


@given(seed=st.integers(0, 10**6), count=st.integers(1, 8))
def test_the_likeliest_path_beats_every_other(seed, count):
    rng = np.random.default_rng(seed)
    evidence, costs = rng.normal(0, 2, count), rng.uniform(0, 3, count)
    paths = np.arange(2**count)[:, None] >> np.arange(count) & 1
    scores = paths @ evidence - np.abs(np.diff(paths)) @ costs[1:]
    assert likeliest(evidence, costs).tolist() == paths[scores.argmax()].astype(bool).tolist()
