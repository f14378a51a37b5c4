"""Sole use of a folder, with a place in it for files that are not yet whole."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from shapewalk.errors import InputError

OWN_PREFIX = ".shapewalk-"  # Of the names that exist only while a folder is being written.
LOCK, STAGING_PREFIX = f"{OWN_PREFIX}lock", f"{OWN_PREFIX}unfinished-"


class BusyError(InputError):
    """Another run has the folder."""


@contextmanager
def locked(folder: Path, wait_s: float = 0) -> Iterator[None]:
    """Keep every other run out of a folder. The system frees the lock of a run that is killed."""
    from filelock import FileLock, Timeout  # Slow to load, and readers never need it.

    try:
        held = FileLock(folder / LOCK, thread_local=False).acquire(timeout=wait_s)
    except Timeout:
        raise BusyError(
            f"Another run of shapewalk is writing to {folder}; wait for it, or choose another "
            "folder."
        ) from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows refuses, and there filelock removes it.
                (folder / LOCK).unlink()


@contextmanager
def staged(folder: Path, wait_s: float = 0) -> Iterator[Path]:
    """Lock a folder, and give an empty one inside it. A new folder that gains nothing goes."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; the results need a folder.")
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder, wait_s):
            _remove_staging(folder)
            try:
                yield Path(tempfile.mkdtemp(prefix=STAGING_PREFIX, dir=folder))
            finally:
                _remove_staging(folder)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"Can't write the results to {folder}: {reason}.") from error
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def tidy(folder: Path) -> None:
    """Remove what a killed run left in a folder, and the folder if it holds nothing else."""
    if any(folder.glob(f"{OWN_PREFIX}*")):
        with suppress(InputError, OSError):
            with locked(folder):
                _remove_staging(folder)
            folder.rmdir()


def _remove_staging(folder: Path) -> None:
    for path in folder.glob(f"{STAGING_PREFIX}*"):
        shutil.rmtree(path, ignore_errors=True)
