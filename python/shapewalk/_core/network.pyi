from collections.abc import Sequence

import numpy as np

_Layers = Sequence[tuple[int, int, int, bool, np.ndarray, np.ndarray]]

class Reader:
    def __init__(
        self,
        shape: tuple[int, int, int],
        layers: _Layers,
        heads: tuple[int, ...],
        tables: np.ndarray,
        weights: np.ndarray,
        bias: np.ndarray,
    ) -> None: ...
    def read(
        self, image: np.ndarray, plate: np.ndarray, mirrored: bool, count: int
    ) -> tuple[np.ndarray, ...]: ...

class Network:
    def __init__(self, shape: tuple[int, int, int], layers: _Layers) -> None: ...
    def run(self, input: np.ndarray, wanted: Sequence[int]) -> list[np.ndarray]: ...

def crop(
    picture: np.ndarray, x: float, y: float, step: float, samples: int, width: int, height: int
) -> np.ndarray: ...
def median_plate(layers: Sequence[np.ndarray], alpha: np.ndarray) -> np.ndarray: ...
def plate_features(image: np.ndarray, plate: np.ndarray, tables: np.ndarray) -> np.ndarray: ...
def convolved(batch: np.ndarray, weights: np.ndarray) -> np.ndarray: ...
def weight_gradient(batch: np.ndarray, out_gradient: np.ndarray) -> np.ndarray: ...
