"""Proposes people to follow, from where the templates match."""

from collections.abc import Sequence

import numpy as np

from shapewalk.keypose.candidates import search_moment
from shapewalk.keypose.templates import TemplateBank
from shapewalk.results import Box
from shapewalk.scene.camera import chain, inverse
from shapewalk.scene.edges import Neighbour
from shapewalk.scene.plate import Moment

NEIGHBOUR_S = 0.06  # At least this far to the frames that tell the search what moves
MOST_HINTS = 3
BUSY_FACTOR = 3  # Once somebody is followed, searches are this many times further apart.


class TemplateHints:
    """A `Linker`'s hints. Templates need no plate, so they also find someone on a treadmill."""

    def __init__(self, bank: TemplateBank, gap_s: float) -> None:
        self._bank, self._gap_s, self._searched = bank, gap_s, -np.inf

    def __call__(self, moments: Sequence[Moment], known: Sequence[Box]) -> list[Box]:
        times = np.array([moment.frame.time for moment in moments])
        middle = times.searchsorted(times[-1] - NEIGHBOUR_S, "right") - 1
        first = times.searchsorted(times[max(middle, 0)] - NEIGHBOUR_S, "right") - 1
        if first < 0 or times[-1] - self._searched < self._gap_s * (BUSY_FACTOR if known else 1):
            return []
        self._searched = times[-1]
        motions = [moment.motion for moment in moments]
        candidates = search_moment(
            moments[middle].frame.image,
            Neighbour(moments[first].frame.image, inverse(chain(motions[first + 1 : middle + 1]))),
            Neighbour(moments[-1].frame.image, chain(motions[middle + 1 :])),
            self._bank,
            known=known,
        )
        return [candidate.box for candidate in candidates[:MOST_HINTS]]
