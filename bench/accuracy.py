"""Prints the accuracy tables of docs/accuracy.md, by running the reference scorers.

    python bench/accuracy.py ../shared RESULTS [walks photographs track fit detect]

The first folder holds the scorers and their data. RESULTS keeps each run's output, to be looked at.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Table(NamedTuple):
    scorer: str
    data: str
    runs: dict[str, str]  # Each command, and the groups that it runs on
    columns: str


REAL, RENDERED = "real-static real-moving kth crowd empty", "lab-side lab-clinic lab-moving"
OPTIONS = "{input} --out {out} --data-only"
TABLES = {
    "walks": Table(
        "score_gait.py",
        "walks",
        {f"track {OPTIONS}": "real-side real-views real-runs side oblique head-on unusual"},
        "landings% extra% sides% step_ms angles% knee° thigh° means% cadence speed stride_length "
        "stance knee_peak step_width in_2se% wrong%",
    ),
    "photographs": Table(
        "score_photos.py", "people/dev", {"": ""}, "found% legs% feet% arms% sides% knee° iou"
    ),
    "track": Table(
        "score.py",
        "dev",
        {f"track {OPTIONS}": f"{REAL} {RENDERED}"},
        "found% ghosts/100 switches iou chamfer knee° thigh° sides% cover90% steps% stride%",
    ),
    "fit": Table(
        "score.py",
        "dev",
        {f"fit {OPTIONS} --box {{box}}": "stills", f"fit {OPTIONS}": "real-static empty lab-side"},
        "found% ghosts/100 iou chamfer arm cover90%",
    ),
    "detect": Table(
        "score.py",
        "dev",
        {f"detect {OPTIONS}": f"{REAL} {RENDERED}"},
        "recall% precision% false/100 heading% step_ms",
    ),
}


def scores(table: Table, reference: Path, results: Path) -> dict[str, dict[str, float]]:
    found = {}
    for run, groups in table.runs.items():
        command = [sys.executable, reference / table.scorer, reference / "data" / table.data]
        if run:
            command += [results, "--run", f"shapewalk {run}", "--groups", *groups.split()]
        found |= json.loads(subprocess.check_output([*command, "--json"]))
    return found


def cell(value: float | None) -> str:
    return "" if value is None else f"{value:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("tables", nargs="*", default=[*TABLES])
    arguments = parser.parse_args()
    for name in arguments.tables:
        columns = TABLES[name].columns.split()
        rows = [[name, *columns], ["---"] * (1 + len(columns))]
        for group, row in scores(
            TABLES[name], arguments.reference, arguments.results / name
        ).items():
            rows.append([group, *(cell(row.get(column)) for column in columns)])
        print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
