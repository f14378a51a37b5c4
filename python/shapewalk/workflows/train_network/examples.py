"""One training example: a sprite among clutter, as a camera and its plate would show it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from shapewalk.network.layout import CROP_SIZE, JOINT_COUNT, LEGS, PERSON_PX, leg_crop
from shapewalk.workflows.train_network import layers
from shapewalk.workflows.train_network.backdrops import Backdrops, recoloured
from shapewalk.workflows.train_network.flaws import NO_PLATE, filmed, flawed_plate
from shapewalk.workflows.train_network.layers import CENTRE, over, placement, recoloured_layer
from shapewalk.workflows.train_network.nobody import nobody
from shapewalk.workflows.train_network.sprites import Sprite, bent

CLOSE_SHARE = 0.16  # Crops of the legs alone
WIDE_SHARE = 0.2  # Of rough crops: as wide as those by which a tracklet is judged
OWN_BACKGROUND_SHARE = 0.5  # Of photographs that could be cut out
CUT_OFF_SHARE, BENT_SHARE = 0.1, 0.65


class Example(NamedTuple):
    """What is not known is NaN."""

    crop: np.ndarray
    plate: np.ndarray  # BGRA
    foreground: np.ndarray  # 0 to 255
    masked: float  # How much the foreground counts
    labels: np.ndarray  # At half the crop's resolution
    joints: np.ndarray
    seen: np.ndarray
    depths: np.ndarray
    contacts: np.ndarray
    heading: float
    person: bool  # The legs alone are no person.

    def mirrored(self) -> Example:
        return self._replace(
            **{
                name: getattr(self, name)[:, ::-1]
                for name in ("crop", "plate", "foreground", "labels")
            },
            joints=self.joints * (-1, 1) + (CROP_SIZE[0] - 1, 0),
            heading=180 - self.heading,
        )


def person_example(
    sprite: Sprite, others: Sequence[Sprite], backdrops: Backdrops, rng: np.random.Generator
) -> Example:
    real = sprite.photograph is not None
    # Rendered figures come in every pose already, and bending would spoil their depths.
    if np.isnan(sprite.depths).all() and rng.random() < BENT_SHARE:
        sprite = bent(sprite, rng)
    legs = sprite.joints[LEGS.joints.ravel()]
    legs = legs[np.isfinite(legs[:, 0])]
    close = rng.random() < CLOSE_SHARE and len(legs) == LEGS.joints.size
    rough = rng.random() < 0.22 and not close
    centre = CENTRE + rng.normal(0, 1, 2) * ((8, 6) if rough else (3, 2))
    scale = np.exp(rng.normal(-0.02, 0.14) if rough else rng.normal(0, 0.05))
    if rough and rng.random() < WIDE_SHARE:
        scale = rng.uniform(0.68, 0.85)
    angle = rng.normal(0, 0.16 if real else 0.06)
    if close:
        middle, zoom = leg_crop(legs, sprite.height)
        scale *= zoom
    matrix = placement(sprite, centre, scale, angle, rng)
    if close:
        shift = matrix[:, :2] @ (sprite.centre - middle)
        matrix[:, 2] += shift
        centre = centre + shift

    layer = recoloured_layer(sprite, matrix, backdrops, rng)
    in_place = real and (not sprite.masked or rng.random() < OWN_BACKGROUND_SHARE)
    if in_place:
        behind = backdrops.piece(rng) * (rng.random() < 0.5)
        cv2.warpAffine(sprite.photograph, matrix, CROP_SIZE, behind, 1, cv2.BORDER_TRANSPARENT)
        crop = behind = recoloured(behind, rng)
        hidden = np.zeros(CROP_SIZE[::-1], np.uint8)
    else:
        crop, behind, hidden = _in_company(layer, centre, scale, others, backdrops, rng)
    thin = np.zeros_like(hidden)
    if rng.random() < 0.18:
        thick = rng.random() < 0.55
        mask = (
            layers.obstacle(centre[1] + scale * PERSON_PX / 2, rng) if thick else layers.rails(rng)
        )
        obstacle = backdrops.piece(rng)
        crop, behind = (cv2.copyTo(obstacle, mask, each.copy()) for each in (crop, behind))
        hidden, thin = (hidden | mask, thin) if thick else (hidden, mask)
    plate = NO_PLATE if in_place else flawed_plate(behind, layer, backdrops, rng)
    crop, plate = filmed(crop, plate, rng)
    if not in_place and not plate[..., 3].any() and rng.random() < 0.4:
        crop[layers.beyond_photograph(layer, rng)] = 0  # Or a border would give photographs away.
    if rng.random() < CUT_OFF_SHARE:
        outside = layers.beyond_picture(rng)
        crop[outside], plate[outside], hidden[outside] = 0, 0, 255

    halved = np.column_stack([matrix[:, :2] / 2, matrix[:, 2] / 2 - 0.25])
    size = (CROP_SIZE[0] // 2, CROP_SIZE[1] // 2)
    labels = cv2.warpAffine(sprite.labels, halved, size, flags=cv2.INTER_NEAREST)
    labels[hidden[::2, ::2] > 127] = 0
    joints = sprite.joints @ matrix[:, :2].T + matrix[:, 2]
    x, y = np.clip(np.nan_to_num(joints), 0, np.subtract(CROP_SIZE, 1)).astype(int).T
    heading = sprite.heading if matrix[0, 0] > 0 else 180 - sprite.heading
    return Example(
        crop=crop,
        plate=plate,
        foreground=cv2.multiply(layer[..., 3].copy(), ~(hidden | thin), scale=1 / 255),
        masked=float(sprite.masked),
        labels=labels,
        joints=joints,
        seen=np.where(np.isnan(joints[:, 0]), np.nan, np.where(hidden[y, x] < 128, sprite.seen, 0)),
        depths=sprite.depths,
        contacts=sprite.contacts,
        heading=heading,
        person=not close,
    )


def empty_example(sprite: Sprite, backdrops: Backdrops, rng: np.random.Generator) -> Example:
    crop, behind = nobody(sprite, backdrops, rng)
    crop, plate = filmed(crop, flawed_plate(behind, NO_PLATE, backdrops, rng), rng)
    if rng.random() < CUT_OFF_SHARE:
        outside = layers.beyond_picture(rng)
        crop[outside], plate[outside] = 0, 0
    empty, unknown = np.zeros(crop.shape[:2], np.uint8), np.full((JOINT_COUNT, 2), np.nan)
    return Example(
        crop=crop,
        plate=plate,
        foreground=empty,
        masked=0.1,
        labels=empty[::2, ::2],
        joints=unknown,
        seen=unknown[:, 0],
        depths=unknown[:, 0],
        contacts=unknown[0],
        heading=np.nan,
        person=False,
    )


def _in_company(
    layer: np.ndarray,
    centre: np.ndarray,
    scale: float,
    others: Sequence[Sprite],
    backdrops: Backdrops,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The person before scenery and among others; the scenery; and what the others hide."""
    behind = backdrops.scenery(rng)
    if rng.random() < 0.12:  # Clothes of nearly the background's colour
        shift = np.subtract(cv2.mean(layer, layer[..., 3].copy()), cv2.mean(behind))
        behind = cv2.add(behind, tuple(shift * rng.uniform(0.5, 1)))
    crop = layers.shadowed(behind, layer, centre[1] + scale * PERSON_PX / 2, rng)
    company = rng.choice(4, p=[0.72, 0.16, 0.06, 0.06])
    if rng.random() < 0.06:  # A companion at the far shoulder
        at = centre + scale * np.array(
            [rng.choice([-1, 1]) * rng.uniform(5, 18), rng.normal(-2, 3)]
        )
        other, size = others[int(rng.integers(len(others)))], scale * rng.uniform(0.85, 1.08)
        matrix = placement(other, at, size, 0, rng)
        crop = over(recoloured_layer(other, matrix, backdrops, rng), crop)
    for _ in range(company % 3):
        crop = over(layers.bystander(others, centre, scale, 0.55, backdrops, rng), crop)
    crop = over(layer, crop)
    if company < 3:
        return crop, behind, np.zeros(CROP_SIZE[::-1], np.uint8)
    passer = layers.bystander(others, centre, scale * 1.2, 0.85, backdrops, rng)
    return over(passer, crop), behind, passer[..., 3].copy()
