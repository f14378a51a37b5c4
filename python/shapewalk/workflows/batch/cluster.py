"""Runs calls on dask.distributed, so that one that fails or kills its worker harms no other."""

import asyncio
import logging
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from shapewalk.errors import InputError

try:
    import dask
    from distributed import Client, KilledWorker, LocalCluster, Status, as_completed
except ImportError as error:
    raise InputError('batch needs dask: install it with pip install ".[batch]".') from error


CONNECT_TIMEOUT_S = 10
GRACE_S = 0.5  # After Ctrl-C, dask would give a busy worker five seconds to end.
POLL_S = 0.05
GONE = (Status.closed, Status.failed)
LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],  # Unlike the task ports, these ask for no key.
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # dask's setting makes every frame's memory come fresh from the system, a page at a time.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


@contextmanager
def connected(scheduler: str | None, workers: int) -> Iterator[Client]:
    """A client of this scheduler, or of a new cluster of `workers` processes on this machine.

    The new cluster listens only on loopback, and takes work only with a key made for it, since
    whoever can reach a scheduler can run code as its owner.
    """
    with ExitStack() as stack:
        if scheduler is None:
            stack.enter_context(dask.config.set(LOCAL_SETTINGS))
            scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            stack.enter_context(dask.config.set({"temporary-directory": scratch}))
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                security=True,
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
            stack.callback(cluster.sync, _stop_workers, cluster)
            client = Client(cluster, set_as_default=False)
        else:
            client = _client_of(scheduler)
        yield stack.enter_context(client)


def _client_of(scheduler: str) -> Client:
    try:
        return Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except Exception as error:  # dask has many types for a wrong address or key.
        message = f"Can't use a dask scheduler at {scheduler}: {str(error).rstrip('.')}."
        if scheduler.startswith("tls://"):
            message += (
                " TLS needs files named by DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
                "…__TLS__CLIENT__CERT and …__TLS__CLIENT__KEY."
            )
        raise InputError(" ".join(message.split())) from error


def run_each[Task](
    client: Client, call: Callable[[Task], str | None], tasks: Sequence[Task]
) -> Iterator[tuple[Task, str | None]]:
    """Each task as it ends, with what `call` returned or a sentence on why it did not."""
    futures = {client.submit(call, task, pure=False): task for task in tasks}
    suspects = []
    for future in _as_they_end(client, futures):
        if future.status == "error" and isinstance(future.exception(), KilledWorker):
            suspects.append(futures[future])
        else:
            yield futures[future], _ending(future)
    # dask blames every task that was waiting on a worker when it died, so each is tried alone.
    for task in suspects:
        (future,) = _as_they_end(client, [client.submit(call, task, pure=False)])
        yield task, _ending(future)


def _as_they_end(client: Client, futures: Iterable[Any]) -> Iterator[Any]:
    """dask gives up a worker that dies as it starts, and would wait for ever with none left."""
    coming = as_completed(futures, loop=client.loop)
    while not coming.is_empty():
        if coming.has_ready():
            yield next(coming)
        elif client.cluster and all(n.status in GONE for n in client.cluster.workers.values()):
            raise InputError(
                "Every worker died as it started, perhaps for lack of memory; run the batch "
                "again with fewer --workers."
            )
        else:
            time.sleep(POLL_S)


async def _stop_workers(cluster: LocalCluster) -> None:
    await asyncio.gather(*(nanny.close(timeout=GRACE_S) for nanny in cluster.workers.values()))


def _ending(future: Any) -> str | None:
    try:
        return future.result()
    except KilledWorker:
        return "Its worker died each time that it was tried, perhaps for lack of memory."
    except Exception as error:
        return f"It stopped with {type(error).__name__}: {error}"
