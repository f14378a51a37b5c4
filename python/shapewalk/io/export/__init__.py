"""A run's results in the formats of other tools."""

import filecmp
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from shapewalk.errors import InputError
from shapewalk.io.export import annotations, c3d, keypoints, opensim, pictures
from shapewalk.io.export.selection import Selection
from shapewalk.io.results import Results


@dataclass(frozen=True)
class Format:
    """A writer, and the suffix of the file that it makes; a folder has none.

    With `by_person`, each folder that it makes is one person's, and is never added to.
    """

    write: Callable[[Selection, Path], None]
    suffix: str = ""
    by_person: bool = False


FORMATS = {
    "trc": Format(opensim.write_trc, ".trc"),
    "c3d": Format(c3d.write_c3d, ".c3d"),
    "mot": Format(opensim.write_mot, ".mot"),
    "openpose": Format(keypoints.write_openpose),
    "coco": Format(annotations.write_coco, ".json"),
    "motchallenge": Format(annotations.write_motchallenge, ".txt"),
    "opengait": Format(pictures.write_opengait, by_person=True),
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
            staged = Path(staging)
            writer.write(selection, staged / out.name if writer.suffix else staged)
            if writer.by_person:
                _keep_apart(staged, out)
            return _move(staged, out.parent if writer.suffix else out)
    except OSError as error:
        raise InputError(f"Can't write to {out}: {error.strerror or error}.") from error


def _keep_apart(staged: Path, out: Path) -> None:
    """Rename each person's folder whose name another person has in `out`."""
    for person in list(staged.iterdir()):
        names = chain([person.name], (f"{person.name}_{number}" for number in count(2)))
        free = (n for n in names if not (out / n).exists() or _same_files(person, out / n))
        person.rename(staged / next(free))


def _same_files(ours: Path, theirs: Path) -> bool:
    """Whether each of their pictures is one of ours, as after the same export, even cut short."""
    names = [file.relative_to(theirs) for file in theirs.rglob("*.png")]
    return len(filecmp.cmpfiles(ours, theirs, names, shallow=False)[0]) == len(names)


def _move(staged: Path, out: Path) -> list[Path]:
    """Put whole files in place, unless one would displace a different file."""
    files = sorted(filter(Path.is_file, staged.rglob("*")))
    targets = [out / file.relative_to(staged) for file in files]
    for file, target in zip(files, targets, strict=True):
        if target.exists() and not filecmp.cmp(file, target, shallow=False):
            raise InputError(f"{target} already exists; move it or choose another --out.")
    for file, target in zip(files, targets, strict=True):
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
    return targets
