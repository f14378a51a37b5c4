"""Judges a detection against a labelled scene."""

import math
from enum import Enum

from shapewalk.results import Box
from shapewalk.scene.boxes import overlap
from shapewalk.workflows.scenes import Scene

TOLERANCE_S = 0.1
MIN_OVERLAP, TOUCHING = 0.5, 0.1  # Of boxes
IN_VIEW_S = 0.15  # A key pose counts if its person is fully seen for this long either way.


class Verdict(Enum):
    WRONG = "wrong"
    UNKNOWN = "unknown"  # On someone who is cut off or hidden, or where there are no labels.


def labelled(scenes: list[Scene]) -> list[Scene]:
    """The videos whose key poses are known, even if there are none."""
    return [scene for scene in scenes if scene.is_video and scene.key_poses is not None]


def findable(scene: Scene) -> set[int]:
    """The indices of the key poses that a detector is expected to find."""
    poses = enumerate(scene.key_poses or ())
    return {index for index, pose in poses if _in_view(scene, pose.frame, pose.person)}


def judge(scene: Scene, frame: int, box: Box, tolerance_s: float = TOLERANCE_S) -> int | Verdict:
    """The index of the true key pose that this is, or else why it is none."""
    overlaps = {person.person: overlap(box, person.box) for person in scene.people[frame]}
    person = max(overlaps, key=overlaps.__getitem__, default=None)
    if person is not None and overlaps[person] >= MIN_OVERLAP:
        for index, pose in enumerate(scene.key_poses or ()):
            if (
                pose.person == person
                and abs(pose.frame - frame) <= tolerance_s * scene.about["fps"]
            ):
                return index
    margin = scene.about.get("unscored_margin")
    unknown = (
        frame in scene.about.get("unscored_frames", ())
        or (margin is not None and not margin < box[0] + box[2] / 2 < scene.about["width"] - margin)
        or (
            person is not None
            and overlaps[person] > TOUCHING
            and not _in_view(scene, frame, person)
        )
    )
    return Verdict.UNKNOWN if unknown else Verdict.WRONG


def _in_view(scene: Scene, frame: float, person: int) -> bool:
    reach = math.ceil(IN_VIEW_S * scene.about["fps"])
    return all(
        any(seen.person == person and seen.scored for seen in scene.people[near])
        for near in range(round(frame) - reach, round(frame) + reach + 1)
    )
