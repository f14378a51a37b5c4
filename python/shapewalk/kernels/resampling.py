"""Stratified resampling of a weighted population."""

import os

import numpy as np
from numpy.typing import ArrayLike

from shapewalk import _core
from shapewalk.arguments import Seed, finite, numbers
from shapewalk.errors import InputError


def stratified_resample(
    weights: ArrayLike, *, size: int | None = None, rng: Seed = None
) -> np.ndarray:
    """Ascending indices into `weights`, one independent draw from each of `size` equal strata.

    The `(n,)` weights need not sum to 1, and a zero weight is never drawn. `size` is `n` unless
    given.

    >>> stratified_resample([1, 0, 3], size=4).tolist()
    [0, 2, 2, 2]
    """
    values = numbers(weights, "weights", (None,))
    limit = _core.contour.MAX_DRAWS
    if not 0 < len(values) <= limit:
        raise InputError(f"weights has {len(values):,} entries; expected 1 to {limit:,}")
    if size is None:
        size = len(values)
    elif not isinstance(size, int | np.integer):
        raise TypeError(f"size is {size!r}; expected an integer")
    elif not 0 <= size <= limit:
        raise InputError(f"size is {size:,}; expected 0 to {limit:,}")
    seed = draw_seed(rng)
    drawn = _core.contour.stratified_resample(values, size, seed)
    if drawn is None:
        if finite(values, "weights", (None,)).min() < 0:
            raise InputError(f"weights holds {values.min()}; expected no negative number")
        if values.max() == 0:
            raise InputError("weights holds only zeros; expected a positive weight")
        # What remains is a sum near the limits of floating point.
        return stratified_resample(values / values.max(), size=size, rng=seed)
    return drawn


def draw_seed(rng: Seed) -> int:
    """A seed for the core's own generator."""
    if rng is None:  # Making a NumPy generator takes as long as resampling 10⁴ weights.
        return int.from_bytes(os.urandom(8))
    try:
        return int(np.random.default_rng(rng).bit_generator.random_raw())
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"rng is {rng!r}; expected None, a seed of 0 or more, or a NumPy Generator"
        ) from error
