import numpy as np

from shapewalk.body.anatomy import LEG
from shapewalk.body.motion import both
from shapewalk.body.walker import Walker
from shapewalk.tracking.sides import kept_probability

TIMES = np.arange(120) / 30
RNG = np.random.default_rng(0)
POSES = Walker().joints(TIMES)[..., :2] / Walker().height_m
GAPS = np.stack([np.diff(both(POSES, name), axis=1)[:, 0] for name in LEG[1:]], axis=1)
GAPS += RNG.normal(0, 0.008, GAPS.shape)
SPREADS = np.full(GAPS.shape, 0.01)


def test_legs_named_wrongly_in_runs_of_frames_are_put_right():
    wrong = (np.arange(120) // 5) % 4 == 1
    gaps = np.where(wrong[:, None, None], -GAPS, GAPS)
    kept = kept_probability(TIMES, gaps, SPREADS, np.full(120, 1.5))
    assert ((kept < 0.5) == wrong).all()


def test_always_calling_the_front_leg_near_leaves_the_side_a_guess():
    gaps = GAPS * np.sign(GAPS[:, 1:2, :1])
    kept = kept_probability(TIMES, gaps, SPREADS, np.full(120, 0.1))
    assert abs(kept - 0.5).max() < 0.2
