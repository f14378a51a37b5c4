"""Which template fits a person whose outlines are known: eq. 3, with no clutter and no search."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from shapewalk.body.motion import turned
from shapewalk.kernels.chamfer import Field, oriented_distance_transform
from shapewalk.kernels.outlines import edges_from_image
from shapewalk.keypose.octave import Octave
from shapewalk.keypose.options import DetectOptions
from shapewalk.keypose.templates import TemplateBank
from shapewalk.results import Body

HEIGHT_PX, CANVAS_PX, SLACK_PX = 72, 96, 4  # The person as matched, the picture, and the search
FRACTION_BITS = 4  # Of a vertex, as OpenCV draws it


class Recogniser:
    """With the templates of `options`, or else the shipped ones, which load on first use."""

    def __init__(self, options: DetectOptions | None = None) -> None:
        self._options = options
        self._views: dict[float, Octave] = {}

    def __reduce__(self) -> tuple:
        return Recogniser, (self._options,)  # The core's search trees are made again.

    @cached_property
    def _bank(self) -> TemplateBank:
        return (self._options or DetectOptions()).bank

    @property
    def offsets_s(self) -> np.ndarray:
        """The times of a template's silhouettes, from its key pose."""
        side = self._bank.silhouettes // 2
        return self._bank.gap_s * np.arange(-side, side + 1)

    def best_template(self, bodies: Sequence[Body]) -> tuple[float, np.ndarray]:
        """The cost and 3D pose of the nearest view's best, given a body at each of `offsets_s`."""
        key, headings = bodies[len(bodies) // 2], self._bank.headings
        view = float(headings[np.cos(np.radians(headings - key.heading)).argmax()])
        if view not in self._views:
            templates = self._bank.only(np.flatnonzero(headings == view))
            self._views[view] = Octave(templates, np.array([HEIGHT_PX]))
        octave, low, high = self._views[view], CANVAS_PX // 2 - SLACK_PX, CANVAS_PX // 2 + SLACK_PX
        fields = [_field(body, HEIGHT_PX / max(key.box[3], 1)) for body in bodies]
        region = low, low, high, high
        best = octave.search(fields, max_cost=1, max_matches=1, region=region, exact=True)[0]
        return best.cost, turned(octave.bank.poses[best.template], key.heading - view)


def _field(body: Body, scale: float) -> Field:
    x, y, width, height = body.box
    centre = np.array([x + width / 2, y + height / 2]) - 0.5
    silhouette = np.zeros((CANVAS_PX, CANVAS_PX), np.uint8)
    for polygon in body.parts.values():
        points = ((polygon - centre) * scale + CANVAS_PX / 2) * 2**FRACTION_BITS
        cv2.fillPoly(silhouette, [points.astype(np.int32)], 255, shift=FRACTION_BITS)
    return oriented_distance_transform(*edges_from_image(silhouette))
