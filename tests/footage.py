"""Small videos of every kind, made for the tests."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np


def numbered_frames(count=20, size=(96, 64)):
    """Smooth pictures that differ under every turn and mirror, with a bar that gives the number."""
    width, height = size
    x, y = np.meshgrid(np.linspace(40, 200, width), np.linspace(40, 200, height))
    frames = np.stack([np.dstack([x, y, (x + y) / 2]).astype(np.uint8)] * count)
    for number, frame in enumerate(frames):
        frame[: height // 4] = 30 + 5 * (number % 40)
    return frames


def number_of(image):
    """The number that a frame of `numbered_frames` shows."""
    return round((image[1 : len(image) // 6].mean() - 30) / 5 + 0.3)


def encode(
    path,
    frames,
    *,
    codec="libx264",
    pix_fmt="yuv420p",
    fps=25,
    times=None,
    options=None,
    container_options=None,
    settings=None,
    matrix=None,
    audio_s=0,
    title=None,
):
    """Save BGR frames. `settings` are attributes of the encoder; `matrix` is (degrees, mirror)."""
    quality = {"libx264": {"crf": "12", "preset": "superfast"}}.get(codec, {})
    tick = Fraction(1, fps if times is None else 1000)
    with av.open(Path(path), "w", container_options=container_options) as file:
        stream = file.add_stream(codec, fps, {**quality, **(options or {})})
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = pix_fmt, tick, 1
        for name, value in (settings or {}).items():
            setattr(encoder, name, value)
        if matrix:
            stream.set_display_rotation(*matrix)
        if title:
            file.metadata["title"] = title
        if audio_s:
            add_silence(file, audio_s)
        for number, image in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            frame.pts = number if times is None else round(times[number] * 1000)
            frame.time_base = tick
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return Path(path)


def add_silence(file, seconds):
    stream = file.add_stream("aac", 8000, layout="mono")
    samples = np.zeros((1, round(8000 * seconds)), np.float32)
    sound = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
    sound.sample_rate, sound.pts = 8000, 0
    file.mux([*stream.encode(sound), *stream.encode(None)])


def grainy(frames):
    """With noise, so that each frame takes a fair share of the file."""
    noise = np.random.default_rng(0).integers(0, 40, frames.shape, np.uint8)
    noise[:, : frames.shape[1] // 4] = 0
    return frames + noise


def cut(path, share):
    """Keep only this share of a file's bytes."""
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path


def save_picture(path, image):
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    return path
