"""`shapewalk detect`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from shapewalk.cli.options import Preset, PresetOption, Video, with_job
from shapewalk.workflows.job import Job, Outcome


@with_job
def detect(
    video: Video,
    job: Job,
    preset: PresetOption = Preset.default,
    templates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A bank from `train templates`.")
    ] = None,
    relevance: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="From `train relevance`, for the published preset."),
    ] = None,
    no_relevance: Annotated[
        bool, typer.Option("--no-relevance", help="Run the published preset on plain costs.")
    ] = False,
    silhouettes: Annotated[
        int | None, typer.Option(metavar="N", help="Match 1, 3 or 5 of each template.", min=1)
    ] = None,
    min_height: Annotated[
        float | None,
        typer.Option(metavar="PIXELS", help="The smallest person to look for in a large video."),
    ] = None,
    max_cost: Annotated[
        float | None, typer.Option(metavar="COST", help="Keep matches up to this cost.")
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Search templates with no unsafe shortcut. Slower.")
    ] = False,
) -> Outcome:
    """Find each walker's widest strides: when, where, the heading and a 3D pose.

    \b
    Examples:
      shapewalk detect street.mp4 --out results
      shapewalk detect street.mp4 --out results --preset published
      shapewalk detect match.mp4 --out results --templates kick.npz
    """
    from shapewalk.api import detection
    from shapewalk.workflows.run import detect_into

    options: dict[str, Any] = {
        "preset": preset.value,
        "templates": templates,
        "relevance": False if no_relevance else relevance,
        "silhouettes": silhouettes,
        "min_height": min_height,
        "max_cost": max_cost,
        "exact": exact,
        "network": job.network,
    }
    stage = partial(detection.detect, threads=job.threads, **options)
    return detect_into(video, job, stage, options)
