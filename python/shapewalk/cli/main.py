"""The `shapewalk` command. Each command imports its work only when it runs."""

import io
import os
import signal
import sys
from typing import Annotated

import typer

import shapewalk
from shapewalk.cli import (
    batch,
    demo,
    detect,
    evaluate,
    export,
    fit,
    measure,
    review,
    study,
    track,
    train_contour,
    train_keypose,
    train_lifter,
    train_network,
)
from shapewalk.errors import InputError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
train = typer.Typer(no_args_is_help=True, help="Learn a model from your own data.")
app.add_typer(train, name="train")
for command in (
    demo.demo,
    track.track,
    measure.measure,
    review.review,
    fit.fit,
    detect.detect,
    export.export,
    batch.batch,
    study.study,
    evaluate.evaluate,
):
    app.command()(command)
for trainer in (
    train_contour.shape,
    train_contour.skin,
    train_keypose.templates,
    train_keypose.relevance,
    train_network.network,
    train_lifter.lifter,
    study.reference,
):
    train.command()(trainer)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"shapewalk {shapewalk.__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find walking people in ordinary video, and measure their outline, body parts and gait.

    \b
    Examples:
      shapewalk demo
      shapewalk track walk.mp4 --out results --height 1.75
      shapewalk export results --format trc --out walk.trc
    """


def main() -> None:
    """Exit with 0 when done, 1 for bad input, 2 for bad usage, 130 after Ctrl-C, 143 if ended."""
    # An exception unwinds the run as Ctrl-C does, where the default would leave its files behind.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # shapewalk runs its own threads. These libraries' pools would only spin beside them.
    for pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name may fit no encoding.
    try:
        app(prog_name="shapewalk")
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except MemoryError:
        sys.exit("There is not enough memory for this input; try a shorter or smaller part of it.")
