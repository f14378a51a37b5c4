"""Runs a stage on an input and fills a results folder."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shapewalk.errors import CutShortError
from shapewalk.io.contours import CONTOURS, ContourWriter, read_contours
from shapewalk.io.folder import OutputFolder
from shapewalk.io.images import is_image, write_image
from shapewalk.io.poses import ARRAYS, KEY_POSES, write_poses
from shapewalk.io.record import damage_notes, fingerprint
from shapewalk.io.video import Clip, open_video
from shapewalk.results import Body, KeyPose
from shapewalk.scene.frames import Frame
from shapewalk.scene.threads import ahead
from shapewalk.view.overlay import overlay_frames
from shapewalk.workflows.job import SIDEWAYS_ADVICE, Job, Outcome, counted

OVERLAY_PIXELS = 1280 * 720  # Larger frames would only be slower to write and to play.


def fit_into(
    source: Path,
    job: Job,
    stage: Callable[[Clip], Iterable[Body]],
    options: Mapping[str, Any] | None = None,
) -> Outcome:
    """Write the bodies that `stage` finds in a video, or in an image as a clip of one frame.

    `options` are the stage's own, for `run.json`. Any that is a `Path` is safe from overwriting.
    """
    with started("fit", source, job, [CONTOURS], options, needs_time=False) as run:
        with run.contours() as contours:
            contours.write(run.until_broken(stage))
            contours.finish(run.staging / CONTOURS)
        run.draw_overlay()
        found = f"Fitted {counted(len(contours), 'outline')}" if contours else "Found nobody"
        return run.finish(
            f"{found} in {counted(len(run.clip), 'frame')}.",
            *([] if contours else [SIDEWAYS_ADVICE]),
        )


def detect_into(
    source: Path,
    job: Job,
    stage: Callable[[Clip], Iterable[KeyPose]],
    options: Mapping[str, Any] | None = None,
) -> Outcome:
    """Write the key poses that `stage` finds in a video. `options` are as for `fit_into`."""
    with started("detect", source, job, [KEY_POSES, ARRAYS], options) as run:
        poses = sorted(run.until_broken(stage), key=lambda pose: pose.time)
        write_poses(run.staging, poses)
        run.draw_overlay(poses)
        return run.finish(
            f"Found {counted(len(poses), 'key pose')} in {counted(len(run.clip), 'frame')}.",
            *([] if poses else [SIDEWAYS_ADVICE]),
        )


@dataclass(eq=False)
class Run:
    """A run under way: its clip, and the folder that its files are staged for."""

    job: Job
    clip: Clip
    output: OutputFolder
    overlay: str
    record: dict[str, Any]
    activity: str = "Reading"

    @property
    def staging(self) -> Path:
        return self.output.staging

    def until_broken[Found](self, stage: Callable[[Clip], Iterable[Found]]) -> Iterator[Found]:
        """All that a stage finds, also in a video that is cut short."""
        try:
            yield from stage(self.clip)
        except CutShortError as error:
            yield from error.results if isinstance(error.results, Iterable) else ()

    @contextmanager
    def contours(self) -> Iterator[ContourWriter]:
        with tempfile.TemporaryFile(dir=self.staging) as unordered:
            yield ContourWriter(unordered, timed=self.clip.timed)

    def draw_overlay(
        self,
        key_poses: Sequence[KeyPose] = (),
        through: Callable[[Iterable[Frame]], Iterable[Frame]] = iter,
        *,
        anonymise: bool = False,
        subject: int | None = None,
        renaming: Callable[[Body], Body] = lambda body: body,
    ) -> None:
        """Draw the staged contours and these key poses, in a last pass that `through` may share."""
        if self.job.data_only:
            return
        self.activity = "Drawing"
        contours, path = self.staging / CONTOURS, self.staging / self.overlay
        bodies = map(renaming, read_contours(contours) if contours.exists() else ())
        frames = through(self.clip.read(max_pixels=OVERLAY_PIXELS))
        drawn = overlay_frames(frames, bodies, key_poses, anonymise=anonymise, subject=subject)
        if is_image(path):
            for _, image in drawn:
                write_image(path, image)
        else:
            from shapewalk.io.encoding import write_video  # PyAV is slow to load.

            drawn = ahead(drawn, self.job.threads > 1)
            played = ((time * self.clip.slowmo, image) for time, image in drawn)
            write_video(path, played, fps=self.clip.fps / self.clip.slowmo)

    def described(self) -> dict[str, Any]:
        """The run as `run.json` will record it."""
        broken = self.clip.broken
        ending = {"problem": str(broken), "broke_at": broken.time} if broken else {}
        damage = {"damaged_at": sorted(self.clip.damaged_at)} if self.clip.damaged_at else {}
        return {**self.record, "finished": not broken, **ending, **damage}

    def finish(self, *summary: str) -> Outcome:
        """Move the files into the folder, and say what was found and where it is."""
        record = self.described()
        names = self.output.commit(record)
        lines = [*summary, *damage_notes(record), f"Wrote to {self.job.out}: {', '.join(names)}"]
        lines += [f"Kept a file of yours as {p}" for p in self.output.set_aside]
        problem = f"{self.clip.broken} The results stop there, and are marked unfinished."
        return Outcome("\n".join(lines), problem if self.clip.broken else None)


@contextmanager
def started(
    command: str,
    source: Path,
    job: Job,
    names: Collection[str],
    options: Mapping[str, Any] | None,
    *,
    needs_time: bool = True,
) -> Iterator[Run]:
    """Open the input and claim the folder for these files, before any long work."""
    clip = open_video(
        source,
        fps=job.fps,
        start=job.start,
        end=job.end,
        region=job.region,
        slowmo=job.slowmo,
        rotate=job.rotate,
        mirror=job.mirror,
        threads=job.threads,
        needs_time=needs_time,
    )
    options = {**job.choices(), **(options or {})}
    overlay = "overlay.png" if is_image(source) else "overlay.mp4"
    inputs = [*clip.footage.files, *(v for v in options.values() if isinstance(v, Path))]
    about = {
        "name": Path(source).absolute().name,
        "width": clip.size[0],
        "height": clip.size[1],
        "frames": clip.footage.count,
        "fps": round(clip.fps, 6) if clip.timed else None,
        "sha256": fingerprint(clip.footage.files),
    }
    record = {"command": command, "options": options, "input": about}
    names = names if job.data_only else [*names, overlay]
    with OutputFolder(
        job.out, names, inputs, command=command, source=about, overwrite=job.overwrite
    ) as output:
        run = Run(job, clip, output, overlay, record)
        if watcher := job.watcher:
            clip.watcher = lambda frames, total: watcher(frames, total, run.activity)
        yield run
