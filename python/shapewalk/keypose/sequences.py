"""The paper's search: every template, at every place and size, in every short run of frames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from shapewalk.kernels.chamfer import Field, oriented_distance_transform
from shapewalk.kernels.outlines import edges_from_image
from shapewalk.keypose.octave import SIZES, Candidate, Octave
from shapewalk.keypose.options import DetectOptions
from shapewalk.keypose.pacing import spaced, spacing_s, windows
from shapewalk.keypose.suppression import Detection, best_in_each_place
from shapewalk.scene.camera import CameraMotion, chain, inverse
from shapewalk.scene.edges import Neighbour, motion_mask, moving_edges
from shapewalk.scene.frames import Frame, FrameSource

SPACING_S = 0.04  # The paper's 25 frames a second.
MOTION_S = 0.08  # A walker's edges have left their place by then.
# Eq. 3's cost, up to which the search offers a match. With fewer edges, everything costs more.
SEARCH_COST, MOVING_SEARCH_COST = 0.6, 0.75
MATCHES = 6  # In each band of sizes, in each frame.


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
    """Eqs. 1 to 4 and 6 over one clip."""

    def __init__(self, frames: FrameSource, options: DetectOptions, each: Callable = map) -> None:
        self._frames, self._options, self._each = frames, options, each
        self.bank = options.bank
        self._every = _steps_in(frames, self.bank.gap_s)
        self._octave = Octave(self.bank, options.min_height_px * SIZES, bands=options.bands)

    def runs(self) -> Iterator[list[Picture]]:
        """For each frame in turn, the pictures that a template's silhouettes are matched with."""
        frames = spaced(self._frames, SPACING_S, self._options.max_pixels)
        if self._options.moving_edges:
            pictures = self._with_neighbours(frames)
        else:
            pictures = (Picture(frame, self._octave) for frame in frames)
        for window in windows(pictures, (self.bank.silhouettes - 1) * self._every + 1):
            yield window[:: self._every]

    def candidates(self, run: Sequence[Picture], *, itemised: bool = False) -> list[Candidate]:
        """The matches in one run, by eq. 3."""
        return [
            candidate
            for level, fields in enumerate(zip(*(picture.fields for picture in run), strict=True))
            for candidate in self._octave.search(
                fields,
                max_cost=MOVING_SEARCH_COST if self._options.moving_edges else SEARCH_COST,
                max_matches=MATCHES,
                level=level,
                exact=self._options.exact,
                itemised=itemised,
                each=self._each,
            )
        ]

    def detections(self) -> Iterator[Detection]:
        """Each frame's best match in each place."""
        relevance = self._options.relevance
        for run in self.runs():
            found = self.candidates(run, itemised=relevance is not None)
            if relevance is not None:
                found = [replace(each, cost=relevance.cost(self.bank, each)) for each in found]
            yield from best_in_each_place(found, run[len(run) // 2].frame)

    def _with_neighbours(self, frames: Iterable[Frame]) -> Iterator[Picture]:
        camera, reach = CameraMotion(), _steps_in(self._frames, MOTION_S)
        for window in windows(((f, camera.step(f.image)) for f in frames), 2 * reach + 1):
            shown, steps = zip(*window, strict=True)
            before = Neighbour(shown[0].image, inverse(chain(steps[1 : reach + 1])))
            after = Neighbour(shown[-1].image, chain(steps[reach + 1 :]))
            yield Picture(shown[reach], self._octave, (before, after))


def span_s(frames: FrameSource, options: DetectOptions) -> float:
    """From the first to the last frame that one match needs."""
    bank = options.bank
    steps = (bank.silhouettes - 1) * _steps_in(frames, bank.gap_s)
    steps += 2 * _steps_in(frames, MOTION_S) * options.moving_edges
    return steps * spacing_s(frames, SPACING_S)


def _steps_in(frames: FrameSource, seconds: float) -> int:
    return max(round(seconds / spacing_s(frames, SPACING_S)), 1)
