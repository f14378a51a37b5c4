"""CPU time of fit_frames, detect and track beside MediaPipe Pose, on folders of scenes.

    python bench/cpu_time.py SCENES/side SCENES/moving --peers ../peers/bin/python

Each contender has a process of its own, is warmed up on a second of video, and is then timed over
whole clips: every thread's CPU time, decoding included. The lowest of the rounds counts.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

OURS = ("fit_frames", "detect", "track")
PEER = "mediapipe"
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


def mediapipe_runner():
    """Its default model in video mode, with the segmentation that outlines are scored from."""
    import av
    from mediapipe.python.solutions.pose import Pose

    pose = Pose(enable_segmentation=True)

    def run(video, end=None):
        with av.open(video) as file:
            file.streams.video[0].codec_context.thread_count = 1
            for frame in file.decode(video=0):
                if end and frame.time >= end:
                    break
                pose.process(frame.to_ndarray(format="rgb24"))

    return run


def our_runner(name):
    import shapewalk

    def run(video, end=None):
        for _ in getattr(shapewalk, name)(video, end=end, threads=1):
            pass

    return run


def measure(who, videos):
    run = mediapipe_runner() if who == PEER else our_runner(who)
    run(videos[0], end=1)
    start = time.process_time()
    for video in videos:
        run(video)
    return time.process_time() - start


def measure_apart(python, who, videos):
    command = [python, __file__, "--measure", who, *videos]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | ONE_THREAD)
    if done.returncode:
        sys.exit(f"{who} failed:\n{done.stderr}")
    return float(done.stdout.split()[-1])


def table_row(folder, args):
    scenes = {p.parent: json.loads(p.read_bytes()) for p in sorted(folder.rglob("scene.json"))}
    scenes = dict([item for item in scenes.items() if "fps" in item[1]][: args.clips])
    if not scenes:
        sys.exit(f"There are no video scenes in {folder}.")
    videos = [scene / "video.mp4" for scene in scenes]
    frames = sum(about["frames"] for about in scenes.values())
    pythons = dict.fromkeys(args.only, sys.executable) | ({PEER: args.peers} if args.peers else {})
    if any(about.get("handheld") for about in scenes.values()):
        pythons.pop("fit_frames", None)  # It is for a fixed camera.
    rounds = [
        {who: measure_apart(python, who, videos) for who, python in pythons.items()}
        for _ in range(args.rounds)
    ]
    ms = {who: 1000 * min(seconds[who] for seconds in rounds) / frames for who in pythons}

    def cell(who):
        ratio = f" ({ms[who] / ms[PEER]:.2f}×)" if who != PEER and {who, PEER} <= {*ms} else ""
        return f"{ms[who]:.2f}{ratio}" if who in ms else "–"

    return [folder.name, str(frames), *map(cell, (PEER, *args.only))]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+", help="a row of the table each")
    parser.add_argument("--peers", metavar="PYTHON", help="an interpreter that has MediaPipe")
    parser.add_argument("--only", nargs="+", choices=OURS, default=OURS)
    parser.add_argument("--clips", type=int, help="the first so many of each folder")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        print(measure(args.measure, args.folders))
        return
    headings = ["Scenes", "Frames", "MediaPipe Pose", *(f"`{name}`" for name in args.only)]
    print("CPU ms a frame, and as a multiple of MediaPipe's.\n")
    print(f"| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for folder in args.folders:
        print(f"| {' | '.join(table_row(folder, args))} |", flush=True)


if __name__ == "__main__":
    main()
