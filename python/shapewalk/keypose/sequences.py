"""The paper's search: every template, at every place and size, in every short run of frames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from shapewalk.kernels.chamfer import Field, oriented_distance_transform
from shapewalk.kernels.outlines import edges_from_image
from shapewalk.keypose.octave import SIZES, Candidate, Octave
from shapewalk.keypose.options import DetectOptions
from shapewalk.keypose.pacing import spaced, spacing_s, windows
from shapewalk.keypose.relevance import Relevance
from shapewalk.keypose.search import NO_TABLES
from shapewalk.keypose.suppression import Detection, best_in_each_place
from shapewalk.keypose.templates import TemplateBank
from shapewalk.scene.camera import CameraMotion, chain, inverse
from shapewalk.scene.edges import Neighbour, motion_mask, moving_edges
from shapewalk.scene.frames import Frame, FrameSource

SPACING_S = 0.04  # The paper's 25 frames a second.
MOTION_S = 0.08  # A walker's edges have left their place by then.
# Eq. 3's cost, up to which the search offers a match. With fewer edges, everything costs more.
SEARCH_COST, MOVING_SEARCH_COST = 0.6, 0.75
RELEVANCE_SEARCH_COST = 0.05  # Eq. 6's: a little likelier to be wrong than right
MATCHES = 5  # Of each size, in each frame.


@dataclass(eq=False)
class Picture:
    """A frame, and its neighbours if only moving edges count."""

    frame: Frame
    octave: Octave
    neighbours: tuple[Neighbour, Neighbour] | None = None

    @cached_property
    def fields(self) -> list[Field]:
        """One for each level of the pyramid."""
        levels = self.octave.pyramid(self.frame.image)
        if self.neighbours is None:
            return [oriented_distance_transform(*edges_from_image(image)) for image in levels]
        mask, _ = motion_mask(self.frame.image, *self.neighbours)
        return [oriented_distance_transform(*moving_edges(image, mask)) for image in levels]


class SequenceSearch:
    """Eqs. 1 to 4 and 6."""

    def __init__(self, options: DetectOptions) -> None:
        self._options, self.bank = options, options.bank
        tables, self._limit = NO_TABLES, MOVING_SEARCH_COST if options.moving_edges else SEARCH_COST
        if options.relevance:
            tables = options.relevance.tables(self.bank)
            self._limit = float(options.relevance.as_share(RELEVANCE_SEARCH_COST))
        self.octave = Octave(self.bank, options.min_height_px * SIZES, tables)

    def runs(self, clip: FrameSource) -> Iterator[list[Picture]]:
        """For each frame in turn, the pictures that a template's silhouettes are matched with."""
        frames = spaced(clip, SPACING_S, self._options.max_pixels)
        every = _steps_in(clip, self.bank.gap_s)
        if self._options.moving_edges:
            pictures = self._with_neighbours(frames, _steps_in(clip, MOTION_S))
        else:
            pictures = (Picture(frame, self.octave) for frame in frames)
        for window in windows(pictures, (self.bank.silhouettes - 1) * every + 1):
            yield window[::every]

    def candidates(self, run: Sequence[Picture]) -> list[Candidate]:
        """The matches in one run, by eq. 3, over eq. 6 if there is a relevance."""
        options = self._options
        itemised = options.relevance is not None or not options.moving_edges
        found = [
            candidate
            for level, fields in enumerate(zip(*(picture.fields for picture in run), strict=True))
            for candidate in self.octave.search(
                fields,
                max_cost=self._limit,
                max_matches=MATCHES,
                level=level,
                exact=options.exact,
                itemised=itemised,
            )
        ]
        return [rescored(c, self.bank, options.relevance) for c in found] if itemised else found

    def detections(self, clip: FrameSource, each: Callable = map) -> Iterator[Detection]:
        """Each frame's best match in each place. `each` may map on several threads."""
        runs = self.runs(clip)
        while batch := list(islice(runs, self._options.threads)):
            list(each(self._prepare, dict.fromkeys(picture for run in batch for picture in run)))
            for run, found in zip(batch, each(self.candidates, batch), strict=True):
                yield from best_in_each_place(found, run[len(run) // 2].frame)

    def _prepare(self, picture: Picture) -> None:
        """Make what several runs share, so that no two threads make it at once."""
        for field in picture.fields:
            self.octave.planes(field, exact=self._options.exact)

    def _with_neighbours(self, frames: Iterable[Frame], reach: int) -> Iterator[Picture]:
        camera = CameraMotion()
        for window in windows(((f, camera.step(f.image)) for f in frames), 2 * reach + 1):
            shown, steps = zip(*window, strict=True)
            before = Neighbour(shown[0].image, inverse(chain(steps[1 : reach + 1])))
            after = Neighbour(shown[-1].image, chain(steps[reach + 1 :]))
            yield Picture(shown[reach], self.octave, (before, after))


def rescored(candidate: Candidate, bank: TemplateBank, relevance: Relevance | None) -> Candidate:
    """With the cost that its points' own add up to."""
    costs = candidate.point_costs
    assert costs is not None
    if relevance:
        return replace(candidate, cost=relevance.cost(bank, candidate.template, costs))
    return replace(candidate, cost=float(costs.mean()))


def span_s(frames: FrameSource, options: DetectOptions) -> float:
    """From the first to the last frame that one match needs."""
    bank = options.bank
    steps = (bank.silhouettes - 1) * _steps_in(frames, bank.gap_s)
    steps += 2 * _steps_in(frames, MOTION_S) * options.moving_edges
    return steps * spacing_s(frames, SPACING_S)


def _steps_in(frames: FrameSource, seconds: float) -> int:
    return max(round(seconds / spacing_s(frames, SPACING_S)), 1)
