"""What a run is asked to do, and what came of it. Light enough for `--help` to import."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from shapewalk.limits import DISTANCE_LIMITS_M

DEFAULT_SEED = 0
MAX_DEFAULT_THREADS = 4  # Decoding is serial, so further threads mostly wait.
SIDEWAYS_ADVICE = "If it was filmed sideways or upside down, turn it with --rotate."


def usable_cores() -> int:
    """The cores that this process may run on, which a cluster's scheduler may restrict."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, kw_only=True)
class Job:
    """The choices that `fit`, `detect` and `track` share. `open_video` explains most."""

    out: Path
    start: float | None = None
    end: float | None = None
    region: tuple[float, float, float, float] | None = None
    fps: float | None = None
    slowmo: float = 1.0
    rotate: int = 0
    mirror: bool = False
    network: Path | None = None  # Weights from `train network`, in place of the shipped ones.
    threads: int = field(default_factory=lambda: min(usable_cores(), MAX_DEFAULT_THREADS))
    seed: int = DEFAULT_SEED
    data_only: bool = False
    overwrite: bool = False  # Whether results of another input or command may be replaced.
    # Wraps each pass over the frames, given their number and a label, to show progress.
    watcher: Callable[[Iterator[Any], int, str], Iterable[Any]] | None = None

    def choices(self) -> dict[str, Any]:
        """Those that `run.json` records."""
        names = (f.name for f in fields(self) if f.name not in ("out", "overwrite", "watcher"))
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Outcome:
    """A few lines for the user, and a sentence on anything that kept the work from finishing."""

    summary: str
    problem: str | None = None


def check_at(x: float, y: float, time_s: float) -> None:
    """Raise a ValueError unless this could be a pixel and a time of some clip."""
    if min(x, y, time_s) < 0:
        raise ValueError("X, Y and SECONDS can't be negative")


def check_distance(x1: float, y1: float, x2: float, y2: float, metres: float) -> None:
    """Raise a ValueError unless these could be two marks in some picture, and their distance."""
    low, high = DISTANCE_LIMITS_M
    if min(x1, y1, x2, y2) < 0 or (x1, y1) == (x2, y2):
        raise ValueError("the marks must be two different pixels, with no negative number")
    if not low <= metres <= high:
        raise ValueError(f"the marks are {metres:g} m apart; expected {low:g} to {high:g}")


def counted(number: int, noun: str) -> str:
    """As in "1 frame" and "2 frames"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
