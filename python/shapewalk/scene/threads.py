"""Spreads a stream's work over threads without changing any result."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import batched, chain, repeat, takewhile

# Items in flight: enough to ride out a search or a new plate, and a slow key frame.
BESIDE, AHEAD = 16, 6
RUN = 8


def map_in_thread[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], workers: int, depth: int = BESIDE
) -> Iterator[Result]:
    """`map`, on this many other threads, while this one makes the items and uses the results.

    One worker takes the items strictly in turn.
    """
    if not workers:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(workers, "shapewalk")
    try:
        coming: deque[Future[Result]] = deque()
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) >= depth + workers:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def ahead[Item](items: Iterable[Item], wanted: bool = True) -> Iterator[Item]:
    """The same items, made a little ahead of their use on another thread if that is `wanted`."""
    made = map_in_thread(lambda stream: next(stream, None), repeat(iter(items)), wanted, AHEAD)
    yield from takewhile(lambda item: item is not None, made)


def in_runs[Item](items: Iterable[Item]) -> Iterator[Item]:
    """The same items, made several in a row, so that their maker finds the caches still warm."""
    return chain.from_iterable(batched(items, RUN, strict=False))


@contextmanager
def shared_map(threads: int) -> Iterator[Callable]:
    """A `map` that uses this many threads where there are several items."""
    with ThreadPoolExecutor(threads, "shapewalk") as pool:

        def each(work: Callable, items: Sequence, *more: Iterable) -> Iterable:
            return (pool.map if min(threads, len(items)) > 1 else map)(work, items, *more)

        yield each
