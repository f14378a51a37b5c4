"""The background behind each frame: the median of other frames, aligned with it."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from shapewalk import _core
from shapewalk.scene.camera import STILL, CameraMotion, chain, inverse, moved
from shapewalk.scene.frames import Frame

SAMPLE_GAP_S, RENEWAL_S = 0.2, 0.6
# The time that the median spans, and the frames in it. A walker has to leave each pixel for half
# of that time; but parallax and drift spoil the alignment of a moving camera's distant frames.
FIXED_SPAN, MOVING_SPAN = (6.0, 9), (2.4, 7)
LOOKAHEAD_S, LOOKAHEAD_BYTES = 2.2, 2**27
SAMPLE_PX = 1.7  # Bilinear samples further apart than this would alias.
MIN_SAMPLES = 3  # A pixel that fewer frames saw is unknown.


@dataclass(frozen=True, eq=False)
class Plate:
    """`image` is BGRA, opaque where the background is known. `motion` leads from a frame to it."""

    image: np.ndarray
    motion: np.ndarray

    @classmethod
    def of(cls, background: np.ndarray) -> "Plate":
        """From a BGR picture of the empty scene."""
        return cls(cv2.cvtColor(background, cv2.COLOR_BGR2BGRA), STILL)

    def piece(self, origin: np.ndarray, step: float, size: tuple[int, int]) -> np.ndarray:
        """As `crop` cuts from the frame, in BGRA."""
        return crop(self.image, origin, step, size, self.motion)


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame, its background, and the camera's `motion` from the frame before it."""

    frame: Frame
    plate: Plate
    motion: np.ndarray


def crop(
    image: np.ndarray,
    origin: np.ndarray,
    step: float,
    size: tuple[int, int],
    motion: np.ndarray = STILL,
    *,
    smooth: bool = True,
) -> np.ndarray:
    """A picture whose pixel `(x, y)` shows `(x, y) * step + origin` of a `uint8` image, or zero."""
    fine = min(math.ceil(step / SAMPLE_PX), 4) if smooth else 1  # Samples to a pixel's side
    if motion is STILL:
        return _core.network.crop(image, origin[0], origin[1], step, fine, *size)
    x, y = origin - step * (fine - 1) / (2 * fine)
    matrix = np.array([[step / fine, 0, x], [0, step / fine, y], [0, 0, 1]])
    flags, wide = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (size[0] * fine, size[1] * fine)
    piece = cv2.warpPerspective(image, motion @ matrix, wide, flags=flags)
    return piece if fine == 1 else cv2.resize(piece, size, interpolation=cv2.INTER_AREA)


def with_plates(frames: Iterable[Frame]) -> Iterator[Moment]:
    """Each frame with its background. It reads about two seconds ahead."""
    camera, samples = CameraMotion(), _Samples()
    waiting: deque[tuple[Frame, np.ndarray]] = deque()
    for frame in (frame for frame in frames if not frame.is_tiny):
        waiting.append((frame, camera.step(frame.image)))
        samples.add(*waiting[-1])
        while len(waiting) > 1 and (
            frame.time - waiting[0][0].time > LOOKAHEAD_S
            or len(waiting) * frame.image.nbytes > LOOKAHEAD_BYTES
        ):
            yield samples.moment(*waiting.popleft())
    while waiting:
        yield samples.moment(*waiting.popleft())


@dataclass(eq=False)
class _Sample:
    frame: Frame
    motion: np.ndarray  # From the sample before


class _Samples:
    """A few frames a second, from some way behind the present frame to some way ahead of it."""

    def __init__(self) -> None:
        self._samples: list[_Sample] = []
        self._since_last = STILL
        self._plate: Plate | None = None
        self._expires = -np.inf

    def add(self, frame: Frame, motion: np.ndarray) -> None:
        self._since_last = chain([self._since_last, motion])
        if not self._samples or frame.time - self._samples[-1].frame.time > 0.98 * SAMPLE_GAP_S:
            self._samples.append(_Sample(frame, self._since_last))
            self._since_last = STILL

    def moment(self, frame: Frame, motion: np.ndarray) -> Moment:
        """Call this for each frame in turn."""
        now = next((n for n, sample in enumerate(self._samples) if sample.frame is frame), None)
        if self._plate is None or (now is not None and frame.time >= self._expires):
            self._plate = self._median(now or 0)
            fixed = self._plate.motion is STILL and self._samples[-1].motion is STILL
            self._expires = frame.time + (2 if fixed else 1) * RENEWAL_S - SAMPLE_GAP_S / 2
            oldest = self._samples[-1].frame.time - FIXED_SPAN[0]
            while self._samples[0].frame.time < min(oldest, frame.time):
                del self._samples[0]
        else:
            self._plate = Plate(self._plate.image, chain([inverse(motion), self._plate.motion]))
        return Moment(frame, self._plate, motion)

    def _median(self, now: int) -> Plate:
        """The plate for the frames that follow this sample, drawn as the next sample sees it."""
        samples = self._samples
        base = min(now + 1, len(samples) - 1)
        ways = [self._way(base, n) for n in range(len(samples))]
        image = samples[base].frame.image
        centre = np.array(image.shape[1::-1]) / 2
        wander = max(np.hypot(*(moved(centre, way) - centre)) for way in ways)
        span_s, count = FIXED_SPAN if wander < 0.01 * image.shape[1] else MOVING_SPAN
        times = np.array([sample.frame.time for sample in samples])
        last = min(max(times[base] + span_s / 2, times[0] + span_s), times[-1])
        wanted = np.linspace(max(last - span_s, times[0]), last, count)
        chosen = np.unique(np.abs(times - wanted[:, None]).argmin(axis=1))
        plate = _aligned_median([samples[n].frame.image for n in chosen], [ways[n] for n in chosen])
        return Plate(plate, self._way(now, base))

    def _way(self, start: int, end: int) -> np.ndarray:
        if end < start:
            return inverse(self._way(end, start))
        return chain(sample.motion for sample in self._samples[start + 1 : end + 1])


def _aligned_median(images: list[np.ndarray], ways: list[np.ndarray]) -> np.ndarray:
    height, width = images[0].shape[:2]
    corners = np.array([(1, 1), (width - 2, 1), (width - 2, height - 2), (1, height - 2)], float)
    seen = np.full((height, width), sum(way is STILL for way in ways), np.uint8)
    layers = []
    for n, (image, way) in enumerate(zip(images, ways, strict=True)):
        if way is STILL:
            layers.append(image.copy())
            continue
        # Black and white by turns fill what a frame did not see, and cancel in the median.
        flags, fill = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (255 * (n % 2),) * 3
        layers.append(cv2.warpPerspective(image, way, (width, height), None, flags, 0, fill))
        outline = np.clip(moved(corners, inverse(way)), -1e5, 1e5).astype(np.int32)
        seen += cv2.fillConvexPoly(np.zeros_like(seen), outline, 1)
    spare = np.empty_like(layers[0])
    for end in range(len(layers) - 1, (len(layers) - 1) // 2 - 1, -1):  # Half a bubble sort
        for n in range(end):
            cv2.min(layers[n], layers[n + 1], spare)
            cv2.max(layers[n], layers[n + 1], layers[n + 1])
            layers[n], spare = spare, layers[n]
    known = cv2.compare(seen, MIN_SAMPLES, cv2.CMP_GE)
    return cv2.merge([layers[(len(layers) - 1) // 2], known])
