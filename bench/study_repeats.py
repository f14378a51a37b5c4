"""How often `study` marks an unchanged measure, and whether it finds 10° more at the knee.

    python bench/study_repeats.py --subjects 20 [--projected] [--keep FOLDER]

Each subject walks two passes at each of three visits. The second visit is as the first, and at the
third the right knee folds 10° more. Passes truly vary. Clothes, room and camera differ by visit.
Clips are rendered and tracked, or with --projected are true joints with noise, which is quicker.
"""

import argparse
import pickle
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

import shapewalk as sw
from shapewalk.body.anatomy import JOINTS
from shapewalk.body.figure import Figure
from shapewalk.body.motion import heading_of, middle
from shapewalk.body.walker import Walker
from shapewalk.results import JointPaths
from shapewalk.tracks import Track
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene
from shapewalk.workflows.study.measures import MEASURES, Measure
from shapewalk.workflows.study.pooling import Pass, pool

VISITS, PASSES, CHANGE_DEG = ("first", "same", "changed"), 2, 10
KNEE = MEASURES.index(Measure("knee_peak", "right"))
# In heights: a joint's offset, which lasts through a visit, and its error from frame to frame.
OFFSET, NOISE, DEPTH_NOISE = 0.004, 0.006, 0.03


def scene_of(subject: int, visit: int, number: int) -> RenderedScene:
    person, day, take = (
        np.random.default_rng([subject, visit + 1, number + 1][:n]) for n in (1, 2, 3)
    )
    height, knee = person.uniform(1.55, 1.9), person.uniform(35, 55) + CHANGE_DEG * (visit == 2)
    length = height * person.uniform(0.3, 0.38) * take.normal(1, 0.02)
    time = person.uniform(0.5, 0.6) * take.normal(1, 0.02)
    walker = Walker(
        height_m=height,
        step_length_m=(length, length),
        step_time_s=(time, time),
        swing_knee_deg=(take.normal(60, 1), take.normal(knee, 1)),
    )
    figure = Figure.random(day, girth=person.uniform(0.9, 1.2))
    heading = person.choice([0, 0, 30, -30]) + day.normal(0, 8) + 180 * number
    return RenderedScene.by_phone(
        [Actor(walk=walker, figure=figure, heading=heading % 360)],
        size=(640, 360),
        camera_distance_m=day.uniform(4, 4.8),
        camera_height_m=day.uniform(1, 1.4),
        seconds=4,
        fps=25,
        seed=day.integers(2**31),
    )


def projected(scene: RenderedScene, number: int) -> JointPaths:
    poses, count = scene.poses[0], len(scene.times)
    offsets = np.random.default_rng(scene.seed).normal(0, OFFSET, (len(JOINTS), 2))
    noise = np.random.default_rng([scene.seed, number]).normal(size=(count, len(JOINTS), 3))
    noise = gaussian_filter1d(noise, 0.04 * scene.fps, axis=0)
    noise /= noise.std()
    depths, pelvis = scene.camera.project(poses)[..., 2], middle(poses, "hip")
    sight = np.degrees(np.arctan2(pelvis[:, 0], scene.camera_distance_m - pelvis[:, 2]))
    depths = (depths - scene.camera.project(pelvis)[:, 2:]) / scene.actors[0].walk.height_m
    return JointPaths(
        frames=np.arange(count),
        times=scene.times,
        positions=scene.joints_px[0] + scene.height_px * (offsets + NOISE * noise[..., :2]),
        covariances=np.tile((NOISE * scene.height_px) ** 2 * np.eye(2), (count, len(JOINTS), 1, 1)),
        headings=(heading_of(poses) + sight) % 360,
        side_confidence=np.full(count, 0.99),
        to_still=np.tile(np.eye(3), (count, 1, 1)),
        size=scene.size,
        depths=depths + DEPTH_NOISE * noise[..., 2],
        depth_sds=np.full(depths.shape, DEPTH_NOISE),
    )


def tracked(scene: RenderedScene, video: Path) -> JointPaths:
    if not video.exists():
        scene.write_video(video)
    if not (kept := video.with_suffix(".paths")).exists():
        paths = max((track.paths for track in sw.track(video)), key=lambda each: len(each.times))
        kept.write_bytes(pickle.dumps(paths))
    return pickle.loads(kept.read_bytes())


def measured(key: tuple[int, int, int], folder: Path, *, rendered: bool) -> Pass | None:
    scene, video = scene_of(*key), folder / "{}-{}-{}.mp4".format(*key)
    paths = tracked(scene, video) if rendered else projected(scene, key[2])
    gait = Track(number=1, bodies=(), paths=paths, key_poses=()).gait(scene.actors[0].walk.height_m)
    return (
        None if gait.quality == "unusable" else Pass.of(gait.summary, gait.cycles, paths.headings)
    )


def report(label: str, passes: dict[str, dict[str, list[Pass]]]) -> None:
    whole = {name: visits for name, visits in passes.items() if all(visits.values())}
    subjects = pool(whole).values()
    low, high = np.stack([each.change("first", "same").interval for each in subjects], axis=1)
    knees = [each.change("first", "changed") for each in subjects]
    found = sum(knee.interval[0][KNEE] > 0 for knee in knees)
    change, reach = np.nanmean([(k.values, k.interval[1] - k.values) for k in knees], 0)[:, KNEE]
    marked, given = (low * high > 0).sum(), np.isfinite(low).sum()
    print(
        f"| {label} | {marked} of {given}, {marked / given:.1%} | {found} of {len(knees)} | "
        f"{change:.1f} ± {reach:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, default=20)
    parser.add_argument("--projected", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the videos and their tracks")
    options = parser.parse_args()
    passes = {str(n): {visit: [] for visit in VISITS} for n in range(options.subjects)}
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(exist_ok=True)
        for key in product(range(options.subjects), range(len(VISITS)), range(PASSES)):
            if walk := measured(key, folder, rendered=not options.projected):
                passes[str(key[0])][VISITS[key[1]]].append(walk)
    print("| Passes a visit | Unchanged, marked | Knee found | Knee's change, ° |")
    print("| --- | --- | --- | --- |")
    report("2", passes)
    report("1", {n: {v: each[:1] for v, each in visits.items()} for n, visits in passes.items()})


if __name__ == "__main__":
    main()
