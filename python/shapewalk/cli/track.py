"""`shapewalk track`."""

from typing import Annotated

import typer

from shapewalk.cli.options import At, BeltSpeed, Distance, Focal, Height, Video, with_job
from shapewalk.workflows.job import Job, Outcome

People = Annotated[
    list[int] | None,
    typer.Option(
        metavar="N",
        min=1,
        help="Keep only the track with this number in the overlay. May be given more than once.",
    ),
]
Anonymise = Annotated[
    bool, typer.Option("--anonymise", help="Blur the overlay too: heads, and all but the subject.")
]
ShowFaces = Annotated[bool, typer.Option("--show-faces", help="Don't blur the report's pictures.")]


@with_job
def track(
    video: Video,
    job: Job,
    height: Height = None,
    at: At = None,
    person: People = None,
    focal: Focal = None,
    distance: Distance = None,
    belt_speed: BeltSpeed = None,
    anonymise: Anonymise = False,
    show_faces: ShowFaces = False,
) -> Outcome:
    """Follow each walking person, and measure their angles and steps.

    \b
    Examples:
      shapewalk track walk.mp4 --out results --height 1.75
      shapewalk track corridor.mov --out results --start 12 --end 20 --at 640,400,15
      shapewalk track treadmill.mov --out results --belt-speed 1.2 --slowmo 8
    """
    from shapewalk.workflows.track_run import track_into

    if job.data_only and (anonymise or show_faces):
        raise typer.BadParameter("--data-only writes no pictures for --anonymise or --show-faces.")
    return track_into(
        video,
        job,
        height=height,
        people={*(person or ())},
        at=at,
        focal=focal,
        distance=distance,
        belt_speed=belt_speed,
        anonymise=anonymise,
        show_faces=show_faces,
    )
