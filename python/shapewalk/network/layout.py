"""The part network's layers, inputs and outputs, as both training and inference use them."""

from typing import NamedTuple

import numpy as np

from shapewalk import _core

CROP_WIDTH, CROP_HEIGHT, INPUTS = 96, 128, 8
CROP_SIZE = (CROP_WIDTH, CROP_HEIGHT)
PERSON_PX = 106  # A person's height in the crop, which leaves room for a box that is a tenth off.
CELL_PX = 4  # Of the joints' heat maps.

# Joints and parts are in the near-and-far order of `body.anatomy`, but for the legs, which the
# network may list either way round. Indexing with these exchanges them.
JOINT_COUNT = 18
JOINTS_EXCHANGED = np.r_[0:5, 13:18, 10:13, 5:10]
PARTS_EXCHANGED = np.r_[0:4, 9:12, 7:9, 4:7]
KNEES_AND_ANKLES = [6, 7, 14, 15]


class Layer(NamedTuple):
    """A convolution of `source`, perhaps enlarged and added `onto` an earlier layer."""

    source: str
    outputs: int
    kernel: int = 3
    stride: int = 1
    onto: str | None = None
    rectified: bool = True


# A U-shaped network; the number in a name is the layer's stride over the crop.
LAYERS = {
    "down2": Layer("input", 16, stride=2),
    "fine2": Layer("down2", 16),
    "down4": Layer("fine2", 32, stride=2),
    "fine4": Layer("down4", 32, onto="down4"),
    "down8": Layer("fine4", 64, stride=2),
    "fine8": Layer("down8", 64, onto="down8"),
    "down16": Layer("fine8", 96, stride=2),
    "fine16": Layer("down16", 96, onto="down16"),
    "down32": Layer("fine16", 96, stride=2),
    "fine32": Layer("down32", 96, onto="down32"),
    "up16": Layer("fine32", 96, kernel=1, onto="fine16"),
    "mix16": Layer("up16", 96, onto="up16"),
    "up8": Layer("mix16", 64, kernel=1, onto="fine8"),
    "mix8": Layer("up8", 64, onto="up8"),
    "remix8": Layer("mix8", 64, onto="mix8"),
    "up4": Layer("remix8", 32, kernel=1, onto="fine4"),
    "mix4": Layer("up4", 32, onto="up4"),
    "remix4": Layer("mix4", 32, onto="mix4"),
    "up2": Layer("remix4", 16, kernel=1, onto="fine2"),
    "mix2": Layer("up2", 16),
    # The foreground of each of a cell's 2 × 2 pixels, then the parts.
    "pixels": Layer("mix2", 16, kernel=1, rectified=False),
    # Each joint's heat; then for each, its x and y offsets and their log spreads, in cells.
    "joints": Layer("remix4", 96, kernel=1, rectified=False),
    # Averaged over the crop; see the indices below.
    "whole": Layer("fine32", 32, kernel=1, rectified=False),
}
NEARNESS = 5 * JOINT_COUNT  # The channel of "joints" that says whether a leg there is the near one
HEADS = ("pixels", "joints", "whole")
PERSON, NEAR_LEG, FACING, HEADING, SEEN = 0, 1, 2, slice(3, 5), slice(5, 5 + JOINT_COUNT)


def _input_tables() -> np.ndarray:
    levels = np.arange(256, dtype=np.float32)
    colour, signed = (levels - 110) / 64, levels - 128
    # Faint differences tell as much as strong ones, so they get most of the range.
    difference, strength = 2.5 * signed / (abs(signed) + 24), 3 * levels / (levels + 24)
    return np.stack([*[colour] * 3, *[difference] * 3, strength, levels / 128])


_INPUT_TABLES = _input_tables()


def network_input(crop: np.ndarray, plate: np.ndarray) -> np.ndarray:
    """Colour, its difference from a BGRA plate, and where the plate's alpha says that is known."""
    return _core.network.plate_features(crop, plate, _INPUT_TABLES)
