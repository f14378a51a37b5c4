"""Learns the skin-and-hair colour model from labelled pixels."""

import os
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapewalk.arguments import finite
from shapewalk.errors import InputError
from shapewalk.scene.colour import SkinModel

# Each kind of pixel: the components of its mixture, and its prior probability on a head or an arm.
KINDS = {"skin": (6, 0.25), "hair": (4, 0.15), "other": (16, 0.6)}
MOST_PIXELS, LEAST_PIXELS = 30_000, 100  # Of each kind, from each file; and in all
FLOOR_VARIANCE = 16.0  # Half the width of a cell of the look-up table, squared


def train_skin(paths: Sequence[str | os.PathLike[str]], *, seed: int = 0) -> SkinModel:
    """From `.npz` files of `(n, 3)` BGR arrays called `skin`, `other` and, where known, `hair`."""
    try:
        from sklearn.mixture import GaussianMixture
    except ImportError as error:
        raise InputError('This needs scikit-learn: pip install "shapewalk[train]".') from error
    rng, pixels = np.random.default_rng(seed), defaultdict(list)
    for path in paths:
        for kind, colours in _labelled_pixels(path).items():
            pixels[kind].append(rng.permutation(colours)[:MOST_PIXELS])
    arrays = defaultdict(list)
    for kind, (components, prior) in KINDS.items():
        count = sum(map(len, pixels[kind]))
        if count < LEAST_PIXELS:
            if kind == "hair":
                continue
            raise InputError(
                f"The files hold {count} {kind!r} pixels; expected {LEAST_PIXELS} or more."
            )
        mixture = GaussianMixture(components, reg_covar=FLOOR_VARIANCE, random_state=seed % 2**32)
        mixture.fit(np.concatenate(pixels[kind]).astype(float))
        arrays["weights"].append(prior * mixture.weights_)
        arrays["means"].append(mixture.means_)
        arrays["covariances"].append(mixture.covariances_)
        arrays["is_skin"].append(np.full(components, kind != "other"))
    return SkinModel({name: np.concatenate(values) for name, values in arrays.items()})


def _labelled_pixels(path: str | os.PathLike[str]) -> dict[str, np.ndarray]:
    try:
        with Path(path).open("rb") as raw, np.lib.npyio.NpzFile(raw, allow_pickle=False) as file:
            return {kind: finite(file[kind], kind, (None, 3)) for kind in KINDS if kind in file}
    except (TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not an .npz file of BGR pixels: {error}.") from error
