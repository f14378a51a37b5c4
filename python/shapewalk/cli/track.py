"""`shapewalk track`."""

from typing import Annotated

import typer

from shapewalk.cli.options import Height, Video, with_job
from shapewalk.workflows.job import Job, Outcome

People = Annotated[
    list[int] | None,
    typer.Option(
        metavar="N",
        min=1,
        help="Keep only the track with this number in the overlay. May be given more than once.",
    ),
]


@with_job
def track(video: Video, job: Job, height: Height = None, person: People = None) -> Outcome:
    """Follow each walking person, and measure their angles and steps.

    \b
    Examples:
      shapewalk track walk.mp4 --out results --height 1.75
      shapewalk track corridor.mov --out results --start 12 --end 20 --person 2
      shapewalk track slow.mov --out results --slowmo 8
    """
    from shapewalk.workflows.track_run import track_into

    return track_into(video, job, height=height, people={*(person or ())})
