"""`shapewalk evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import Out, Overwrite, Quiet, Seed, report
from shapewalk.cli.progress import progress_bars
from shapewalk.workflows.job import DEFAULT_SEED, Job


class Method(StrEnum):
    contours = "contours"
    keyposes = "keyposes"


def evaluate(
    scenes: Annotated[
        list[Path], typer.Argument(metavar="SCENES...", help="Folders of labelled scenes.")
    ],
    out: Out = Path("shapewalk-evaluation"),
    only: Annotated[
        Method | None, typer.Option(help="By default, each that the scenes have labels for.")
    ] = None,
    images: Annotated[
        int, typer.Option(metavar="N", min=1, help="Labelled frames to fit contours to.")
    ] = 50,
    raised: Annotated[
        bool, typer.Option(help="Also find key poses in scenes rendered from a high camera.")
    ] = True,
    overwrite: Overwrite = False,
    seed: Seed = DEFAULT_SEED,
    quiet: Quiet = False,
) -> None:
    """Make the papers' tables and curves from labelled scenes.

    \b
    Examples:
      shapewalk evaluate scenes/side --only contours
      shapewalk evaluate scenes/moving scenes/empty --out curves
    """
    from shapewalk.workflows.evaluation.running import evaluate

    with progress_bars(quiet) as watcher:
        job = Job(out=out, seed=seed, overwrite=overwrite, watcher=watcher)
        outcome = evaluate(scenes, job, only=only, images=images, raised=raised)
    report(outcome, quiet)
