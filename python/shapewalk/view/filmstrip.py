"""A few moments of each track, with the piece of the picture around the person."""

import json
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from shapewalk.gait import Gait
from shapewalk.results import Body
from shapewalk.scene.frames import Frame
from shapewalk.tracks import Track
from shapewalk.view.privacy import anonymised

STILLS = 8
SAME_WINDOW_PX = 1  # Stored outlines are rounded.
MAX_STRIPS = 24  # Keeps the report of a crowd small enough to send.
STILL_HEIGHT_PX = 280
MARGIN, ASPECT = 0.07, 0.62  # Of the body's height: room above and below, and for a long step.


@dataclass(eq=False)
class Still:
    """A body, the window around it as left, top, width and height, and perhaps the picture."""

    body: Body
    window: tuple[float, float, float, float]
    picture_window: tuple[float, float, float, float] | None = None
    jpeg_base64: str = ""

    @classmethod
    def around(cls, body: Body) -> Still:
        x, y, width, height = body.box
        across, down = max(width * (1 + MARGIN), ASPECT * height), height * (1 + 2 * MARGIN)
        return cls(body, (x + (width - across - 1) / 2, y + (height - down - 1) / 2, across, down))

    def cut_from(self, frame: Frame) -> None:
        corner, size = np.reshape(self.window, (2, 2))
        corners = (np.array([corner, corner + size]) - frame.origin) / frame.scale + [[0], [2]]
        (left, top), (right, bottom) = np.maximum(corners, 0).astype(int)
        piece = frame.image[top:bottom, left:right]
        if not piece.size:
            return
        extent = np.array(piece.shape[1::-1])
        if len(piece) > STILL_HEIGHT_PX:
            reduced = np.maximum(extent * STILL_HEIGHT_PX // len(piece), 1)
            piece = cv2.resize(piece, reduced.tolist(), interpolation=cv2.INTER_AREA)
        x, y = frame.displayed(np.array([left, top]) - 0.5)
        self.picture_window = (x, y, extent[0] * frame.scale, extent[1] * frame.scale)
        encoded = cv2.imencode(".jpg", piece, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
        self.jpeg_base64 = b64encode(encoded).decode()


def stills_of(track: Track, gait: Gait) -> list[Still]:
    """Evenly through the middle one of the steady strides, or else through the whole track."""
    times = track.paths.times
    strides = [step for step in gait.steps if step["steady"] and step["stride_time"]]
    start, end = times[0], times[-1]
    if strides:
        middle = strides[len(strides) // 2]
        start, end = middle["heel_strike"] - middle["stride_time"], middle["heel_strike"]
    places = np.interp(np.linspace(start, end, STILLS), times, np.arange(len(times)))
    bodies = (track.bodies[index] for index in np.unique(np.rint(places).astype(int)).tolist())
    return [Still.around(body) for body in bodies if body.parts]


class Filmstrips:
    """The stills of the tracks with most steps, by track number.

    They hold outlines only, until a pass over the clip goes through `watching`. Any pass will do,
    such as the overlay's, so the report need not decode the video again. Unless `show_faces`,
    the pictures are `anonymised` for the track numbered `subject`.
    """

    def __init__(
        self,
        tracks: Sequence[Track],
        gaits: Sequence[Gait],
        *,
        subject: int | None = None,
        show_faces: bool = False,
    ) -> None:
        self._tracks, self._subject, self._show_faces = tracks, subject, show_faces
        ranked = sorted(zip(tracks, gaits, strict=True), key=lambda pair: -len(pair[1].steps))
        self.stills = {track.number: stills_of(track, gait) for track, gait in ranked[:MAX_STRIPS]}

    def watching(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The same frames, with the stills' pictures cut from them as they go by."""
        wanted = defaultdict(list)
        for stills in self.stills.values():
            for still in stills:
                wanted[still.body.frame].append(still)
        bodies = defaultdict(list)
        for track in self._tracks:
            for body in _bodies_in(track, wanted):
                bodies[body.frame].append(body)
        for frame in frames:
            if frame.index in wanted:
                here = bodies[frame.index]
                shown = frame if self._show_faces else anonymised(frame, here, self._subject)
                for still in wanted[frame.index]:
                    still.cut_from(shown)
            yield frame

    def save(self, path: Path) -> None:
        """Keep the pictures as they are, so that a later report needs no video."""
        kept = [
            {
                "frame": int(still.body.frame),
                "window": [*map(float, still.window)],
                "picture_window": [*map(float, still.picture_window)],
                "jpeg_base64": still.jpeg_base64,
                "as_subject": not self._show_faces and self._subject in (None, number),
            }
            for number, stills in self.stills.items()
            for still in stills
            if still.picture_window
        ]
        path.write_text(json.dumps(kept))

    def restore(self, path: Path) -> None:
        """Show the saved moments of each track that has any, though it was since joined or cut."""
        saved = defaultdict(list)
        try:
            for kept in json.loads(path.read_bytes()):
                windows = np.array([kept["window"], kept["picture_window"]], float).reshape(2, 4)
                picture = b64encode(b64decode(kept["jpeg_base64"])).decode()
                saved[int(kept["frame"])].append(
                    (windows[0], windows[1], picture, kept["as_subject"])
                )
        except KeyError, OSError, OverflowError, RecursionError, TypeError, ValueError:
            return  # The outlines will do.
        for track in (track for track in self._tracks if track.number in self.stills):
            is_passer_by, found = self._subject not in (None, track.number), []
            for body in _bodies_in(track, saved):
                for window, picture_window, picture, as_subject in saved[body.frame]:
                    still = Still.around(body)
                    is_theirs = abs(window - still.window).max() <= SAME_WINDOW_PX
                    if is_theirs and not (as_subject and is_passer_by):
                        found.append(Still(body, still.window, tuple(picture_window), picture))
            self.stills[track.number] = found[:STILLS] or self.stills[track.number]


def _bodies_in(track: Track, frames: Iterable[int]) -> list[Body]:
    places = np.flatnonzero(np.isin(track.paths.frames, list(frames))).tolist()
    return [body for place in places if (body := track.bodies[place]).parts]
