"""A tracker that costs nothing, for tests of what happens around it."""

import os
import time
from dataclasses import replace

from bodies import a_body, a_track
from shapewalk.body.walker import Walker
from shapewalk.errors import InputError
from shapewalk.workflows.track_run import track_into
from walks import filmed


def walking_track(number):
    paths = filmed(Walker(), seed=number)
    bodies = [a_body(frame, number) for frame in paths.frames]
    return replace(a_track(number, paths.frames), paths=paths, bodies=bodies)


def walkers(clip):
    """A walker for every ten frames of the clip."""
    count = sum(1 for _ in clip.read()) // 10
    return clip.checked([walking_track(number + 1) for number in range(count)])


def quick_task(task):
    """A batch's work on one clip. A `fate` column in the manifest can make it go wrong."""
    fate, mark = task.entry.labels.get("fate"), task.source.with_suffix(".died")
    if fate == "fatal" or (fate == "unlucky" and not mark.exists()):
        mark.touch()
        time.sleep(1)  # dask does not restart a worker that dies before it has reported.
        os._exit(9)
    if fate == "bug":
        raise ZeroDivisionError("a bug")
    try:
        return track_into(task.source, task.job, stage=walkers, **task.arguments()).problem
    except InputError as error:
        return str(error)
