"""When each frame of a clip was, and how the camera had moved by then."""

from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from shapewalk.scene.camera import STILL
from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import Moment

MAX_RATE = 75.0  # Frames a second that are fitted. Legs move no faster in slow motion.


class Timeline:
    """A few numbers a frame, recorded as the frames pass through."""

    def __init__(self) -> None:
        self._first = 0
        self._times = array("d")
        self._moves = array("d")  # Frame number, then a homography of the displayed picture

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
                self._moves.extend(
                    [frame.index, *(shown @ moment.motion @ np.linalg.inv(shown)).flat]
                )
            yield moment

    def times(self, first: int, last: int) -> np.ndarray:
        """Of the frames with these numbers and all between."""
        return np.array(self._times[first - self._first : last + 1 - self._first])

    def camera_shifts(self, first: int, places: np.ndarray) -> np.ndarray:
        """How far the camera has moved the background at each frame's place, since the first."""
        moves = np.array(self._moves[:]).reshape(-1, 10)
        rows = moves[:, 0].astype(int) - first
        wanted = (rows > 0) & (rows < len(places))
        rows, motions = rows[wanted], moves[wanted, 1:].reshape(-1, 3, 3)
        before = places[rows - 1]
        after = (motions[:, :, :2] @ before[..., None])[..., 0] + motions[:, :, 2]
        shifts = np.zeros_like(places)
        shifts[rows] = after[:, :2] / after[:, 2:] - before
        return np.cumsum(shifts, axis=0)
