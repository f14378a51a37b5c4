"""Joint paths as a tracker would deliver them, from walks whose truth is known."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from shapewalk.body.anatomy import JOINTS, OTHER_HALF_LABEL, PART_NAMES, near_side
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import centred, middle, turned
from shapewalk.body.walker import Walker
from shapewalk.results import Body, JointPaths
from shapewalk.tracks import Track
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene

HEIGHT_PX = 200
NOISE_SCALES = np.array([1.5 if name.endswith(("heel", "toe")) else 1 for name in JOINTS])


def paths_of(times, positions, headings=0.0, noise_px=0.0, seed=0):
    """Adds errors that last about 0.1 s, and are larger at heel and toe."""
    count, sds = len(times), max(noise_px, 0.1) * NOISE_SCALES
    noise = np.random.default_rng(seed).normal(size=positions.shape)
    noise = gaussian_filter1d(noise, 0.05 / np.median(np.diff(times)), axis=0, mode="wrap")
    return JointPaths(
        frames=np.arange(count),
        times=times,
        positions=positions + noise / noise.std() * noise_px * NOISE_SCALES[:, None],
        covariances=np.tile(sds[:, None, None] ** 2 * np.eye(2), (count, 1, 1, 1)),
        headings=np.broadcast_to(headings, count) % 360,
        side_confidence=np.ones(count),
        to_still=np.tile(np.eye(3), (count, 1, 1)),
        size=(640, 480),
    )


def filmed(walker, *, seconds=5.0, fps=30, heading=0.0, treadmill=False, noise_px=1.2, seed=0):
    """A walker seen from 7 m by a fixed camera that faces the middle of the walk."""
    times = np.arange(int(seconds * fps)) / fps
    poses = turned(walker.joints(times), heading)
    poses = centred(poses) if treadmill else poses
    poses -= middle(poses, "hip").mean(axis=0) * (1, 0, 1)
    camera = Pinhole(centre=(480, 240), pixels_per_m=HEIGHT_PX / walker.height_m, distance_m=7)
    x, _, z = middle(poses, "hip").T
    headings = heading + walker.headings(times) + np.degrees(np.arctan2(x, 7 - z))
    return paths_of(times, camera.project(poses)[..., :2], headings, noise_px, seed)


def true_tracks(scene):
    """Each actor of a rendered scene as a perfect tracker would give them, and the frames."""
    shots, tracks = list(scene.shots()), []
    for number, actor in enumerate(scene.actors, 1):
        positions = np.array([shot.joints[number - 1] for shot in shots])
        paths = paths_of(scene.times, positions, actor.heading, noise_px=0.7)
        bodies = []
        for frame, shot in enumerate(shots):
            labels = shot.parts * (shot.people == number)
            if near_side(actor.heading) == "right":
                labels = np.take(OTHER_HALF_LABEL, labels)
            parts = {}
            for label, name in enumerate(PART_NAMES, 1):
                mask = (labels == label).astype(np.uint8)
                if found := cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
                    parts[name] = max(found, key=len)[:, 0].astype(float)
            joints = np.c_[paths.positions[frame], np.tile([1, 0, 1], (len(JOINTS), 1))]
            bodies.append(
                Body(
                    parts={name: points for name, points in parts.items() if len(points) > 2},
                    joints=dict(zip(JOINTS, joints, strict=True)),
                    heading=actor.heading,
                    frame=frame,
                    time=float(scene.times[frame]),
                    track=number,
                )
            )
        tracks.append(Track(number=number, bodies=bodies, paths=paths, key_poses=[]))
    return tracks, [shot.image for shot in shots]


def small_scene(*kinds, seconds=3.6, **options):
    """Walkers of these kinds in separate lanes, going alternate ways."""
    rng = np.random.default_rng(3)
    actors = [
        Actor(
            walk=Walker.kinds()[kind],
            figure=Figure.random(rng),
            heading=180 * (n % 2),
            place=(0, -n),
        )
        for n, kind in enumerate(kinds)
    ]
    options = {"fps": 20, "size": (480, 200), "height_px": 130, **options}
    return RenderedScene(actors=actors, seconds=seconds, **options)


def by_phone(walk, heading=0.0, *, noise=0.004, seed=0, **options):
    """A scene through a phone's lens, and its joints with errors of `noise` heights."""
    actor = Actor(walk=walk, figure=None, heading=heading)
    scene = RenderedScene.by_phone([actor], **{"seconds": 5, "camera_distance_m": 6, **options})
    to_rest = np.linalg.inv(
        np.hstack([scene.views, np.tile([[[0, 0, 1]]], (len(scene.times), 1, 1))])
    )
    paths = paths_of(scene.times, scene.joints_px[0], heading, noise * scene.height_px, seed)
    return scene, replace(
        paths,
        size=scene.size,
        to_still=np.linalg.inv(to_rest[0]) @ to_rest if scene.handheld else paths.to_still,
        side_confidence=np.full(len(scene.times), 0.95),
    )


def gait_of(paths, *scale, edits=(), **options):
    track = Track(number=1, bodies=[], paths=paths, key_poses=[], landing_edits=edits)
    return track.gait(*scale, **options)


def only(paths, kept):
    """These frames of the paths."""
    arrays = {name: each for name, each in vars(paths).items() if isinstance(each, np.ndarray)}
    return replace(paths, **{name: each[kept] for name, each in arrays.items()})


def column(rows, name, side=None):
    return np.array([row[name] for row in rows if side in (None, row["side"])], float)
