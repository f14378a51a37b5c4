"""A network file: its own table of layers, and each layer's weights and bias."""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from shapewalk.errors import InputError
from shapewalk.models import Arrays, read_model, write_model
from shapewalk.network import layout
from shapewalk.network.layout import Layer

MAX_LAYERS = 200

# Files of format 1 do not list their layers, which were these.
_FORMAT_1_LAYERS = {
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
    "pixels": Layer("mix2", 16, kernel=1, rectified=False),
    "joints": Layer("remix4", 130, kernel=1, rectified=False),
    "whole": Layer("fine32", 32, kernel=1, rectified=False),
}


class Weights(NamedTuple):
    layers: Mapping[str, Layer]
    arrays: Mapping[str, np.ndarray]  # `NAME_weights` and `NAME_bias` for each layer
    reads_legs: bool = True  # Whether it learned the shanks, and from the closer crop


def read_weights(path: str | os.PathLike[str]) -> Weights:
    arrays = read_model(path, "network")
    try:
        if "layers" not in arrays:
            return _from_format_1(arrays)
        table = json.loads(str(arrays["layers"]))
        if len(table) > MAX_LAYERS:
            raise InputError(f"{path} has {len(table):,} layers; the limit is {MAX_LAYERS}.")
        return Weights({name: Layer(**layer) for name, layer in table.items()}, arrays)
    except InputError:
        raise
    except (AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: its layers do not fit together.") from error


def write_weights(
    path: str | os.PathLike[str], layers: Mapping[str, Layer], arrays: Mapping[str, np.ndarray]
) -> None:
    table = json.dumps({name: layer._asdict() for name, layer in layers.items()})
    halved = {n: a.astype(np.float16) for n, a in arrays.items() if n.endswith("_weights")}
    write_model(path, "network", {**arrays, **halved, "layers": np.array(table)})


def _from_format_1(arrays: Arrays) -> Weights:
    """That network put the near arm first, and knew nothing of depths, contacts or shanks."""
    for name in ("joints_weights", "joints_bias", "whole_weights", "whole_bias"):
        known = layout.NEAR_ARM if name.startswith("whole") else layout.GROUNDED
        given = arrays[name]
        arrays[name] = np.zeros((*given.shape[:-1], _FORMAT_1_LAYERS[name.split("_")[0]].outputs))
        arrays[name][..., :known] = given[..., :known]
    for name in ("whole_weights", "whole_bias"):  # The heading's sine stands for log odds.
        arrays[name][..., layout.AWAY] = 4 * arrays[name][..., layout.HEADING.stop - 1]
    arrays["whole_bias"][layout.NEAR_ARM] = 50
    arrays["joints_bias"][layout.DEPTH_SPREAD] = 2
    return Weights(_FORMAT_1_LAYERS, arrays, reads_legs=False)
