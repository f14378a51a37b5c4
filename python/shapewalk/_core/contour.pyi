import numpy as np

MAX_COORDINATE: float
MAX_DRAWS: int

def stratified_resample(weights: np.ndarray, size: int, seed: int) -> np.ndarray | None: ...

class MaskSums:
    def __init__(self, mask: np.ndarray) -> None: ...
    def count(self, triangles: np.ndarray) -> np.ndarray | None: ...

def sharpen_foreground(
    log_odds: np.ndarray,
    image: np.ndarray,
    plate: np.ndarray | None,
    radius: int,
    sure: float,
    local_gain: float,
    plate_gain: float,
    noise: float,
) -> np.ndarray: ...
def part_polygons(
    field: np.ndarray,
    logits: np.ndarray,
    origin_x: float,
    origin_y: float,
    step: float,
    bone_pull: float,
    bones: np.ndarray,
) -> list[np.ndarray]: ...
