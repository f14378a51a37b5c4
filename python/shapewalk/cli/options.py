"""The options that commands share. `--help` imports this, so it imports nothing heavy."""

import functools
import inspect
import math
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from shapewalk.cli.progress import progress_bars
from shapewalk.errors import InputError
from shapewalk.limits import BELT_SPEED_LIMITS, FOCAL_LIMITS_MM, HEIGHT_LIMITS_M
from shapewalk.workflows.job import (
    DEFAULT_SEED,
    MAX_DEFAULT_THREADS,
    Job,
    Outcome,
    check_at,
    check_distance,
)

MIN_RATE = 0.01
MAX_THREADS = 256


class Preset(StrEnum):
    default = "default"
    published = "published"


def _numbers_option(form: str, check: Callable[..., None], help: str) -> Any:
    """An option that gives a tuple of floats, typed as in `form`. `check` may raise ValueError."""

    def parse(text: str) -> tuple[float, ...]:
        try:
            numbers = tuple(map(float, text.strip("()[] ").split(",")))
        except ValueError:
            numbers = ()
        if len(numbers) != len(form.split(",")) or not all(map(math.isfinite, numbers)):
            raise typer.BadParameter(f"{text!r} is not {len(form.split(','))} numbers, {form}.")
        try:
            check(*numbers)
        except ValueError as error:
            raise typer.BadParameter(f"{error}.") from None
        return numbers

    return typer.Option(parser=parse, metavar=form, help=help)


def _check_box(x: float, y: float, width: float, height: float) -> None:
    if min(width, height) <= 0:
        raise ValueError("W and H must be above 0")


def box_option(help: str) -> Any:
    """For `box: Annotated[Any, box_option("...")] = None`, which gives four floats."""
    return _numbers_option("X,Y,W,H", _check_box, help)


def _quarter_turn(degrees: int) -> int:
    if degrees not in (0, 90, 180, 270):
        raise typer.BadParameter(f"{degrees} is not 90, 180 or 270.")
    return degrees


def _option(metavar: str, help: str, **settings: Any) -> Any:
    return typer.Option(metavar=metavar, help=help, callback=_finite, **settings)


def _finite(value: Any) -> Any:
    """NaN would pass a check of range."""
    if isinstance(value, float) and not math.isfinite(value):
        raise typer.BadParameter(f"{value} is not a finite number.")
    return value


Video = Annotated[
    Path, typer.Argument(metavar="VIDEO", help="A video file, or a folder of numbered frames.")
]
Out = Annotated[Path, _option("DIR", "The folder for the results.")]
Start = Annotated[float | None, _option("SECONDS", "Begin here, as a player counts.", min=0)]
End = Annotated[float | None, _option("SECONDS", "Stop here, as a player counts.", min=0)]
Region = Annotated[Any, box_option("Look only in this part of the picture, in pixels.")]
Fps = Annotated[
    float | None,
    _option("RATE", "Frames a second: needed for a folder; overrides timestamps.", min=MIN_RATE),
]
Slowmo = Annotated[
    float, _option("FACTOR", "How many times slower than life the video plays.", min=MIN_RATE)
]
Rotate = Annotated[
    int,
    typer.Option(
        metavar="90|180|270",
        callback=_quarter_turn,
        show_default=False,
        help="Turn the picture clockwise.",
    ),
]
Mirror = Annotated[
    bool, typer.Option("--mirror", help="Undo a front camera's mirror image, after any turn.")
]
Network = Annotated[Path | None, typer.Option(metavar="PATH", help="Weights from `train network`.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace results of another input or command.")
]
Threads = Annotated[
    int | None,
    _option(
        "N",
        f"By default one a core, up to {MAX_DEFAULT_THREADS}. Results do not depend on it.",
        min=1,
        max=MAX_THREADS,
    ),
]
Seed = Annotated[int, _option("N", "The same seed gives the same results.", min=0)]
DataOnly = Annotated[bool, typer.Option("--data-only", help="Skip the overlay and the report.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print nothing but errors.")]
Height = Annotated[
    float | None,
    _option(
        "METRES",
        "The person's standing height, which gives lengths in metres.",
        min=HEIGHT_LIMITS_M[0],
        max=HEIGHT_LIMITS_M[1],
    ),
]
At = Annotated[
    Any,
    _numbers_option("X,Y,SECONDS", check_at, "The subject is the person at this pixel and time."),
]
Focal = Annotated[
    float | None,
    _option(
        "MM", "The lens, as its 35 mm equivalent.", min=FOCAL_LIMITS_MM[0], max=FOCAL_LIMITS_MM[1]
    ),
]
Distance = Annotated[
    Any,
    _numbers_option(
        "X1,Y1,X2,Y2,METRES", check_distance, "Two marks on the floor, and how far apart they are."
    ),
]
BeltSpeed = Annotated[
    float | None,
    _option("M_PER_S", "A treadmill's speed.", min=BELT_SPEED_LIMITS[0], max=BELT_SPEED_LIMITS[1]),
]
ModelOut = Annotated[Path, typer.Option(metavar="FILE", help="The model to write, an .npz file.")]
PresetOption = Annotated[
    Preset, typer.Option(help="`published` is the paper's method, as the manual describes it.")
]


def _shared(
    *,
    out: Out,
    start: Start = None,
    end: End = None,
    region: Region = None,
    fps: Fps = None,
    slowmo: Slowmo = 1.0,
    rotate: Rotate = 0,
    mirror: Mirror = False,
    network: Network = None,
    threads: Threads = None,
    seed: Seed = DEFAULT_SEED,
    data_only: DataOnly = False,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Only its signature is used."""


def with_job(command: Callable[..., Outcome]) -> Callable[..., None]:
    """Give a command the shared options, which reach it as `job`, and report its outcome."""
    shared = inspect.signature(_shared).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "job"]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        choices = {name: value for name in shared if (value := given.pop(name)) is not None}
        quiet = choices.pop("quiet")
        with progress_bars(quiet) as watcher:
            outcome = command(job=Job(**choices, watcher=watcher), **given)
        report(outcome, quiet)

    parameters = [*own, *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def make_room(out: Path, kind: str = "") -> None:
    """Before the long work. Only an earlier model of this kind may be replaced."""
    from shapewalk.models import read_model

    if out.exists() and kind:
        try:
            read_model(out, kind)
        except InputError as error:
            raise InputError(
                f"{out} exists and is not a {kind} model that this version reads; "
                "move it, or give --out another name."
            ) from error
    out.parent.mkdir(parents=True, exist_ok=True)


def report(outcome: Outcome, quiet: bool = False) -> None:
    """Print the summary, and end with status 1 if the work did not finish."""
    if not quiet:
        print(outcome.summary)
    if outcome.problem:
        raise InputError(outcome.problem)
