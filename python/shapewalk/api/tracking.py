"""`track`."""

import os
from collections.abc import Iterator, Sequence

from shapewalk.arguments import Seed, thread_count
from shapewalk.io.video import Clip, Video, open_video
from shapewalk.tracking.tracker import follow_people
from shapewalk.tracks import Track


def track(
    video: Video,
    *,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    region: Sequence[float] | None = None,
    slowmo: float = 1,
    threads: int = 1,
    rng: Seed = None,
) -> list[Track]:
    """Each person who walks, with a body for every frame in which they are seen, and their gait.

    `video` is a path, or a sequence of frames with `fps`; the camera may be fixed or hand-held.
    `start` and `end` are in seconds, `region` is a box to look in, and `slowmo` is how many times
    slower than life the video plays. Tracking draws no random numbers, so every `rng` gives the
    same result, as does every number of `threads`.
    """
    threads = thread_count(threads)
    clip = open_video(
        video, fps=fps, start=start, end=end, region=region, slowmo=slowmo, threads=threads
    )
    return clip.checked(list(follow_people(clip, threads=threads)))


def tracks_in(
    clip: Clip, *, network: str | os.PathLike[str] | None = None, threads: int = 1
) -> Iterator[Track]:
    """As `track`, one at a time, so that a caller may store each and let it go."""
    return follow_people(clip, threads=threads)
