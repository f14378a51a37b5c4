import numpy as np

def draw_faces(
    vertices: np.ndarray, faces: np.ndarray, width: int, height: int
) -> tuple[np.ndarray, np.ndarray]: ...
