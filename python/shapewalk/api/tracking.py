"""`track`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from shapewalk.api.network import NetworkFile, open_network
from shapewalk.api.stream import Stream
from shapewalk.arguments import thread_count
from shapewalk.io.video import Clip, Video, open_video
from shapewalk.scene.frames import FrameSource
from shapewalk.tracking.walkers import follow_walkers
from shapewalk.tracks import Track


def track(
    video: Video | Iterable[np.ndarray],
    *,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    region: Sequence[float] | None = None,
    slowmo: float = 1,
    rotate: int = 0,
    mirror: bool = False,
    network: NetworkFile = None,
    threads: int = 1,
) -> list[Track]:
    """Each person who walks, with a body for every frame in which they are seen, and their gait.

    `video` is a path, or any iterable of frames with `fps`; the camera may be fixed or hand-held.
    `start` and `end` are in seconds, `region` is a box to look in, and `slowmo` is how many times
    slower than life the video plays. `rotate` turns it clockwise, by 90, 180 or 270 degrees, and
    `mirror` then mirrors it. `network` is a file from `shapewalk train network`.
    """
    threads = thread_count(threads)
    options: dict[str, Any] = {
        "fps": fps, "region": region, "slowmo": slowmo, "rotate": rotate, "mirror": mirror,
    }  # fmt: skip
    if isinstance(video, str | os.PathLike | Sequence | np.ndarray | Clip):
        clip = open_video(video, start=start, end=end, threads=threads, **options)
        return clip.checked(list(_tracks(clip, network, threads)))
    return list(_tracks(Stream(video, start, end, **options), network, threads))


def tracks_in(clip: Clip, *, network: NetworkFile = None, threads: int = 1) -> Iterator[Track]:
    """As `track`, one at a time. A caller may store a track's `bodies` and let them go."""
    for each in _tracks(clip, network, threads):
        yield replace(each, key_poses=list(each.key_poses))


def _tracks(frames: FrameSource, network: NetworkFile, threads: int) -> Iterator[Track]:
    walks = follow_walkers(open_network(network), frames, threads=threads)
    return (Track(**walk._asdict()) for walk in walks)
