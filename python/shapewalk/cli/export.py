"""`shapewalk export`."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import Quiet, report
from shapewalk.workflows.job import Outcome, counted


class Format(StrEnum):
    trc = auto()
    c3d = auto()
    mot = auto()
    openpose = auto()
    coco = auto()
    motchallenge = auto()
    opengait = auto()
    parts = auto()
    deeplabcut = auto()


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of track or fit.")],
    format: Annotated[Format, typer.Option(case_sensitive=False, help="The tool's format.")],
    out: Annotated[
        Path,
        typer.Option(metavar="PATH", help="A file; a folder for openpose, opengait and parts."),
    ],
    track: Annotated[
        int | None, typer.Option(metavar="N", help="Only the person with this number.")
    ] = None,
    gait2392: Annotated[
        bool,
        typer.Option("--gait2392", help="In mot, make knee flexion negative, as that model does."),
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Write results in another tool's format. No existing file is replaced.

    \b
    Examples:
      shapewalk export results --format trc --out walk.trc
      shapewalk export results --format mot --out walk.mot --track 2
      shapewalk export results --format openpose --out keypoints
    """
    from shapewalk.io.export import export
    from shapewalk.io.results import load

    results = load(folder, unfinished=True)
    files = export(results, format, out, track=track, gait2392=gait2392)
    written = files[0] if len(files) == 1 else f"{counted(len(files), 'file')} to {out}"
    problem = f"The export stops where the run did: {results.run.get('problem')}"
    report(Outcome(f"Wrote {written}", None if results.run["finished"] else problem), quiet)
