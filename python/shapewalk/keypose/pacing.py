"""Which frames of a clip the detector looks at."""

from collections import deque
from collections.abc import Iterable, Iterator

from shapewalk.scene.frames import Frame, FrameSource


def spacing_s(frames: FrameSource, wanted_s: float) -> float:
    """The whole number of frames' time that is nearest to `wanted_s`."""
    return max(round(wanted_s * frames.fps), 1) / frames.fps


def spaced(frames: FrameSource, wanted_s: float, max_pixels: int) -> Iterator[Frame]:
    """Frames `spacing_s` apart, by their own times."""
    every = round(spacing_s(frames, wanted_s) * frames.fps)
    return (frame for frame in frames.read(max_pixels=max_pixels, every=every) if not frame.is_tiny)


def windows[Item](items: Iterable[Item], length: int) -> Iterator[list[Item]]:
    """Each run of `length` items in a row."""
    window: deque[Item] = deque(maxlen=length)
    for item in items:
        window.append(item)
        if len(window) == length:
            yield list(window)
