"""An output folder that gains a whole run or nothing, and never loses a file of the user's.

`run.json` lists each file of the run with its checksum. Only those files are ever replaced.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable
from importlib.metadata import version
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from shapewalk.errors import InputError

FORMAT_VERSION = 1
RECORD = "run.json"
STAGING_PREFIX = ".shapewalk-unfinished-"


class OutputFolder:
    """Write each of `names` under `staging`, then `commit`. Until then the folder is untouched."""

    def __init__(
        self, folder: str | os.PathLike[str], names: Collection[str], inputs: Iterable[Path] = ()
    ) -> None:
        self.folder, self.names, self.inputs = Path(folder), names, list(inputs)
        self.set_aside: list[Path] = []  # Earlier results that the user had edited.

    def __enter__(self) -> Self:
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file; the results need a folder.")
        self._earlier_files()
        self._is_new = not self.folder.exists()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for abandoned in self.folder.glob(f"{STAGING_PREFIX}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            self.staging = Path(tempfile.mkdtemp(prefix=STAGING_PREFIX, dir=self.folder))
        except OSError as error:
            raise self._unwritable(error) from error
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)
        if self._is_new and not any(self.folder.iterdir()):
            self.folder.rmdir()
        if isinstance(error, OSError):
            raise self._unwritable(error) from error

    def commit(self, record: dict[str, Any]) -> list[str]:
        """Put the staged files in the place of the earlier run's, and return their names."""
        files = {path.name: checksum(path) for path in sorted(self.staging.iterdir())}
        earlier = self._earlier_files()
        head: dict[str, Any] = {"program": "shapewalk", "version": version("shapewalk")}
        head |= {"format_version": FORMAT_VERSION, **record, "files": files}
        # Both records are on the disk before anything is removed, and the one that stands during
        # the exchange claims the files of both runs.
        interim = {**head, "finished": False, "files": earlier, "incoming": files}
        for name, content in (("interim", interim), ("final", head)):
            (self.staging / name).write_text(json.dumps(content, indent=2, default=str) + "\n")
        (self.staging / "interim").replace(self.folder / RECORD)
        for name, known in earlier.items():
            if checksum(self.folder / name) == known:
                (self.folder / name).unlink()
            else:
                self._set_aside(self.folder / name)
        for name in files:
            (self.staging / name).replace(self.folder / name)
        (self.staging / "final").replace(self.folder / RECORD)
        return [*files, RECORD]

    def _earlier_files(self) -> dict[str, str]:
        """What is left of the earlier run. Refuses to displace any other file, or an input."""
        present = {path.name: path for path in self.folder.glob("*")}
        try:
            record = read_record(self.folder, any_version=True)
            earlier = {**record["files"], **record.get("incoming", {})}
            ours = {RECORD, *earlier}
        except InputError:
            earlier, ours = {}, set()
        for name in {*self.names, RECORD} - ours:
            if os.path.lexists(self.folder / name):
                raise InputError(
                    f"{self.folder / name} is not from an earlier run of shapewalk, and would be "
                    "overwritten; move it or choose another folder."
                )
        sources = {path.resolve() for path in self.inputs}
        for name in ours & present.keys():
            if present[name].resolve() in sources:
                raise InputError(
                    f"The input {present[name]} would be replaced; choose another output folder."
                )
        return {name: known for name, known in earlier.items() if name in present}

    def _set_aside(self, path: Path) -> None:
        names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
        self.set_aside.append(path.rename(next(n for n in names if not os.path.lexists(n))))

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"Can't write the results to {self.folder}: {error.strerror or error}.")


def read_record(folder: Path, *, any_version: bool = False) -> dict[str, Any]:
    """A results folder's `run.json`."""
    path = folder / RECORD
    try:
        record = json.loads(path.read_bytes())
        if record["program"] != "shapewalk" or not isinstance(record["files"], dict):
            raise ValueError("another program's file")
        newer = record["format_version"] > FORMAT_VERSION
    except OSError as error:
        raise InputError(f"{folder} holds no results: {RECORD}: {error.strerror}.") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not from shapewalk.") from error
    if newer and not any_version:
        raise InputError(f"{folder} is from a newer shapewalk; upgrade to read it.")
    return record


def checksum(path: Path) -> str | None:
    """The SHA-256 of a file, or None if it is not one."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
