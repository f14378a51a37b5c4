"""Runs each benchmark on one thread, ours beside its peers, and prints the ratios."""

import os
from collections import defaultdict

# Before NumPy and Numba load, which read these once.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"

from pathlib import Path  # noqa: E402

import cv2  # noqa: E402
import pytest  # noqa: E402

cv2.setNumThreads(1)

OURS = "shapewalk"
TIMINGS = pytest.StashKey[dict]()


@pytest.fixture
def compare(benchmark, request):
    """`compare(job, who, call)` times `call()` and returns what it returned.

    Each test times one contender. All that name the same `job` are printed together, with the
    ratio of each one's median time to that of the one called "shapewalk". Anything that the test
    puts in `compare.notes`, such as a hit rate, is printed beside the time.
    """

    def run(job, who, call, *, rounds=None):
        benchmark.group = job
        if rounds is None:
            call()  # Lets a peer compile itself.
        result = benchmark(call) if rounds is None else benchmark.pedantic(call, rounds=rounds)
        seconds = None if benchmark.disabled else benchmark.stats.stats.median
        request.config.stash.setdefault(TIMINGS, defaultdict(dict))[job][who] = seconds, run.notes
        return result

    run.notes = benchmark.extra_info
    return run


@pytest.fixture(scope="session")
def shared():
    """The reference scenes, which lie beside the checkout where they are at hand."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


def pytest_terminal_summary(terminalreporter, config):
    for job, contenders in config.stash.get(TIMINGS, {}).items():
        terminalreporter.section(job, sep="-")
        ours, _ = contenders.get(OURS, (None, None))
        for who, (seconds, notes) in contenders.items():
            time = "not timed" if seconds is None else f"{1000 * seconds:.4g} ms"
            ratio = f"{seconds / ours:.2f}× {OURS}'s time" if ours and who != OURS else ""
            remarks = ", ".join(f"{name} {value}" for name, value in notes.items())
            terminalreporter.line(f"{who:36}{time:>14}{ratio:>28}  {remarks}")
