"""`shapewalk demo`."""

from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import Out, Overwrite, Quiet, report
from shapewalk.cli.progress import progress_bars
from shapewalk.workflows.job import Job


def demo(
    out: Out = Path("shapewalk-demo"),
    study: Annotated[
        bool, typer.Option("--study", help="Only render six clips and a manifest, to try a study.")
    ] = False,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Render someone with a stiff knee walking through clutter, and measure them from the pixels.

    \b
    Examples:
      shapewalk demo
      shapewalk demo --study --out clips
    """
    from shapewalk.workflows.demo import run_demo
    from shapewalk.workflows.demo_study import render_study

    with progress_bars(quiet) as watcher:
        job = Job(out=out, overwrite=overwrite, watcher=watcher)
        outcome = render_study(job) if study else run_demo(job)
    report(outcome, quiet)
