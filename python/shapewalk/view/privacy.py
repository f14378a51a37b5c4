"""Blurs whatever in a picture would show who is in it, or where."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from shapewalk.results import Body
from shapewalk.scene.frames import Frame

# A face is known from about eight cells across. One that fills the picture gets fewer.
CELLS = 6  # Along the picture's shorter side
HEAD_RADIUS = 0.1  # Of a body's height: a head and its hair, with half as much again to spare.
HEAD_MARGIN = 1.25  # Around the head's own outline, where that is larger.


def anonymised(frame: Frame, bodies: Sequence[Body], subject: int | None = None) -> Frame:
    """The frame, blurred but for what is inside the subject's outline and is nobody's head.

    `bodies` are those in the frame. With no `subject`, each of them counts as one.
    """
    height, width = frame.image.shape[:2]
    sharp = np.zeros((height, width), np.uint8)
    for body in bodies:
        if subject in (None, body.track):
            for name, polygon in body.parts.items():
                if name != "head" and len(polygon) > 2:
                    cv2.fillPoly(sharp, [_pixels(polygon, frame)], 1)
    for body in bodies:
        for centre, radius in _head_discs(body):
            cv2.circle(sharp, _pixels(centre, frame).tolist(), int(radius / frame.scale) + 1, 0, -1)
    cell = max(min(width, height) / CELLS, 1)
    grid = round(width / cell), round(height / cell)
    coarse = cv2.resize(frame.image, grid, interpolation=cv2.INTER_AREA)
    blurred = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)
    for body in bodies:  # A flat patch shows where the head is, and nothing of the face.
        if len(head := body.parts.get("head", ())) > 2:
            corners = _pixels(np.asarray(head), frame)
            left, top, across, down = cv2.boundingRect(np.maximum(corners, 0))
            colour = cv2.mean(frame.image[top : top + down, left : left + across])
            cv2.fillPoly(blurred, [corners], colour)
    return replace(frame, image=cv2.copyTo(frame.image, sharp, blurred))


def _head_discs(body: Body) -> list[tuple[np.ndarray, float]]:
    """By the outline and by the joint, since either may be wrong. With neither, the body's top."""
    if not body.parts:
        return []
    x, y, width, height = body.box
    least = HEAD_RADIUS * max(width, height)
    discs = [(body.joints["head"][:2], least)] if "head" in body.joints else []
    if len(outline := body.parts.get("head", np.empty((0, 2)))):
        centre, radius = cv2.minEnclosingCircle(outline.astype(np.float32))
        discs.append((np.array(centre), max(HEAD_MARGIN * radius, least)))
    return discs or [(np.array([x + width / 2, y + least]), max(width / 2, least) + least)]


def _pixels(points: np.ndarray, frame: Frame) -> np.ndarray:
    return np.rint((points - frame.origin) / frame.scale).astype(np.int32)
