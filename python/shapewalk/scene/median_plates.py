"""The background behind each frame: the median of other frames, aligned with it."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from shapewalk import _core
from shapewalk.scene.camera import STILL, CameraMotion, chain, inverse, moved
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Plate

SAMPLE_GAP_S, RENEWAL_S = 0.2, 0.6
# The time that the median spans, and the frames in it. A walker has to leave each pixel for half
# of that time; but parallax and drift spoil the alignment of a moving camera's distant frames.
FIXED_SPAN, MOVING_SPAN = (6.0, 9), (2.4, 7)
LOOKAHEAD_S, LOOKAHEAD_BYTES = 2.2, 2**27
MIN_SAMPLES = 3  # A pixel that fewer frames saw is unknown.
FIXED_WANDER = 0.01  # Of the frame's width: a camera that strays less counts as fixed.


def with_plates(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Each frame with its `plate` and `motion`. It reads about two seconds ahead."""
    plates = MedianPlates()
    for frame in frames:
        yield from plates.push(frame)
    yield from plates.flush()


class MedianPlates:
    """Gives frames back with their `plate` and `motion`, once it has seen `lookahead_s` further."""

    def __init__(self, lookahead_s: float = LOOKAHEAD_S) -> None:
        self._lookahead_s = lookahead_s
        self._camera, self._samples = CameraMotion(), _Samples()
        self._waiting: deque[Frame] = deque()

    def push(self, frame: Frame) -> Iterator[Frame]:
        if frame.is_tiny:
            return
        waiting = self._waiting
        waiting.append(replace(frame, motion=self._camera.step(frame.image)))
        self._samples.add(waiting[-1])
        while waiting and (
            frame.time - waiting[0].time >= self._lookahead_s
            or len(waiting) * frame.image.nbytes > LOOKAHEAD_BYTES
        ):
            yield self._samples.with_plate(waiting.popleft())

    def flush(self) -> Iterator[Frame]:
        while self._waiting:
            yield self._samples.with_plate(self._waiting.popleft())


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

    def add(self, frame: Frame) -> None:
        self._since_last = chain([self._since_last, frame.motion])
        if not self._samples or frame.time - self._samples[-1].frame.time > 0.98 * SAMPLE_GAP_S:
            self._samples.append(_Sample(frame, self._since_last))
            self._since_last = STILL

    def with_plate(self, frame: Frame) -> Frame:
        """Call this for each frame in turn."""
        now = next((n for n, sample in enumerate(self._samples) if sample.frame is frame), None)
        if self._plate is None or (now is not None and frame.time >= self._expires):
            self._plate = self._median(now or 0)
            fixed = self._plate.motion is STILL and self._samples[-1].motion is STILL
            self._expires = frame.time + (2 if fixed else 1) * RENEWAL_S - SAMPLE_GAP_S / 2
            if len(self._samples) < MIN_SAMPLES:  # As a live camera starts
                self._expires = frame.time
            oldest = self._samples[-1].frame.time - FIXED_SPAN[0]
            while self._samples[0].frame.time < min(oldest, frame.time):
                del self._samples[0]
        else:
            to_plate = chain([inverse(frame.motion), self._plate.motion])
            self._plate = Plate(self._plate.image, to_plate)
        return replace(frame, plate=self._plate)

    def _median(self, now: int) -> Plate:
        """The plate for the frames that follow this sample, drawn as the next sample sees it."""
        samples = self._samples
        base = min(now + 1, len(samples) - 1)
        ways = [self._way(base, n) for n in range(len(samples))]
        image = samples[base].frame.image
        centre = np.array(image.shape[1::-1]) / 2
        wander = max(np.hypot(*(moved(centre, way) - centre)) for way in ways)
        span_s, count = FIXED_SPAN if wander < FIXED_WANDER * image.shape[1] else MOVING_SPAN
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
            layers.append(image)
            continue
        # Black and white by turns fill what a frame did not see, and cancel in the median.
        flags, fill = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (255 * (n % 2),) * 3
        layers.append(cv2.warpPerspective(image, way, (width, height), None, flags, 0, fill))
        outline = np.clip(moved(corners, inverse(way)), -1e5, 1e5).astype(np.int32)
        seen += cv2.fillConvexPoly(np.zeros_like(seen), outline, 1)
    return _core.network.median_plate(layers, cv2.compare(seen, MIN_SAMPLES, cv2.CMP_GE))
