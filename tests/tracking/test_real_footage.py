"""Real people, with floors just under what is measured."""

import json

import numpy as np
import pytest

import shapewalk as sw
from shapewalk.scene.boxes import overlap
from shapewalk.workflows.scenes import Scene


@pytest.mark.parametrize(
    ("walk", "start", "end"),
    [
        ("real-views/away-hall", 0, 2),  # From shade into sunlight
        ("real-views/toward-cane", 1, 3),  # Hand-held, head-on, with someone passing behind
        ("real-runs/run-garage", 1, 3),  # On a treadmill, and so part of the plate
    ],
)
def test_the_subject_is_one_track_throughout(shared, walk, start, end):
    folder = shared / "data/walks" / walk
    time, *point = json.loads((folder / "walk.json").read_text())["subject"]

    def distance(track):
        x, y, width, height = track.bodies[abs(track.paths.times - time).argmin()].box
        return np.hypot(x + width / 2 - point[0], y + height / 2 - point[1]) / height

    subject = min(sw.track(folder / "video.mp4", start=start, end=end), key=distance)
    assert distance(subject) < 0.3
    assert len(subject.bodies) >= 58  # Of 60


def test_a_crowd_is_found_with_few_ghosts(shared):
    folder = shared / "data/dev/crowd/campus"
    scene = Scene(folder, json.loads((folder / "scene.json").read_text()))
    bodies = [body for track in sw.track(scene.video()) for body in track.bodies]
    found, ghosts = [], 0
    for frame in scene.scored_frames:
        people, boxes = scene.people[frame], [body.box for body in bodies if body.frame == frame]
        overlaps = np.array([[overlap(person.box, box) for box in boxes] for person in people])
        scored = np.array([person.scored for person in people])
        found += [*(overlaps[scored].max(axis=1) >= 0.5)]
        ghosts += ((overlaps.max(axis=0) < 0.5) & ~overlaps[~scored].any(axis=0)).sum()
    assert np.mean(found) >= 0.97
    assert ghosts / len(scene.scored_frames) <= 0.12


def test_cows_are_nobody(shared):
    video = shared / "data/dev/empty/cows/video.mp4"
    assert sw.track(video, end=2) == []
