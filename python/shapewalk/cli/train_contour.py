"""`shapewalk train shape` and `shapewalk train skin`."""

from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import ModelOut, Quiet, Seed, make_room
from shapewalk.cli.progress import progress_bars
from shapewalk.errors import InputError
from shapewalk.workflows.job import DEFAULT_SEED

SAMPLES_DRAWN = 16


def shape(
    out: ModelOut,
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FOLDER...", help="Silhouettes, green-screen frames or labelled scenes."
        ),
    ] = None,
    mesh: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A shape model whose mesh to use, for another object."),
    ] = None,
    rendered: Annotated[
        int, typer.Option(metavar="N", help="Add this many rendered figures.", min=0, max=10**5)
    ] = 0,
    mocap: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="BVH walks, or a folder of them, to pose the figures."),
    ] = None,
    every: Annotated[int, typer.Option(metavar="N", help="Use every Nth picture.", min=1)] = 1,
    samples: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Also draw samples of the learned prior.")
    ] = None,
    seed: Seed = DEFAULT_SEED,
    quiet: Quiet = False,
) -> None:
    """Learn the shape prior of `fit`, starting from the reference mesh and a uniform prior.

    \b
    Examples:
      shapewalk train shape silhouettes/ --out shape.npz --samples prior.png
      shapewalk train shape --rendered 1000 --mocap walks/ --out shape.npz
    """
    from shapewalk.contour.posterior import sample_prior
    from shapewalk.contour.prior import ShapeModel
    from shapewalk.io.images import write_image
    from shapewalk.view.shapes import draw_shapes
    from shapewalk.workflows.train_shape import train_shape

    if samples and (samples.exists() or samples.suffix.lower() != ".png"):
        raise InputError(f"--samples is {samples}; expected the name of a new .png file.")
    make_room(out, "shape")
    with progress_bars(quiet) as watcher:
        model, count = train_shape(
            folders or (),
            mesh=ShapeModel.read(mesh).mesh if mesh else None,
            rendered=rendered,
            captures=mocap or (),
            every=every,
            seed=seed,
            watcher=watcher,
        )
    model.write(out)
    if samples:
        shapes = sample_prior(SAMPLES_DRAWN, model=model, rng=seed)
        write_image(samples, draw_shapes(model.mesh, shapes))
    if not quiet:
        print(f"Wrote {out}, from {count:,} shapes.")


def skin(
    pixels: Annotated[
        list[Path],
        typer.Argument(metavar="NPZ...", help="Arrays of BGR pixels called skin, hair and other."),
    ],
    out: ModelOut,
    seed: Seed = DEFAULT_SEED,
) -> None:
    """Learn the colours of skin and hair from labelled pixels.

    \b
    Example:
      shapewalk train skin pixels.npz --out skin.npz
    """
    from shapewalk.workflows.train_skin import train_skin

    if out.exists() and any(path.exists() and out.samefile(path) for path in pixels):
        raise InputError(f"{out} is one of the inputs; give --out another name.")
    make_room(out, "skin")
    train_skin(pixels, seed=seed).write(out)
    print(f"Wrote {out}.")
