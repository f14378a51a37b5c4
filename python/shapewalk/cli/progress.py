"""Progress on standard error: bars on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

Watcher = Callable[[Iterator[Any], int, str], Iterable[Any]]
LOG_INTERVAL_S = 10


@contextmanager
def progress_bars(quiet: bool = False) -> Iterator[Watcher | None]:
    """A function that passes items through while counting them, or None if `quiet`."""
    if quiet or not sys.stderr.isatty():
        yield None if quiet else _logged
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bars:

        def watch(items: Iterator[Any], total: int, label: str) -> Iterator[Any]:
            task = bars.add_task(label, total=total)
            try:
                for item in items:
                    yield item
                    bars.advance(task)
            finally:
                bars.remove_task(task)

        yield watch


def _logged(items: Iterator[Any], total: int, label: str) -> Iterator[Any]:
    due = 0.0
    for done, item in enumerate(items):
        if total > 1 and time.monotonic() >= due:
            print(f"{label}: {done} of {total}", file=sys.stderr, flush=True)
            due = time.monotonic() + LOG_INTERVAL_S
        yield item
