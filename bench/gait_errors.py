"""Sets the gait tables' standard errors on walks whose truth is known.

    python bench/gait_errors.py walks/*.bvh runs/*.bvh --write

Two hundred walks are rendered and tracked, in half an hour. More are only projected, and given
noise of the size that the tracker showed on the first. Each measure then gets the smallest gains
with which both sets lie within their errors. Run it again after the network, the lifter or the fit
changes.
"""

import argparse
from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.stats import norm

import shapewalk as sw
from shapewalk.body.figure import Figure
from shapewalk.body.motion import Motion
from shapewalk.gait import uncertainty
from shapewalk.gait.angles import FAULTS
from shapewalk.gait.kinematics import POSTURES
from shapewalk.gait.scale import STATURE_SD
from shapewalk.gait.summary import mean_of
from shapewalk.gait.tables import WHOLE_WALK, Reason
from shapewalk.gait.uncertainty import Measured
from shapewalk.gait.walk import measure_walk
from shapewalk.io.mocap import read_motion
from shapewalk.models import shipped, write_model
from shapewalk.reconstruction import Fit, reconstruct
from shapewalk.reconstruction.signals import nearest
from shapewalk.reconstruction.skeleton import HEAD, LEGS
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene
from shapewalk.workflows.train_lifter.filming import film, tracked
from shapewalk.workflows.train_lifter.motions import FPS, Motions

SECONDS = 4.0
MATCH_S = 0.15
COVERAGE = 0.95  # The share of each set that must lie within two errors
LASTING_GAINS = np.r_[0, np.geomspace(0.05, 4, 26)]
NOISE_PER_MEDIAN_MISS = 0.55  # How the noise model's level relates to its median miss at a leg


def steady_motion(motions, rng):
    while True:
        joints = motions.draw(SECONDS, rng)
        fit, _ = Fit.exactly(Motion(joints, FPS))
        truth = measure_walk(fit, (), 0)
        if truth.steady("stride_time").sum() >= 3 and not truth.clock_fault:
            return joints, truth


def rendered(motions, rng):
    """The truth, the tracker's paths, and their median miss at the legs in heights."""
    joints, truth = steady_motion(motions, rng)
    heading = rng.choice([0, 180]) + rng.choice([0, 0, 45, -45, 90]) + rng.normal(0, 8)
    actor = Actor(walk=Motion(1.7 * joints, FPS), figure=Figure.random(rng), heading=heading)
    travel = 1.7 * np.linalg.norm(joints[-1, HEAD] - joints[0, HEAD])
    scene = RenderedScene.by_phone(
        [actor],
        size=(960, 540),
        camera_distance_m=max(rng.uniform(3.5, 6), min(travel / 2 + 3, 7)),
        camera_height_m=rng.choice([rng.uniform(0.6, 1.6), rng.uniform(2, 4)], p=[0.85, 0.15]),
        seconds=SECONDS,
        handheld=rng.random() < 0.2,
        treadmill=travel > 8 or rng.random() < 0.1,
        seed=int(rng.integers(2**31)),
    )
    tracks = sw.track(scene.frames(), fps=scene.fps, threads=1)
    if not tracks:
        return rendered(motions, rng)
    paths = max((track.paths for track in tracks), key=lambda each: len(each.times))
    true = scene.joints_px[0, paths.frames]
    misses = np.linalg.norm(paths.positions - true, axis=2)[:, LEGS.ravel()]
    return truth, paths, np.nanmedian(misses / np.ptp(true[..., 1], axis=1, keepdims=True))


def projected(motions, noise, rng):
    joints, truth = steady_motion(motions, rng)
    return truth, tracked(film(joints, rng), rng, noise=noise)[0]


def compared(truth, paths):
    """For each measure: its name, our values, the true ones, and which count for each mean."""
    walk = measure_walk(reconstruct(paths), (), STATURE_SD)
    rows = nearest(truth.motion.times, walk.motion.times)
    for n, name in enumerate(POSTURES):
        shown = np.isin(walk.angles.faults[..., n], (0, FAULTS.index(Reason.UNCERTAIN)))
        measured = Measured(walk.angles.degrees[..., n][shown], walk.moves.sds[..., n][shown])
        yield name, measured, truth.angles.degrees[rows, :, n][shown], []
    ours, theirs = walk.landings, truth.landings
    match = nearest(theirs.strikes, ours.strikes)
    same = (np.abs(theirs.strikes[match] - ours.strikes) < MATCH_S) & (
        theirs.sides[match] == ours.sides
    )
    yield (
        "heel_strike",
        Measured(ours.strikes, ours.strike_sds).where(same),
        theirs.strikes[match],
        [],
    )
    yield "toe_off", Measured(ours.offs, ours.off_sds).where(same), theirs.offs[match], []
    for name, measured in walk.measures.items():
        true = truth.measures[name].values[match]
        used = same & walk.steady(name) & np.isfinite(true) & (measured.noise > 0)
        groups = [used] if name in WHOLE_WALK else [used & walk.of_side(side) for side in range(2)]
        yield name, measured.where(used), true, groups


def passing_gain(cases):
    """From how far each error lies from its walk's mean error. NaN if no walk has two."""
    scores = []
    for measured, true, _ in cases:
        errors = measured.values - true
        known = np.isfinite(errors)
        if (count := known.sum()) > 1:
            away = (errors[known] - errors[known].mean()) * np.sqrt(count / (count - 1))
            scores += list(np.abs(away) / measured.noise[known])
    return np.quantile(scores, 0.8) / norm.ppf(0.9) if scores else np.nan


def coverage(name, cases):
    """The share of means within two errors; of single values, for a measure with no mean."""
    within = []
    for measured, true, groups in cases:
        errors = replace(measured, values=measured.values - true)
        means = [mean_of(name, errors, group) for group in groups]
        within += [abs(mean.value) <= 2 * mean.se for mean in means if mean.count]
        if not groups:
            within += list(
                (np.abs(errors.values) <= 2 * errors.sds(name))[np.isfinite(errors.values)]
            )
    return np.mean(within or [True])


def calibrate(walks):
    """Changes the gains in place, and prints each with the shares that it covers."""
    cases, gains = defaultdict(lambda: defaultdict(list)), uncertainty.gains()
    for kind, pairs in walks.items():
        for truth, paths in pairs:
            for name, *case in compared(truth, paths):
                cases[name][kind].append(case)
    print(f"{'':16} passing lasting", *walks)
    for name, kinds in cases.items():
        passing = np.nanmean([passing_gain(each) for each in kinds.values()])
        if name in ("cadence", "stride_time"):  # A simulated stride repeats its errors exactly.
            passing = max(passing, gains["heel_strike"][0])
        low, high = 0, len(LASTING_GAINS) - 1
        while low < high:
            gains[name] = np.array([passing, LASTING_GAINS[middle := (low + high) // 2]])
            enough = all(coverage(name, each) >= COVERAGE for each in kinds.values())
            low, high = (low, middle) if enough else (middle + 1, high)
        gains[name] = np.array([passing, LASTING_GAINS[low]])
        shares = (f"{coverage(name, each):8.0%}" for each in kinds.values())
        print(f"{name:16} {passing:7.2f} {gains[name][1]:7.2f}", *shares)
    return gains


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("captures", nargs="+", metavar="BVH")
    parser.add_argument("--rendered", type=int, default=200, metavar="N")
    parser.add_argument("--projected", type=int, default=300, metavar="N")
    parser.add_argument("--write", action="store_true", help="replace the shipped gains")
    args = parser.parse_args()
    motions, rng = Motions([read_motion(path) for path in args.captures]), np.random.default_rng(5)
    real = [rendered(motions, np.random.default_rng([5, n])) for n in range(args.rendered)]
    noise = NOISE_PER_MEDIAN_MISS * np.median([miss for *_, miss in real])
    print(f"The tracker's noise is {noise:.4f} heights.")
    gains = calibrate({
        "rendered": [(truth, paths) for truth, paths, _ in real],
        "projected": [projected(motions, noise, rng) for _ in range(args.projected)],
    })  # fmt: skip
    if args.write:
        write_model(shipped(uncertainty.KIND), uncertainty.KIND, gains)


if __name__ == "__main__":
    main()
