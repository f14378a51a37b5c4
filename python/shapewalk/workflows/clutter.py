"""A procedural backdrop, with the doors, poles and trunks that a detector mistakes for people."""

import cv2
import numpy as np

THINGS_PER_MEGAPIXEL = 170


def clutter(size: tuple[int, int], floor_y: int, rng: np.random.Generator) -> np.ndarray:
    """A BGR picture of `size` (width, height): a busy wall above `floor_y`, paving below."""
    width, height = size
    floor_y = int(np.clip(floor_y, 1, height - 1))

    def muted() -> list[float]:
        return np.clip(rng.uniform(60, 215) + rng.normal(0, 22, 3), 0, 255).tolist()

    image = np.full((height, width, 3), muted(), np.uint8)
    for _ in range(round(THINGS_PER_MEGAPIXEL * width * height / 1e6)):
        x, y = int(rng.integers(width)), int(rng.integers(floor_y))
        across, down = (height * rng.uniform(0.02, 0.14, 2)).astype(int).tolist()
        kind = rng.integers(4)
        if kind == 0:  # A pole or a trunk
            foot = (x + int(rng.normal(0, 0.02 * height)), floor_y)
            cv2.line(image, (x, y // 2), foot, muted(), 2 + across // 6, cv2.LINE_AA)
        elif kind == 1:  # A bush or a sign
            cv2.ellipse(image, (x, y), (across, down), 0, 0, 360, muted(), -1, cv2.LINE_AA)
        else:  # A window or a door, in its frame
            corners = (x - across, y - down), (x + across, y + down if kind == 2 else floor_y)
            for thickness in (-1, 2):
                cv2.rectangle(image, *corners, muted(), thickness)

    paving = rng.uniform(120, 185) + rng.normal(0, 8, 3)
    image[floor_y:] = paving
    joint = (0.8 * paving).tolist()
    for y in floor_y + (height - floor_y) * np.linspace(0, 1, 6) ** 2:
        cv2.line(image, (0, int(y)), (width, int(y)), joint, 1, cv2.LINE_AA)
    for x in range(0, width, max(height // 8, 1)):
        cv2.line(image, (x, floor_y), (2 * x - width // 2, height), joint, 1, cv2.LINE_AA)

    grain = sum(
        cv2.resize(rng.normal(0, 4, (height // cell + 2, width // cell + 2)), size)
        for cell in (2, 9, 60)
    )
    return np.clip(cv2.GaussianBlur(image, None, 0.7) + np.atleast_3d(grain), 0, 255).astype(
        np.uint8
    )
