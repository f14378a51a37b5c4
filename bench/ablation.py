"""What each paper's method would add to the default path, as docs/accuracy.md gives it.

python bench/ablation.py ../shared/data
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

import shapewalk as sw
from shapewalk.body.anatomy import SIDES
from shapewalk.body.motion import both, unit
from shapewalk.contour.options import IMAGE_CUES, PRESETS
from shapewalk.scene.boxes import overlap
from shapewalk.workflows.evaluation.contours import MATCH, evaluate_contours
from shapewalk.workflows.scenes import read_scenes

SWEPT = replace(PRESETS["default"], refine=False)
OUTLINES = {
    "network": PRESETS["default"],
    "network, then sweep": SWEPT,
    "with the paper's cues": replace(SWEPT, image_cues=IMAGE_CUES, particles=2000),
}


def people_added(scene):
    """True people that the tracker misses, and those of them that a template finds."""
    boxes = [(body.frame, body.box) for track in sw.track(scene.input) for body in track.bodies]
    matches = [(pose.frame, pose.box) for pose in sw.detect(scene.input, preset="published")]

    def among(found, frame, person):
        return any(at == frame and overlap(box, person.box) >= MATCH for at, box in found)

    people = [(n, each) for n in scene.scored_frames for each in scene.people[n] if each.scored]
    missed = [each for each in people if not among(boxes, *each)]
    return len(people), len(missed), sum(among(matches, *each) for each in missed)


def knees(pose):
    thighs, shanks = unit(np.diff([both(pose, name) for name in ("hip", "knee", "ankle")], axis=0))
    return np.degrees(np.arccos(np.sum(thighs * shanks, axis=1)))


def knee_errors(folder):
    """At each key pose: of its template, under the better naming of its legs, and of the fit."""
    truth = json.loads((folder / "walk.json").read_text())["angles"]
    track = max(sw.track(folder / "video.mp4"), key=lambda each: len(each.bodies))
    for pose in track.key_poses:
        true = np.array([np.interp(pose.frame, *np.transpose(truth[f"{s} knee"])) for s in SIDES])
        fitted = knees(track.motion.joints[track.motion.frames.searchsorted(pose.frame)])
        template = knees(pose.joints_3d)
        yield (
            min(abs(template - each).mean() for each in (true, true[::-1])),
            abs(fitted - true).mean(),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for group in "stills", "real-moving", "lab-side":
        print(group, evaluate_contours(read_scenes(data / "dev" / group), compared=OUTLINES))
    for group in "crowd", "real-moving", "lab-clinic":
        counts = np.sum([*map(people_added, read_scenes(data / "dev" / group))], axis=0)
        print(
            "{}: of {} people, the tracker misses {}, and templates find {}".format(group, *counts)
        )
    walks = [*data.glob("walks/side/*"), *data.glob("walks/oblique/*")]
    errors = np.array([each for folder in walks for each in knee_errors(folder)])
    print(
        "Knees at {} key poses: template {:.1f}°, fit {:.1f}°".format(len(errors), *errors.mean(0))
    )


if __name__ == "__main__":
    main()
