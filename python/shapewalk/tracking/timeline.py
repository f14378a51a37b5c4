"""When each frame of a clip was, and how the camera had moved by then."""

import copy
from array import array
from bisect import bisect, bisect_left

import numpy as np

from shapewalk.scene.camera import STILL, inverse
from shapewalk.scene.frames import Frame

MAX_RATE = 75.0  # Frames a second that are fitted. Legs move no faster in slow motion.
MAX_STRETCH = 30.0  # A camera that travels for minutes would stretch the first view without end.
BOUND_EVERY = 32  # Frames


class Timeline:
    """A few numbers a frame, recorded as the frames pass through."""

    def __init__(self, size: tuple[int, int], focal_px: float | None = None) -> None:
        self.size, self.focal_px = size, focal_px
        self._first, self._admitted = 0, -np.inf
        self._times = array("d")
        self._watched = array("q")  # The frames whose camera is known,
        self._to_still = array("d")  # and each one's homography to the first
        self._latest, self._moves = STILL, 0

    def admits(self, frame: Frame) -> bool:
        """Note any frame's time, and say whether to read it. Those between are interpolated."""
        self._first = frame.index - len(self._times)
        self._times.append(frame.time)
        if frame.time - self._admitted < 1 / MAX_RATE:
            return False
        self._admitted = frame.time
        return True

    def watch(self, frame: Frame) -> None:
        """Note the camera's motion to a frame that was read."""
        if frame.motion is not STILL:
            (x, y), scale = frame.origin, frame.scale
            shown = np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])
            self._latest = self._latest @ shown @ inverse(shown @ frame.motion)
            self._moves += 1
            if self._moves % BOUND_EVERY == 0:
                self._latest = self._bounded(self._latest)
        self._watched.append(frame.index)
        self._to_still.extend(self._latest.flat)

    def since(self, time: float) -> Timeline:
        """A copy without the earlier frames."""
        later, old = copy.copy(self), bisect_left(self._times, time)
        later._first, later._times = self._first + old, self._times[old:]
        watched = bisect_left(self._watched, later._first)
        later._watched, later._to_still = self._watched[watched:], self._to_still[9 * watched :]
        return later

    def times(self, first: int, last: int) -> np.ndarray:
        """Of the frames with these numbers and all between."""
        return np.array(self._times[first - self._first : last + 1 - self._first])

    def to_still(self, first: int, last: int) -> np.ndarray:
        """Homographies to the clip's first frame, for the same frames as `times`."""
        start, end = max(bisect(self._watched, first) - 1, 0), bisect(self._watched, last) + 1
        entries = np.array(self._to_still[9 * start : 9 * end]).reshape(-1, 9).T
        frames, watched = np.arange(first, last + 1), self._watched[start:end]
        each = np.column_stack([np.interp(frames, watched, e) for e in entries]).reshape(-1, 3, 3)
        return each / np.cbrt(np.linalg.det(each))[:, None, None]

    def _bounded(self, homography: np.ndarray) -> np.ndarray:
        """Well enough conditioned to invert."""
        (width, height), side = self.size, max(self.size)
        lens = np.array([[side, 0, width / 2], [0, side, height / 2], [0, 0, 1]])
        u, stretch, v = np.linalg.svd(np.linalg.solve(lens, homography @ lens))
        stretch = np.clip(stretch / np.cbrt(stretch.prod()), 1 / MAX_STRETCH, MAX_STRETCH)
        return lens @ (u * stretch) @ v @ np.linalg.inv(lens)


def camera_shifts(to_still: np.ndarray, places: np.ndarray) -> np.ndarray:
    """How far the camera has moved the background at each frame's place, since the first."""
    onward = np.linalg.solve(to_still[1:], to_still[:-1])
    after = (onward[:, :, :2] @ places[:-1, :, None])[..., 0] + onward[:, :, 2]
    return np.cumsum([(0, 0), *(after[:, :2] / after[:, 2:] - places[:-1])], axis=0)
