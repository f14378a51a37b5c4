"""Keeps the latest readings of each walker whom the templates and the part network follow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from shapewalk.keypose.hints import TemplateHints
from shapewalk.keypose.templates import TemplateBank
from shapewalk.network.part_maps import PartMaps
from shapewalk.scene.plate import Moment
from shapewalk.tracking.follower import Reading
from shapewalk.tracking.linking import Linker, Tracklet

SEARCH_GAP_S = 0.23  # Twice a step, so that one search falls near the widest stride.
MEMORY_S = 1.6  # How far back a newcomer is traced, and how long a walk keeps its frames.
MAX_UNSEEN_S = 0.3  # A longer absence may hide a step, so a new walk begins after it.
LEG_BAND = 0.22  # The share of a height that lies below the knees.


@dataclass(eq=False)
class Walk:
    """One person's latest readings, and the gap between their legs in each."""

    readings: list[Reading] = field(default_factory=list)
    leg_gaps: list[float] = field(default_factory=list)
    ended: bool = False
    judged_s: float = -np.inf  # Key poses have been sought up to this time.


def follow_walks(moments: Iterable[Moment], bank: TemplateBank, threads: int) -> Iterator[Walk]:
    """Every walk again at each moment that adds to it, and a last time when it has `ended`."""
    hints = TemplateHints(bank, 0.9 * SEARCH_GAP_S)
    linker = Linker(hints=hints, search_gap_s=SEARCH_GAP_S, history_s=MEMORY_S, threads=threads)
    walks: dict[Tracklet, Walk] = {}
    for news in linker.follow(moments):
        broken = [
            trail
            for trail, readings in news.readings.items()
            if trail in walks and readings[0].time - walks[trail].readings[-1].time > MAX_UNSEEN_S
        ]
        for trail in broken + news.ended:
            walk = walks.pop(trail)
            walk.ended = True
            yield from [walk] * (trail in news.people)
        for trail, readings in news.readings.items():
            walk = walks.setdefault(trail, Walk())
            walk.readings += readings
            walk.leg_gaps += [_leg_gap(reading.maps) for reading in readings]
            yield from [walk] * (trail in news.people)
            old = sum(readings[-1].time - reading.time > MEMORY_S for reading in walk.readings)
            del walk.readings[:old], walk.leg_gaps[:old]


def _leg_gap(maps: PartMaps) -> float:
    """Twice the sideways spread of the foreground below the knees, in heights.

    That is the gap between the ankles, found with no need to tell one leg from the other.
    """
    _, y, _, height = maps.box
    knees = (y + (1 - LEG_BAND) * height - maps.origin[1]) / maps.step
    weights = np.clip(0.5 + maps.foreground[max(round(knees), 0) :] / 4, 0, 1).sum(axis=0)
    if not weights.any():
        return 0.0
    columns, weights = np.arange(len(weights)), weights / weights.sum()
    return float(2 * np.sqrt(weights @ (columns - weights @ columns) ** 2) * maps.step / height)
