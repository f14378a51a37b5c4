"""A video file through PyAV, as a player shows it."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import av
import av.filter
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorTrc, VideoReformatter

from shapewalk.arguments import MAX_PIXELS, check_size
from shapewalk.errors import InputError
from shapewalk.io.footage import BrokenFootageError, Decoded, Orientation, Size

# FFmpeg would show text as a film, and follow a playlist to other files.
NOT_VIDEO = {"tty", "bin", "xbin", "adf", "idf", "concat", "hls", "dash"}
DURATION_SLACK_S = 0.1  # Muxers round a header's duration, and count the sound's padding in it.
TRANSPORT_PACKET_BYTES = (188, 192, 204)


class VideoFile:
    """A video's frames. Opening it reads through the packets, without decoding, for their times."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.files: Sequence[Path] = (path,)
        self.focal_35mm: float | None = None
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file; save the video to one first.")
        try:
            with self._opened() as (container, stream):
                self._read_first_frame(container, stream)
            with self._opened() as (container, stream):
                self._read_timeline(container, stream)
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from error
        except av.FFmpegError as error:
            fault = "not a video, or is damaged or cut short" if path.stat().st_size else "empty"
            raise InputError(f"{path} is {fault}.") from error

    def frames(self, wanted: range, size: Size) -> Iterator[Decoded]:
        scaler, converter = VideoReformatter(), VideoReformatter()
        width, height = self._orientation.size_of(size)

        def picture(frame: av.VideoFrame) -> np.ndarray:
            if frame.format.name in ("yuv420p", "yuv420p10le"):  # Two steps are quicker than one.
                frame = scaler.reformat(
                    frame, width, height, "yuv420p", interpolation="AREA", threads=1
                )
            bgr = converter.reformat(frame, width, height, "bgr24", interpolation="AREA", threads=1)
            image = self._orientation.applied(np.asarray(bgr.to_ndarray()))
            if frame.color_trc == ColorTrc.SMPTE2084:
                image = cv2.LUT(image, _PQ_TO_STANDARD)
            return image

        for index, time, frame in self._numbered(wanted):
            yield index, time, partial(picture, frame)

    @contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        options = {"protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}
        with av.open(self.files[0], "r", options=options) as container:
            cover = av.stream.Disposition.attached_pic
            streams = [s for s in container.streams.video if not s.disposition & cover]
            if not streams or container.format.name in NOT_VIDEO:
                raise InputError(f"{self.name} holds no video.")
            if streams[0].codec_context is None:
                raise InputError(f"{self.name} holds video in a format that can't be decoded.")
            # A decoder with threads of its own hides the error at the end of a file cut short.
            streams[0].codec_context.thread_count = 1
            yield container, streams[0]

    def _read_first_frame(self, container: InputContainer, stream: av.VideoStream) -> None:
        frames = _decoded(_packets(container, stream), stream, whole=True)
        frame = next((frame for frame in frames if frame is not None), None)
        if frame is None:
            raise InputError(f"{self.name} is damaged or cut short before its first frame.")
        self._first_stamp, self._interlaced = frame.best_effort_timestamp, frame.interlaced_frame
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = array("i", (1, 0, 0, 0, 1) if matrix is None else bytes(matrix))[:5]
        transposed = abs(b) > abs(a)
        self._orientation = Orientation(
            transposed, *((c < 0, b < 0) if transposed else (a < 0, d < 0))
        )
        width = round(frame.width * float(stream.sample_aspect_ratio or 1))
        self.size = self._orientation.size_of((width, frame.height))
        check_size(*self.size, self.name)

    def _read_timeline(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._tick_s = float(stream.time_base)
        stamps, reach_s, torn = array("q"), 0.0, False
        self._keys: list[tuple[int, int]] = []  # The packet number and stamp of each key frame.
        number = 0
        try:
            for packet in _packets(container):
                torn = packet.is_corrupt
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None:
                    end_s = (stamp + (packet.duration or 0)) * float(packet.time_base)
                    reach_s = max(reach_s, end_s)
                if packet.stream_index == stream.index:
                    if stamp is not None and not packet.is_discard:
                        stamps.append(stamp)
                        if packet.is_keyframe:
                            self._keys.append((number, stamp))
                    number += 1
        except av.FFmpegError:
            torn = True
        last_gap_s = np.diff(np.sort(stamps)[-2:]).sum() * self._tick_s
        self._ends_early = torn or _is_short(container, stream, reach_s + last_gap_s)
        # AVI stamps packets, not frames: the nth frame shown takes the nth packet's time.
        self._in_decoding_order = container.format.name == "avi"
        if self._in_decoding_order and stream.codec_context.has_b_frames:
            self._keys = []
        self.times: np.ndarray | None = None
        self.count = number
        unstamped = container.format.flags & av.format.Flags.no_timestamps.value
        if stamps and self._first_stamp is not None and not unstamped:
            self._stamps = np.sort(stamps)
            if not self._in_decoding_order:
                self._stamps = self._stamps[self._stamps >= min(self._first_stamp, max(stamps))]
            self.times = (self._stamps - self._stamps[0]) * self._tick_s
            self.count = len(self.times)

    def _numbered(self, wanted: range) -> Iterator[tuple[int, float | None, av.VideoFrame]]:
        skipped, index = self._key_frame_before(wanted.start)
        try:
            with self._opened() as (container, stream):
                packets = islice(_packets(container, stream), skipped, None)
                frames = _decoded(packets, stream, whole=not self._ends_early)
                started = False
                for frame in _deinterlaced(frames, stream) if self._interlaced else frames:
                    if frame is None or frame.is_corrupt or frame.decode_error_flags:
                        if started and index >= wanted.start:
                            raise BrokenFootageError
                        if frame is None:
                            continue
                    time = self._time_of(frame, index)
                    if time is not None and self.times is not None and index <= wanted.start:
                        index = int(np.searchsorted(self.times, time - self._tick_s / 2))
                    started = True
                    if index in wanted:
                        yield index, time, frame
                    index += 1
                    if index >= wanted.stop:
                        return
        except (av.FFmpegError, OSError) as error:
            raise BrokenFootageError from error
        if self._ends_early:
            raise BrokenFootageError

    def _key_frame_before(self, index: int) -> tuple[int, int]:
        """How many packets need no decoding on the way to a frame, and the frames they hold."""
        if self.times is None or index == 0:
            return 0, 0
        earlier = [key for key in self._keys if key[1] < self._stamps[index]]
        number, stamp = earlier[-1] if earlier else (0, self._stamps[0])
        return number, int(np.searchsorted(self._stamps, stamp))

    def _time_of(self, frame: av.VideoFrame, index: int) -> float | None:
        if self.times is not None and self._in_decoding_order:
            return float(self.times[index]) if index < self.count else None
        if self.times is None or frame.pts is None or self._first_stamp is None:
            return None
        return (frame.pts - self._first_stamp) * self._tick_s


def _packets(container: InputContainer, *streams: av.VideoStream) -> Iterator[av.Packet]:
    """Without the empty ones, which would tell the decoder that the file has ended."""
    return (packet for packet in container.demux(*streams) if packet.size)


def _decoded(
    packets: Iterator[av.Packet], stream: av.VideoStream, *, whole: bool
) -> Iterator[av.VideoFrame | None]:
    """Frames stamped as a player would, and None for each packet that is damaged."""
    for packet in packets:
        torn = packet.is_corrupt and not whole  # Elsewhere the flag may mark a harmless splice.
        try:
            yield from [None] if torn else map(_stamped, stream.decode(packet))
        except av.InvalidDataError:
            yield None
    if whole:  # Otherwise frames are missing between those that the decoder still holds.
        yield from map(_stamped, stream.decode(None))


def _stamped(frame: av.VideoFrame) -> av.VideoFrame:
    frame.pts = frame.best_effort_timestamp
    return frame


def _deinterlaced(
    frames: Iterator[av.VideoFrame | None], stream: av.VideoStream
) -> Iterator[av.VideoFrame | None]:
    """Each frame's first field, filled in: a swinging leg would otherwise show twice."""
    graph = av.filter.Graph()
    graph.threads = 1
    source, sink = graph.add_buffer(template=stream), graph.add("buffersink")
    clock = graph.add("settb", str(stream.time_base))
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), clock, sink).configure()

    def pushed(frame: av.VideoFrame | None) -> Iterator[av.VideoFrame]:
        graph.vpush(frame)
        try:
            while True:
                yield graph.vpull()
        except (av.BlockingIOError, av.EOFError):
            return

    for frame in frames:
        yield from [None] if frame is None else pushed(frame)
    yield from pushed(None)


def _is_short(container: InputContainer, stream: av.VideoStream, reach_s: float) -> bool:
    """Whether the file holds less than its own structure promises. Frame counts often lie."""
    size = container.size or 0
    if container.format.name == "mpegts":
        return all(size % length for length in TRANSPORT_PACKET_BYTES)
    if "matroska" in container.format.name and container.duration_estimation_method == "stream":
        return reach_s < (container.duration or 0) / av.time_base - DURATION_SLACK_S
    entries = stream.index_entries
    return len(entries) > 0 and entries[len(entries) - 1].pos >= size


def _pq_to_standard() -> np.ndarray:
    """A table from SMPTE ST 2084 codes to ordinary ones. HLG is made to need none."""
    power = np.linspace(0, 1, 256) ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    light = 10000 * ratio ** (1 / 0.1593017578125) / 203  # 1 at BT.2408's white of 203 cd/m².
    knee = 0.8  # Highlights above this roll off, so that a white shirt keeps its edge.
    light = np.minimum(light, knee) + (1 - knee) * (1 - knee / np.maximum(light, knee))
    return np.round(255 * light ** (1 / 2.4)).astype(np.uint8)


_PQ_TO_STANDARD = _pq_to_standard()
