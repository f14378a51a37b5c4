"""What a user can correct. Each is an entry of `corrections.json`, and says itself in words."""

from dataclasses import dataclass
from typing import ClassVar

from shapewalk.errors import InputError

CORRECTIONS = "corrections.json"  # The user's own: no record lists it, and no run removes it.


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """Part of a track, in the tables' seconds. An end that is not given is the track's own."""

    track: int
    start: float | None = None
    end: float | None = None

    def __post_init__(self) -> None:
        if self.start is not None and self.end is not None and self.start > self.end:
            raise ValueError(f"start, {self.start} s, is after end, {self.end} s")

    @property
    def span(self) -> str:
        ends = (("from", self.start), ("to" if self.start is not None else "up to", self.end))
        words = [f"{word} {time} s" for word, time in ends if time is not None]
        return " ".join(words) or "throughout"


class SwapSides(Stretch):
    do: ClassVar[str] = "swap_sides"

    def __str__(self) -> str:
        return f"Exchanged left and right of track {self.track} {self.span}"


class ConfirmSides(Stretch):
    """Left and right are as the tables have them, so they no longer count as a guess."""

    do: ClassVar[str] = "confirm_sides"

    def __str__(self) -> str:
        return f"Confirmed left and right of track {self.track} {self.span}"


class Drop(Stretch):
    do: ClassVar[str] = "drop"

    def __str__(self) -> str:
        return f"Dropped track {self.track} {self.span}"


@dataclass(frozen=True, kw_only=True)
class SetLanding:
    """Without `near` this adds a landing, and without `heel_strike` it removes one."""

    do: ClassVar[str] = "set_landing"
    track: int
    side: str
    near: float | None = None
    heel_strike: float | None = None
    toe_off: float | None = None

    def __post_init__(self) -> None:
        if self.heel_strike is None and self.toe_off is not None:
            raise ValueError("toe_off needs heel_strike too, since without it a landing is removed")
        if self.heel_strike is None and self.near is None:
            raise ValueError("it needs near, heel_strike or both")
        if self.toe_off is not None and self.toe_off <= (self.heel_strike or 0):
            raise ValueError("toe_off must come after heel_strike")

    def __str__(self) -> str:
        landing = f"{self.side} landing of track {self.track}"
        if self.heel_strike is None:
            return f"Removed the {landing} near {self.near} s"
        off = "" if self.toe_off is None else f", with toe off at {self.toe_off} s"
        if self.near is None:
            return f"Added a {landing} at {self.heel_strike} s{off}"
        return f"Moved the {landing} near {self.near} s to {self.heel_strike} s{off}"


@dataclass(frozen=True, kw_only=True)
class Join:
    """These tracks are one person, who keeps the number listed first."""

    do: ClassVar[str] = "join"
    tracks: tuple[int, ...]

    def __post_init__(self) -> None:
        if not 2 <= len(self.tracks) == len({*self.tracks}):
            raise ValueError("tracks must be two or more different numbers")

    def __str__(self) -> str:
        first, *others = map(str, self.tracks)
        return f"Joined track {' and '.join(others)} to track {first}"


@dataclass(frozen=True, kw_only=True)
class SetSubject:
    """As `--at`, and in its place."""

    do: ClassVar[str] = "set_subject"
    track: int

    def __str__(self) -> str:
        return f"Picked track {self.track} as the subject"


@dataclass(frozen=True, kw_only=True)
class SetDistance:
    """As `--distance`, and in its place."""

    do: ClassVar[str] = "set_distance"
    marks: tuple[float, float, float, float]
    metres: float

    def __post_init__(self) -> None:
        if self.marks[:2] == self.marks[2:]:
            raise ValueError("the two marks are at the same pixel")

    def __str__(self) -> str:
        marks = "({:g}, {:g}) to ({:g}, {:g})".format(*self.marks)
        return f"Marked {self.metres:g} m on the floor, from {marks}"


Correction = SwapSides | ConfirmSides | Drop | SetLanding | Join | SetSubject | SetDistance


OVERRULES: dict[type, str] = {
    SetSubject: "at",
    SetDistance: "distance",
}  # Options, by their names in `Setup`


class CorrectionError(InputError):
    """An entry that is wrong in itself, or does not fit the tracks. Entries count from 1."""

    def __init__(self, entry: int, do: str | None, why: object) -> None:
        kind = f" ({do})" if do else ""
        super().__init__(f"{CORRECTIONS}, entry {entry}{kind}: {str(why).rstrip('.')}.")


def tracks_named(correction: Correction) -> tuple[int, ...]:
    """The numbers of the tracks that a correction is about."""
    if isinstance(correction, Join):
        return correction.tracks
    return () if isinstance(correction, SetDistance) else (correction.track,)
