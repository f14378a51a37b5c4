"""Writes H.264 video that plays in a browser."""

import os
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

TICK = Fraction(1, 90000)
BT601 = 6  # FFmpeg's number for the matrix that OpenCV converts with.


def write_video(
    path: str | os.PathLike[str],
    frames: Iterable[tuple[float, np.ndarray]],
    *,
    fps: float,
    crf: int = 23,
    preset: str = "ultrafast",
) -> None:
    """Save `(seconds, BGR image)` pairs as an MP4 that starts at the first; nothing if none come.

    An odd width or height gains a row or column, since browsers play only even sizes.
    """
    frames = iter(frames)
    first = next(frames, None)
    if first is None:
        return
    start_s, (height, width) = first[0], first[1].shape[:2]
    with av.open(Path(path), "w", "mp4", container_options={"movflags": "+faststart"}) as file:
        rate = Fraction(fps).limit_denominator(1001)
        stream = file.add_stream("libx264", rate, {"preset": preset, "crf": str(crf)})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        codec.colorspace, codec.color_range = BT601, ColorRange.MPEG
        codec.time_base = stream.time_base = TICK
        codec.thread_count = 1
        stamp = -1
        for time, image in chain([first], frames):
            if width % 2 or height % 2:
                image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
            planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            frame.pts = stamp = max(round((time - start_s) / TICK), stamp + 1)
            frame.time_base = TICK
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
