"""The pictures behind a clip's results, one frame at a time.

The page gets JPEGs, not the video: a browser can't seek to an exact frame, nor play most formats.
"""

import math
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Self

import cv2
import numpy as np

from shapewalk.errors import InputError
from shapewalk.io.results import Results
from shapewalk.io.video import Clip, open_video
from shapewalk.scene.frames import Frame
from shapewalk.workflows.run import OVERLAY_PIXELS
from shapewalk.workflows.track_run import frame_times

KEPT_FRAMES = 400  # About 50 MB.
NEAR_FRAMES = 20  # A seek also keeps this many before its frame, for stepping backward.
READ_ON_FRAMES = 100  # Up to here, reading on is no slower than starting at a key frame.
JPEG_QUALITY = 85
CLIP_OPTIONS = ("fps", "start", "end", "region", "slowmo", "rotate", "mirror")


class Film:
    """`times` are the tables' seconds, and `window` is the box of the picture that it shows."""

    def __init__(self, clip: Clip, times: np.ndarray, window: tuple[float, ...]) -> None:
        self.times, self.window = times, window
        self._clip, self._lock = clip, Lock()
        self._kept: OrderedDict[int, bytes] = OrderedDict()
        self._frames: Iterator[Frame] = iter(())
        self._next = -math.inf

    @classmethod
    def of_video(cls, video: Path, results: Results) -> Self:
        """The input, opened as the run opened it."""
        options = results.run["options"]
        clip = open_video(video, **{k: options[k] for k in CLIP_OPTIONS if options.get(k)})
        return cls(clip, frame_times(clip), clip.region)

    @classmethod
    def of_overlay(cls, overlay: Path, results: Results) -> Self:
        """An overlay shows the run's region, and starts at the run's first frame."""
        run, slowmo = results.run, results.setup.slowmo
        clip = open_video(overlay, slowmo=slowmo)
        start_frames = (run["options"].get("start") or 0) / slowmo * clip.fps
        first = run.get("first_time", math.ceil(start_frames - 1e-3) / clip.fps)  # For format 1
        box = np.array(run["options"].get("region") or (0, 0, *results.size), float)
        corner, far = np.clip([box[:2], box[:2] + box[2:]], 0, results.size)
        return cls(clip, first + frame_times(clip), (*corner.tolist(), *(far - corner).tolist()))

    def jpeg(self, index: int) -> bytes:
        """The picture at `times[index]`."""
        with self._lock:
            if index not in self._kept and index < len(self.times):
                self._read_to(index)
            if index not in self._kept:
                raise InputError("This frame is missing from the video, or damaged.")
            self._kept.move_to_end(index)
            return self._kept[index]

    def _read_to(self, index: int) -> None:
        first, stop = self._clip.wanted.start, self._clip.wanted.stop
        if not self._next <= index < self._next + READ_ON_FRAMES:
            wanted = range(first + max(index - NEAR_FRAMES, 0), stop)
            self._frames = replace(self._clip, wanted=wanted).read(max_pixels=OVERLAY_PIXELS)
        self._next = -math.inf
        for frame in self._frames:
            at = frame.index - first
            if at >= index - NEAR_FRAMES:
                quality = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
                self._kept[at] = cv2.imencode(".jpg", frame.image, quality)[1].tobytes()
            if at >= index:
                self._next = at + 1
                break
        while len(self._kept) > KEPT_FRAMES:
            self._kept.popitem(last=False)
