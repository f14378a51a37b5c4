import numpy as np

MAX_COORDINATE: float
MAX_DRAWS: int

def stratified_resample(weights: np.ndarray, size: int, seed: int) -> np.ndarray | None: ...

class MaskSums:
    def __init__(self, mask: np.ndarray) -> None: ...
    def count(self, triangles: np.ndarray) -> np.ndarray | None: ...
