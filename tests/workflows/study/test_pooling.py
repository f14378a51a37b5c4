import numpy as np
import pytest
from scipy import stats

from shapewalk.workflows.study import pooling
from shapewalk.workflows.study.estimates import Estimate, difference, mean_of_subjects
from shapewalk.workflows.study.measures import CURVES_SHAPE, MEASURES, Measure
from shapewalk.workflows.study.pooling import Pass, pool, view_of

KNEE = MEASURES.index(Measure("knee_peak", "right"))
SPEED = MEASURES.index(Measure("speed", "both"))


def a_pass(value, error=2.0, scatter=1.0, heading=0.0, scaled_by_height=True):
    values, errors, scatter = (np.broadcast_to(v, len(MEASURES)) for v in (value, error, scatter))
    return Pass(
        values=values,
        errors=errors,
        scatter=scatter,
        view=view_of(np.array([heading])),
        scaled_by_height=scaled_by_height,
        curves=np.full(CURVES_SHAPE, values[0]),
        curve_weights=np.full(CURVES_SHAPE[:2], 1 / errors[0] ** 2),
    )


def one_subject(**visits):
    return pool({"S": visits})["S"]


def test_a_vague_pass_counts_for_little_and_a_gap_for_nothing():
    subject = one_subject(v=[a_pass(60.0), a_pass(80.0, error=20), a_pass(np.nan, error=np.nan)])
    assert subject.at("v").values[KNEE] == pytest.approx(60.25, abs=0.05)
    assert subject.visits["v"].passes[KNEE] == 2


def test_more_passes_do_not_shrink_a_shared_error():
    many = one_subject(v=[a_pass(60.0, error=3, scatter=0.5)] * 100).at("v")
    assert 2.6 < many.errors[KNEE] < 3


def test_shared_errors_cancel_only_as_far_as_the_visits_are_filmed_alike():
    def error(**after):
        subject = one_subject(a=[a_pass(1.0, 4, 0)], b=[a_pass(1.0, 4, 0, **after)])
        return subject.change("a", "b").errors

    assert error()[KNEE] < error(heading=30)[KNEE] < error(heading=90)[KNEE] < 4 * np.sqrt(2)
    assert error(scaled_by_height=False)[SPEED] > error()[SPEED]
    assert error(scaled_by_height=False)[KNEE] == error()[KNEE]


def test_someone_whose_passes_disagree_gets_a_wider_interval():
    subjects = pool(
        {
            "steady": {"v": [a_pass(v) for v in (59.0, 60.0, 61.0)]},
            "erratic": {"v": [a_pass(v) for v in (45.0, 60.0, 75.0)]},
        }
        | {str(n): {"v": [a_pass(v) for v in (58.0, 60.0, 62.0)]} for n in range(30)}
    )
    assert subjects["erratic"].at("v").errors[KNEE] > 1.5 * subjects["steady"].at("v").errors[KNEE]


@pytest.mark.parametrize(("passes", "varying"), [(1, 1.0), (3, 1.0), (3, 4.0)])
def test_one_unchanged_measure_in_twenty_is_marked(passes, varying):
    """Errors are drawn as the model has them, but the passes may vary more than it expects."""
    rng, shared = np.random.default_rng(0), 2.0

    def drawn(share):
        return rng.normal(0, shared * np.sqrt(share), len(MEASURES))

    def visit():
        mean = 40 + drawn(pooling.VISIT_SHARE)  # At 40, both kinds of measure should vary by 1.
        own = (
            rng.normal(mean + drawn(pooling.CLIP_SHARE), np.hypot(1, varying))
            for _ in range(passes)
        )
        return [a_pass(values, np.hypot(shared, 1), 1) for values in own]

    subjects = pool({str(n): {"a": visit(), "b": visit()} for n in range(100)})
    low, high = np.hstack([subject.change("a", "b").interval for subject in subjects.values()])
    assert 0.03 < np.mean(low * high > 0) < 0.065


def group_of(values, error=0.01):
    return mean_of_subjects([Estimate(np.array(v), np.array([error]), np.ones(1)) for v in values])


def test_subjects_who_agree_by_chance_keep_their_errors_of_measurement():
    low, high = group_of([[1.0], [1.0]], error=2).interval
    assert high - low == pytest.approx(2 * 1.96 * 2 / np.sqrt(2), rel=1e-3)


def test_group_intervals_are_students_and_welchs():
    rng = np.random.default_rng(0)
    first, then = rng.normal(0, 1, (6, 1)), rng.normal(1, 3, (9, 1))
    one = group_of([*first, [np.nan]])
    expected = stats.ttest_1samp(first, 0).confidence_interval()
    assert np.ravel(one.interval) == pytest.approx(np.ravel(expected))
    expected = stats.ttest_ind(then, first, equal_var=False).confidence_interval()
    both = difference(one, group_of(then))
    assert np.ravel(both.interval) == pytest.approx(np.ravel(expected))
