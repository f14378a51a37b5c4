"""How the camera moves from each frame to the next, as a homography."""

from collections.abc import Iterable

import cv2
import numpy as np

# The step of a camera that did not move. Test for it with `is`.
STILL = np.eye(3)
STILL.flags.writeable = False
FILM_WIDTH_MM = 36.0

# Every length below is in pixels of a grey copy, halved until it is no larger than this.
WORKING_PIXELS = 120_000
GRID = (7, 9)  # Rows and columns of cells. One point a cell keeps a walker from outvoting the rest.
WINDOW_PX = 11
MIN_CORNER = 2e-5  # In cornerMinEigenVal's units: just above the noise of a compressed blank wall.
INLIER_PX = 0.5
STILL_PX = 0.07  # Tracking noise on a fixed camera's compressed video stays under this.
MIN_SPREAD = 0.4  # Of the frame's width. Points on one walker span less.
MIN_POINTS = 8
PERSPECTIVE_POINTS = 24  # With fewer, eight free parameters swing the frame's corners about.
MOVING_RENEWAL, STILL_RENEWAL = 8, 30  # Frames for which one choice of points serves.
# This settles what points along one line leave open, in favour of no motion.
_RIDGE = 1e-6 * np.column_stack([np.eye(9, 8), -STILL.ravel()])


class CameraMotion:
    """Follows one clip. Pass each frame to `step`, in order."""

    def __init__(self) -> None:
        self._reference: np.ndarray | None = None
        self._points = np.empty((0, 2), np.float32)
        self._patches: _Patches | None = None
        self._age = 0

    def step(self, image: np.ndarray) -> np.ndarray:
        """The homography from the last image to this one, which is BGR or grey.

        It is `STILL` itself for the first image, for a fixed camera, and when too little of the
        background shows any texture to tell.
        """
        grey, factor = _reduced_grey(image)
        if self._reference is None or self._reference.shape != grey.shape:
            self._start_from(grey, _corners(grey), still=True)
            return STILL
        self._age += 1
        if self._patches is not None and self._patches.stayed_in(grey):
            # The reference stays, so that a slow drift adds up until it shows.
            if self._age >= STILL_RENEWAL:
                self._start_from(grey, _corners(grey), still=True)
            return STILL
        before, after = _flow(self._reference, grey, self._points)
        motion = _background_motion(before, after, grey.shape[1])
        if self._age >= MOVING_RENEWAL or len(after) < 0.8 * len(self._points):
            self._start_from(grey, _corners(grey), still=motion is STILL)
        else:
            self._start_from(grey, after, still=motion is STILL, age=self._age)
        return rescaled(motion, factor)

    def _start_from(
        self, grey: np.ndarray, points: np.ndarray, *, still: bool, age: int = 0
    ) -> None:
        self._reference, self._points, self._age = grey, points, age
        self._patches = _Patches(grey, points) if still else None


def chain(steps: Iterable[np.ndarray]) -> np.ndarray:
    """The homography of these steps taken in order: `STILL` if all of them are."""
    total = STILL
    for step in steps:
        if step is not STILL:
            total = step @ total
    return total


def inverse(motion: np.ndarray) -> np.ndarray:
    """The way back."""
    return STILL if motion is STILL else cv2.invert(motion)[1]


def moved(points: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """Where a homography takes `(..., 2)` points."""
    if motion is STILL:
        return points
    projected = points @ motion[:, :2].T + motion[:, 2]
    return projected[..., :2] / projected[..., 2:]


def rescaled(motion: np.ndarray, factor: float) -> np.ndarray:
    """The same motion between copies that `cv2.resize` made `factor` times as wide."""
    if motion is STILL or factor == 1:
        return motion
    shift = (factor - 1) / 2
    enlarge = np.array([[factor, 0, shift], [0, factor, shift], [0, 0, 1]])
    return enlarge @ motion @ inverse(enlarge)


def focal_px(focal_35mm: float, size: tuple[int, int]) -> float:
    """A 35 mm equivalent in pixels. Video keeps a sensor's longer side, and crops the other."""
    return focal_35mm / FILM_WIDTH_MM * max(size)


def halved(image: np.ndarray) -> np.ndarray:
    """The mean of each 2 × 2 block. An odd last row or column is left out."""
    even = image[: image.shape[0] & ~1, : image.shape[1] & ~1]
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


class _Patches:
    """The pixels around some points: enough to see, without tracking, that nothing has moved."""

    def __init__(self, grey: np.ndarray, points: np.ndarray) -> None:
        self._width = width = grey.shape[1]
        self._x, y = np.rint(points).astype(np.intp).T
        reach = np.arange(-3, 4)
        self._pixels = (y * width + self._x)[:, None] + (reach[:, None] * width + reach).ravel()
        around = self._pixels + np.array([0, 1, width, -1, -width])[:, None, None]
        values = grey.take(around).astype(np.float32)
        self._values = values[0]
        slopes = (values[1:3] - values[3:]).transpose(1, 0, 2) / 2
        slopes -= slopes.mean(axis=2, keepdims=True)  # A change of exposure is not a shift.
        self._to_shift = np.linalg.inv(slopes @ slopes.transpose(0, 2, 1) + np.eye(2)) @ slopes

    def stayed_in(self, grey: np.ndarray) -> bool:
        """Whether one Lucas-Kanade step finds most points, all over the frame, where they were."""
        shifts = self._to_shift @ (grey.take(self._pixels) - self._values)[..., None]
        stayed = np.hypot(*shifts[..., 0].T) < STILL_PX
        return stayed.sum() > len(stayed) / 2 and _is_spread(self._x[stayed], self._width)


def _reduced_grey(image: np.ndarray) -> tuple[np.ndarray, int]:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image.copy()
    factor = 1
    while grey.size > WORKING_PIXELS and min(grey.shape) > 1:
        grey, factor = halved(grey), 2 * factor
    return grey, factor


def _corners(grey: np.ndarray) -> np.ndarray:
    """The strongest corner in each cell of the grid that has one."""
    (rows, columns), margin = GRID, WINDOW_PX // 2 + 1
    height, width = (grey.shape[0] - 2 * margin) // rows, (grey.shape[1] - 2 * margin) // columns
    if min(height, width) < 1:
        return np.empty((0, 2), np.float32)
    strength = cv2.cornerMinEigenVal(grey, 5)[margin:, margin:][: rows * height, : columns * width]
    cells = strength.reshape(rows, height, columns, width).swapaxes(1, 2).reshape(*GRID, -1)
    row, column = np.nonzero(cells.max(axis=2) > MIN_CORNER)
    y, x = np.divmod(cells.argmax(axis=2)[row, column], width)
    return (np.column_stack([column * width + x, row * height + y]) + margin).astype(np.float32)


def _flow(
    reference: np.ndarray, grey: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The points that can be followed into `grey`, and where they go."""
    if not len(points):
        return points, points
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)
    after, found, _ = cv2.calcOpticalFlowPyrLK(
        reference, grey, points, None, winSize=(WINDOW_PX, WINDOW_PX), maxLevel=2, criteria=stop
    )
    margin = WINDOW_PX // 2
    inside = (after >= margin) & (after < np.array(grey.shape[::-1]) - margin - 1)
    kept = (found.ravel() > 0) & inside.all(axis=1)
    return points[kept], after[kept]


def _is_spread(x: np.ndarray, width: int) -> bool:
    if len(x) < MIN_POINTS:
        return False
    ordered = np.sort(x)  # Two strays on either side agree with anything by chance.
    return bool(ordered[-3] - ordered[2] >= MIN_SPREAD * width)


def _background_motion(before: np.ndarray, after: np.ndarray, width: int) -> np.ndarray:
    """The motion that most points share, passing over a group that is bunched on one walker."""
    for _ in range(2):
        if len(before) < MIN_POINTS:
            break
        similarity, agree = cv2.estimateAffinePartial2D(
            before, after, ransacReprojThreshold=INLIER_PX, maxIters=100, refineIters=2
        )
        if similarity is None:
            break
        agree = agree.ravel() > 0
        if _is_spread(before[agree, 0], width):
            motion = np.vstack([similarity, (0, 0, 1)])
            shifts = moved(before[agree], motion) - before[agree]
            if np.hypot(*shifts.T).mean() < STILL_PX:
                return STILL
            return _with_perspective(motion, before, after)
        before, after = before[~agree], after[~agree]
    return STILL


def _with_perspective(motion: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Refine a similarity into a homography, by reweighted least squares."""
    unit = float(before.max())
    units = np.outer((unit, unit, 1), (1 / unit, 1 / unit, 1))
    # Each point's two equations, as the coefficients of the homography's nine entries.
    rows = np.zeros((2, len(before), 9))
    rows[0, :, :2], rows[0, :, 2] = before / unit, 1
    rows[1, :, 3:6] = rows[0, :, :3]
    rows[..., 6:] = (after.T / -unit)[..., None] * rows[0, :, :3]
    entries = (motion / units).ravel()
    for reach in (2 * INLIER_PX, INLIER_PX, INLIER_PX / 2):
        errors = np.hypot(*(rows @ entries))  # Between frames, the denominators are all but 1.
        roots = np.maximum(1 - (errors * (unit / reach)) ** 2, 0)
        if np.count_nonzero(roots) < PERSPECTIVE_POINTS:
            break
        weighted = (rows * roots[:, None]).reshape(-1, 9)
        normal = weighted.T @ weighted + _RIDGE
        entries[:8] = cv2.solve(normal[:8, :8], -normal[:8, 8:])[1].ravel()
    return entries.reshape(3, 3) * units
