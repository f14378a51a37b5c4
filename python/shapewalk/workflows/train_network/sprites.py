"""People cut out from their background, with their labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from shapewalk.body.anatomy import (
    JOINT_INDEX,
    JOINTS,
    OTHER_HALF,
    OTHER_HALF_LABEL,
    SIDES,
    near_side,
)
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import Motion, both, middle, turned
from shapewalk.body.render import Light, render
from shapewalk.workflows.scenes import Scene
from shapewalk.workflows.train_network.outfits import Outfit, dressed
from shapewalk.workflows.train_network.photographs import Photograph
from shapewalk.workflows.train_network.poses import Pose, random_pose
from shapewalk.workflows.train_network.skinning import Skin

PIXELS_PER_M = 120  # About twice the crop's resolution, so that edges are soft once reduced.
MARGIN_PX = 3
LEG_SHARE = 0.48  # Of standing height
HARSH_SHARE = 0.12  # Of lights: a lamp or the sun, which may leave the far leg nearly black
BAGGY_SHARE = 0.12  # Of figures: trousers so wide that two legs may look like one
BEND = 0.028  # Heights: how far the rows of a photograph are slid, to vary its pose
BENDING_ROOM = 0.15  # Heights, around a cut-out that is to be bent
CROUCH, CROUCHED_SHARE = 0.06, 0.3  # Heights, at most: about 35° more at the knee


@dataclass(frozen=True, eq=False, kw_only=True)
class Sprite:
    """Labels, joints and feet are in near-and-far order. What is not known is NaN."""

    picture: np.ndarray  # BGRA, the colour multiplied by alpha
    labels: np.ndarray  # 0 where the part is not known
    centre: np.ndarray
    height: float
    joints: np.ndarray
    heading: float
    seen: np.ndarray = field(default_factory=lambda: np.ones(len(JOINTS)))
    depths: np.ndarray = field(default_factory=lambda: np.full(len(JOINTS), np.nan))  # Heights
    contacts: np.ndarray = field(default_factory=lambda: np.full(2, np.nan))
    photograph: np.ndarray | None = None  # The same pixels, with their own background
    masked: bool = True  # If not, there is only the photograph.

    @cached_property
    def legs_cross(self) -> bool:
        """Whether the leg whose knee is ahead has its ankle behind, as in the middle of a swing."""
        knees, ankles = (np.diff(both(self.joints, name)[:, 0])[0] for name in ("knee", "ankle"))
        return bool(knees * ankles < 0)


def rendered_sprite(
    motions: Sequence[Motion],
    outfits: Sequence[Outfit],
    skin: Skin | None,
    rng: np.random.Generator,
) -> Sprite:
    """A figure of tubes, unless there is a `skin` to put in its clothes."""
    pose = random_pose(motions, rng)
    if pose.free:
        heading = rng.normal(270, 40) if rng.random() < 0.35 else rng.uniform(0, 360)
    else:
        view = rng.choice([0, 45, -45, 90], p=[0.42, 0.17, 0.17, 0.24])
        heading = view + rng.normal(0, 14) + 180 * rng.integers(2)
    heading %= 360
    figure, posed = _random_figure(pose, outfits, rng), turned(pose.joints, heading)
    if skin:
        figure = skin.wearing(figure, pose.size, rng)
        posed = figure.proportioned(posed)
    distance = np.exp(rng.uniform(np.log(2.5), np.log(12)))
    rise = distance * rng.random() ** 1.6 if rng.random() < 0.22 else rng.normal(0.2, 0.45)
    camera = Pinhole(
        centre=(200, 220),
        pixels_per_m=PIXELS_PER_M / pose.size,
        distance_m=distance,
        height_m=max(0.9 + rise, 0.1),
        aim_m=0.9 * pose.size,
    )
    harsh = rng.random() < HARSH_SHARE
    direct = rng.uniform(0.7, 1.1) if harsh else rng.uniform(0.1, 0.9)
    light = Light(
        direction=(rng.normal(0, 0.7), rng.uniform(0.2, 1), rng.normal(0.5, 0.5)),
        ambient=rng.uniform(0.08, 0.3) if harsh else rng.uniform(0.8, 1.1) - 0.6 * direct,
        direct=direct,
        shade_per_m=rng.uniform(0, 1.1) * (rng.random() < 0.7),
        shadows=harsh or rng.random() < 0.6,
    )
    drawn = render(figure, posed, camera, (400, 400), light=light, samples=1)
    order = OTHER_HALF if near_side(heading) == "right" else slice(None)
    points = camera.project(posed)[order] - (drawn.window[1].start, drawn.window[0].start, 0)
    hip, knee, ankle = (both(posed, name)[0] for name in ("hip", "knee", "ankle"))
    height_m = (np.linalg.norm(hip - knee) + np.linalg.norm(knee - ankle)) / LEG_SHARE
    seen = np.ones(len(JOINTS))
    seen[[JOINT_INDEX[f"{side}_knee"] for side in SIDES]] = figure.skirt_length < 1.05
    return replace(
        _cut_out(drawn.colour, drawn.coverage > 0, drawn.labels, points[:, :2], heading),
        seen=seen,
        depths=(points[:, 2] - middle(points, "hip")[2]) / height_m,
        contacts=pose.contacts[::-1] if near_side(heading) == "right" else pose.contacts,
    )


def _random_figure(pose: Pose, outfits: Sequence[Outfit], rng: np.random.Generator) -> Figure:
    luggage = 0.25 if pose.free else 1
    backpack, handbag, cane = (rng.random(3) < luggage * np.array([0.14, 0.07, 0.05])).tolist()
    skirt = rng.uniform(0.2, 1.6) * (rng.random() < 0.2 * luggage)
    girth = float(np.exp(rng.normal(0, 0.12))) * pose.size**0.8
    figure = Figure.random(
        rng, girth=girth, skirt=skirt, backpack=backpack, handbag=handbag, cane=cane,
        sporty=rng.random() < (0.6 if pose.free else 0.15),
        looseness=rng.uniform(1, 1.7) if rng.random() < BAGGY_SHARE else None,
    )  # fmt: skip
    groups = (
        ({"head", "neck"}, 0.8),
        ({"torso", "upper_arm", "forearm", "hand", "skirt"}, 0.5),
        ({"thigh", "shank", "foot"}, 0.45),
    )
    chance = rng.random()
    outfit = outfits[int(rng.integers(len(outfits)))] if outfits else {}
    for shapes, share in groups:
        chance = rng.random() if rng.random() < 0.3 else chance
        figure = dressed(figure, outfit, shapes) if outfit and chance < share else figure
    return figure


def labelled_sprites(scene: Scene) -> Iterator[Sprite]:
    """The walker in each frame of a scene that has part labels and joints."""
    if not scene.joints:
        return
    right_is_near = scene.about["near_side"] == "right"
    for frame in scene.video().read():
        labels, people = scene.parts(frame.index), scene.people[frame.index]
        if labels is None or len(people) != 1 or not people[0].scored:
            continue
        named = scene.joints[frame.index, people[0].person]
        joints = np.array([named.get(name, (np.nan, np.nan)) for name in JOINTS])
        if right_is_near:
            labels, joints = np.array(OTHER_HALF_LABEL, np.uint8)[labels], joints[OTHER_HALF]
        # The outermost pixels are part background: give them the colour of those further in.
        mask = (labels > 0).astype(np.uint8)
        core = cv2.erode(mask, np.ones((2, 2))) & cv2.erode(mask, np.ones((2, 2)), anchor=(0, 0))
        weight = (core + 0.02 * mask).astype(np.float32)[..., None]
        inner = cv2.blur(frame.image * weight, (3, 3)) / (
            cv2.blur(weight, (3, 3))[..., None] + 1e-6
        )
        colour = np.where(core[..., None], frame.image, inner).astype(np.uint8)
        room = round(BENDING_ROOM * people[0].box[3])
        yield _cut_out(colour, mask > 0, labels, joints, scene.about["heading"], room)


def photographed_sprite(photograph: Photograph) -> Sprite:
    (x, y, width, height), mask = photograph.box, photograph.mask
    alpha = np.zeros(photograph.image.shape[:2], np.uint8) if mask is None else mask
    picture = cv2.merge([photograph.image & alpha[..., None], alpha])
    order = OTHER_HALF if near_side(photograph.heading) == "right" else slice(None)
    return Sprite(
        picture=_softened(picture, height),
        labels=np.zeros_like(alpha),
        centre=np.array([x + (width - 1) / 2, y + (height - 1) / 2]),
        height=height,
        joints=photograph.joints[order],
        heading=photograph.heading,
        seen=photograph.seen[order],
        photograph=_softened(photograph.image, height),
        masked=mask is not None,
    )


def bent(sprite: Sprite, rng: np.random.Generator) -> Sprite:
    """A cut-out with its rows slid and stretched, so that its pose can't be learned by heart."""
    rows, columns = sprite.labels.shape
    knots = sprite.centre[1] + sprite.height * np.array([-0.5, -0.3, 0, 0.24, 0.46])
    slides, moved = rng.normal(0, BEND * sprite.height, (2, 5)) * [[1], [0.45]]
    if rng.random() < CROUCHED_SHARE:  # The hips go back and the knees forward.
        forward = np.nan_to_num(np.cos(np.radians(sprite.heading))) * sprite.height
        slides += forward * rng.uniform(0, CROUCH) * np.array([0, 0, -0.5, 1, 0])
    moved = knots + moved * (0, 1, 1, 1, 0)
    y = np.arange(rows, dtype=np.float32)
    source_y = y + np.interp(y, moved, knots - moved)
    source_x = np.arange(columns) - np.interp(y, moved, slides)[:, None]
    maps = source_x.astype(np.float32), np.repeat(source_y.astype(np.float32), columns)
    maps = maps[0], maps[1].reshape(rows, columns)
    y = sprite.joints[:, 1]
    shifts = np.column_stack([np.interp(y, knots, slides), np.interp(y, knots, moved - knots)])
    if (photograph := sprite.photograph) is not None:
        photograph = cv2.remap(photograph, *maps, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    return replace(
        sprite,
        picture=cv2.remap(sprite.picture, *maps, cv2.INTER_LINEAR),
        labels=cv2.remap(sprite.labels, *maps, cv2.INTER_NEAREST),
        photograph=photograph,
        joints=sprite.joints + shifts,
    )


def _cut_out(
    colour: np.ndarray,
    mask: np.ndarray,
    labels: np.ndarray,
    joints: np.ndarray,
    heading: float,
    margin_px: int = MARGIN_PX,
) -> Sprite:
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    picture = np.dstack([colour, np.full_like(labels, 255)]) * mask[..., None]
    picture, labels = (
        cv2.copyMakeBorder(image[y : y + height, x : x + width], *[margin_px] * 4, 0)
        for image in (picture, labels)
    )
    return Sprite(
        picture=_softened(picture, height),
        labels=labels,
        centre=(np.array(labels.shape[::-1]) - 1) / 2,
        height=height,
        joints=joints - (x, y) + margin_px,
        heading=heading,
    )


def _softened(picture: np.ndarray, height: float) -> np.ndarray:
    """A tall person will be halved, by a filter too narrow to stop aliasing alone."""
    return cv2.GaussianBlur(picture, (3, 3), 0.55) if height > 150 else picture
