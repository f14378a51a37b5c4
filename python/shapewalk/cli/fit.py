"""`shapewalk fit`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shapewalk.cli.options import Preset, PresetOption, box_option, with_job
from shapewalk.errors import InputError
from shapewalk.workflows.job import Job, Outcome

if TYPE_CHECKING:
    from shapewalk.io.video import Clip
    from shapewalk.results import Body


def _path(help: str) -> Any:
    return typer.Option(metavar="PATH", help=help)


@with_job
def fit(
    source: Annotated[
        Path,
        typer.Argument(metavar="INPUT", help="An image, a fixed camera's video, or its frames."),
    ],
    job: Job,
    box: Annotated[Any, box_option("Roughly around the person in an image, in pixels.")] = None,
    mask: Annotated[
        Path | None, _path("The person's pixels; for a video, a folder with a mask a frame.")
    ] = None,
    background: Annotated[Path | None, _path("A picture of the empty scene.")] = None,
    preset: PresetOption = Preset.default,
    particles: Annotated[
        int | None,
        typer.Option(metavar="N", help="For the published preset, which has 10,000.", min=1),
    ] = None,
    model: Annotated[Path | None, _path("A model from `train shape`.")] = None,
    skin_model: Annotated[
        Path | None, _path("From `train skin`, for the published preset.")
    ] = None,
) -> Outcome:
    """Fit an outline, body parts and joints to the people in each frame on its own.

    \b
    Examples:
      shapewalk fit hall.mp4 --out results
      shapewalk fit photo.jpg --box 150,40,140,300 --out results
      shapewalk fit photo.jpg --mask person.png --preset published --out results
    """
    from shapewalk.api import fitting
    from shapewalk.io.images import is_image
    from shapewalk.workflows.run import fit_into

    options: dict[str, Any] = {
        "background": background,
        "preset": preset.value,
        "particles": particles,
        "model": model,
        "skin_model": skin_model,
        "network": job.network,
    }

    def stage(clip: Clip) -> Iterable[Body]:
        if is_image(source):
            if job.region:
                raise InputError(f"--region is for a video, and {source} is an image; use --box.")
            return [fitting.fit(source, box=box, mask=mask, rng=job.seed, **options)]
        if box:
            raise InputError(f"--box is for an image, and {source} is a video; use --region.")
        return fitting.fit_frames(clip, masks=mask, rng=job.seed, threads=job.threads, **options)

    return fit_into(source, job, stage, {"box": box, "mask": mask, **options})
