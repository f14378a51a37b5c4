"""What a user may choose about a fit, and the two presets."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from shapewalk import _core
from shapewalk.contour.own_cues import CompiledCue, Cue
from shapewalk.contour.prior import ShapeModel
from shapewalk.contour.walker_mesh import is_walker
from shapewalk.errors import InputError
from shapewalk.scene.colour import SkinModel

PAPER_CUES = ("edges", "foreground", "skin", "appearance")
IMAGE_CUES = (*PAPER_CUES, "network")
MAX_MOVES = 1000


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    """The default preset. docs/contours.md explains each option."""

    image_cues: Collection[str] = ("foreground", "network")
    cues: Sequence[Cue] = ()
    particles: int = 500
    resample_below: float = 0.5  # A share of the particles, in effective sample size
    moves: int = 2  # Rounds of Metropolis moves after the sweep
    refine: bool = True  # Parts and joints from the network and the edges, not from the mean mesh
    record_steps: bool = False
    model: ShapeModel | None = None
    skin_model: SkinModel | None = None

    def __post_init__(self) -> None:
        if isinstance(self.image_cues, str) or not {*self.image_cues} <= {*IMAGE_CUES}:
            raise InputError(f"image_cues is {self.image_cues!r}; expected some of {IMAGE_CUES}")
        for name, low, high in (
            ("particles", 1, _core.contour.MAX_PARTICLES),
            ("moves", 0, MAX_MOVES),
        ):
            value = getattr(self, name)
            if not hasattr(value, "__index__") or not low <= value <= high:
                raise InputError(f"{name} is {value!r}; expected an integer from {low} to {high:,}")
        if not isinstance(self.cues, Sequence) or not all(
            callable(cue) or isinstance(cue, CompiledCue) for cue in self.cues
        ):
            raise TypeError(f"cues is {self.cues!r}; expected a list of functions or compiled cues")
        if self.refine and not self.uses_network:
            raise InputError('refine needs the cue "network" among image_cues')

    @property
    def uses_network(self) -> bool:
        return "network" in self.image_cues


PRESETS = {
    "default": FitOptions(),
    # Above 1, it resamples after every step.
    "published": FitOptions(
        image_cues=PAPER_CUES, particles=10_000, resample_below=2, moves=0, refine=False
    ),
}


def fit_options(preset: str = "default", **choices: Any) -> FitOptions:
    """A preset with some options changed. Models may be given as paths."""
    if preset not in PRESETS:
        raise InputError(f"preset is {preset!r}; expected one of {', '.join(PRESETS)}")
    known = [option.name for option in fields(FitOptions)]
    if unknown := {*choices} - {*known}:
        raise TypeError(f"{min(unknown)} is not an option; expected one of {', '.join(known)}")
    choices = {name: value for name, value in choices.items() if value is not None}
    for name, kind in ("model", ShapeModel), ("skin_model", SkinModel):
        if isinstance(choices.get(name), str | os.PathLike):
            choices[name] = kind.read(choices[name])
        elif name in choices and not isinstance(choices[name], kind):
            raise TypeError(f"{name} is {choices[name]!r}; expected a path or a {kind.__name__}")
    base = PRESETS[preset]
    if "model" in choices and not is_walker(choices["model"].mesh):  # The network knows people.
        base = replace(PRESETS["published"], moves=base.moves, image_cues=("edges", "foreground"))
    options = replace(base, **{"refine": False, **choices})
    if options.skin_model and "skin" not in options.image_cues:
        raise InputError('skin_model needs the cue "skin", which the published preset has')
    # These act through the sweep, so they would do nothing to a refined outline.
    swept = options.cues or options.model or {*options.image_cues} != {*base.image_cues}
    return options if swept else replace(base, **choices)
