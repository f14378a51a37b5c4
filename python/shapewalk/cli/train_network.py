"""`shapewalk train network`."""

from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import ModelOut, Seed, make_room
from shapewalk.errors import InputError
from shapewalk.workflows.job import DEFAULT_SEED


def network(
    captures: Annotated[
        list[Path], typer.Argument(metavar="BVH...", help="Motion capture to pose figures with.")
    ],
    scenes: Annotated[
        Path, typer.Option(metavar="DIR", help="Labelled scenes, for backgrounds and more figures.")
    ],
    out: ModelOut,
    steps: Annotated[int, typer.Option(metavar="N", min=1, help="Of 24 examples each.")] = 36_000,
    start: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on from these weights.")
    ] = None,
    seed: Seed = DEFAULT_SEED,
) -> None:
    """Train the part network. It takes about an hour on one core, and needs PyTorch.

    \b
    Example:
      shapewalk train network walks/*.bvh --scenes scenes --out network.npz
    """
    from shapewalk.io.mocap import read_motion
    from shapewalk.workflows.scenes import read_scenes

    try:
        from shapewalk.workflows.train_network.training import train_network
    except ModuleNotFoundError as error:
        raise InputError(f'This needs {error.name}: pip install ".[train-network]".') from error
    make_room(out)
    motions = [read_motion(path) for path in captures]
    training = train_network(read_scenes(scenes), motions, out, steps=steps, seed=seed, start=start)
    for step, losses in training:
        print(f"Step {step}:", ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items()))
