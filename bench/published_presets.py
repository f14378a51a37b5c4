"""CPU time of the `published` presets at 640 × 480, beside another checkout's, in one run.

    python bench/published_presets.py ../released

That checkout needs its core built in place, under `python/shapewalk/_core`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

import shapewalk as sw

FPS = 25


def rendered_frames(count):
    """The time for `fit` is a person's, so the walker crosses a fixed camera's whole view."""
    from shapewalk.body.figure import Figure
    from shapewalk.body.walker import Walker
    from shapewalk.workflows.rendered_scenes import Actor, RenderedScene

    actors = [Actor(walk=Walker(), figure=Figure.random(np.random.default_rng(0)))]
    crossing = RenderedScene(actors=actors, seconds=3, fps=count / 3)
    handheld = RenderedScene(actors=actors, seconds=count / FPS, fps=FPS, handheld=True)
    return {"fit": list(crossing.frames()), "detect": list(handheld.frames())}


def time_presets(path):
    """Milliseconds a frame and the number of results, for whichever shapewalk was imported."""
    cv2.setNumThreads(1)
    figures = {}
    for name, call in ("fit", sw.fit_frames), ("detect", sw.detect):
        frames, start = list(np.load(path)[name]), time.process_time()
        found = sum(1 for _ in call(frames, fps=FPS, preset="published", threads=1))
        figures[name] = 1000 * (time.process_time() - start) / len(frames), found
    return figures


def timed_in(path, checkout=None):
    settings = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    if checkout:
        settings["PYTHONPATH"] = str(checkout / "python")
    command = [sys.executable, __file__, "--time", str(path)]
    return json.loads(subprocess.check_output(command, env=settings))


def main():
    if sys.argv[1:2] == ["--time"]:
        print(json.dumps(time_presets(sys.argv[2])))
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--frames", type=int, default=40)
    arguments = parser.parse_args()
    if not (arguments.checkout / "python/shapewalk").is_dir():
        parser.error(f"{arguments.checkout} holds no python/shapewalk")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "frames.npz")
        np.savez(path, **rendered_frames(arguments.frames))
        ours, theirs = timed_in(path), timed_in(path, arguments.checkout)
    print("| Preset | ms a frame | The other's | Share | Found | By the other |")
    print("| --- " * 6 + "|")
    for name, (ms, found) in ours.items():
        other_ms, other_found = theirs[name]
        cells = name, round(ms), round(other_ms), round(ms / other_ms, 2), found, other_found
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
