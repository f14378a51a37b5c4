"""Opens whatever users call a video, as the frames that the stages take."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Rational
from pathlib import Path

import numpy as np

from shapewalk.arguments import finite
from shapewalk.errors import CutShortError, InputError
from shapewalk.io.footage import BrokenFootageError, Footage, Size, Turned
from shapewalk.io.images import is_image, is_stack
from shapewalk.io.pictures import Pages, Pictures
from shapewalk.scene.frames import Frame
from shapewalk.scene.threads import ahead

type Watcher = Callable[[Iterator[Frame], int], Iterable[Frame]]

NOMINAL_FPS = 25.0  # Paces the background model where no rate is known and none is reported.
RATE_LIMITS = (0.01, 10_000.0)  # For fps and slowmo: time-lapse to a laboratory's fastest camera.
LARGE_PIXELS = 1280 * 720  # Beyond this, decoding is most of the work.
SKEW_PX = 0.1  # How far a reduced picture's height may be from its true proportion.


@dataclass(eq=False, kw_only=True)
class Clip:
    """A `FrameSource` over part of some footage. Make one with `open_video`.

    Where the footage breaks off, `read` simply ends, so that a stage can finish with what came
    before. Whoever hands results to a user passes them through `checked` or `checked_lazily`.
    """

    footage: Footage
    fps: float
    wanted: range
    region: tuple[int, int, int, int]
    slowmo: float
    own_times: bool  # Whether the footage's timestamps count, and not `fps`.
    timed: bool  # False if `fps` is only nominal.
    threads: int = 1
    watcher: Watcher | None = None  # Wraps each pass, given its length, to show progress.
    broken: CutShortError | None = None
    damaged_at: set[float] = field(default_factory=set)  # The times of frames that were patched up.

    @property
    def size(self) -> Size:
        """The width and height of the whole picture as displayed."""
        return self.footage.size

    @property
    def focal_35mm(self) -> float | None:
        """The lens as its 35 mm equivalent, in millimetres, if the file names it."""
        return self.footage.focal_35mm

    def __len__(self) -> int:
        return min(self.wanted.stop, self.footage.count) - self.wanted.start

    def read(self, *, max_pixels: int | None = None, every: int = 1) -> Iterator[Frame]:
        """As `FrameSource.read`."""
        frames = self._frames(max_pixels, (every - 0.5) / self.fps if every > 1 else 0)
        return iter(self.watcher(frames, math.ceil(len(self) / every))) if self.watcher else frames

    def checked[Found](self, results: Found) -> Found:
        """`results`, or a `CutShortError` that carries them if a pass found the video broken."""
        if self.broken:
            raise CutShortError(str(self.broken), self.broken.time, results)
        return results

    def checked_lazily[Found](self, results: Iterable[Found]) -> Iterator[Found]:
        """Each result, and then a `CutShortError` if a pass found the video broken."""
        yield from results
        self.checked(None)

    def _frames(self, max_pixels: int | None, gap_s: float) -> Iterator[Frame]:
        x, y, width, height = self.region
        size = _reduced(self.size, math.sqrt((max_pixels or math.inf) / (width * height)))
        scale = self.size[0] / size[0]
        left, top = min(round(x / scale), size[0] - 1), min(round(y / scale), size[1] - 1)
        right, bottom = left + max(int(width / scale), 1), top + max(int(height / scale), 1)
        crop = np.s_[:, :] if (width, height) == self.size else np.s_[top:bottom, left:right]
        origin = (left + 0.5) * scale - 0.5, (top + 0.5) * scale - 0.5
        first = self.wanted.start
        time, last = (first - 1) / self.fps, -math.inf
        # With only two threads, a third for small frames would just hold up the other two.
        spare = self.threads > (1 if math.prod(self.size) > LARGE_PIXELS else 2)
        decoded = ahead(self.footage.frames(self.wanted, size), spare and bool(self.footage.files))
        try:
            for index, stamp, picture, damaged in decoded:
                due = time + 1 / self.fps  # Any frames that were lost began here.
                if not self.own_times:
                    time = index / self.fps
                elif stamp is not None and (stamp / self.slowmo > time or index == first):
                    time = stamp / self.slowmo
                else:  # The clock is missing or starts again, as in recordings joined end to end.
                    time = due
                if damaged:
                    self.damaged_at.add(round(time if index == first else min(time, due), 6))
                if time - last > gap_s:
                    last = time
                    yield Frame(index, time, np.ascontiguousarray(picture()[crop]), scale, origin)
        except BrokenFootageError as error:
            time += 1 / self.fps
            message = f"{self.footage.name} {error.fault} at {time * self.slowmo:.2f} s."
            self.broken = CutShortError(f"{message} {error.advice}".strip(), time)


type Video = str | os.PathLike[str] | Sequence[np.ndarray] | np.ndarray | Clip


def open_video(
    video: Video,
    *,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    region: Sequence[float] | None = None,
    slowmo: float = 1,
    rotate: int = 0,
    mirror: bool = False,
    threads: int = 1,
    needs_time: bool = True,
) -> Clip:
    """A video file, a TIFF of pages, a folder of numbered pictures, or a sequence of frames.

    A `Clip` passes as it is.

    `fps` is needed where there are no timestamps, and overrides any that there are. `start` and
    `end` are seconds as a player counts them; frames keep their numbers and times. `slowmo` is
    how many times slower than life the video plays. `rotate` turns the picture clockwise by 90,
    180 or 270 degrees, and `mirror` then exchanges its left and right. `region` is `(x, y, width,
    height)` in the picture that results. With `threads` to spare, one decodes frames ahead.
    """
    if isinstance(video, Clip):
        return video
    slowmo = _rate(slowmo, "slowmo")
    footage = _footage(video)
    if rotate or mirror:
        footage = Turned(footage, rotate, mirror)
    times = footage.times
    own_times = fps is None and times is not None
    timed = own_times or fps is not None
    if not timed and (needs_time or start is not None or end is not None):
        raise InputError(
            f"There are no timestamps in {footage.name}; give the frames per second with --fps "
            "(fps= in Python)."
        )
    if times is not None and own_times:
        fps = _usual_rate(times)
    else:
        fps = NOMINAL_FPS if fps is None else _rate(fps, "fps")
        times = np.arange(footage.count) / fps
    wanted = _frames_between(times, start, end, footage.name)
    if wanted.start:
        footage.begin_at(wanted.start)
    return Clip(
        footage=footage,
        fps=fps * slowmo,
        wanted=wanted,
        region=_region_in(footage, region),
        slowmo=slowmo,
        own_times=own_times,
        timed=timed,
        threads=threads,
    )


def _footage(video: object) -> Footage:
    if isinstance(video, str | os.PathLike):
        path = Path(video)
        if path.is_dir():
            return Pictures.in_folder(path)
        if is_stack(path):
            return Pages(path)
        if is_image(path):
            return Pictures([path], str(path))
        from shapewalk.io.decoding import VideoFile  # PyAV is slow to load.

        return VideoFile(path)
    if isinstance(video, np.ndarray) and (video.ndim < 3 or video.shape[2] <= 4):
        raise InputError(f"video has shape {video.shape}; expected (frames, height, width[, 3])")
    if not isinstance(video, Sequence | np.ndarray):
        raise TypeError(
            f"video is a {type(video).__name__}; expected a path or a sequence of frames, "
            "which can be read more than once"
        )
    return Pictures(video, "the sequence of frames")


def _rate(value: float, name: str) -> float:
    low, high = RATE_LIMITS
    rate = float(finite(float(value) if isinstance(value, Rational) else value, name, ()))
    if not low <= rate <= high:
        raise InputError(f"{name} is {rate:g}; expected {low:g} to {high:g}.")
    return rate


def _usual_rate(times: np.ndarray) -> float:
    """From the mean of the ordinary gaps: dropped frames and coarse timestamps do not bias it."""
    gaps = np.diff(np.unique(times))
    return float(1 / gaps[gaps < 1.5 * np.median(gaps)].mean()) if len(gaps) else NOMINAL_FPS


def _frames_between(times: np.ndarray, start: float | None, end: float | None, name: str) -> range:
    start_s = 0.0 if start is None else float(finite(start, "start", ()))
    end_s = math.inf if end is None else float(finite(end, "end", ()))
    if not 0 <= start_s < end_s:
        raise InputError(f"start is {start_s:g} s and end {end_s:g} s; expected 0 ≤ start < end.")
    first, stop = np.searchsorted(times + 1e-6, [start_s, end_s]).tolist()
    if first == stop:
        span = f"after {start_s:g} s" if end is None else f"from {start_s:g} to {end_s:g} s"
        raise InputError(f"{name} has no frame {span}; its last is at {times[-1]:.2f} s.")
    return range(first, stop if stop < len(times) else sys.maxsize)


def _region_in(footage: Footage, region: Sequence[float] | None) -> tuple[int, int, int, int]:
    if region is None:
        return 0, 0, *footage.size
    box = finite(region, "region", (4,)).astype(float)
    corners = np.clip([box[:2], box[:2] + box[2:]], 0, footage.size).round().astype(int)
    (left, top), (right, bottom) = corners.tolist()
    if right <= left or bottom <= top:
        raise InputError(
            f"The region {','.join(f'{value:g}' for value in box)} holds no part of "
            f"{footage.name}, which is {footage.size[0]} × {footage.size[1]}."
        )
    return left, top, right - left, bottom - top


def _reduced(size: Size, factor: float) -> Size:
    """The largest size, up to `factor` of this one, that one scale describes along both axes.

    Its sides are even, since FFmpeg converts colours several times as slowly at odd sizes.
    """
    if factor >= 1:
        return size
    most = max(int(size[0] * factor / 2), 1)
    across = np.arange(most, int(0.9 * most), -1)  # In pairs of pixels
    down = across * size[1] / size[0]
    best = np.maximum(2 * abs(down - down.round()), SKEW_PX).argmin()
    return 2 * int(across[best]), 2 * max(round(down[best]), 1)
