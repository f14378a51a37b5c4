"""Random colours and patterns for a figure's skin, hair and clothes. BGR, from 0 to 1."""

import cv2
import numpy as np

TEXELS = 32  # A texture is this square: rows run along a limb, columns round it from the front.

_SKIN_TONES = np.array([(0.16, 0.21, 0.32), (0.36, 0.48, 0.68), (0.72, 0.79, 0.96)])
_HAIR_TONES = np.array([(0.04, 0.04, 0.05), (0.1, 0.15, 0.24), (0.4, 0.6, 0.75), (0.8, 0.8, 0.8)])
_DENIM = np.array((0.62, 0.44, 0.3))


def skin(rng: np.random.Generator) -> np.ndarray:
    return _mottled(_between(_SKIN_TONES, rng.random() ** 0.6), 0.04, rng)


def hair(rng: np.random.Generator) -> np.ndarray:
    return _mottled(_between(_HAIR_TONES, rng.random() ** 2.5), 0.2, rng)


def cloth_colour(rng: np.random.Generator) -> np.ndarray:
    """Mostly the darks, greys and denim that people wear, and sometimes anything."""
    kind = rng.random()
    if kind < 0.3:
        return rng.uniform(0.04, 0.22) + rng.uniform(-0.03, 0.03, 3)
    if kind < 0.5:
        return rng.uniform(0.25, 1.0) + rng.uniform(-0.06, 0.06, 3)
    if kind < 0.62:
        return _DENIM * rng.uniform(0.3, 1.3)
    return rng.random(3)


def cloth(rng: np.random.Generator, *, patterned: float) -> np.ndarray:
    """Creased cloth, with stripes, checks or a print with the probability `patterned`."""
    colours = np.broadcast_to(cloth_colour(rng), (TEXELS, TEXELS, 3))
    if rng.random() < patterned:
        rows, columns = np.mgrid[:TEXELS, :TEXELS] // rng.integers(1, 7)
        blots = _noise(int(rng.integers(3, 14)), rng) > rng.uniform(0, 1)
        second = (rows % 2, columns % 2, (rows + columns) % 2, blots, blots)[rng.integers(5)]
        colours = colours + second[..., None] * rng.uniform(0.3, 1) * (cloth_colour(rng) - colours)
    return _mottled(colours, rng.uniform(0.01, 0.2), rng)


def _between(tones: np.ndarray, share: float) -> np.ndarray:
    stops = np.linspace(0, 1, len(tones))
    return np.array([np.interp(share, stops, channel) for channel in tones.T])


def _noise(cells: int, rng: np.random.Generator) -> np.ndarray:
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), (TEXELS, TEXELS))


def _mottled(colours: np.ndarray, depth: float, rng: np.random.Generator) -> np.ndarray:
    return np.clip(colours * (1 + depth * (_noise(5, rng) + _noise(14, rng)))[..., None], 0, 1)
