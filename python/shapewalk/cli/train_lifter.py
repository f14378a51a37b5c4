"""`shapewalk train lifter`."""

from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import ModelOut, Seed, make_room
from shapewalk.errors import InputError
from shapewalk.workflows.job import DEFAULT_SEED

STEPS_PER_EXAMPLE, MAX_EXAMPLES = 0.3, 40_000


def lifter(
    captures: Annotated[
        list[Path], typer.Argument(metavar="BVH...", help="Walks, runs and other actions.")
    ],
    out: ModelOut,
    steps: Annotated[int, typer.Option(metavar="N", min=1, help="Of 24 examples each.")] = 5_500,
    start: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on from these weights.")
    ] = None,
    seed: Seed = DEFAULT_SEED,
) -> None:
    """Train the network that reads depth and contact from joints. It needs PyTorch.

    \b
    Example:
      shapewalk train lifter walks/*.bvh runs/*.bvh --out lifter.npz
    """
    import numpy as np

    from shapewalk.io.mocap import read_motion
    from shapewalk.workflows.train_lifter.examples import examples

    try:
        from shapewalk.workflows.train_lifter.training import train_lifter
    except ModuleNotFoundError as error:
        raise InputError(f'This needs {error.name}: pip install ".[train-network]".') from error
    make_room(out, "lifter")
    rng, count = np.random.default_rng(seed), min(round(steps / STEPS_PER_EXAMPLE), MAX_EXAMPLES)
    material = examples([read_motion(path) for path in captures], count, rng)
    for step, losses in train_lifter(*material, out, steps=steps, rng=rng, start=start):
        print(f"Step {step}:", ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items()))
