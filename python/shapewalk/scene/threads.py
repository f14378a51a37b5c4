"""Spreads a stream's work over threads without changing any result."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
AHEAD = 8  # Items; enough to ride out a slow key frame or a new plate.


def ahead(items: Iterable[Item], wanted: bool = True) -> Iterator[Item]:
    """The same items, made a little ahead of their use on another thread if that is `wanted`."""
    if not wanted:
        yield from items
        return
    stream = iter(items)
    pool = ThreadPoolExecutor(1, "shapewalk-ahead")
    try:
        coming = deque(pool.submit(next, stream, None) for _ in range(AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, stream, None))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def shared_map(threads: int) -> Iterator[Callable]:
    """A `map` that uses this many threads where there are several items."""
    with ThreadPoolExecutor(threads, "shapewalk") as pool:

        def each(work: Callable, items: Sequence, *more: Iterable) -> Iterable:
            return (pool.map if min(threads, len(items)) > 1 else map)(work, items, *more)

        yield each
