"""What a run is asked to do, and what came of it. Light enough for `--help` to import."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

DEFAULT_SEED = 0
HEIGHT_LIMITS_M = (0.5, 2.5)
MAX_DEFAULT_THREADS = 4  # Decoding is serial, so further threads mostly wait.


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
    threads: int = field(default_factory=lambda: min(usable_cores(), MAX_DEFAULT_THREADS))
    seed: int = DEFAULT_SEED
    data_only: bool = False
    # Wraps each pass over the frames, given their number and a label, to show progress.
    watcher: Callable[[Iterator[Any], int, str], Iterable[Any]] | None = None

    def choices(self) -> dict[str, Any]:
        """Those that `run.json` records."""
        names = (option.name for option in fields(self))
        return {name: getattr(self, name) for name in names if name not in ("out", "watcher")}


@dataclass(frozen=True)
class Outcome:
    """A few lines for the user, and a sentence on anything that kept the work from finishing."""

    summary: str
    problem: str | None = None


def counted(number: int, noun: str) -> str:
    """As in "1 frame" and "2 frames"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
