"""Draws bodies and key poses over the frames that they were found in."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import cv2
import numpy as np

from shapewalk.body.anatomy import ARM, JOINTS, LEG, PARTS, SIDES
from shapewalk.results import Body, KeyPose
from shapewalk.scene.frames import Frame
from shapewalk.view.privacy import anonymised

Colour = tuple[int, int, int]  # BGR

WHITE, BLACK, KEY_POSE_COLOUR = (255, 255, 255), (0, 0, 0), (0, 255, 255)
SIDE_COLOURS = {"left": (255, 255, 0), "right": (60, 60, 255)}  # They differ in lightness too.
FILL_OPACITY = 0.45
ELLIPSE_SDS = math.sqrt(4.605)  # The radius that holds 90% of a normal distribution in the plane.
KEY_POSE_SHOWN_S = 0.1  # Either side of its moment: one frame is too brief to see.
INSET_TURN = math.radians(55)  # The small figure is turned by this, so that its depth shows.
INSET_SCALE = 0.45
MIN_SIDE_PX = 360  # Smaller pictures are enlarged, to leave room for lines and numbers.
SUBPIXEL_BITS = 4
FAR_OFF_PX = 30000  # Drawing is clipped to this, far outside any picture.

_BACK_TO_FRONT = sorted(PARTS, key=lambda p: ("far" not in p.name) + ("near" in p.name))
_CIRCLE = np.exp(2j * np.pi * np.arange(12) / 12)


def overlay_frames(
    frames: Iterable[Frame],
    bodies: Iterable[Body] = (),
    key_poses: Sequence[KeyPose] = (),
    *,
    anonymise: bool = False,
    subject: int | None = None,
) -> Iterator[tuple[float, np.ndarray]]:
    """Each frame's time and annotated picture. `bodies` come in order of frame.

    With `anonymise`, the pictures are `anonymised` for the track numbered `subject`.
    """
    bodies = iter(bodies)
    body = next(bodies, None)
    coming = deque(sorted(key_poses, key=lambda pose: pose.time))
    shown: list[KeyPose] = []
    for frame in frames:
        here = []
        while body is not None and body.frame <= frame.index:
            here += [body] if body.frame == frame.index else []
            body = next(bodies, None)
        while coming and coming[0].time - KEY_POSE_SHOWN_S <= frame.time:
            shown.append(coming.popleft())
        shown = [pose for pose in shown if frame.time <= pose.time + KEY_POSE_SHOWN_S]
        behind = anonymised(frame, here, subject) if anonymise else frame
        yield frame.time, draw_overlay(behind, here, shown)


def draw_overlay(
    frame: Frame, bodies: Iterable[Body] = (), key_poses: Iterable[KeyPose] = ()
) -> np.ndarray:
    """A copy of the frame's picture with these drawn on it, enlarged if it is small."""
    canvas = _Canvas(frame)
    for body in bodies:
        canvas.body(body)
    for pose in key_poses:
        canvas.key_pose(pose)
    return canvas.image


class _Canvas:
    """Takes displayed coordinates, whatever crop and scale the picture has."""

    def __init__(self, frame: Frame) -> None:
        zoom = min(math.ceil(MIN_SIDE_PX / max(frame.image.shape[:2])), 4)
        self.image = cv2.resize(frame.image, None, fx=zoom, fy=zoom)
        self._gain = zoom / frame.scale
        self._offset = (zoom - 1) / 2 - np.array(frame.origin) * self._gain
        self._weight = max(1, round(min(self.image.shape[:2]) / 600))

    def body(self, body: Body) -> None:
        parts = [(p.colour, body.parts.get(p.name)) for p in _BACK_TO_FRONT]
        others = body.parts.keys() - {part.name for part in PARTS}
        parts += [(WHITE, body.parts[name]) for name in sorted(others)]
        polygons = [(c, self._fixed(xy)) for c, xy in parts if xy is not None and len(xy) > 2]
        if not polygons:
            return
        self._fill(polygons)
        self._skeleton(body.joints)
        self._ellipses(np.reshape(list(body.joints.values()), (-1, 5)))
        for side, colour in SIDE_COLOURS.items():
            if (ankle := body.joints.get(f"{side}_ankle")) is not None:
                self._text(side[0].upper(), ankle[:2], colour, below=True)
        if body.track is not None:
            x, y, width, _ = body.box
            self._text(str(body.track), np.array([x + width / 2, y]), WHITE)

    def key_pose(self, pose: KeyPose) -> None:
        x, y, width, height = pose.box
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (width, height) + (x, y) - 0.5
        self._lines([self._fixed(corners)], KEY_POSE_COLOUR, closed=True)
        if pose.joints_3d is None:
            return
        across, up, depth = (pose.joints_3d - pose.joints_3d.mean(axis=0) * (1, 0, 1)).T
        size = 0.93 * height / max(up.max(), 1e-6)  # The head's centre is at 93% of the stature.
        if pose.track is None:
            middle = x + width / 2 - size * (across.min() + across.max()) / 2
            self._figure(middle + size * across, y + height - size * up)
        size *= INSET_SCALE
        turned = across * math.cos(INSET_TURN) + depth * math.sin(INSET_TURN)
        beside = width / 2 + 0.2 * height
        has_room = (x + width / 2 + 1.5 * beside) * self._gain + self._offset[0] < self.image.shape[
            1
        ]
        middle = x + width / 2 + (beside if has_room else -beside)
        self._figure(middle + size * turned, y + height - size * up)

    def _figure(self, x: np.ndarray, y: np.ndarray) -> None:
        self._skeleton(dict(zip(JOINTS, np.column_stack([x, y]), strict=True)))

    def _fill(self, polygons: list[tuple[Colour, np.ndarray]]) -> None:
        corners = np.vstack([polygon for _, polygon in polygons]) >> SUBPIXEL_BITS
        left, top = np.maximum(corners.min(axis=0) - 1, 0).tolist()
        right, bottom = np.maximum(corners.max(axis=0) + 3, 0).tolist()
        around = self.image[top:bottom, left:right]
        if around.size:
            plain = around.copy()
            for colour, polygon in polygons:
                cv2.fillPoly(self.image, [polygon], colour, cv2.LINE_8, SUBPIXEL_BITS)
            around[:] = cv2.addWeighted(around, FILL_OPACITY, plain, 1 - FILL_OPACITY, 0)
        for colour, polygon in polygons:
            cv2.polylines(self.image, [polygon], True, colour, 1, cv2.LINE_AA, SUBPIXEL_BITS)

    def _skeleton(self, joints: Mapping[str, np.ndarray]) -> None:
        points = self._fixed(np.reshape([joint[:2] for joint in joints.values()], (-1, 2)))
        row = {name: at for at, name in enumerate(joints)}
        for colour, bones in _BONES.items():
            ends = [(row[a], row[b]) for a, b in bones if a in row and b in row]
            self._lines(list(points[np.array(ends, int)]), colour)

    def _ellipses(self, joints: np.ndarray) -> None:
        """Each is a circle through the Cholesky factor of its joint's covariance."""
        x, y, xx, xy, yy = joints.T[..., None]
        a = np.sqrt(np.maximum(xx, 1e-9))
        c = np.sqrt(np.maximum(yy - (xy / a) ** 2, 0))
        u, v = ELLIPSE_SDS * _CIRCLE.real, ELLIPSE_SDS * _CIRCLE.imag
        rings = self._fixed(np.stack([x + a * u, y + xy / a * u + c * v], axis=-1))
        cv2.polylines(self.image, list(rings), True, WHITE, 1, cv2.LINE_AA, SUBPIXEL_BITS)

    def _lines(self, lines: list[np.ndarray], colour: Colour, closed: bool = False) -> None:
        cv2.polylines(self.image, lines, closed, colour, self._weight, cv2.LINE_AA, SUBPIXEL_BITS)

    def _text(self, text: str, point: np.ndarray, colour: Colour, below: bool = False) -> None:
        font = cv2.FONT_HERSHEY_SIMPLEX, self._weight * (0.4 if below else 0.6)
        (width, height), _ = cv2.getTextSize(text, *font, self._weight)
        x, y = (self._fixed(point) >> SUBPIXEL_BITS).tolist()
        x, y = x - width // 2, y + 3 * height if below else max(y - height // 2, height + 2)
        cv2.rectangle(self.image, (x - 2, y - height - 2), (x + width + 1, y + 2), BLACK, -1)
        cv2.putText(self.image, text, (x, y), *font, colour, self._weight, cv2.LINE_AA)

    def _fixed(self, points: np.ndarray) -> np.ndarray:
        """Points of the canvas in OpenCV's fixed-point form."""
        placed = np.fmin(np.fmax(points * self._gain + self._offset, -FAR_OFF_PX), FAR_OFF_PX)
        return np.rint(placed * (1 << SUBPIXEL_BITS)).astype(np.int32)


def _bones() -> dict[Colour, list[tuple[str, str]]]:
    trunk = [("neck", f"{side}_{limb[0]}") for side in SIDES for limb in (ARM, LEG)]
    bones = {WHITE: [("head", "neck"), *trunk]}
    for side, colour in SIDE_COLOURS.items():
        limbs = ([f"{side}_{name}" for name in limb] for limb in (ARM, LEG))
        bones[colour] = [bone for limb in limbs for bone in pairwise(limb)]
    return bones


_BONES = _bones()
