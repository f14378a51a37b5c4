"""A bank at each of the sizes in one octave. An image pyramid reaches all larger ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from shapewalk.kernels.chamfer import Field, point_costs
from shapewalk.keypose.search import Hits, Region, ShapeSet
from shapewalk.keypose.templates import TemplateBank
from shapewalk.results import Box
from shapewalk.scene.camera import halved

SIZES = 2 ** (np.arange(7) / 7)  # The paper's seven, each 10% larger than the last.
UNIT_HEIGHT_PX = 64  # Where eq. 2's k is 1.
AREA_PER_S = 1.0  # Eq. 4's area, in heights for each second from the key frame: a brisk walk.
MAX_AREA = 0.12  # Heights. Any more, and each silhouette finds its own piece of clutter.
SUPPRESS = (0.15, 0.25)  # Eq. 5's area within one frame, in heights.


@dataclass(frozen=True, eq=False)
class Candidate:
    """A template that matches at one place. `box` is in the pixels of the pyramid's base."""

    template: int
    cost: float
    box: Box
    point_costs: np.ndarray | None = None  # (silhouettes, points) eq. 2; NaN off the picture


class Octave:
    """`bands` is how many values of `k` serve the sizes. Each needs cost planes of its own."""

    def __init__(self, bank: TemplateBank, heights_px: np.ndarray, *, bands: int = 1) -> None:
        self.bank, self.min_height_px = bank, float(heights_px[0])
        area = min(AREA_PER_S * bank.gap_s * (bank.silhouettes // 2), MAX_AREA)
        self._bands = []
        for sizes in np.array_split(heights_px, bands):
            heights = np.repeat(sizes, len(bank))
            shapes = ShapeSet(
                np.concatenate([bank.outlines * size for size in sizes]),
                np.concatenate([bank.orientations] * len(sizes)),
                suppress=np.outer(heights, SUPPRESS),
                areas=area * heights,
                scale=sizes.mean() / UNIT_HEIGHT_PX,
            )
            self._bands.append((shapes, heights))

    def pyramid(self, image: np.ndarray) -> list[np.ndarray]:
        """The image, and each halving of it that most of the smallest template still fits."""
        levels = [image]
        while len(levels[-1]) / 2 >= 0.9 * self.min_height_px and levels[-1].shape[1] > 1:
            levels.append(halved(levels[-1]))
        return levels

    def search(
        self,
        fields: Sequence[Field],
        *,
        max_cost: float,
        max_matches: int,
        level: int = 0,
        corner: tuple[int, int] = (0, 0),
        region: Region | None = None,
        exact: bool = False,
        itemised: bool = False,
        each: Callable = map,
    ) -> list[Candidate]:
        """The best matches of each band, given a field for each silhouette.

        The fields cover this `level` of the pyramid from `corner` on. If `itemised`, each match
        comes with the cost of each of its points. `each` may map over the bands on several threads.
        """
        rows, columns = fields[0].distance.shape
        region = region or (0, 0, columns, rows)

        def search_band(band: tuple[ShapeSet, np.ndarray]) -> Hits:
            planes = [band[0].planes(field) for field in fields]
            return band[0].search(
                planes, region, max_cost=max_cost, max_matches=max_matches, exact=exact
            )

        found = []
        for (shapes, heights), hits in zip(
            self._bands, each(search_band, self._bands), strict=True
        ):
            for shape, cost, places in zip(*hits, strict=True):
                template = int(shape) % len(self.bank)
                x, y = (places[len(places) // 2] + corner + 0.5) * 2**level
                height = heights[shape] * 2**level
                width = self.bank.width(template) * height
                box = float(x - width / 2), float(y - height / 2), float(width), float(height)
                costs = _itemised(shapes, shape, places, fields) if itemised else None
                found.append(Candidate(template, float(cost), box, costs))
        return found


def _itemised(
    shapes: ShapeSet, shape: int, places: np.ndarray, fields: Sequence[Field]
) -> np.ndarray:
    silhouettes = zip(fields, shapes.points[shape], shapes.orientations[shape], places, strict=True)
    return np.array(
        [
            point_costs(field, points + place, orientations, shapes.scale)
            for field, points, orientations, place in silhouettes
        ],
        np.float32,
    )
