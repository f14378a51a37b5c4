"""`shapewalk demo`."""

from pathlib import Path

from shapewalk.cli.options import Out, Quiet, report
from shapewalk.cli.progress import progress_bars
from shapewalk.workflows.job import Job


def demo(out: Out = Path("shapewalk-demo"), quiet: Quiet = False) -> None:
    """Render someone with a stiff knee walking through clutter, and measure them from the pixels.

    \b
    Examples:
      shapewalk demo
      shapewalk demo --out first-try
    """
    from shapewalk.workflows.demo import run_demo

    with progress_bars(quiet) as watcher:
        outcome = run_demo(Job(out=out, watcher=watcher))
    report(outcome, quiet)
