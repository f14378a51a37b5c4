import numpy as np

LEVELS: int

def steepest_gradients(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...
def oriented_distance_transform(
    edges: np.ndarray, orientation: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]: ...

class CostPlanes:
    def __init__(
        self,
        distance: np.ndarray,
        orientation: np.ndarray,
        bins: int,
        margin: int,
        formula: tuple[float, float, float],
        outside: float,
        mean_pooled: bool,
    ) -> None: ...
    def cost_map(self, points: np.ndarray) -> np.ndarray: ...

class ShapeTree:
    def __init__(
        self,
        points: np.ndarray,
        areas: np.ndarray,
        suppress: np.ndarray,
        tables: np.ndarray,
        table_of: np.ndarray,
        bins: int,
        likeness: float,
    ) -> None: ...
    @property
    def margin(self) -> int: ...
    @property
    def groups(self) -> int: ...
    def search(
        self,
        planes: tuple[CostPlanes, ...],
        region: tuple[int, int, int, int],
        max_cost: float,
        max_matches: int,
        shortcuts: tuple[float, int, float, int, bool],
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
