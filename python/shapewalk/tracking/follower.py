"""Keeps up with one person from frame to frame, forwards or backwards in time."""

import copy
import math

import cv2
import numpy as np

from shapewalk.body.results import Box
from shapewalk.scene.camera import moved
from shapewalk.scene.part_maps import PartMaps
from shapewalk.scene.people import ASPECT, LIKELY, overlap, settle
from shapewalk.scene.plate import Moment, piece_of

# How long each estimate takes to adapt. The box's middle sways with each step; colours hardly do.
PLACE_S, VELOCITY_S, HEIGHT_S, COLOUR_S = 0.03, 0.35, 0.12, 0.8
BANDS = 6  # Of height, each with its mean colour
COLOUR_TOLERANCE = 16  # Grey levels: how much one person's bands usually change
MAX_MISMATCH = 9.0  # Three standard deviations


class Follower:
    """Where a person is expected, in pixels of the reduced frame, and what they look like."""

    def __init__(self, moment: Moment, maps: PartMaps) -> None:
        self.time = self.last_seen = self.first_seen = moment.frame.time
        self.centre, self.height = _centre(maps.box), maps.box[3]
        self.velocity = np.zeros(2)  # Pixels a second, against the background
        self.colours = _colours(moment, maps)
        self.facing = maps.facing

    @property
    def box(self) -> Box:
        width = ASPECT * self.height
        return self.centre[0] - width / 2, self.centre[1] - self.height / 2, width, self.height

    @property
    def unseen_s(self) -> float:
        return abs(self.time - self.last_seen)

    def is_in(self, image: np.ndarray) -> bool:
        reach = np.array([0.05, 0.3]) * self.height
        return bool(((self.centre > -reach) & (self.centre < image.shape[1::-1] + reach)).all())

    def twin(self) -> "Follower":
        """One that can go back in time while this one goes on."""
        return copy.copy(self)

    def advance(self, time: float, motion: np.ndarray) -> None:
        """Go to another frame. `motion` is the camera's, to that frame."""
        self.centre = moved(self.centre, motion) + self.velocity * (time - self.time)
        self.time = time

    def look(self, moment: Moment) -> tuple[float, PartMaps] | None:
        """The person where they are expected, with their mismatch, if they are there."""
        maps = settle(moment.frame.image, self.box, moment.plate, looks=2)
        if maps.person < LIKELY or overlap(self.box, maps.box) < 0.3:
            return None
        mismatch = self.mismatch(moment, maps)
        return (mismatch, maps) if mismatch < MAX_MISMATCH else None

    def mismatch(self, moment: Moment, maps: PartMaps) -> float:
        """How unlike this person a reading is in place, size, colours and facing, as a χ²."""
        # Until the velocity is known, a person may be anywhere that a brisk walk takes them.
        wander = 0.25 if abs(self.last_seen - self.first_seen) > VELOCITY_S else 0.8
        spread = self.height * (0.08 + wander * self.unseen_s)
        place = np.sum(((_centre(maps.box) - self.centre) / spread * (1, 1.3)) ** 2)
        size = math.log(maps.box[3] / self.height) / (0.1 + 0.05 * self.unseen_s)
        bands = np.abs(_colours(moment, maps) - self.colours).mean(axis=1)
        colour = np.median(bands) / COLOUR_TOLERANCE  # An arm or a post may cover a band or two.
        turned = min(max(-self.facing * maps.facing / 8, 0), 3)
        return float(place + size**2 + colour**2 + turned)

    def accept(self, moment: Moment, maps: PartMaps) -> None:
        gap_s, age_s = self.unseen_s, abs(self.time - self.first_seen)

        def gain(settling_s: float) -> float:
            return max(1 - math.exp(-gap_s / settling_s), gap_s / (age_s + gap_s))

        surprise = _centre(maps.box) - self.centre
        self.centre = self.centre + gain(PLACE_S) * surprise
        self.velocity = self.velocity + gain(VELOCITY_S) * surprise / (self.time - self.last_seen)
        self.height += gain(HEIGHT_S) * (maps.box[3] - self.height)
        self.colours = self.colours + gain(COLOUR_S) * (_colours(moment, maps) - self.colours)
        self.facing += gain(VELOCITY_S) * (maps.facing - self.facing)
        self.last_seen = self.time


def _centre(box: Box) -> np.ndarray:
    return np.array([box[0] + box[2] / 2, box[1] + box[3] / 2])


def _colours(moment: Moment, maps: PartMaps) -> np.ndarray:
    """The mean colour of the foreground in each band from head to foot."""
    inside = cv2.compare(maps.foreground[::2, ::2], 1.0, cv2.CMP_GT)
    crop = piece_of(
        moment.frame.image, maps.origin, 2 * maps.step, inside.shape[::-1], smooth=False
    )
    top = (maps.box[1] - maps.origin[1]) / (2 * maps.step)
    rows = top + np.linspace(0, maps.box[3] / (2 * maps.step), BANDS + 1)
    rows = np.clip(rows, 0, len(crop) - 1).astype(int).tolist()
    return np.array(
        [
            cv2.mean(crop[a : b + 1], inside[a : b + 1])[:3]
            for a, b in zip(rows, rows[1:], strict=False)
        ]
    )
