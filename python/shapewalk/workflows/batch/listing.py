"""Which file each row of a manifest means, and what to call it in a table that gets passed on."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from shapewalk.errors import InputError
from shapewalk.io.manifest import Entry, read_manifest
from shapewalk.io.video import RATE_LIMITS
from shapewalk.limits import BELT_SPEED_LIMITS, FOCAL_LIMITS_MM, HEIGHT_LIMITS_M
from shapewalk.workflows.job import (
    check_at,
    check_distance,
)

MAX_CLIPS = 100_000
LIMITS = {
    "height": (HEIGHT_LIMITS_M, " metres, or a heading such as 'height (cm)'"),
    "focal": (FOCAL_LIMITS_MM, " mm, as a 35 mm equivalent"),
    "belt_speed": (BELT_SPEED_LIMITS, " m/s, or a heading such as 'belt_speed (km/h)'"),
    "fps": (RATE_LIMITS, ""),
    "slowmo": (RATE_LIMITS, ""),
}


def listed(videos: Sequence[Path], manifest: Path | None) -> list[tuple[Entry, Path]]:
    """Each clip and its file, in the manifest's order, and then the videos that have no row."""
    entries = read_manifest(manifest) if manifest else []
    if max(len(entries), len(videos)) > MAX_CLIPS:
        raise InputError(f"A batch takes at most {MAX_CLIPS:,} clips; split this one.")
    given = {video.resolve(): video for video in videos}
    by_name = defaultdict(set)
    for source, video in given.items():
        for name in (video.name, video.stem):
            by_name[folded(name)].add(source)
    clips = []
    for entry in entries:
        assert manifest is not None
        try:
            _check_limits(entry)
            source = _source_of(entry.video, manifest.parent, by_name[folded(entry.video)])
        except ValueError as error:
            raise InputError(f"{manifest}, line {entry.line}: {error}.") from error
        # A misspelt name must show as a failure.
        if source in given or not videos or not source.exists():
            clips.append((entry, source))
    with_row = {source for _, source in clips}
    return clips + [(Entry(video=str(v)), s) for s, v in given.items() if s not in with_row]


def shown_names(videos: Sequence[str]) -> list[str]:
    """Each as it was typed, but of an absolute path only the end that tells it from the others."""
    paths = {video: PureWindowsPath(video) for video in videos}  # These take either slash.
    names = {video: video for video, path in paths.items() if not path.anchor}
    waiting = {video: path.parts[1:] for video, path in paths.items() if path.anchor}
    typed, depth = set(names), 0
    while waiting:
        depth += 1
        ends = {video: "/".join(parts[-depth:]) for video, parts in waiting.items()}
        uses = Counter(ends.values())
        for video, end in ends.items():
            if (uses[end] == 1 and end not in typed) or depth >= len(waiting[video]):
                names[video] = end
                del waiting[video]
    return [names[video] for video in videos]


def folded(name: str) -> str:
    """The same for names that macOS or Windows takes to be the same."""
    return unicodedata.normalize("NFC", name).casefold()


def _source_of(video: str, home: Path, namesakes: set[Path]) -> Path:
    """The file at that path. Only where there is none does a given video of that name count."""
    typed = Path(video.replace("\\", "/"))
    if video.startswith(("~/", "~\\")):
        typed = typed.expanduser()
    places = [home / typed, typed]
    if len(namesakes) == 1:  # The row may leave out the suffix.
        places += [home / namesake.name for namesake in namesakes] + [*namesakes]
    if found := next(filter(Path.exists, places), None):
        return found.resolve()
    if len(namesakes) > 1:
        raise ValueError(f"several videos are called {video}; give its folder")
    return next(iter(namesakes), places[0].resolve())


def _check_limits(entry: Entry) -> None:
    for name, ((low, high), advice) in LIMITS.items():
        value = getattr(entry, name)
        if value is not None and not low <= value <= high:
            raise ValueError(f"{name} is {value:g}; expected {low:g} to {high:g}{advice}")
    if entry.at:
        check_at(*entry.at)
    if entry.distance:
        check_distance(*entry.distance)
