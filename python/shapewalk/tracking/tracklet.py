"""One thing that is being followed, and whether it is a person."""

from dataclasses import dataclass

import numpy as np

from shapewalk.network.inference import PartNetwork
from shapewalk.network.layout import LEGS
from shapewalk.tracking.follower import Follower
from shapewalk.tracking.reading import Reading

WIDER = 1.3  # A crop this much taller shows the body above an animal's legs.
OPINION_GAP_S, LONGEST_OPINION_GAP_S = 0.07, 0.7  # Between such crops, which grow rarer
MIN_BELIEF = 2.7  # Log odds: between those of animals or plants and of people who are hard to see
# An animal's legs may pass for a person's, but their joints are hard to place. A spread beyond the
# usual, in heights, costs this many log odds a height.
USUAL_SPREAD, SPREAD_COST = 0.02, 150
NEW_S = 0.5  # A tracklet younger than this, or lost for as long, has a weaker claim to a body,
MAX_DOUBT = 2.0  # by this much of a χ².

_LEG_JOINTS = LEGS.joints[:, :3]


@dataclass(eq=False)
class Tracklet:
    """It keeps no readings: whoever runs the tracker keeps what they need of each."""

    follower: Follower
    until: float = -np.inf  # The time of the last reading
    _belief: float = 0.0  # The mean log odds of a person, in the wider crops and their own
    _opinions: int = 0
    _next_opinion: float = -np.inf

    @property
    def is_person(self) -> bool:
        return self._belief > MIN_BELIEF

    @property
    def doubt(self) -> float:
        """What counts against its claim to a body: being new, or having been lost."""
        is_new = self.follower.time - self.follower.first_seen < NEW_S
        return MAX_DOUBT * (is_new + min(self.follower.unseen_s / NEW_S, 1))

    def add(self, reading: Reading, network: PartNetwork) -> None:
        self.until = reading.frame.time
        if self.until < self._next_opinion:
            return
        x, y, width, height = reading.maps.box
        wider = (x, y - (WIDER - 1) / 2 * height, width, WIDER * height)
        opinion = network.person(reading.frame.image, wider, reading.plate)
        spread = reading.maps.joint_sd[_LEG_JOINTS].mean() / height
        opinion = (opinion + reading.maps.person) / 2 - SPREAD_COST * max(spread - USUAL_SPREAD, 0)
        self._opinions += 1
        self._belief += (opinion - self._belief) / self._opinions
        self._next_opinion = self.until + min(OPINION_GAP_S * self._opinions, LONGEST_OPINION_GAP_S)
