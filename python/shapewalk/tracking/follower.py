"""Keeps up with one person from frame to frame, forwards or backwards in time."""

import math

import numpy as np

from shapewalk.arguments import Box
from shapewalk.network.inference import PartNetwork
from shapewalk.scene.boxes import ASPECT, overlap
from shapewalk.scene.camera import moved
from shapewalk.scene.frames import Frame
from shapewalk.tracking.reading import BANDS, FOLLOW_LOGIT, Reading, refine_box

# How long each estimate takes to adapt. The box's middle sways with each step; colours hardly do.
PLACE_S, VELOCITY_S, HEIGHT_S, COLOUR_S = 0.03, 0.35, 0.12, 0.8
# Standard deviations, in heights, and how fast they grow while someone is unseen, in heights a
# second. Until the velocity is known, a person may be anywhere that a brisk walk takes them.
PLACE_SD, WANDER_SPEED, BRISK_SPEED = 0.08, 0.25, 0.8
SIZE_SD, GROWTH_SPEED = 0.1, 0.05
COLOUR_SD = 16  # Grey levels: how much one person's bands usually change
TURN_LOGITS, MAX_TURN_COST = 8, 3  # The product of opposed facings that costs 1, and the limit
# Light can change at once, whereas someone else needs time to take a person's place. So colours
# cost at most this, and so much more for each second unseen.
MAX_COLOUR_COST, COLOUR_COST_PER_S = 4.0, 40.0
MAX_MISMATCH = 9.0  # Three standard deviations
MIN_OVERLAP = 0.3  # Of the expected box with the one read there
DETAILED_PX = 260  # A person this tall shows enough for their legs to be read again, closer.
TRUNK_RADIUS = 0.06  # Heights
# Someone slower than this, in heights a second, may be part of the plate, as on a treadmill. They
# are if this share of their pixels match it, and then the plate would only mislead.
LINGERING_SPEED, IN_PLATE_SHARE = 0.25, 0.45


class Follower:
    """Where a person is expected, in pixels of the reduced frame, and what they look like.

    No method changes an array in place, so a shallow copy can go its own way.
    """

    def __init__(self, first: Reading) -> None:
        self.time = self.last_seen = self.first_seen = first.frame.time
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

    def advance(self, time: float, motion: np.ndarray) -> None:
        """Go to another frame. `motion` is the camera's, to that frame."""
        self.centre = moved(self.centre, motion) + self.velocity * (time - self.time)
        self.time = time

    def look(self, network: PartNetwork, frame: Frame) -> tuple[float, Reading] | None:
        """The person where they are expected, with their mismatch, if they are there."""
        if not self._is_in(self.centre, frame.image):
            return None
        box, plate = self.box, None if self.in_plate > IN_PLATE_SHARE else frame.plate
        maps = refine_box(network, frame.image, box, plate, looks=2, mirrored=self.mirrored)
        if maps.person < FOLLOW_LOGIT or overlap(box, maps.box) < MIN_OVERLAP or not maps.shows:
            return None
        if maps.box[3] > DETAILED_PX:
            maps = network.read_legs(frame.image, maps, plate, mirrored=not self.mirrored)
        reading = Reading(frame, maps, plate)
        mismatch = self.mismatch(reading)
        if mismatch >= MAX_MISMATCH or not self._is_in(reading.centre, frame.image):
            return None
        return mismatch, reading

    def mismatch(self, reading: Reading) -> float:
        """How unlike this person a reading is in place, size, colours and facing, as a χ²."""
        speed = WANDER_SPEED if abs(self.last_seen - self.first_seen) > VELOCITY_S else BRISK_SPEED
        place_sd = (PLACE_SD + speed * self.unseen_s) * self.height
        place = math.dist(reading.centre, self.centre) / place_sd
        size_sd = SIZE_SD + GROWTH_SPEED * self.unseen_s
        size = math.log(reading.maps.box[3] / self.height) / size_sd
        bands = sorted(np.abs(reading.colours - self.colours).sum(axis=1) / 3)
        colour = bands[BANDS // 2] / COLOUR_SD  # An arm or a post may cover a band or two.
        turned = min(max(-self.facing * reading.maps.facing / TURN_LOGITS, 0), MAX_TURN_COST)
        most = MAX_COLOUR_COST + COLOUR_COST_PER_S * self.unseen_s
        return float(place**2 + size**2 + min(colour**2, most) + turned)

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

    def _is_in(self, centre: np.ndarray, image: np.ndarray) -> bool:
        """Whether enough of the person is in the picture to read."""
        (x, y), (rows, columns) = centre.tolist(), image.shape[:2]
        return 0 < y < rows and TRUNK_RADIUS * self.height < min(x, columns - x)
