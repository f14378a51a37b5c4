"""Model files: versioned `.npz` archives of plain arrays. The shipped ones lie in this folder."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError

import numpy as np

from shapewalk.errors import InputError

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 2**29  # Unpacked. Hundreds of times any shipped model.


class Arrays(dict[str, np.ndarray]):
    """A model's arrays. Asking for one that the file lacks is the file's fault."""

    def __init__(self, arrays: Mapping[str, np.ndarray], path: Path) -> None:
        super().__init__(arrays)
        self.path = path

    def __missing__(self, name: str) -> np.ndarray:
        raise InputError(f"{self.path} is damaged: it lacks the array {name!r}.")


def shipped(name: str) -> Path:
    """Where the shipped model of this name lies."""
    return Path(__file__).with_name(f"{name}.npz")


def read_model(path: str | os.PathLike[str], kind: str) -> Arrays:
    """The arrays of a model of this kind. The caller checks their shapes and indices."""
    path = Path(path)
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            assert archive.zip is not None
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_MODEL_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_MODEL_BYTES >> 20} MiB")
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
        version, found = int(arrays.pop("format_version")), str(arrays.pop("kind"))
    except OSError as error:
        raise InputError(f"Can't read the model {path}: {error.strerror or error}.") from error
    except _DAMAGE as error:
        raise InputError(f"{path} is not a usable shapewalk model: {error}.") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} is from a newer shapewalk (format {version}); upgrade to use it.")
    if found != kind:
        raise InputError(f"{path} holds a {found} model; expected a {kind} model.")
    return Arrays(arrays, path)


def write_model(path: str | os.PathLike[str], kind: str, arrays: Mapping[str, np.ndarray]) -> None:
    """Save a model whole or not at all."""
    partial = Path(f"{path}.partial")
    with partial.open("wb") as file:
        np.savez_compressed(
            file, allow_pickle=False, format_version=FORMAT_VERSION, kind=kind, **arrays
        )
    partial.replace(path)


# What zipfile and NumPy raise on bytes that are not the archive they claim to be.
_DAMAGE = (
    EOFError,
    KeyError,
    MemoryError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)
