"""`report.html`: one file that needs no network, and holds no script."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from shapewalk.gait import Gait
from shapewalk.view.filmstrip import Filmstrips
from shapewalk.view.pages import render


def write_report(
    path: Path, gaits: Sequence[Gait], filmstrips: Filmstrips, run: Mapping[str, Any]
) -> None:
    """Write the report. `run` is what `run.json` will hold, with its verdict and subject.

    Make `Filmstrips(tracks, gaits)` first, and send a pass over the clip through its `watching`.
    """
    ranked = sorted(gaits, key=lambda gait: (not gait.steady_steps, not gait.steps))
    # While the subject is in doubt, whoever takes a step may be the one.
    subject = [gait for gait in gaits if gait.track == run.get("subject")]
    leading = subject or [gait for gait in ranked if gait.steps] or ranked[:1]
    page = render(
        "report.html",
        leading=leading,
        others=[gait for gait in ranked if gait not in leading],
        stills=filmstrips.stills,
        run=run,
        version=version("shapewalk"),
    )
    path.write_text(page, encoding="utf-8", errors="backslashreplace")
