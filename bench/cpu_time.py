"""CPU time of track with gait(), beside MediaPipe Pose, on folders of clips.

    python bench/cpu_time.py SCENES/side WALKS/oblique --peers ../peers/bin/python [--clips 1]

Each contender has a process of its own, is warmed up on two seconds of video, and is then timed
over whole clips: every thread's CPU time, decoding included. The lowest of the rounds counts.
"""

import argparse
import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

OURS = ("track", "detect", "fit_frames")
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
        for found in getattr(shapewalk, name)(video, end=end, threads=1):
            if name == "track":
                found.gait()

    return run


def measure(who, videos):
    run = mediapipe_runner() if who == PEER else our_runner(who)
    if who in OURS:
        import_module("scipy.optimize")  # Loaded only once somebody is lost
    run(videos[0], end=2)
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
    from shapewalk.io.video import open_video

    videos = sorted(folder.glob("*/video.mp4"))[: args.clips]
    if not videos:
        sys.exit(f"No folder in {folder} holds a video.mp4.")
    frames = sum(len(open_video(video)) for video in videos)
    pythons = dict.fromkeys(args.only, sys.executable) | ({PEER: args.peers} if args.peers else {})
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
    parser.add_argument("--only", nargs="+", choices=OURS, default=OURS[:1])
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
