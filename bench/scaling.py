"""How each command's time and memory grow with size, people, length, threads and workers.

    python bench/scaling.py walk.mp4 [--tables threads live] [--minutes 0.3]

The clips are made from the video given, which should show one walker to a fixed camera: it is
rescaled, tiled, and looped at 30 frames/s. Times are of whole commands, start-up included.
Needs Linux or macOS.
"""

import argparse
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

FPS = 30
VGA, HD, FULL_HD = (640, 480), (1280, 720), (1920, 1080)
SIZES = ((160, 120), VGA, HD, FULL_HD, (3840, 2160))
COMMANDS = ("fit", "detect", "track")
SHAPEWALK = (sys.executable, "-c", "from shapewalk.cli.main import main; main()")


def make_clip(source, path, size, seconds, people):
    """A tile for each person, out of step with the others. No seconds gives a still."""
    import cv2
    import numpy as np

    from shapewalk.io.encoding import write_video
    from shapewalk.io.video import open_video

    clip, side = open_video(source), math.ceil(math.sqrt(people))
    width, height = size[0] // side, size[1] // side
    scale = min(width / clip.size[0], height / clip.size[1])
    frames = [frame.image for frame in clip.read(max_pixels=FULL_HD[0] * FULL_HD[1])]
    tile = round(clip.size[0] * scale), round(clip.size[1] * scale)

    def picture(number):
        image = np.full((size[1], size[0], 3), 128, np.uint8)
        for person in range(people):
            x, y = person % side * width, person // side * height
            frame = frames[(number + 7 * person) % len(frames)]
            image[y : y + tile[1], x : x + tile[0]] = cv2.resize(
                frame, tile, interpolation=cv2.INTER_AREA
            )
        return image

    if seconds:
        pictures = ((number / FPS, picture(number)) for number in range(round(seconds * FPS)))
        write_video(path, pictures, fps=FPS, crf=20, preset="veryfast")
    else:
        cv2.imwrite(str(path), picture(len(frames) // 2))


def live_row(video, seconds):
    """The video's frames come round again and again, ready decoded and at a camera's pace."""
    os.environ |= dict.fromkeys(("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    import numpy as np

    import shapewalk as sw
    from shapewalk.io.video import open_video

    tracker = sw.LiveTracker(fps=FPS, keep_tracks=False)
    images = [frame.image for frame in open_video(video).read()]
    waits_ms, delays_s, peaks_mb, start = [], [], [], time.perf_counter()
    for number in range(round(seconds * FPS)):
        time.sleep(max(start + number / FPS - time.perf_counter(), 0))
        pushed = time.perf_counter()
        steps = tracker.push(images[number % len(images)]).steps
        waits_ms.append(1000 * (time.perf_counter() - pushed))
        delays_s += [time.perf_counter() - start - step["heel_strike"] for step in steps]
        peaks_mb.append(peak_mb(resource.getrusage(resource.RUSAGE_SELF)))
    return (
        *(f"{ms:.1f}" for ms in np.percentile(waits_ms, [50, 98])),
        f"{np.mean(np.less(waits_ms, 33)):.1%}",
        len(delays_s),
        f"{max(delays_s, default=math.nan):.2f}",
        f"{peaks_mb[len(peaks_mb) // 2]:.0f}, {peaks_mb[-1]:.0f}",
    )


def peak_mb(usage):
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float
    out: Path

    @property
    def files(self):
        return json.loads((self.out / "run.json").read_text())["files"]


class Bench:
    def __init__(self, source, scratch, seconds, minutes):
        self.source, self.scratch, self.seconds, self.minutes = source, scratch, seconds, minutes
        self.numbers = count()

    def clip(self, size=VGA, seconds=None, people=1):
        seconds = self.seconds if seconds is None else seconds
        path = self.scratch / f"{size[0]}-{seconds:g}-{people}.{'mp4' if seconds else 'png'}"
        if not path.exists():
            # Made elsewhere, since a child's peak memory starts from that of this process.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(make_clip, self.source, path, size, seconds, people).result()
        return path

    def run(self, *arguments):
        out, start = self.scratch / f"out-{next(self.numbers)}", time.perf_counter()
        process = subprocess.Popen([*SHAPEWALK, *map(str, arguments), "--out", out, "--quiet"])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status:
            sys.exit(f"Failed: shapewalk {' '.join(map(str, arguments))}")
        return Cost(
            time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_mb(usage), out
        )

    def sizes(self):
        yield f"Seconds for a {self.seconds:g} s clip on two threads: without / with the overlay."
        yield "Size", *COMMANDS, "track's peak MB"
        for size in SIZES:
            cells = []
            for command in COMMANDS:
                arguments = command, self.clip(size), "--threads", 2
                bare, full = self.run(*arguments, "--data-only"), self.run(*arguments)
                cells.append(f"{bare.wall_s:.1f} / {full.wall_s:.1f}")
            yield f"{size[0]} × {size[1]}", *cells, f"{full.peak_mb:.0f}"

    def people(self):
        yield f"CPU seconds for a {self.seconds:g} s clip at 1080p, one thread, no overlay."
        yield "People", *COMMANDS, "Bodies tracked a frame"
        for people in (1, 2, 4, 10):
            clip = self.clip(FULL_HD, people=people)
            costs = [self.run(c, clip, "--threads", 1, "--data-only") for c in COMMANDS]
            bodies = (costs[-1].out / "contours.jsonl").read_bytes().count(b"\n")
            yield people, *(f"{c.cpu_s:.1f}" for c in costs), f"{bodies / self.seconds / FPS:.1f}"

    def length(self):
        yield "Seconds and peak MB at 640 × 480, two threads, with the overlay."
        yield "Length", *COMMANDS
        still = self.run("fit", self.clip(seconds=0), "--box", "240,120,160,240")
        yield "A still", f"{still.wall_s:.1f} s, {still.peak_mb:.0f} MB", "–", "–"
        for seconds in (6 * self.minutes, 60 * self.minutes):
            costs = [self.run(c, self.clip(seconds=seconds), "--threads", 2) for c in COMMANDS]
            yield f"{seconds:g} s", *(f"{c.wall_s:.1f} s, {c.peak_mb:.0f} MB" for c in costs)

    def threads(self):
        seconds = 60 * min(self.minutes, 1)
        yield f"Seconds for `track` on a {seconds:g} s clip, no overlay."
        yield "Size", "One thread", "Two", "Speed-up", "Same results", "Two processes", "Share"
        for size in (VGA, HD):
            arguments = "track", self.clip(size, seconds), "--data-only", "--threads"
            one, two = self.run(*arguments, 1), self.run(*arguments, 2)
            with ThreadPoolExecutor(2) as pool:
                pair = [pool.submit(self.run, *arguments, 1) for _ in range(2)]
            gain = 2 * one.wall_s / max(each.result().wall_s for each in pair)
            cells = compared(one, two, one.files == two.files)
            share = one.wall_s / two.wall_s / gain
            yield f"{size[0]} × {size[1]}", *cells, f"{gain:.2f}×", f"{share:.2f}"

    def live(self):
        seconds = 60 * self.minutes
        yield f"`LiveTracker` on one core, fed {seconds:g} s of 720p at {FPS} frames/s."
        yield (
            "Median ms",
            "98th percentile",
            "Under 33 ms",
            "Steps",
            "Latest, s",
            "MB half way, end",
        )
        with ProcessPoolExecutor(1) as pool:
            yield pool.submit(live_row, self.clip(HD), seconds).result()

    def batch(self):
        yield f"Seconds for eight {4 * self.seconds:g} s clips at 640 × 480, with the overlay."
        yield "One worker", "Two", "Speed-up", "Same results"
        clips = [self.scratch / f"copy-{number}.mp4" for number in range(8)]
        for clip in clips:
            clip.hardlink_to(self.clip(seconds=4 * self.seconds))
        one, two = (self.run("batch", *clips, "--workers", workers) for workers in (1, 2))
        yield compared(one, two, one.files == two.files)


def compared(one, two, same):
    speed_up = f"{one.wall_s / two.wall_s:.2f}×"
    return f"{one.wall_s:.1f}", f"{two.wall_s:.1f}", speed_up, "yes" if same else "NO"


def main():
    tables = ("sizes", "people", "length", "threads", "live", "batch")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("video", type=Path)
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--seconds", type=float, default=5, help="of each short clip")
    parser.add_argument("--minutes", type=float, default=1, help="of the longest clip")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.video, Path(scratch), args.seconds, args.minutes)
        for table in args.tables:
            rows = getattr(bench, table)()
            print(f"{next(rows)}\n")
            for number, row in enumerate(rows):
                rule = f"\n|{' --- |' * len(row)}" if number == 0 else ""
                print(f"| {' | '.join(map(str, row))} |{rule}", flush=True)
            print()


if __name__ == "__main__":
    main()
