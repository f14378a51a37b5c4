"""Keeps up with one person from frame to frame, forwards or backwards in time."""

import copy
import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from shapewalk.network.inference import read_parts
from shapewalk.network.part_maps import PartMaps
from shapewalk.scene.camera import moved
from shapewalk.scene.plate import Moment, Plate, crop
from shapewalk.tracking.people import ASPECT, LIKELY, Box, overlap, refine_box

# How long each estimate takes to adapt. The box's middle sways with each step; colours hardly do.
PLACE_S, VELOCITY_S, HEIGHT_S, COLOUR_S = 0.03, 0.35, 0.12, 0.8
BANDS = 6  # Of height, each with its mean colour
COLOUR_TOLERANCE = 16  # Grey levels: how much one person's bands usually change
TRUNK_RADIUS = 0.06  # Heights
WIDER = 1.3  # As far as the network forgives
MAX_MISMATCH = 9.0  # Three standard deviations
# Someone slower than this, in heights a second, may be part of the plate, as on a treadmill. They
# are if this share of their pixels match it, and then the plate would only mislead.
LINGERING_SPEED, IN_PLATE_SHARE, MATCHING_LEVELS = 0.25, 0.45, 10


@dataclass(frozen=True, eq=False)
class Reading:
    """One person in one frame, and the plate that they were read against."""

    moment: Moment
    maps: PartMaps
    plate: Plate | None

    @property
    def time(self) -> float:
        return self.moment.frame.time

    @property
    def centre(self) -> np.ndarray:
        x, y, width, height = self.maps.box
        return np.array([x + width / 2, y + height / 2])

    @cached_property
    def colours(self) -> np.ndarray:
        """The mean colour of the foreground in each band from head to foot."""
        (piece, inside), (_, y, _, height) = self._sampled, self.maps.box
        edges = y - self.maps.origin[1] + height / BANDS * np.arange(BANDS + 1)
        rows = np.clip(edges / (2 * self.maps.step), 0, len(piece) - 1).astype(int).tolist()
        return np.array([cv2.mean(piece[a : b + 1], inside[a : b + 1]) for a, b in pairwise(rows)])

    def second_opinion(self) -> float:
        """Log odds of a person in a wider piece, which shows the body above a cow's legs."""
        x, y, width, height = self.maps.box
        wider = (x, y - (WIDER - 1) / 2 * height, width, WIDER * height)
        return read_parts(self.moment.frame.image, wider, self.plate).person

    def share_in_plate(self) -> float:
        piece, inside = self._sampled
        plate = self.moment.plate.piece(self.maps.origin, 2 * self.maps.step, inside.shape[::-1])
        difference = cv2.absdiff(piece, cv2.cvtColor(plate, cv2.COLOR_BGRA2BGR))
        return cv2.mean(cv2.inRange(difference, (0, 0, 0), (MATCHING_LEVELS,) * 3), inside)[0] / 255

    @cached_property
    def _sampled(self) -> tuple[np.ndarray, np.ndarray]:
        maps, image = self.maps, self.moment.frame.image
        inside = cv2.compare(maps.foreground[::2, ::2], 1.0, cv2.CMP_GT)
        return crop(image, maps.origin, 2 * maps.step, inside.shape[::-1], smooth=False), inside


class Follower:
    """Where a person is expected, in pixels of the reduced frame, and what they look like."""

    def __init__(self, first: Reading) -> None:
        self.time = self.last_seen = self.first_seen = first.time
        self.centre, self.height = first.centre, first.maps.box[3]
        self.velocity = np.zeros(2)  # Pixels a second, against the background
        self.colours, self.facing = first.colours, first.maps.facing
        self.in_plate = first.share_in_plate()
        self.mirrored = True  # Frames are mirrored by turns, so that smoothing averages both ways.

    @property
    def box(self) -> Box:
        (x, y), width = self.centre.tolist(), ASPECT * self.height
        return x - width / 2, y - self.height / 2, width, self.height

    @property
    def unseen_s(self) -> float:
        return abs(self.time - self.last_seen)

    def is_in(self, image: np.ndarray) -> bool:
        """Whether enough of the person is in the picture to fit."""
        (x, y), (rows, columns) = self.centre.tolist(), image.shape[:2]
        return 0 < y < rows and TRUNK_RADIUS * self.height < min(x, columns - x)

    def twin(self) -> "Follower":
        """One that can go back in time while this one goes on."""
        return copy.copy(self)

    def advance(self, time: float, motion: np.ndarray) -> None:
        """Go to another frame. `motion` is the camera's, to that frame."""
        self.centre = moved(self.centre, motion) + self.velocity * (time - self.time)
        self.time = time

    def look(self, moment: Moment) -> tuple[float, Reading] | None:
        """The person where they are expected, with their mismatch, if they are there."""
        plate = None if self.in_plate > IN_PLATE_SHARE else moment.plate
        maps = refine_box(moment.frame.image, self.box, plate, looks=2, mirrored=self.mirrored)
        if maps.person < LIKELY or overlap(self.box, maps.box) < 0.3 or not maps.shows:
            return None
        reading = Reading(moment, maps, plate)
        mismatch = self.mismatch(reading)
        return (mismatch, reading) if mismatch < MAX_MISMATCH else None

    def mismatch(self, reading: Reading) -> float:
        """How unlike this person a reading is in place, size, colours and facing, as a χ²."""
        # Until the velocity is known, a person may be anywhere that a brisk walk takes them.
        wander = 0.25 if abs(self.last_seen - self.first_seen) > VELOCITY_S else 0.8
        place = math.dist(reading.centre, self.centre) / (0.08 + wander * self.unseen_s)
        size = math.log(reading.maps.box[3] / self.height) / (0.1 + 0.05 * self.unseen_s)
        bands = sorted(np.abs(reading.colours - self.colours).sum(axis=1) / 3)
        colour = bands[BANDS // 2] / COLOUR_TOLERANCE  # An arm or a post may cover a band or two.
        turned = min(max(-self.facing * reading.maps.facing / 8, 0), 3)
        return float((place / self.height) ** 2 + size**2 + colour**2 + turned)

    def accept(self, reading: Reading) -> None:
        gap_s, age_s = self.unseen_s, abs(self.time - self.first_seen)

        def gain(settling_s: float) -> float:
            return max(1 - math.exp(-gap_s / settling_s), gap_s / (age_s + gap_s))

        surprise = reading.centre - self.centre
        self.centre = self.centre + gain(PLACE_S) * surprise
        self.velocity = self.velocity + gain(VELOCITY_S) * surprise / (self.time - self.last_seen)
        self.height += gain(HEIGHT_S) * (reading.maps.box[3] - self.height)
        self.colours = self.colours + gain(COLOUR_S) * (reading.colours - self.colours)
        self.facing += gain(VELOCITY_S) * (reading.maps.facing - self.facing)
        lingers = math.hypot(*self.velocity) < LINGERING_SPEED * self.height
        in_plate = reading.share_in_plate() if lingers else 0
        self.in_plate += gain(VELOCITY_S) * (in_plate - self.in_plate)
        self.last_seen, self.mirrored = self.time, not self.mirrored
