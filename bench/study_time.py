"""Times `shapewalk study` on many clips: python bench/study_time.py [--clips 100 1000]

The tutorial's clips are rendered and tracked once, and their results copied to four a subject.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

from shapewalk.io.folder import OutputFolder
from shapewalk.workflows.batch.table import DONE, TABLE, BatchClip, write_table
from shapewalk.workflows.demo_study import HEIGHTS_M, TAKES, render_study
from shapewalk.workflows.job import Job
from shapewalk.workflows.track_run import track_into


def tracked(folder: Path) -> list[Path]:
    render_study(Job(out=folder))
    jobs = [Job(out=(folder / take.video).with_suffix(""), data_only=True) for take in TAKES]
    for take, job in zip(TAKES, jobs, strict=True):
        track_into(folder / take.video, job, height=HEIGHTS_M[take.subject])
    return [job.out for job in jobs]


def copy_into_batch(results: list[Path], batch: Path, count: int) -> None:
    with OutputFolder(batch, [TABLE], command="batch") as output:
        clips = [
            BatchClip(
                video=f"{number}.mp4",
                subject=f"S{number // 4}",
                labels={"visit": "after" if number % 4 > 1 else "before"},
                folder=shutil.copytree(source, batch / str(number)).name,
                status=DONE,
            )
            for number, source in zip(range(count), cycle(results))
        ]
        output.commit({"command": "batch", **write_table(output.staging / TABLE, batch, clips)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, nargs="+", default=[100, 1000])
    counts = parser.parse_args().clips
    with tempfile.TemporaryDirectory() as scratch:
        results = tracked(Path(scratch, "clips"))
        print("| Clips | Seconds | Page, MB |\n| --- | --- | --- |")
        for count in counts:
            copy_into_batch(results, batch := Path(scratch, str(count)), count)
            start = time.perf_counter()
            subprocess.run(["shapewalk", "study", batch, "--by", "visit", "--quiet"], check=True)
            seconds, size = time.perf_counter() - start, (batch / "study.html").stat().st_size
            print(f"| {count:,} | {seconds:.1f} | {size / 1e6:.1f} |")


if __name__ == "__main__":
    main()
