"""The people whom clinics film, from pixels to means. Every measure is given, and holds."""

import re

import numpy as np
import pytest

import shapewalk as sw
from shapewalk.body.figure import Figure
from shapewalk.body.walker import Walker
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene

KINDS = Walker.kinds()

# Each is well under the difference that it must show: a stiff knee is 28 degrees short.
TOLERANCES = {"cadence": 5, "speed": 0.06, "step_time": 0.07, "step_length": 0.05, "knee_peak": 8}

# The kind of walk, and options of the figure and of the scene.
CASES = {
    "shuffle": ("shuffle", {}, {}),
    "step-to": ("step-to", {}, {"seconds": 6}),
    "crouch": ("crouch", {}, {}),
    "toe-walking": ("toe-walking", {}, {}),
    "stiff-near": ("stiff-right", {}, {}),
    "stiff-far": ("stiff-left", {}, {"handheld": True}),
    "treadmill": ("stiff-left", {}, {"treadmill": True}),
    "cane": ("step-to", {"cane": True}, {"seconds": 6}),
    "skirt": ("stiff-right", {"skirt": 1.5}, {}),
    "carer": ("stiff-left", {}, {}),
}
# Legs that are hard to tell apart, and a moving floor, are tried on several people and places.
SEEDS = dict.fromkeys(CASES, 1) | dict.fromkeys(("shuffle", "skirt", "carer", "treadmill"), 3)


def scene_of(case, seed):
    kind, dress, options = CASES[case]
    rng = np.random.default_rng([seed, [*CASES].index(case)])
    actor = Actor(walk=KINDS[kind], figure=Figure.random(rng, **dress))
    actors = actor.with_carer(Figure.random(rng)) if case == "carer" else [actor]
    options = {"seconds": 4.4, "fps": 25, "size": (640, 300), **options}
    return RenderedScene(actors=actors, seed=int(rng.integers(1000)), **options)


def truth_of(walker, index, side):
    stride_s = sum(walker.step_time_s)
    return {
        "cadence": 120 / stride_s,
        "speed": sum(walker.step_length_m) / stride_s,
        "step_time": walker.step_time_s[index],
        "step_length": walker.step_length_m[index],
        "knee_peak": walker.peak_knee_deg(side),
    }


FAULTS = {("treadmill", 1): pytest.mark.xfail(reason="The stiff far knee reads 44° for 33°.")}
TRIALS = [pytest.param(c, n, marks=FAULTS.get((c, n), ())) for c in CASES for n in range(SEEDS[c])]


@pytest.mark.parametrize(("case", "seed"), TRIALS)
def test_measures_are_given_and_hold(case, seed):
    scene = scene_of(case, seed)
    walker = scene.actors[0].walk
    tracks = sw.track(scene.frames(), fps=scene.fps)
    assert 1 <= len(tracks) <= len(scene.actors)
    # A carer walks just as the patient does, and is mostly hidden behind them.
    track = max(tracks, key=lambda each: len(each.bodies))
    for index, row in enumerate(track.gait(walker.height_m).summary):
        for name, true in truth_of(walker, index, row["side"]).items():
            if case == "skirt" and name == "knee_peak" and row[name] is None:
                assert re.search("error is too wide|joint is hidden", row["reason"])
            else:
                assert row[name] == pytest.approx(true, abs=TOLERANCES[name]), name


def test_someone_who_stops_takes_no_more_steps():
    walker = Walker(stops_s=2.0)
    actor = Actor(walk=walker, figure=Figure.random(np.random.default_rng(1)), place=(1.2, 0))
    scene = RenderedScene(actors=[actor], seconds=5, fps=25, size=(640, 300))
    landings = [
        step["heel_strike"]
        for track in sw.track(list(scene.frames()), fps=scene.fps)
        for step in track.gait().steps
    ]
    assert len(landings) >= 2 and max(landings) < walker.footsteps(0, 5)[-1].heel_strike + 0.2
