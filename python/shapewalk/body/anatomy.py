"""The one table of the body's parts and joints."""

from dataclasses import dataclass

SIDES = ("left", "right")
DEPTHS = ("near", "far")
ARM = ("shoulder", "elbow", "wrist")
LEG = ("hip", "knee", "ankle", "heel", "toe")


def joint_names(first: str, second: str) -> tuple[str, ...]:
    """Every joint in array order, with the two halves of the body called by these words."""
    return ("head", "neck", *(f"{half}_{name}" for half in (first, second) for name in ARM + LEG))


# `head` is the centre of the skull, `neck` its base between the shoulders, `heel` and `toe` the
# two ends of the sole.
JOINTS = joint_names(*SIDES)
JOINT_INDEX = {name: index for index, name in enumerate(JOINTS)}

# The same order for a body seen from one side, before its left and right are known.
VIEW_JOINTS = joint_names(*DEPTHS)
VIEW_JOINT_INDEX = {name: index for index, name in enumerate(VIEW_JOINTS)}

# Indexing either order with this exchanges the halves.
OTHER_HALF = [JOINT_INDEX[name] for name in joint_names(*reversed(SIDES))]


@dataclass(frozen=True)
class Part:
    """A piece of the silhouette, and the two of `VIEW_JOINTS` that it runs between."""

    name: str
    start: str
    end: str
    colour: tuple[int, int, int]  # BGR


PARTS = (
    Part("head", "neck", "head", (66, 228, 240)),
    Part("torso", "neck", "near_hip", (115, 158, 0)),
    Part("near_upper_arm", "near_shoulder", "near_elbow", (167, 121, 204)),
    Part("near_forearm", "near_elbow", "near_wrist", (215, 175, 245)),
    Part("near_thigh", "near_hip", "near_knee", (0, 94, 213)),
    Part("near_shank", "near_knee", "near_ankle", (0, 159, 230)),
    Part("near_foot", "near_heel", "near_toe", (120, 205, 255)),
    Part("far_upper_arm", "far_shoulder", "far_elbow", (140, 70, 110)),
    Part("far_forearm", "far_elbow", "far_wrist", (190, 120, 150)),
    Part("far_thigh", "far_hip", "far_knee", (178, 114, 0)),
    Part("far_shank", "far_knee", "far_ankle", (233, 180, 86)),
    Part("far_foot", "far_heel", "far_toe", (250, 225, 170)),
)
PART_NAMES = tuple(part.name for part in PARTS)

# A label picture holds 0 for background and 1 + the index into PARTS. Looking its values up in
# this exchanges the halves.
OTHER_HALF_LABEL = (0, 1, 2, 8, 9, 10, 11, 12, 3, 4, 5, 6, 7)


def near_side(heading: float) -> str:
    """The side that the camera sees of a person with this heading, in degrees."""
    return "left" if 90 < heading % 360 < 270 else "right"
