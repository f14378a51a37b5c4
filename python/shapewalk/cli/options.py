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
from shapewalk.workflows.job import DEFAULT_SEED, HEIGHT_LIMITS_M, MAX_DEFAULT_THREADS, Job, Outcome

MIN_RATE = 0.01


MAX_THREADS = 256


class Preset(StrEnum):
    default = "default"
    published = "published"


def parse_box(text: str) -> tuple[float, float, float, float]:
    """`X,Y,W,H` as typed on the command line."""
    try:
        x, y, width, height = box = [float(number) for number in text.strip("()[] ").split(",")]
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not four numbers, X,Y,W,H.") from None
    if not all(map(math.isfinite, box)) or min(width, height) <= 0:
        raise typer.BadParameter(f"{text!r} needs finite numbers, and W and H above 0.")
    return x, y, width, height


def box_option(help: str) -> Any:
    """For `box: Annotated[Any, box_option("...")] = None`, which gives four floats."""
    return typer.Option(parser=parse_box, metavar="X,Y,W,H", help=help)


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
ModelOut = Annotated[Path, typer.Option(metavar="FILE", help="The model to write, an .npz file.")]
PresetOption = Annotated[Preset, typer.Option(help="`published` follows the paper to the letter.")]


def _shared(
    *,
    out: Out,
    start: Start = None,
    end: End = None,
    region: Region = None,
    fps: Fps = None,
    slowmo: Slowmo = 1.0,
    threads: Threads = None,
    seed: Seed = DEFAULT_SEED,
    data_only: DataOnly = False,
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


def make_room(out: Path) -> None:
    """Before the long work. Only an earlier model may be replaced, never a mistyped input."""
    if out.is_dir() or (out.exists() and out.suffix != ".npz"):
        raise InputError(f"{out} exists and is not a model; give --out a file name ending in .npz.")
    out.parent.mkdir(parents=True, exist_ok=True)


def report(outcome: Outcome, quiet: bool = False) -> None:
    """Print the summary, and end with status 1 if the work did not finish."""
    if not quiet:
        print(outcome.summary)
    if outcome.problem:
        raise InputError(outcome.problem)
