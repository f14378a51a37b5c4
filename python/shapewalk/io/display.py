"""From a decoded frame to the picture that a player shows."""

import struct
from array import array
from collections.abc import Callable, Iterator

import av
import av.filter
import cv2
import numpy as np
from av.video.reformatter import ColorTrc, VideoReformatter

from shapewalk.io.footage import Orientation, Size

DIRECT_WIDTH_PX = 16  # FFmpeg writes straight into an array whose width is a multiple of this.


class Display:
    """How a stream's frames are cropped, stretched and turned, given one of them."""

    def __init__(self, frame: av.VideoFrame, stream: av.VideoStream, pixel_aspect: float) -> None:
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = array("i", (1, 0, 0, 0, 1) if matrix is None else bytes(matrix))[:5]
        transposed = abs(b) > abs(a)
        flips = (c < 0, b < 0) if transposed else (a < 0, d < 0)
        self._orientation = Orientation(transposed, *flips)
        self._stored = frame.width, frame.height
        aperture = stream.codec_context.coded_side_data.get("frame_cropping", bytes(16))
        top, bottom, left, right = self._margins = struct.unpack_from("<4I", aperture)
        width = round((frame.width - left - right) * pixel_aspect)
        self.size = self._orientation.size_of((width, frame.height - top - bottom))

    def converter(self, size: Size) -> Callable[[av.VideoFrame], np.ndarray]:
        """What makes BGR pictures of this size, for one pass over the frames."""
        scaler, converter = VideoReformatter(), VideoReformatter()
        width, height = self._orientation.size_of(size)

        def as_array(frame: av.VideoFrame) -> np.ndarray:
            """Frames are kept for seconds, and FFmpeg's own buffers would fragment the heap."""
            image = np.empty((height, width, 3), np.uint8)
            if width % DIRECT_WIDTH_PX == 0:
                out = av.VideoFrame.from_numpy_buffer(image, "bgr24")
                converter.reformat_to(frame, out, interpolation="AREA", threads=1)
            else:
                out = converter.reformat(
                    frame, width, height, "bgr24", interpolation="AREA", threads=1
                )
                image[:] = out.to_ndarray()
            return image

        def picture(frame: av.VideoFrame) -> np.ndarray:
            if any(self._margins) and (frame.width, frame.height) == self._stored:
                frame.crop_top, frame.crop_bottom, frame.crop_left, frame.crop_right = self._margins
                frame.apply_cropping(unaligned=True)
            if frame.format.name in ("yuv420p", "yuvj420p", "yuv420p10le"):
                # Reducing the planes first is several times as quick as one step.
                planes = frame.format.name.removesuffix("10le")
                frame = scaler.reformat(
                    frame, width, height, planes, interpolation="AREA", threads=1
                )
            image = self._orientation.applied(as_array(frame))
            if frame.color_trc == ColorTrc.SMPTE2084:
                image = cv2.LUT(image, _PQ_TO_STANDARD)
            return image

        return picture


def deinterlaced(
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
        except av.BlockingIOError, av.EOFError:
            return

    for frame in frames:
        yield from [None] if frame is None else pushed(frame)
    yield from pushed(None)


def _pq_to_standard() -> np.ndarray:
    """A table from SMPTE ST 2084 codes to ordinary ones. HLG is made to need none."""
    power = np.linspace(0, 1, 256) ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    light = 10000 * ratio ** (1 / 0.1593017578125) / 203  # 1 at BT.2408's white of 203 cd/m².
    knee = 0.8  # Highlights above this roll off, so that a white shirt keeps its edge.
    light = np.minimum(light, knee) + (1 - knee) * (1 - knee / np.maximum(light, knee))
    return np.round(255 * light ** (1 / 2.4)).astype(np.uint8)


_PQ_TO_STANDARD = _pq_to_standard()
