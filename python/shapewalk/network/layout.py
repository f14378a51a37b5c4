"""The part network's layers, inputs and outputs, as both training and inference use them."""

from typing import Any, NamedTuple

import numpy as np

from shapewalk import _core
from shapewalk.body.anatomy import ARM, LEG, OTHER_HALF, OTHER_HALF_LABEL, PARTS, VIEW_JOINTS

CROP_WIDTH, CROP_HEIGHT, INPUTS = 96, 128, 8
CROP_SIZE = (CROP_WIDTH, CROP_HEIGHT)
PERSON_PX = 106  # A person's height in the crop, which leaves room for a box that is a tenth off.
CELL_PX = 4  # Of the joints' heat maps.
JOINT_COUNT = len(VIEW_JOINTS)

# A closer crop holds the legs alone. They fill it but for this margin, in heights, up to this zoom.
LEG_MARGIN, MAX_LEG_ZOOM = 0.055, 1.9


class Limbs(NamedTuple):
    """Two of a kind, which the network lists in either order."""

    joints: np.ndarray  # (2, joints of one limb): the first limb's, then the second's
    joints_exchanged: np.ndarray  # Indexing all joints with this exchanges the two,
    parts_exchanged: np.ndarray  # and indexing all parts with this.


def _limbs(names: tuple[str, ...]) -> Limbs:
    own_joints = np.array([name.endswith(names) for name in VIEW_JOINTS])
    own_parts = [part.end.endswith(names) for part in PARTS]
    return Limbs(
        np.flatnonzero(own_joints).reshape(2, -1),
        np.where(own_joints, OTHER_HALF, np.arange(JOINT_COUNT)),
        np.where(own_parts, np.array(OTHER_HALF_LABEL[1:]) - 1, np.arange(len(PARTS))),
    )


class Layer(NamedTuple):
    """A convolution of `source`, perhaps enlarged and added `onto` an earlier layer."""

    source: str
    outputs: int
    kernel: int = 3
    stride: int = 1
    onto: str | None = None
    rectified: bool = True


# What `train network` builds: a U. The number in a name is the layer's stride over the crop.
LAYERS = {
    "down2": Layer("input", 16, stride=2),
    "down4": Layer("down2", 32, stride=2),
    "fine4": Layer("down4", 32, onto="down4"),
    "down8": Layer("fine4", 64, stride=2),
    "fine8": Layer("down8", 64, onto="down8"),
    "refine8": Layer("fine8", 64, onto="fine8"),
    "down16": Layer("refine8", 96, stride=2),
    "fine16": Layer("down16", 96, onto="down16"),
    "down32": Layer("fine16", 128, stride=2),
    "fine32": Layer("down32", 128, onto="down32"),
    "up16": Layer("fine32", 96, kernel=1, onto="fine16"),
    "mix16": Layer("up16", 96, onto="up16"),
    "up8": Layer("mix16", 64, kernel=1, onto="refine8"),
    "mix8": Layer("up8", 64, onto="up8"),
    "remix8": Layer("mix8", 64, onto="mix8"),
    "up4": Layer("remix8", 32, kernel=1, onto="fine4"),
    "mix4": Layer("up4", 32, onto="up4"),
    "remix4": Layer("mix4", 32, onto="mix4"),
    "up2": Layer("remix4", 16, kernel=1, onto="down2"),
    "mix2": Layer("up2", 16),
    "pixels": Layer("mix2", 16, kernel=1, rectified=False),
    "joints": Layer("remix4", 130, kernel=1, rectified=False),
    "whole": Layer("fine32", 32, kernel=1, rectified=False),
}

# "pixels" holds the foreground of each of a cell's 2 × 2 pixels, then the parts.
# "joints" holds each joint's heat; then for each, its x and y offsets and their log spreads, in
# cells; then these.
NEARNESS = 5 * JOINT_COUNT  # Log odds that the limb here is the near one
GROUNDED = NEARNESS + 1  # Log odds that the foot here is on the ground
DEPTH = slice(GROUNDED + 1, GROUNDED + 1 + JOINT_COUNT)  # Beyond the pelvis, in DEPTH_UNITs
DEPTH_SPREAD = slice(DEPTH.stop, DEPTH.stop + JOINT_COUNT)  # The log of its Laplace scale
DEPTH_UNIT = 0.1  # Heights
SHANK, SHANK_UNIT_CELLS = DEPTH_SPREAD.stop, 4  # The x and y from knee to ankle of the leg here
# For each joint, the channels that are read where it is: its place, and then those above.
READOUT = np.array(
    [
        (
            *JOINT_COUNT + 4 * n + np.arange(4),
            DEPTH.start + n,
            DEPTH_SPREAD.start + n,
            GROUNDED,
            NEARNESS,
            SHANK,
            SHANK + 1,
        )
        for n in range(JOINT_COUNT)
    ]
)
# "whole" is averaged over the crop. All but the heading's cosine and sine are log odds.
PERSON, NEAR_LEG, FACING, HEADING, SEEN = 0, 1, 2, slice(3, 5), slice(5, 5 + JOINT_COUNT)
NEAR_ARM, AWAY, CONTACT = SEEN.stop, SEEN.stop + 1, slice(SEEN.stop + 2, SEEN.stop + 4)

ARMS, LEGS = _limbs(ARM), _limbs(LEG)
# In the middle of a swing, the knee that is ahead has its ankle behind. No simple order of whole
# legs holds through that, so each half comes in its own order, and the shanks join them.
UPPER_LEGS, LOWER_LEGS = _limbs(LEG[:2]), _limbs(LEG[2:])
KNEES, ANKLES = UPPER_LEGS.joints[:, 1], LOWER_LEGS.joints[:, 0]


def crossing(joints: Any, shanks: Any) -> Any:
    """By how much each knee goes better with the other ankle. Both are `(..., joints, 2)` cells.

    It takes arrays or tensors.
    """

    def misfit(ankles: np.ndarray) -> Any:
        bones = joints[..., ankles, :] - joints[..., KNEES, :]
        misses = abs(bones - shanks[..., KNEES, :]) + abs(bones - shanks[..., ankles, :])
        return misses.sum((-2, -1))

    return misfit(ANKLES) - misfit(ANKLES[[1, 0]])


def leg_crop(legs: np.ndarray, height: float) -> tuple[np.ndarray, float]:
    """The middle and the zoom of the closer crop around these joints, of someone this tall."""
    low, high = legs.min(axis=0), legs.max(axis=0)
    needed = ((high - low) / height + 2 * LEG_MARGIN) * PERSON_PX
    return (low + high) / 2, min(float((CROP_SIZE / needed).min()), MAX_LEG_ZOOM)


def _input_tables() -> np.ndarray:
    levels = np.arange(256, dtype=np.float32)
    colour, signed = (levels - 110) / 64, levels - 128
    # Faint differences tell as much as strong ones, so they get most of the range.
    difference, strength = 2.5 * signed / (abs(signed) + 24), 3 * levels / (levels + 24)
    return np.stack([*[colour] * 3, *[difference] * 3, strength, levels / 128])


INPUT_TABLES = _input_tables()


def network_input(crop: np.ndarray, plate: np.ndarray) -> np.ndarray:
    """Colour, its difference from a BGRA plate, and where the plate's alpha says that is known."""
    return _core.network.plate_features(crop, plate, INPUT_TABLES)
