"""Print each step as it is taken: `python live_steps.py 0` for a camera, or give a video file."""

import sys

import cv2

import shapewalk as sw


def main(source: str) -> None:
    capture = cv2.VideoCapture(int(source) if source.isdigit() else source)
    if not capture.isOpened():
        sys.exit(f"Can't open {source}.")
    tracker = sw.LiveTracker(fps=capture.get(cv2.CAP_PROP_FPS), keep_tracks=False)
    while (frame := capture.read()[1]) is not None:
        for step in tracker.push(frame).steps:
            print(f"Person {step['track']}: {step['side']} foot at {step['heel_strike']:.2f} s")
    capture.release()


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "0")
