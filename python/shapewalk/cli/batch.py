"""`shapewalk batch`."""

from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli import options
from shapewalk.cli.progress import progress_bars
from shapewalk.cli.track import Anonymise, ShowFaces
from shapewalk.workflows.job import DEFAULT_SEED, Job


def batch(
    out: options.Out,
    videos: Annotated[
        list[Path] | None,
        typer.Argument(metavar="VIDEO...", help="With none, every video in the manifest."),
    ] = None,
    manifest: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV",
            help="A row a clip: video, and any of subject, height, at, start, end and more.",
        ),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A running dask scheduler, in place of this machine."),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Processes on this machine; by default one a core."),
    ] = None,
    threads: Annotated[
        int, typer.Option(metavar="N", min=1, max=options.MAX_THREADS, help="For each clip.")
    ] = 1,
    height: options.Height = None,
    focal: options.Focal = None,
    distance: options.Distance = None,
    belt_speed: options.BeltSpeed = None,
    start: options.Start = None,
    end: options.End = None,
    region: options.Region = None,
    fps: options.Fps = None,
    slowmo: options.Slowmo = 1.0,
    rotate: options.Rotate = 0,
    mirror: options.Mirror = False,
    network: options.Network = None,
    seed: options.Seed = DEFAULT_SEED,
    anonymise: Anonymise = False,
    show_faces: ShowFaces = False,
    data_only: options.DataOnly = False,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Run `track` on many videos, and write one table. Run it again to resume.

    \b
    Examples:
      shapewalk batch clips/*.mp4 --out study
      shapewalk batch --manifest clips.csv --out study --data-only
      shapewalk batch --manifest clips.csv --out study --scheduler tls://node1:8786
    """
    if not videos and not manifest:
        raise typer.BadParameter("give at least one VIDEO, or --manifest.")
    if scheduler and workers:
        raise typer.BadParameter("--workers is for this machine; a scheduler has its own.")
    from shapewalk.workflows.batch.running import run_batch

    with progress_bars(quiet) as watcher:
        job = Job(
            out=out,
            start=start,
            end=end,
            region=region,
            fps=fps,
            slowmo=slowmo,
            rotate=rotate,
            mirror=mirror,
            network=network,
            overwrite=overwrite,
            threads=threads,
            seed=seed,
            data_only=data_only,
            watcher=watcher,
        )
        outcome = run_batch(
            videos or [],
            job,
            manifest=manifest,
            height=height,
            focal=focal,
            distance=distance,
            belt_speed=belt_speed,
            anonymise=anonymise,
            show_faces=show_faces,
            scheduler=scheduler,
            workers=workers,
        )
    options.report(outcome, quiet)
