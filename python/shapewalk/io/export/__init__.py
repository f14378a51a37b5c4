"""A run's results in the formats of other tools."""

import filecmp
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from shapewalk.errors import InputError
from shapewalk.io.export import annotations, keypoints, opensim, pictures
from shapewalk.io.export.selection import Selection
from shapewalk.io.results import Results


@dataclass(frozen=True)
class Format:
    """A writer, and the suffix of the file that it makes; a folder has none."""

    write: Callable[[Selection, Path], None]
    suffix: str = ""


FORMATS = {
    "trc": Format(opensim.write_trc, ".trc"),
    "mot": Format(opensim.write_mot, ".mot"),
    "openpose": Format(keypoints.write_openpose),
    "coco": Format(annotations.write_coco, ".json"),
    "motchallenge": Format(annotations.write_motchallenge, ".txt"),
    "opengait": Format(pictures.write_opengait),
    "parts": Format(pictures.write_parts),
    "deeplabcut": Format(keypoints.write_deeplabcut, ".csv"),
}


def export(
    results: Results,
    format: str,
    out: str | os.PathLike[str],
    *,
    track: int | None = None,
    gait2392: bool = False,
) -> list[Path]:
    """Write a file or a folder of files, and return their paths. No file is ever replaced.

    `track` keeps one person. `gait2392` makes knee flexion negative in `mot`, as in that model.
    """
    if format not in FORMATS:
        raise InputError(f"format is {format!r}; expected one of {', '.join(FORMATS)}")
    selection = Selection.of(results, track, gait2392=gait2392)
    writer, out = FORMATS[format], Path(out)
    if writer.suffix and out.is_dir():
        out /= selection.name + writer.suffix
    if not writer.suffix and out.is_file():
        raise InputError(f"{out} is a file; the {format} format needs a folder.")
    try:
        home = next(folder for folder in (out, *out.absolute().parents) if folder.is_dir())
        with tempfile.TemporaryDirectory(prefix=".shapewalk-export-", dir=home) as staging:
            staged = Path(staging, out.name if writer.suffix else "files")
            if not writer.suffix:
                staged.mkdir()
            writer.write(selection, staged)
            return _move(staged, out)
    except OSError as error:
        raise InputError(f"Can't write to {out}: {error.strerror or error}.") from error


def _move(staged: Path, out: Path) -> list[Path]:
    """Put whole files in place, unless one would displace a different file."""
    files = [staged] if staged.is_file() else sorted(filter(Path.is_file, staged.rglob("*")))
    targets = [out / file.relative_to(staged) for file in files]
    for file, target in zip(files, targets, strict=True):
        if target.exists() and not filecmp.cmp(file, target, shallow=False):
            raise InputError(f"{target} already exists; move it or choose another --out.")
    for file, target in zip(files, targets, strict=True):
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
    return targets
