"""Machine parts with holes, and cluttered pictures with such parts at known places."""

import cv2
import numpy as np

SIDE = 161


def gear():
    y, x = np.indices((SIDE, SIDE)) - SIDE // 2
    radius = np.hypot(x, y)
    teeth = 58 + 7 * np.clip(3 * np.cos(11 * np.arctan2(y, x)), -1, 1)
    keyway = (x > 0) & (x < 30) & (np.abs(y) < 7)
    return (radius < teeth) & (radius > 17) & ~keyway & (np.hypot(x + 22, y - 28) > 10)


def bracket():
    mask = np.zeros((SIDE, SIDE), np.uint8)
    mask[30:130, 35:70] = mask[98:130, 35:140] = 1
    for centre, radius in (((52, 48), 9), ((120, 114), 7), ((54, 112), 6)):
        cv2.circle(mask, centre, radius, 0, -1)
    return mask > 0


def lever():
    mask = np.zeros((SIDE, SIDE), np.uint8)
    mask[72:89, 40:130] = 1
    for centre, outer, inner in (((38, 80), 26, 14), ((132, 80), 16, 7)):
        cv2.circle(mask, centre, outer, 1, -1)
        cv2.circle(mask, centre, inner, 0, -1)
    return mask > 0


def blob(rng, side):
    y, x = np.indices((side, side)) - side / 2
    waves = sum(
        rng.uniform(0, 0.05) * np.cos(n * np.arctan2(y, x) + rng.uniform(0, 7)) for n in (2, 3, 5)
    )
    return np.hypot(x, y) < side * (0.35 + waves)


def clutter(rng, size):
    """Boxes, discs and bars of every colour."""
    image = np.full((size[1], size[0], 3), 128, np.uint8)
    for _ in range(size[0] * size[1] // 1200):
        corner, colour = rng.integers(0, size), rng.integers(0, 256, 3).tolist()
        other, kind = (corner + rng.integers(-70, 70, 2)).tolist(), rng.integers(3)
        if kind == 0:
            cv2.rectangle(image, corner.tolist(), other, colour, -1)
        elif kind == 1:
            cv2.circle(image, corner.tolist(), int(rng.integers(4, 35)), colour, -1, cv2.LINE_AA)
        else:
            cv2.line(image, corner.tolist(), other, colour, int(rng.integers(1, 8)), cv2.LINE_AA)
    return image


def place(image, mask, position, angle, scale, colour):
    """Draw a part with its array's centre at `position`, turned counter-clockwise by `angle`."""
    centre = (np.array(mask.shape[::-1]) - 1) / 2
    transform = cv2.getRotationMatrix2D(centre.tolist(), angle, scale)
    transform[:, 2] += position - centre
    cover = cv2.warpAffine(mask.astype(np.float32), transform, image.shape[1::-1])[..., None]
    image[:] = np.rint(image * (1 - cover) + cover * np.array(colour))


def with_noise(rng, image):
    blurred = cv2.GaussianBlur(image, (0, 0), 0.7)
    return np.clip(blurred + rng.normal(0, 3, image.shape), 0, 255).astype(np.uint8)
