"""`shapewalk train network`."""

from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import ModelOut, Seed, make_room
from shapewalk.errors import InputError
from shapewalk.workflows.job import DEFAULT_SEED

Folders = list[Path] | None


def network(
    captures: Annotated[
        list[Path], typer.Argument(metavar="BVH...", help="Motion capture to pose figures with.")
    ],
    out: ModelOut,
    backgrounds: Annotated[
        list[Path], typer.Option(metavar="DIR", help="Photographs with nobody in them. Repeatable.")
    ],
    people: Annotated[
        Folders, typer.Option(metavar="DIR", help="Labelled photographs of people. Repeatable.")
    ] = None,
    scenes: Annotated[
        Folders,
        typer.Option(metavar="DIR", help="Labelled scenes to cut walkers from. Repeatable."),
    ] = None,
    body: Annotated[
        Path | None, typer.Option(metavar="DIR", help="MakeHuman's body: MPFB2's data folder.")
    ] = None,
    steps: Annotated[int, typer.Option(metavar="N", min=1, help="Of 24 examples each.")] = 36_000,
    start: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on from these weights.")
    ] = None,
    seed: Seed = DEFAULT_SEED,
) -> None:
    """Train the part network. It takes about two hours on two cores, and needs PyTorch.

    \b
    Example:
      shapewalk train network walks/*.bvh --backgrounds rooms --people coco --out network.npz
    """
    from shapewalk.workflows.train_network.material import Material

    try:
        from shapewalk.workflows.train_network.training import train_network
    except ModuleNotFoundError as error:
        raise InputError(f'This needs {error.name}: pip install ".[train-network]".') from error
    make_room(out, "network")
    material = Material.read(captures, backgrounds, people or (), scenes or (), body)
    for step, losses in train_network(material, out, steps=steps, seed=seed, start=start):
        print(f"Step {step}:", ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items()))
