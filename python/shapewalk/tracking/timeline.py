"""When each frame of a clip was, and how the camera had moved by then."""

from array import array
from bisect import bisect
from collections.abc import Iterable, Iterator

import numpy as np

from shapewalk.scene.camera import STILL
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Moment

MAX_RATE = 75.0  # Frames a second that are fitted. Legs move no faster in slow motion.


class Timeline:
    """A few numbers a frame, recorded as the frames pass through."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self._first = 0
        self._times = array("d")
        self._moved = array("q")  # The frames to which the camera moved,
        self._moves = array("d")  # and each one's homography of the displayed picture

    def thinned(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The frames to fit. Those between them are interpolated later."""
        last, skipped = -np.inf, None
        for frame in frames:
            self._first = frame.index - len(self._times)
            self._times.append(frame.time)
            skipped = frame if frame.time - last < 1 / MAX_RATE else None
            if not skipped:
                last = frame.time
                yield frame
        if skipped:
            yield skipped

    def watched(self, moments: Iterable[Moment]) -> Iterator[Moment]:
        for moment in moments:
            if moment.motion is not STILL:
                frame = moment.frame
                shown = np.diag([frame.scale, frame.scale, 1])
                shown[:2, 2] = frame.origin
                self._moves.extend((shown @ moment.motion @ np.linalg.inv(shown)).flat)
                self._moved.append(frame.index)
            yield moment

    def times(self, first: int, last: int) -> np.ndarray:
        """Of the frames with these numbers and all between."""
        return np.array(self._times[first - self._first : last + 1 - self._first])

    def camera_shifts(self, first: int, places: np.ndarray) -> np.ndarray:
        """How far the camera has moved the background at each frame's place, since the first."""
        start, end = (bisect(self._moved, frame) for frame in (first, first + len(places) - 1))
        rows = np.array(self._moved[start:end], int) - first
        motions = np.array(self._moves[9 * start : 9 * end]).reshape(-1, 3, 3)
        before = places[rows - 1]
        after = (motions[:, :, :2] @ before[..., None])[..., 0] + motions[:, :, 2]
        shifts = np.zeros_like(places)
        shifts[rows] = after[:, :2] / after[:, 2:] - before
        return np.cumsum(shifts, axis=0)
