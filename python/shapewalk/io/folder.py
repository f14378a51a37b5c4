"""An output folder that gains a whole run or nothing, and never loses a file of the user's.

Only the files that `run.json` lists, with their checksums unchanged, are ever replaced.
"""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, Self

from shapewalk.errors import InputError
from shapewalk.io.record import (
    FORMAT_VERSION,
    RECORD,
    checksum,
    fingerprint,
    is_same_input,
    read_record,
)
from shapewalk.io.staging import staged
from shapewalk.measuring.corrections import CORRECTIONS

__all__ = [
    "CORRECTIONS",
    "RECORD",
    "OutputFolder",
    "Revision",
    "checksum",
    "fingerprint",
    "read_record",
]


class _Writer:
    """Write each of `names` under `staging`, then `commit`. Until then the folder is untouched."""

    def __init__(
        self, folder: Path, names: Collection[str], inputs: Iterable[Path], wait_s: float
    ) -> None:
        self.folder, self.names, self.inputs = folder, names, list(inputs)
        self.set_aside: list[Path] = []  # The new names of the user's files that were in the way.
        self._wait_s = wait_s

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.staging = stack.enter_context(staged(self.folder, self._wait_s))
            self._begin()
            self._earlier_files()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def _begin(self) -> None:
        """Read what is needed of the folder, now that it is locked, or refuse it."""
        raise NotImplementedError

    def _earlier_record(self) -> dict[str, Any] | None:
        try:
            return read_record(self.folder, any_version=True)
        except InputError:
            return None

    def _earlier_files(self) -> dict[str, str]:
        """What is left of the earlier run. Refuses to displace any other file, or an input."""
        present = {path.name: path for path in self.folder.glob("*") if path.name != CORRECTIONS}
        record = self._earlier_record()
        earlier = {**record["files"], **record.get("incoming", {})} if record else {}
        ours = {RECORD, *earlier} if record else set()
        for name in {*self.names, RECORD} - ours - {CORRECTIONS}:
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

    def _staged_files(self) -> dict[str, str | None]:
        return {path.name: checksum(path) for path in sorted(self.staging.iterdir())}

    def _staged_record(self, name: str, record: Mapping[str, Any]) -> Path:
        (self.staging / name).write_text(json.dumps(record, indent=2, default=str) + "\n")
        return self.staging / name

    def _set_aside(self, name: str, word: str) -> None:
        path = self.folder / name
        names = (path.with_stem(f"{path.stem}.{word}-{number}") for number in count(1))
        self.set_aside.append(path.rename(next(n for n in names if not os.path.lexists(n))))


class OutputFolder(_Writer):
    """A new run, in place of an earlier one of this `command` on this `source`.

    `source` is the record's `input`. Any other run's results are refused, unless `overwrite`.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        names: Collection[str],
        inputs: Iterable[Path] = (),
        *,
        command: str = "evaluate",
        source: Mapping[str, Any] | None = None,
        overwrite: bool = False,
    ) -> None:
        super().__init__(Path(folder), names, inputs, wait_s=0)
        self._command, self._source, self._overwrite = command, source, overwrite

    @property
    def corrections(self) -> Path | None:
        """The user's corrections, unless there are none or they were made for another clip."""
        path = self.folder / CORRECTIONS
        return path if self._same_input and path.exists() else None

    def commit(self, record: Mapping[str, Any], *, keep_others: bool = False) -> list[str]:
        """Put the staged files in the place of the earlier run's, and return their names.

        With `keep_others`, what has since been added to a run of this command stays.
        """
        files, earlier = self._staged_files(), self._earlier_files()
        keep = keep_others and self._same_command
        kept = {name: known for name, known in earlier.items() if keep and name not in files}
        head = {"program": "shapewalk", "version": version("shapewalk")}
        whole = {**head, "format_version": FORMAT_VERSION, **record, "files": files | kept}
        # Both records are on the disk before anything is removed, and the one that stands during
        # the exchange claims the files of both runs.
        during = {**whole, "finished": False, "files": earlier, "incoming": files}
        interim, final = self._staged_record("interim", during), self._staged_record("final", whole)
        if not self._same_input and os.path.lexists(self.folder / CORRECTIONS):
            self._set_aside(CORRECTIONS, "earlier")
        interim.replace(self.folder / RECORD)
        for name in sorted(earlier.keys() - kept.keys()):
            if checksum(self.folder / name) == earlier[name]:
                (self.folder / name).unlink()
            else:
                self._set_aside(name, "edited")
        for name in files:
            (self.staging / name).replace(self.folder / name)
        final.replace(self.folder / RECORD)
        return [*files, RECORD]

    def _begin(self) -> None:
        earlier = self._earlier_record() or {"command": self._command, "input": self._source}
        source = earlier.get("input")
        self._same_command = earlier.get("command") == self._command
        self._same_input = is_same_input(source, self._source)
        if self._overwrite or (self._same_command and self._same_input):
            return
        origin = f"`shapewalk {earlier.get('command')}`"
        if isinstance(source, dict) and not self._same_input:
            origin += f" on another input, {source.get('name')}"
        raise InputError(
            f"{self.folder} holds the results of {origin}; choose another folder, or replace "
            "them with --overwrite."
        )


class Revision(_Writer):
    """New versions of some files in a folder of results, whose `record` is its `run.json`.

    Each file is exchanged whole, and the record last, so the folder opens at every moment.
    """

    def __init__(
        self, folder: str | os.PathLike[str], names: Collection[str], *, wait_s: float = 0
    ) -> None:
        super().__init__(Path(folder), names, (), wait_s)
        read_record(self.folder)  # Before a lock is put in a folder that holds no results.

    def commit(self, changes: Mapping[str, Any] | None = None) -> list[str]:
        """Move the staged files in, make these changes to the record, and return the names."""
        files, earlier = self._staged_files(), self._earlier_files()
        listed = {name: known for name, known in files.items() if name != CORRECTIONS}
        record = {**self.record, **(changes or {}), "files": self.record["files"] | listed}
        final = self._staged_record("final", record)
        for name in files:
            if name in earlier and checksum(self.folder / name) not in (earlier[name], files[name]):
                self._set_aside(name, "edited")
            (self.staging / name).replace(self.folder / name)
        final.replace(self.folder / RECORD)
        self.record: dict[str, Any] = record
        return [*files, RECORD]

    def _begin(self) -> None:
        self.record = read_record(self.folder)
        if "incoming" in self.record:
            raise InputError(f"The run in {self.folder} was stopped while saving; run it again.")
