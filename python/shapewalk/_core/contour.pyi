from collections.abc import Sequence

import numpy as np

BINS: int
COLOUR_PLANES: int
COMPASS_COLOURS: int
MAX_COORDINATE: float
MAX_DRAWS: int
MAX_LANDMARKS: int
MAX_PARTICLES: int
REGION_UNIT: float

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
) -> tuple[np.ndarray, list[int]]: ...
def compass_distances(
    colours: np.ndarray, halves: np.ndarray, ground: np.ndarray
) -> np.ndarray: ...

class Structure:
    def __init__(
        self,
        links: np.ndarray,
        numbers: np.ndarray,
        cumulative: np.ndarray,
        edges: np.ndarray,
        pairs: np.ndarray,
        covers: Sequence[Sequence[int]],
    ) -> None: ...
    def deformations(self, shapes: np.ndarray) -> np.ndarray: ...
    def sweep(
        self,
        roots: np.ndarray,
        *,
        planes: np.ndarray,
        scale: float,
        foreground: int,
        by_part: Sequence[int],
        colours: int,
        colour_sharpness: float,
        edges: np.ndarray | None,
        edge_sharpness: float,
        anchors: np.ndarray | None,
        cues: tuple[object, ...],
        origin: Sequence[float],
        step: float,
        seed: int,
        mirrored: bool,
        resample_below: float,
        move_rounds: int,
        move_sd: float,
        record_steps: bool,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]: ...
