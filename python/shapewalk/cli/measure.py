"""`shapewalk measure`."""

from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import At, BeltSpeed, Distance, Focal, Height, Quiet, report

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The results of track or batch.")]
Reset = Annotated[
    bool, typer.Option("--reset", help="Forget the earlier values of the options above.")
]


def measure(
    folder: Folder,
    height: Height = None,
    at: At = None,
    focal: Focal = None,
    distance: Distance = None,
    belt_speed: BeltSpeed = None,
    reset: Reset = False,
    quiet: Quiet = False,
) -> None:
    """Measure again from the stored tracks and corrections.json, without the video.

    An option that is left out keeps its earlier value.

    \b
    Examples:
      shapewalk measure results
      shapewalk measure results --height 1.62 --at 640,400,2.5
      shapewalk measure results --reset --distance 210,655,1030,648,4
    """
    from shapewalk.workflows.measure import measure_folder

    scales = {"height": height, "focal": focal, "distance": distance, "belt_speed": belt_speed}
    report(measure_folder(folder, reset=reset, at=at, **scales), quiet)
