"""A video file through PyAV, as a player shows it."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path

import av
from av.container import InputContainer

from shapewalk.arguments import MAX_PIXELS, check_size
from shapewalk.errors import InputError
from shapewalk.io.display import Display, deinterlaced
from shapewalk.io.footage import BrokenFootageError, Decoded, Size
from shapewalk.io.quicktime import focal_35mm_of
from shapewalk.io.timeline import Timeline, packets_of

# FFmpeg would show text as a film, and follow a playlist to other files.
NOT_VIDEO = {"tty", "bin", "xbin", "adf", "idf", "concat", "hls", "dash"}
OPENING_FRAMES = 4  # Enough to show an interlaced video's rate, though one of them be dropped.
SAME_PROPORTIONS = 0.01  # Sides are rounded to whole blocks.


class VideoFile:
    """A video's frames. Opening it reads through the packets, without decoding, for their times."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.files: Sequence[Path] = (path,)
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file; save the video to one first.")
        try:
            with self._opened() as (container, stream):
                self._survey(container, stream)
                self.focal_35mm = focal_35mm_of(path) if "mov" in container.format.name else None
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from error
        except av.FFmpegError as error:
            fault = "not a video, or is damaged or cut short" if path.stat().st_size else "empty"
            raise InputError(f"{path} is {fault}.") from error

    def begin_at(self, index: int) -> None:
        with suppress(av.FFmpegError, BrokenFootageError), self._opened() as (_, stream):
            for _, _, frame, _ in islice(self._numbered(stream, index), 1):
                if self._has_other_proportions(frame, stream):
                    self._take_size(frame, stream)

    def frames(self, wanted: range, size: Size) -> Iterator[Decoded]:
        picture = self._display.converter(size)
        try:
            with self._opened() as (_, stream):
                for index, time, frame, damaged in self._numbered(stream, wanted.start):
                    if index < wanted.stop:
                        if self._has_other_proportions(frame, stream):
                            advice = "Measure the rest apart, with --start."
                            raise BrokenFootageError(advice, "changes its proportions")
                        yield Decoded(index, time, partial(picture, frame), damaged)
                    if index + 1 >= wanted.stop:
                        return
        except (av.FFmpegError, OSError) as error:
            raise BrokenFootageError from error

    @contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        options = {"protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}
        with av.open(self.files[0], "r", options=options) as container:
            flags = av.stream.Disposition
            streams = [s for s in container.streams.video if not s.disposition & flags.attached_pic]
            if not streams or container.format.name in NOT_VIDEO:
                raise InputError(f"{self.name} holds no video.")
            best = container.streams.best("video")
            stream = next((s for s in streams if s is best), streams[0])
            if stream.codec_context is None:
                raise InputError(f"{self.name} holds video in a format that can't be decoded.")
            # A decoder with threads of its own hides the error at the end of a file cut short.
            stream.codec_context.thread_count = 1
            yield container, stream

    def _survey(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._timeline = timeline = Timeline(container, stream)
        packets = timeline.noting(container, stream)
        frames = filter(None, _decoded(packets, stream, whole=True))
        opening: list[av.VideoFrame] = []
        with suppress(BrokenFootageError):
            for frame in frames:
                if not opening:
                    # The container may overrule the codec on the pixels' shape.
                    self._stretch = float(stream.sample_aspect_ratio or 1) / _pixel_aspect(stream)
                    self._take_size(frame, stream)
                opening.append(frame)
                if not opening[0].interlaced_frame or len(opening) == OPENING_FRAMES:
                    break
        if not opening:
            raise InputError(f"{self.name} is damaged or cut short before its first frame.")
        deque(packets, maxlen=0)
        timeline.finish(container, stream, opening)
        self._interlaced = opening[0].interlaced_frame
        self.times, self.count = timeline.times, timeline.count

    def _take_size(self, frame: av.VideoFrame, stream: av.VideoStream) -> None:
        self._proportions = frame.width / frame.height * _pixel_aspect(stream)
        self._display = Display(frame, stream, self._stretch * _pixel_aspect(stream))
        self.size = self._display.size
        check_size(*self.size, self.name)

    def _has_other_proportions(self, frame: av.VideoFrame, stream: av.VideoStream) -> bool:
        codec = stream.codec_context
        # The decoder is some frames ahead, and knows the pixels' shape only for its own size.
        is_known = (frame.width, frame.height) == (codec.width, codec.height)
        change = frame.width / frame.height * _pixel_aspect(stream) / self._proportions
        return is_known and abs(change - 1) > SAME_PROPORTIONS

    def _numbered(
        self, stream: av.VideoStream, first: int
    ) -> Iterator[tuple[int, float | None, av.VideoFrame, bool]]:
        """From `first` on: each frame's number, time, data, and whether damage came with it."""
        timeline = self._timeline
        skipped, index = timeline.key_frame_before(first)
        packets = islice(packets_of(stream.container, stream), skipped, None)  # type: ignore[arg-type]
        frames = _decoded(packets, stream, whole=not timeline.ends_early)
        started, lost = False, 0
        for frame in deinterlaced(frames, stream) if self._interlaced else frames:
            if frame is None:
                lost += started  # Those just after a key frame may need what came before it.
                continue
            index += timeline.frames_lost_with(lost)
            index, time = timeline.placed(frame, index, is_first=not started or index <= first)
            if index >= first:
                yield index, time, frame, lost > 0 or _is_damaged(frame)
            started, lost, index = True, 0, index + 1
        if timeline.ends_early:
            raise BrokenFootageError


def _decoded(
    packets: Iterator[av.Packet], stream: av.VideoStream, *, whole: bool
) -> Iterator[av.VideoFrame | None]:
    """Frames stamped as a player would, and None for each packet that can't be decoded.

    Damage in the last packet is where the file was cut, though its structure may not show it.
    """
    for packet, following in pairwise(chain(packets, [None])):
        assert packet is not None
        is_last = following is None
        if is_last and packet.is_corrupt and not whole:  # Elsewhere it may mark a harmless splice.
            return
        try:
            frames = stream.decode(packet)
            # In a file cut short, frames are missing between those that the decoder still holds.
            frames += stream.decode(None) if is_last and whole else []
        except av.InvalidDataError as error:
            if is_last:
                raise BrokenFootageError from error
            yield None
            continue
        for frame in frames:
            if is_last and _is_damaged(frame):
                raise BrokenFootageError
            frame.pts = frame.best_effort_timestamp
            yield frame


def _is_damaged(frame: av.VideoFrame) -> bool:
    return bool(frame.is_corrupt or frame.decode_error_flags)


def _pixel_aspect(stream: av.VideoStream) -> float:
    return float(stream.codec_context.sample_aspect_ratio or 1)
