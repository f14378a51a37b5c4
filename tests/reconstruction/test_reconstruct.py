from dataclasses import replace

import numpy as np
import pytest

from shapewalk.body.anatomy import OTHER_HALF
from shapewalk.body.motion import both, heading_of, middle, turned
from shapewalk.body.walker import Walker
from shapewalk.reconstruction import reconstruct
from shapewalk.reconstruction.skeleton import HIPS, LEGS, SOLES, TO_BONES, from_pelvis
from shapewalk.tracking.sides import FRONTAL_DOUBT
from walks import by_phone, column, gait_of, only

pytestmark = pytest.mark.filterwarnings("error")

WALKER = Walker()


@pytest.mark.parametrize("heading", [0, 50, 130, 200, 270])
def test_the_body_is_found_in_3d_travelling_along_x(heading):
    scene, paths = by_phone(WALKER, heading)
    joints = reconstruct(paths).motion(WALKER.height_m).joints
    true = turned(scene.motion().joints, -heading)
    misses = np.linalg.norm(from_pelvis(joints) - from_pelvis(true), axis=2)
    assert misses[:, LEGS].mean() < 0.05 and misses.mean() < 0.06  # A step is 0.68 m.
    travel = np.diff(middle(joints, "hip")[[0, -1]], axis=0)[0]
    assert travel == pytest.approx([1.26 * scene.times[-1], 0, 0], abs=0.6)
    assert np.median(joints[:, SOLES.ravel(), 1].min(axis=1)) == pytest.approx(0, abs=0.015)
    lengths = np.linalg.norm(TO_BONES @ joints, axis=2)
    assert lengths.std(axis=0).max() < 0.02


@pytest.mark.parametrize("heading", [45, 135, 315])
def test_hips_that_the_network_draws_together_leave_the_thighs_as_they_were(heading):
    _, paths = by_phone(WALKER, heading)
    hips, knees = (np.diff(both(paths.positions, n)[..., 0])[:, 0] for n in ("hip", "knee"))
    crossed, positions = hips * knees < 0, paths.positions.copy()
    positions[np.ix_(crossed, HIPS)] = middle(positions, "hip")[crossed, None]
    clear, hedged = (
        column(gait_of(each).angles, "thigh").reshape(-1, 2)[crossed]
        for each in (paths, replace(paths, positions=positions))
    )
    assert crossed.sum() > 10 and np.nanmean(abs(clear - hedged)) < 3


def test_a_long_walk_has_no_seams_and_its_feet_rest():
    _, paths = by_phone(WALKER, 20, seconds=32, treadmill=True)
    motion = reconstruct(paths).motion(WALKER.height_m)
    steps = np.diff(middle(motion.joints, "hip"), axis=0)
    assert np.abs(steps - np.median(steps, axis=0)).max() < 0.03
    assert np.abs((heading_of(motion.joints) + 180) % 360 - 180).max() < 25
    speeds = 30 * np.linalg.norm(np.gradient(both(motion.joints, "toe"), axis=0), axis=2)
    assert np.median(speeds[motion.contacts > 0.99]) < 0.15


@pytest.mark.parametrize(("heading", "start", "end"), [(270, 2, 9), (90, 1.5, 3), (270, 0, 9)])
def test_sides_that_the_tracker_exchanged_are_mended(heading, start, end):
    _, paths = by_phone(WALKER, heading, seconds=4)
    wrong = (start <= paths.times) & (paths.times < end)
    paths.positions[wrong] = paths.positions[wrong][:, OTHER_HALF]
    assert np.mean(wrong == reconstruct(paths).motion().exchanged.T) > 0.95
    named = replace(paths, side_confidence=np.ones(len(wrong)))
    assert not reconstruct(named).motion().exchanged.any()


def test_a_back_that_was_taken_for_a_front_is_mended_by_the_motion():
    _, paths = by_phone(WALKER, 90, seconds=4, size=(720, 1280))
    unsure = np.full(len(paths.times), 1 - FRONTAL_DOUBT)
    wrong = replace(paths, positions=paths.positions[:, OTHER_HALF], side_confidence=unsure)
    assert reconstruct(wrong).motion().exchanged[:, 1].all()


def test_a_gap_of_any_length_costs_nothing_and_leaves_a_row_for_each_frame():
    _, paths = by_phone(WALKER)
    paths = only(paths, (paths.frames < 60) | (paths.frames > 70))
    paths = replace(paths, times=paths.times + 1e6 * (paths.frames > 70))
    fit = reconstruct(paths)
    assert len(fit.samples.times) <= 150 and np.isfinite(fit.motion().joints).all()
    assert fit.motion().joints.shape == (len(paths.frames), 18, 3)


def test_the_fit_is_made_once_for_a_track():
    _, paths = by_phone(WALKER, seconds=1)
    assert reconstruct(paths) is reconstruct(paths) is not reconstruct(paths, 900)
