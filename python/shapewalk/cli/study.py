"""`shapewalk study` and `shapewalk train reference`."""

from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import ModelOut, Quiet, make_room, report
from shapewalk.cli.progress import progress_bars
from shapewalk.workflows.job import Outcome


def study(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of batch.")],
    by: Annotated[
        str,
        typer.Option(metavar="COLUMN", help="The manifest's column to compare, such as visit."),
    ],
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Give group means apart by this column.")
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN=VALUE",
            help="The group behind the band, or a file from `train reference`. By default, "
            "healthy adults' motion capture.",
        ),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Pool each subject's passes, and write subjects.csv, changes.csv and study.html.

    \b
    Examples:
      shapewalk study results --by visit
      shapewalk study results --by visit --reference group=control
    """
    from shapewalk.workflows.study.running import run_study

    with progress_bars(quiet) as watcher:
        outcome = run_study(folder, by, group=group, reference=reference, watcher=watcher)
    report(outcome, quiet)


def reference(
    captures: Annotated[
        list[Path],
        typer.Argument(metavar="BVH...", help="Captured walks, each named PERSON_TAKE.bvh."),
    ],
    out: ModelOut,
    source: Annotated[
        str, typer.Option(metavar="TEXT", help="Whose walks they are, for the study's page.")
    ] = "motion capture",
    quiet: Quiet = False,
) -> None:
    """Measure captured walks, for the band that `study` draws.

    \b
    Example:
      shapewalk train reference walks/*.bvh --source "our laboratory" --out ours.npz
    """
    from shapewalk.workflows.study.training import train_reference

    make_room(out, "reference")
    band, unused = train_reference(captures, source)
    band.save(out)
    lines = [f"Wrote {out}, from {band.passes} walks of {band.people} people."]
    lines += [f"Left out {path}: {'; '.join(causes)}." for path, causes in unused.items()]
    report(Outcome("\n".join(lines)), quiet)
