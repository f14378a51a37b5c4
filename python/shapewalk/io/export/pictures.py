"""Pictures of part labels, and aligned silhouettes for gait recognition."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from shapewalk.errors import InputError
from shapewalk.io.export.labels import labels_of
from shapewalk.io.export.selection import Selection
from shapewalk.io.images import write_image
from shapewalk.results import Body, JointPaths

SILHOUETTE_PX = 64
VIEW_STEP_DEG = 18  # As between the cameras of CASIA-B.
MIN_SEQUENCE = 5  # Frames. OpenGait warns of fewer.
MAX_TURN_DEG, MAX_GAP_S = 50, 0.5  # Beyond either, a new pass begins.


def frame_name(frame: int) -> str:
    return f"frame_{frame:06}.png"


def write_parts(selection: Selection, folder: Path) -> None:
    width, height = size = selection.results.size
    for frame, bodies in selection.by_frame().items():
        picture = np.zeros((height, width), np.uint8)
        # Whoever stands lower in the picture is nearer.
        for body in sorted(bodies, key=lambda body: body.box[1] + body.box[3]):
            labels = labels_of(body, size)
            rows, columns = labels.pixels.shape
            piece = picture[labels.top :, labels.left :][:rows, :columns]
            np.copyto(piece, labels.pixels, where=labels.pixels > 0)
        write_image(folder / frame_name(frame), picture)


def write_opengait(selection: Selection, folder: Path) -> None:
    """Each pass of each track is a sequence. Its view is 000 from the front, 090 from the left."""
    size = selection.results.size
    for track in selection.tracked("opengait"):
        sequences = 0
        for spell, heading in _passes(track.paths):
            indices = [index for index in spell if _is_whole(track.bodies[index], size)]
            if len(indices) < MIN_SEQUENCE:
                continue
            sequences += 1
            angle = VIEW_STEP_DEG * round((270 - heading) / VIEW_STEP_DEG) % 360
            home = (
                folder / f"{selection.name}-{track.number}" / f"walk-{sequences:02}" / f"{angle:03}"
            )
            home.mkdir(parents=True)
            for body in (track.bodies[index] for index in indices):
                if (mask := labels_of(body, size).pixels > 0).any():
                    write_image(home / frame_name(body.frame), _aligned(mask))
    if not any(folder.iterdir()):
        raise InputError(f"Nobody in {selection.results.folder} is wholly in view for long enough.")


def _passes(paths: JointPaths) -> Iterator[tuple[range, float]]:
    """The stretches in which the person keeps one heading, each with its mean in degrees."""
    start, total = 0, 0j
    for index, facing in enumerate(np.exp(1j * np.radians(paths.headings))):
        if index and (
            abs(np.angle(facing / total, deg=True)) > MAX_TURN_DEG
            or paths.times[index] - paths.times[index - 1] > MAX_GAP_S
        ):
            yield range(start, index), float(np.angle(total, deg=True))
            start, total = index, 0j
        total += facing
    yield range(start, len(paths.times)), float(np.angle(total, deg=True))


def _is_whole(body: Body, size: tuple[int, int]) -> bool:
    x, y, width, height = body.box
    return min(x, y) >= 0 and x + width <= size[0] and y + height <= size[1]


def _aligned(mask: np.ndarray) -> np.ndarray:
    """Scaled to the full height, with half of the silhouette on each side of the middle."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    scaled_size = max(round(width * SILHOUETTE_PX / height), 1), SILHOUETTE_PX
    tight = mask[y : y + height, x : x + width].astype(np.float32)
    cover = cv2.resize(tight, scaled_size, interpolation=cv2.INTER_AREA)
    # The crown and the sole may cover less than half of any pixel in their rows.
    scaled = (cover >= np.minimum(0.5, cover.max(axis=1, keepdims=True))) & (cover > 0)
    middle = int(np.median(np.nonzero(scaled)[1]))
    padded = np.pad(scaled, ((0, 0), (SILHOUETTE_PX // 2,) * 2))
    return padded[:, middle : middle + SILHOUETTE_PX] * np.uint8(255)
