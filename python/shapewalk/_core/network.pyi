from collections.abc import Sequence

import numpy as np

class Network:
    def __init__(
        self,
        shape: tuple[int, int, int],
        layers: Sequence[tuple[int, int, int, bool, np.ndarray, np.ndarray]],
    ) -> None: ...
    def run(self, input: np.ndarray, wanted: Sequence[int]) -> list[np.ndarray]: ...

def crop(
    picture: np.ndarray, x: float, y: float, step: float, samples: int, width: int, height: int
) -> np.ndarray: ...
def plate_features(image: np.ndarray, plate: np.ndarray, tables: np.ndarray) -> np.ndarray: ...
def heat_peaks(cells: np.ndarray, count: int) -> np.ndarray: ...
