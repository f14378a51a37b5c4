"""Renders walkers over clutter, as frames or as a folder of labelled scenes."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from shapewalk.body.anatomy import JOINTS, OTHER_HALF_LABEL, near_side
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import Motion, both, centred, heading_of, middle, turned
from shapewalk.body.render import render
from shapewalk.body.walker import Walker
from shapewalk.io.encoding import write_video
from shapewalk.io.images import write_image
from shapewalk.io.tables import new_table
from shapewalk.workflows.clutter import clutter

STANDARD_HEIGHT_M = 1.73  # That of a captured motion. `height_px` is for someone this tall.
SHAKE_MARGIN_PX = 48  # The backdrop is this much larger all round than the picture.
SHAKE_PX, SHAKE_DEG = 7.0, 0.7  # A phone held in both hands, at 480 rows.
PHONE_FOCAL = 0.82  # A phone's main lens when it films, in lengths of the picture's long side.
SENSOR_NOISE = 2  # Grey levels.
SHADOW_SLANT = (0.5, 0.0, -0.4)  # Where on the floor a point one metre up casts its shadow.
MIN_WIDE_STEP_M = 0.2  # Feet that never part this far show no key pose.
MIN_SCORED_SHARE = 0.9  # Of a person, that must be unhidden.


@dataclass(frozen=True, eq=False, kw_only=True)
class Actor:
    """Someone in a scene. Halfway through the clip they are at `place`, metres along x and z.

    `heading` is in degrees, as in the results. A captured `walk` holds its last pose when it ends.
    """

    walk: Walker | Motion
    figure: Figure
    heading: float = 0.0
    place: tuple[float, float] = (0.0, 0.0)

    def poses(self, times: np.ndarray, *, treadmill: bool = False) -> np.ndarray:
        """`(len(times), len(JOINTS), 3)` in the scene."""
        if isinstance(self.walk, Walker):
            poses = self.walk.joints(times)
        else:
            joints = self.walk.joints
            poses = joints[np.minimum(np.rint(times * self.walk.fps), len(joints) - 1).astype(int)]
            x, _, z = np.diff(middle(poses[[0, len(poses) // 2]], "hip"), axis=0)[0]
            poses = turned(poses, np.degrees(np.arctan2(z, x)))
        poses = turned(centred(poses) if treadmill else poses, self.heading)
        x, _, z = middle(poses[len(poses) // 2], "hip")
        return poses + np.array([self.place[0] - x, 0, self.place[1] - z])

    def with_carer(self, figure: Figure, behind_m: float = 0.55) -> list[Actor]:
        """This actor, and another who walks in step just behind and beyond them."""
        x, _, z = turned(np.array([-behind_m, 0, 0]), self.heading)
        return [
            self,
            replace(self, figure=figure, place=(self.place[0] + x, self.place[1] + z - 0.45)),
        ]


@dataclass(frozen=True, eq=False, kw_only=True)
class Shot:
    """One rendered frame and its truth. People are numbered from 1, in the order of the actors."""

    image: np.ndarray
    people: np.ndarray  # The number of the person at each pixel, or 0
    parts: np.ndarray  # 1 head, 2 torso, 3 to 7 left upper arm … foot, 8 to 12 right
    joints: np.ndarray  # (actors, len(JOINTS), 2)
    whole: list[bool]  # Whether each actor is inside the picture, and unhidden


@dataclass(frozen=True, eq=False, kw_only=True)
class RenderedScene:
    """A clip that is rendered on demand. The same fields give the same pixels."""

    actors: Sequence[Actor]
    seconds: float = 4.0
    fps: float = 30.0
    size: tuple[int, int] = (640, 480)
    height_px: float = 200.0
    camera_height_m: float = 1.2
    camera_distance_m: float = 6.0
    aim_row: float = 0.54  # The share of the picture's height at which the lens's axis lies.
    roll_deg: float = 0.0  # Turns the picture anticlockwise.
    handheld: bool = False
    shake_deg: float = SHAKE_DEG  # How much a hand-held camera rolls.
    treadmill: bool = False
    shadow: float = 0.3  # The share of the floor's light that a shadow takes.
    seed: int = 0
    backdrop: np.ndarray | None = field(default=None, repr=False)  # In place of the clutter

    @classmethod
    def by_phone(
        cls,
        actors: Sequence[Actor],
        *,
        size: tuple[int, int] = (1280, 720),
        camera_distance_m: float = 4.0,
        camera_height_m: float = 1.2,
        **options: Any,
    ) -> Self:
        """Seen through a phone's lens. A `size` that is taller than wide holds it upright."""
        reach = math.hypot(camera_distance_m, camera_height_m - Pinhole.aim_m)
        return cls(
            actors=actors,
            size=size,
            height_px=PHONE_FOCAL * max(size) * STANDARD_HEIGHT_M / reach,
            camera_distance_m=camera_distance_m,
            camera_height_m=camera_height_m,
            aim_row=0.5,
            **options,
        )

    @cached_property
    def times(self) -> np.ndarray:
        return np.arange(round(self.seconds * self.fps)) / self.fps

    @cached_property
    def poses(self) -> np.ndarray:
        """`(actors, frames, len(JOINTS), 3)`."""
        poses = [actor.poses(self.times, treadmill=self.treadmill) for actor in self.actors]
        return np.reshape(poses, (len(poses), len(self.times), len(JOINTS), 3))

    @cached_property
    def camera(self) -> Pinhole:
        """The camera at rest, over a picture with the margin for shaking."""
        width, height = self.size
        return Pinhole(
            centre=(width / 2 + SHAKE_MARGIN_PX, self.aim_row * height + SHAKE_MARGIN_PX),
            pixels_per_m=self.height_px / STANDARD_HEIGHT_M,
            distance_m=self.camera_distance_m,
            height_m=self.camera_height_m,
        )

    @cached_property
    def views(self) -> np.ndarray:
        """`(frames, 2, 3)`: the affine map from the camera at rest to each picture."""
        rng = np.random.default_rng([self.seed, 1])
        hertz = np.array([0.23, 0.7, 1.9])[:, None] * rng.uniform(0.8, 1.2, (3, 3))
        phases, weights = rng.uniform(0, 2 * np.pi, (3, 3)), np.array([1.3, 0.55, 0.15])
        views = np.empty((len(self.times), 2, 3))
        for view, time in zip(views, self.times, strict=True):
            *shift, roll = self.handheld * weights @ np.sin(2 * np.pi * hertz * time + phases)
            degrees = self.roll_deg + self.shake_deg * roll
            view[:] = cv2.getRotationMatrix2D(self.camera.centre, degrees, 1)
            view[:, 2] += SHAKE_PX * np.array(shift) - SHAKE_MARGIN_PX
        return views

    @cached_property
    def joints_px(self) -> np.ndarray:
        """`(actors, frames, len(JOINTS), 2)`: where the joints appear. Nothing is rendered."""
        at_rest = self.camera.project(self.poses)[..., :2]
        return at_rest @ self.views[..., :2].swapaxes(1, 2) + self.views[:, None, :, 2]

    def motion(self, actor: int = 0) -> Motion:
        """An actor's true motion over the floor, or over a treadmill's belt."""
        return Motion(self.actors[actor].poses(self.times), self.fps)

    def frames(self) -> Iterator[np.ndarray]:
        """The BGR pictures."""
        return (shot.image for shot in self.shots())

    def shots(self) -> Iterator[Shot]:
        """The pictures with their truth."""
        rng = np.random.default_rng(self.seed)
        size = self.size[0] + 2 * SHAKE_MARGIN_PX, self.size[1] + 2 * SHAKE_MARGIN_PX
        wall = np.array([0, 0, self.poses[..., 2].min(initial=0) - 1.5])
        if self.backdrop is None:
            backdrop = clutter(size, int(self.camera.project(wall)[1]), rng)
        else:
            backdrop = cv2.resize(self.backdrop, size, interpolation=cv2.INTER_AREA)
        # Each frame takes its noise from a different place in one picture of it.
        noise = np.rint(rng.normal(0, SENSOR_NOISE, backdrop.shape)).astype(np.int16)
        for index in range(len(self.times)):
            x, y = rng.integers(2 * SHAKE_MARGIN_PX, size=2)
            shot = self._shot(backdrop.copy(), index)
            grain = noise[y : y + self.size[1], x : x + self.size[0]]
            yield replace(shot, image=cv2.add(shot.image, grain, dtype=cv2.CV_8U))

    def key_poses(self) -> list[tuple[float, int, float]]:
        """The fractional frame, person and heading to the line of sight of each widest stride."""
        found = []
        for person, poses in enumerate(self.poses, 1):
            spread = np.linalg.norm(np.diff(both(poses, "ankle")[..., ::2], axis=1)[:, 0], axis=1)
            reach = max(round(0.2 * self.fps), 1)
            for at in range(1, len(spread) - 1):
                before, peak, after = spread[at - 1 : at + 2]
                around = spread[max(at - reach, 0) : at + reach + 1]
                if before < peak == around.max() and peak > MIN_WIDE_STEP_M:
                    x, _, z = middle(poses[at], "hip")
                    sight = np.degrees(np.arctan2(x, self.camera_distance_m - z))
                    frame = at + (after - before) / (2 * (2 * peak - before - after))
                    found.append((float(frame), person, float(heading_of(poses[at]) + sight) % 360))
        return sorted(found)

    def write_video(self, path: Path) -> None:
        write_video(path, zip(self.times, self.frames(), strict=True), fps=self.fps, crf=18)

    def write(self, folder: Path) -> None:
        """Make a new folder that `read_scenes` reads: parts for one actor, masks for several."""
        labels = folder / ("parts" if len(self.actors) == 1 else "masks")
        folder.mkdir(parents=True)
        labels.mkdir()
        rows = defaultdict[str, list](list)

        def labelled() -> Iterator[tuple[float, np.ndarray]]:
            for frame, shot in enumerate(self.shots()):
                write_image(
                    labels / f"{frame:06}.png",
                    shot.parts if labels.name == "parts" else shot.people,
                )
                for person, joints in enumerate(shot.joints.tolist(), 1):
                    box = cv2.boundingRect((shot.people == person).astype(np.uint8))
                    if box[2]:
                        rows["people"].append((frame, person, *box, int(shot.whole[person - 1])))
                    named = zip(JOINTS, joints, strict=True)
                    rows["joints"] += [(frame, person, name, *point) for name, point in named]
                yield self.times[frame], shot.image

        write_video(folder / "video.mp4", labelled(), fps=self.fps, crf=18)
        rows["keyposes"] = self.key_poses()
        tables = {"people": ("x", "y", "width", "height", "scored"), "keyposes": ("heading",)}
        about = {"frames": len(self.times), "fps": self.fps, "truth": "exact (rendered)"}
        about |= {"handheld": self.handheld, "treadmill": self.treadmill}
        if len(self.actors) == 1:
            walk, heading = self.actors[0].walk, self.actors[0].heading
            share = walk.height_m / STANDARD_HEIGHT_M if isinstance(walk, Walker) else 1
            about |= {
                "heading": heading,
                "near_side": near_side(heading),
                "height": self.height_px * share,
            }
            tables["joints"] = ("joint", "x", "y")
        for name, own in tables.items():
            columns = ("frame", "person", *own)
            with new_table(folder / f"{name}.csv", columns) as table:
                table.write(dict(zip(columns, row, strict=True)) for row in rows[name])
        (folder / "scene.json").write_text(json.dumps(about))

    def _shot(self, image: np.ndarray, frame: int) -> Shot:
        poses, view = self.poses[:, frame], self.views[frame]
        size = image.shape[1], image.shape[0]
        people, parts = np.zeros((2, *image.shape[:2]), np.uint8)
        if self.shadow:
            self._cast_shadows(image, poses)
        areas = np.zeros(len(poses))
        for index in np.argsort(poses[..., 2].mean(axis=1)):
            drawn = render(self.actors[index].figure, poses[index], self.camera, size)
            drawn.draw_over(image)
            body, labels = drawn.labels > 0, drawn.labels
            if near_side(float(heading_of(poses[index]))) == "right":
                labels = np.take(OTHER_HALF_LABEL, labels)
            people[drawn.window][body], parts[drawn.window][body] = index + 1, labels[body]
            areas[index] = body.sum()

        def seen(picture: np.ndarray, flags: int) -> np.ndarray:
            if self.handheld or self.roll_deg:
                return cv2.warpAffine(
                    picture, view, self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE
                )
            return picture[SHAKE_MARGIN_PX:-SHAKE_MARGIN_PX, SHAKE_MARGIN_PX:-SHAKE_MARGIN_PX]

        people = seen(people, cv2.INTER_NEAREST)
        cut = {*people[[0, -1]].ravel().tolist(), *people[:, [0, -1]].ravel().tolist()}
        return Shot(
            image=seen(image, cv2.INTER_LINEAR),
            people=people,
            parts=seen(parts, cv2.INTER_NEAREST),
            joints=self.joints_px[:, frame],
            whole=[
                person not in cut and int((people == person).sum()) > MIN_SCORED_SHARE * area
                for person, area in enumerate(areas.tolist(), 1)
            ],
        )

    def _cast_shadows(self, image: np.ndarray, poses: np.ndarray) -> None:
        """Each tube of a figure, flattened onto the floor, is convex."""
        shade = np.zeros(image.shape[:2], np.uint8)
        for actor, pose in zip(self.actors, poses, strict=True):
            surface = actor.figure.surface(pose)
            flat = surface * (1, 0, 1) + surface[..., 1:2] * SHADOW_SLANT
            for tube in np.rint(self.camera.project(flat)[..., :2]).astype(np.int32):
                cv2.fillConvexPoly(shade, cv2.convexHull(tube.reshape(-1, 2)), 255)
        x, y, width, height = cv2.boundingRect(shade)
        window = slice(max(y - 6, 0), y + height + 6), slice(max(x - 6, 0), x + width + 6)
        soft = cv2.GaussianBlur(shade[window], None, 1.5)[..., None]
        image[window] = image[window] * (1 - self.shadow / 255 * soft)
