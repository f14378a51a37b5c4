"""`shapewalk train templates` and `shapewalk train relevance`."""

from pathlib import Path
from typing import Annotated

import typer

from shapewalk.cli.options import ModelOut, Quiet, Seed, make_room
from shapewalk.cli.progress import progress_bars
from shapewalk.workflows.job import DEFAULT_SEED

BUILDS_PER_KEY_FRAME = 8


def templates(
    captures: Annotated[
        list[Path],
        typer.Argument(metavar="BVH...", help="Motion capture files, or folders of them."),
    ],
    out: ModelOut,
    key_frame: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="For another action than walking: each file's key frame."),
    ] = None,
    poses: Annotated[
        int | None,
        typer.Option(metavar="N", help="Key poses, each in its own build: 72, or 8 a key frame."),
    ] = None,
    silhouettes: Annotated[int, typer.Option(metavar="N", help="In each template.")] = 5,
    gap: Annotated[float, typer.Option(metavar="SECONDS", help="Between silhouettes.")] = 0.08,
    views: Annotated[
        str, typer.Option(metavar="DEGREES,...", help="Headings: 0 is to the right, 90 away.")
    ] = "0,45,135,180,225,315",
    camera_height: Annotated[float, typer.Option(metavar="METRES", help="Above the floor.")] = 1.2,
    seed: Seed = DEFAULT_SEED,
) -> None:
    """Render templates for `detect` from motion capture.

    \b
    Examples:
      shapewalk train templates walks/ --camera-height 3 --out raised.npz
      shapewalk train templates kick.bvh --key-frame 412 --out kick.npz
    """
    from shapewalk.keypose.rendering import BankOptions
    from shapewalk.workflows.train_templates import train_templates

    try:
        headings = tuple(float(view) for view in views.replace(",", " ").split())
    except ValueError:
        raise typer.BadParameter(f"{views!r} is not a list of degrees.") from None
    usual = BUILDS_PER_KEY_FRAME * len(key_frame) if key_frame else BankOptions.poses
    options = BankOptions(
        poses=usual if poses is None else poses,
        silhouettes=silhouettes,
        gap_s=gap,
        views=headings,
        camera_height_m=camera_height,
        seed=seed,
    )
    make_room(out, "templates")
    bank = train_templates(captures, options, key_frames=key_frame or ())
    bank.save(out)
    print(f"Wrote {len(bank)} templates to {out}.")


def relevance(
    out: ModelOut,
    scenes: Annotated[
        list[Path] | None, typer.Argument(metavar="SCENES...", help="Folders of labelled scenes.")
    ] = None,
    rendered: Annotated[
        int, typer.Option(metavar="N", help="Add this many rendered strides.", min=0, max=10**5)
    ] = 0,
    mocap: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="BVH walks, or a folder of them, for those strides."),
    ] = None,
    backgrounds: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="Photographs of nobody, to put behind them."),
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A bank from `train templates`.")
    ] = None,
    seed: Seed = DEFAULT_SEED,
    quiet: Quiet = False,
) -> None:
    """Learn which patches of a template tell right matches from wrong ones.

    \b
    Examples:
      shapewalk train relevance scenes/ --out relevance.npz
      shapewalk train relevance --rendered 400 --mocap walks/ --backgrounds photos/ --out r.npz
    """
    from shapewalk.keypose.relevance import Relevance
    from shapewalk.workflows.scenes import read_scenes
    from shapewalk.workflows.train_relevance import relevance_examples

    make_room(out, "relevance")
    with progress_bars(quiet) as watcher:
        examples = relevance_examples(
            read_scenes(*scenes or ()),
            templates,
            watcher,
            rendered=rendered,
            captures=mocap or (),
            backgrounds=backgrounds or (),
            seed=seed,
        )
    Relevance.learn(examples).save(out)
    right = sum(example.right for example in examples)
    if not quiet:
        print(f"Wrote {out}, from {right:,} right and {len(examples) - right:,} wrong matches.")
