"""The one way from tracks to gait, for `track`, `measure`, `review` and `load`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, Self

from shapewalk.errors import InputError
from shapewalk.gait import Gait
from shapewalk.measuring.applying import Corrected, corrected
from shapewalk.measuring.corrections import OVERRULES, Correction, CorrectionError, SetLanding
from shapewalk.measuring.sides import FittedBodies
from shapewalk.measuring.subject import person_at, subject_of
from shapewalk.tracks import Track

NOBODY, WHO = "nobody walks", "it is not clear who the subject is"
WHOSE_SCALE = (
    "It is not clear whose {} was given, so it was not used: pick the subject with --at or "
    "--person, or in shapewalk review."
)


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What the user says about the subject and the scene, by its names in `run.json`'s options."""

    height: float | None = None
    person: Sequence[int] = ()
    at: tuple[float, float, float] | None = None  # Its seconds are as a player counts them.
    focal: float | None = None
    distance: tuple[float, float, float, float, float] | None = None
    belt_speed: float | None = None
    slowmo: float = 1.0

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        given = {f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        values: dict[str, Any] = {k: tuple(v) if type(v) is list else v for k, v in given.items()}
        return cls(**values)

    def check_within(self, size: tuple[int, int]) -> None:
        """Refuse a point or a mark that lies outside a picture of this width and height."""
        marks = [self.distance[:2], self.distance[2:4]] if self.distance else []
        for option, points in (("--at", [self.at[:2]] if self.at else []), ("--distance", marks)):
            for x, y in points:
                if x > size[0] or y > size[1]:
                    raise InputError(
                        f"The pixel {x:g}, {y:g} of {option} is outside the picture, which is "
                        f"{size[0]} × {size[1]}."
                    )

    def gait(self, track: Track, *, height: float | None, is_subject: bool) -> Gait:
        """The lens and the floor are everyone's, and the belt only the subject's."""
        belt_speed = self.belt_speed if is_subject else None
        return track.gait(height, focal=self.focal, distance=self.distance, belt_speed=belt_speed)


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    """The corrected tracks and the gait of each, both by number."""

    tracks: Mapping[int, Track]
    gaits: Mapping[int, Gait]
    subject: int | None
    heights: Mapping[int, float]
    notes: Sequence[str]
    corrections: Sequence[Correction]
    corrections_of: Mapping[int, Sequence[Correction]]

    @property
    def verdict(self) -> tuple[str, Sequence[str]]:
        """The clip's quality and its causes, which are the subject's."""
        if self.subject is None:
            return ("check", [WHO]) if self.gaits else ("unusable", [NOBODY])
        return self.gaits[self.subject].quality, self.gaits[self.subject].causes

    def drawn_tracks(self) -> list[Track]:
        """The tracks, with bodies whose left and right are those of the tables."""
        return [
            replace(track, bodies=FittedBodies(track.bodies, self.gaits[number].motion))
            for number, track in self.tracks.items()
        ]

    def record(self) -> dict[str, Any]:
        """Its part of `run.json`."""
        quality, causes = self.verdict
        return {
            "subject": self.subject,
            "quality": quality,
            "causes": list(causes),
            "heights": {str(number): height for number, height in self.heights.items()},
            "notes": list(self.notes),
            "corrections": list(map(str, self.corrections)),
        }


def with_corrections(
    found: Sequence[Track], setup: Setup, corrections: Sequence[Correction]
) -> tuple[Corrected, Setup]:
    """The corrected tracks, and the setup with any floor marks that the corrections give."""
    picked = None
    if setup.at and found:
        picked = person_at(found, setup.at[0], setup.at[1], setup.at[2] / setup.slowmo)
    result = corrected(found, corrections, picked, setup.focal)
    return result, replace(setup, distance=result.distance or setup.distance)


def measure(
    found: Sequence[Track], setup: Setup, corrections: Sequence[Correction] = ()
) -> Measurement:
    """Correct the tracks, decide who the subject is, and measure everyone.

    The height is the subject's. Where nobody was picked, it is that of all whom `person` names.
    """
    overruled = {OVERRULES[type(each)] for each in corrections if type(each) in OVERRULES}
    notes = [
        f"A correction overrules --{name}." for name in sorted(overruled) if getattr(setup, name)
    ]
    result, setup = with_corrections(found, setup, corrections)

    @cache
    def gait_of(track: Track, height: float | None = None, is_subject: bool = False) -> Gait:
        try:
            return setup.gait(track, height=height, is_subject=is_subject)
        except InputError:
            _blame_a_landing(track, setup, result.landing_entries[track.number])
            raise

    tracks = {track.number: track for track in result.tracks}
    subject = subject_of(result.tracks, result.picked, lambda track: bool(gait_of(track).steps))
    owners = [*tracks] if setup.person and result.picked is None else [subject]
    heights = {n: setup.height for n in owners if n is not None and setup.height is not None}
    gaits = {
        n: gait_of(track, heights.get(n), n == subject) if n in owners else gait_of(track)
        for n, track in tracks.items()
    }
    unused = {"height": setup.height and not heights, "belt speed": setup.belt_speed}
    names = " and ".join(name for name, is_unused in unused.items() if is_unused)
    if names and tracks and subject is None:
        notes.append(WHOSE_SCALE.format(names))
    return Measurement(
        tracks=tracks,
        gaits=gaits,
        subject=subject,
        heights=heights,
        notes=notes,
        corrections=corrections,
        corrections_of={n: [corrections[e - 1] for e in result.entries[n]] for n in tracks},
    )


def _blame_a_landing(track: Track, setup: Setup, entries: Sequence[int]) -> None:
    """Raise the error of the first landing edit that the track can't be measured with, if any."""
    for count in range(len(entries) + 1):
        try:
            edited = replace(track, landing_edits=track.landing_edits[:count])
            setup.gait(edited, height=None, is_subject=False)
        except InputError as error:
            if count:
                raise CorrectionError(entries[count - 1], SetLanding.do, error) from None
            return
