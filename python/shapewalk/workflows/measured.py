"""What `track` and `measure` both write and print about a measurement."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shapewalk.gait import Gait
from shapewalk.gait.tables import SEPARATOR
from shapewalk.io.poses import write_key_poses
from shapewalk.io.record import damage_notes
from shapewalk.io.results import key_poses_of, write_gait
from shapewalk.measuring.measurement import Measurement
from shapewalk.workflows.job import SIDEWAYS_ADVICE, counted

if TYPE_CHECKING:
    from shapewalk.view.filmstrip import Filmstrips

REPORT = "report.html"
STILLS = "stills.json"  # The report's pictures, with which it is written again without the video.
MAX_LISTED = 8  # Tracks, and corrections, in the printed summary; the files hold them all.
NOBODY = f"Nobody walks in this clip, so the tables are empty. {SIDEWAYS_ADVICE}"


def write_tables(folder: Path, measurement: Measurement) -> None:
    """The gait tables and the key poses, as corrected."""
    write_gait(folder, measurement)
    write_key_poses(folder, key_poses_of(measurement.tracks.values()))


def write_page(
    folder: Path, measurement: Measurement, filmstrips: Filmstrips, run: Mapping[str, Any]
) -> None:
    """The report. `run` is what `run.json` will hold."""
    from shapewalk.view.report import write_report  # Its libraries are slow to load.

    notes = [*run["notes"], *damage_notes(run)]
    write_report(
        folder / REPORT, [*measurement.gaits.values()], filmstrips, {**run, "notes": notes}
    )


def summary_lines(measurement: Measurement) -> list[str]:
    """The subject, the verdict and what to know about it; then the others, and the corrections."""
    gaits, subject = measurement.gaits, measurement.subject
    quality, causes = measurement.verdict
    lines = [f"Quality: {quality}" + f" ({SEPARATOR.join(causes)})" * bool(causes)]
    if not gaits:
        lines = ["The corrections drop every track." if measurement.corrections else NOBODY]
    elif subject is not None:
        lines = [
            f"Subject: track {subject}, {_facts(gaits[subject])}",
            *lines,
            *gaits[subject].notes,
        ]
    lines += measurement.notes
    others = sorted((g for n, g in gaits.items() if n != subject), key=lambda g: -len(g.steps))
    title = "In view:" if subject is None else "Also in view:"
    lines += _listed(title, [f"Track {gait.track}: {_facts(gait)}" for gait in others])
    return lines + _listed("Corrected:", [*map(str, measurement.corrections)])


def _listed(title: str, items: list[str]) -> list[str]:
    more = [f"and {len(items) - MAX_LISTED:,} more"] * (len(items) > MAX_LISTED)
    return [title, *(f"  {item}" for item in items[:MAX_LISTED] + more)] if items else []


def _facts(gait: Gait) -> str:
    facts = [counted(len(gait.steps), "step")]
    for name, unit in (("cadence", "{:.0f} steps/min"), ("speed", "{:.2f} {}/s")):
        if sides := [row[name] for row in gait.summary if row[name] is not None]:
            facts.append(unit.format(sum(sides) / len(sides), gait.length_unit))
    reason = gait.summary[0]["reason"].partition(SEPARATOR)[0]
    return ", ".join(facts) + f" ({reason})" * bool(reason and len(facts) == 1)
