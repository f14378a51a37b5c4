"""When each frame of a video is shown, from its packets alone."""

from array import array
from collections.abc import Iterator, Sequence

import av
import numpy as np
from av.container import InputContainer

DURATION_SLACK_S = 0.1  # Muxers round a header's duration, and count the sound's padding in it.
TRANSPORT_PACKET_BYTES = (188, 192, 204)
FIELD_GAP = 0.75  # Of a frame's interval: a packet that follows sooner is a second field.


class Timeline:
    """Pass every packet of a file through `noting`, and then call `finish`."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self.times: np.ndarray | None = None  # Of each frame, in seconds from the first.
        self.count = 0
        self.ends_early = False
        self._tick_s = float(stream.time_base)
        self._noted, self._reach_s = array("q"), 0.0
        self._keys: list[tuple[int, int]] = []  # The packet number and stamp of each key frame.

    def noting(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet]:
        """The stream's packets."""
        try:
            for packet in packets_of(container):
                self.ends_early = packet.is_corrupt
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None:
                    end_s = (stamp + (packet.duration or 0)) * float(packet.time_base)
                    self._reach_s = max(self._reach_s, end_s)
                if packet.stream_index == stream.index:
                    if stamp is not None and not packet.is_discard:
                        self._noted.append(stamp)
                        if packet.is_keyframe:
                            self._keys.append((self.count, stamp))
                    self.count += 1
                    yield packet
        except av.FFmpegError:
            self.ends_early = True

    def finish(
        self, container: InputContainer, stream: av.VideoStream, opening: Sequence[av.VideoFrame]
    ) -> None:
        """`opening` is the first frame, or the first few of an interlaced video."""
        # AVI stamps packets, not frames: the nth frame shown takes the nth packet's time.
        reordered = stream.codec_context.has_b_frames
        self._in_decoding_order = container.format.name == "avi" and reordered
        stamps, self._first_stamp = np.sort(self._noted), opening[0].pts
        last_gap_s = np.diff(stamps[-2:]).sum() * self._tick_s
        self.ends_early |= _is_short(container, stream, self._reach_s + last_gap_s)
        unstamped = container.format.flags & av.format.Flags.no_timestamps.value
        if not len(stamps) or self._first_stamp is None or unstamped:
            return
        if not self._in_decoding_order:
            stamps = stamps[stamps >= min(self._first_stamp, stamps[-1])]
            stamps = _without_second_fields(stamps, opening)
        else:
            self._keys = []
        self._stamps, self._is_one_run = stamps, bool(np.diff(stamps).all())
        self.times, self.count = (stamps - stamps[0]) * self._tick_s, len(stamps)

    def key_frame_before(self, index: int) -> tuple[int, int]:
        """How many packets need no decoding on the way to a frame, and the frames they hold."""
        if self.times is None or index == 0:
            return 0, 0
        earlier = [key for key in self._keys if key[1] < self._stamps[index]]
        number, stamp = earlier[-1] if earlier else (0, self._stamps[0])
        return number, int(np.searchsorted(self._stamps, stamp))

    def placed(
        self, frame: av.VideoFrame, counted: int, *, is_first: bool
    ) -> tuple[int, float | None]:
        """A frame's number and time. `counted` is its number unless frames were lost before it."""
        if self.times is None:
            return counted, None
        if self._in_decoding_order:
            return counted, float(self.times[counted]) if counted < self.count else None
        if frame.pts is None or self._first_stamp is None:
            return counted, None
        time = (frame.pts - self._first_stamp) * self._tick_s
        stamped = int(np.searchsorted(self.times, time - self._tick_s / 2))
        if is_first:
            return stamped, time
        # In recordings joined end to end, stamps repeat.
        return max(counted, stamped) if self._is_one_run else counted, time

    def frames_lost_with(self, packet_count: int) -> int:
        """How far the count moves on for packets that gave no frame, where no stamp will say."""
        return packet_count if self.times is None or self._in_decoding_order else 0


def packets_of(container: InputContainer, *streams: av.VideoStream) -> Iterator[av.Packet]:
    """Without the empty ones, which would tell the decoder that the file has ended."""
    return (packet for packet in container.demux(*streams) if packet.size)


def _without_second_fields(stamps: np.ndarray, opening: Sequence[av.VideoFrame]) -> np.ndarray:
    """Camcorders may put each field in a packet with its own stamp."""
    gaps = np.diff([frame.pts for frame in opening if frame.pts is not None])
    if not (gaps > 0).any():
        return stamps
    least, kept = FIELD_GAP * gaps[gaps > 0].min(), [stamps[0]]
    for stamp in stamps[1:].tolist():
        if not 0 < stamp - kept[-1] < least:
            kept.append(stamp)
    return np.array(kept)


def _is_short(container: InputContainer, stream: av.VideoStream, reach_s: float) -> bool:
    """Whether the file holds less than its own structure promises. Frame counts often lie."""
    size = container.size or 0
    if container.format.name == "mpegts":
        return all(size % length for length in TRANSPORT_PACKET_BYTES)
    if "matroska" in container.format.name and container.duration_estimation_method == "stream":
        return reach_s < (container.duration or 0) / av.time_base - DURATION_SLACK_S
    entries = stream.index_entries
    return len(entries) > 0 and entries[len(entries) - 1].pos >= size
