from collections.abc import Sequence

import numpy as np

BINS: int
COLOURS: int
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

class Growth:
    def __init__(
        self,
        *,
        edge: Sequence[int],
        apex: int,
        is_joint: bool,
        angle_parents: Sequence[int],
        reference: complex,
        shear: float,
        low: Sequence[float],
        bin_width: Sequence[float],
        table: int,
    ) -> None: ...

class Clusters:
    def __init__(
        self,
        *,
        part: int,
        orientation: float,
        lengths: Sequence[float],
        length_sds: Sequence[float],
        cover: int,
        edges: Sequence[int],
        alike: Sequence[int],
        unlike: Sequence[int],
    ) -> None: ...

class Structure:
    def __init__(
        self,
        steps: Sequence[Growth],
        clusters: Sequence[Clusters],
        cumulative: np.ndarray,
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
        colours: np.ndarray | None,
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
