"""MakeHuman's body in a figure's clothes, bent into a pose by linear blend skinning."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.sparse import csr_array
from scipy.spatial.transform import Rotation

from shapewalk.body.anatomy import ARM, JOINT_INDEX, LEG, SIDES
from shapewalk.body.fabric import TEXELS
from shapewalk.body.figure import RINGS, Figure, Mesh
from shapewalk.body.motion import middle, rightward, unit
from shapewalk.workflows.train_network.makehuman import BONES, MakeHuman

LEG_M = 0.83  # Of an adult, from hip to ankle
# The shape of the tube that clothes a bone, where it is not the bone's own name.
_CLOTHED_BY = {"pelvis": "torso", "waist": "torso", "chest": "torso", "collar": "torso"}
_LOOSE_SHAPES = ("neck", "skirt", "bag", "cane")  # These stay tubes. The first holds long hair.


class Manner(NamedTuple):
    """What the joints leave open, in radians."""

    pelvis_tilt: float = 0
    sway: float = 0  # Of the waist, forward from the line between pelvis and neck
    head_turn: float = 0
    wrist_turns: tuple[np.ndarray, ...] = (np.zeros(3),) * 2  # About the hand's own axes


@dataclass(frozen=True, eq=False)
class SkinnedFigure(Figure):
    skin: Skin
    rest: np.ndarray  # The joints of the build, as it stands in the file
    points: np.ndarray
    normals: np.ndarray
    manner: Manner
    girths: np.ndarray  # For each of BONES, across it

    def proportioned(self, pose: np.ndarray) -> np.ndarray:
        """The pose with this build's trunk, head and feet, and its lowest point kept."""
        fitted, rest = pose.copy(), self.rest
        turns = (
            _axes(_frames(pose, self.manner._replace(sway=0))) @ _axes(_frames(rest, Manner())).mT
        )

        def carry(bone: str, joint: str, base: np.ndarray, rest_base: np.ndarray) -> None:
            turn = turns[BONES.index(bone)]
            fitted[JOINT_INDEX[joint]] = base + turn @ (rest[JOINT_INDEX[joint]] - rest_base)

        pelvis, neck = middle(pose, "hip"), JOINT_INDEX["neck"]
        carry("waist", "neck", pelvis, middle(rest, "hip"))
        carry("neck", "head", fitted[neck], rest[neck])
        for side in SIDES:
            arm, leg = ([JOINT_INDEX[f"{side}_{name}"] for name in limb] for limb in (ARM, LEG))
            carry("chest", f"{side}_shoulder", fitted[neck], rest[neck])
            carry("waist", f"{side}_hip", pelvis, middle(rest, "hip"))
            trunk = fitted[neck] - pelvis
            fitted[arm[0]] += 0.05 * max(unit(pose[arm[1]] - pose[arm[0]]) @ unit(trunk), 0) * trunk
            for limb in arm, leg[:3]:
                fitted[limb[1:]] += fitted[limb[0]] - pose[limb[0]]
            for end in "heel", "toe":
                carry(f"{side}_foot", f"{side}_{end}", fitted[leg[2]], rest[leg[2]])
        fitted[:, 1] += pose[:, 1].min() - fitted[:, 1].min()
        return fitted

    def mesh(self, pose: np.ndarray) -> Mesh:
        was, now = _frames(self.rest, Manner()), _frames(pose, self.manner)
        stretches = np.linalg.norm(now.along, axis=1) / np.linalg.norm(was.along, axis=1)
        scales = np.column_stack([stretches, self.girths, self.girths])
        linear = _axes(now) * scales[:, None] @ _axes(was).mT
        moves = np.dstack([linear, now.start - np.matvec(linear, was.start)]).astype(np.float32)
        blend = (self.skin.weights @ moves.reshape(-1, 12)).reshape(-1, 3, 4)
        points = np.einsum("nij,nj->ni", blend[..., :3], self.points) + blend[..., 3]
        normals = unit(np.einsum("nij,nj->ni", blend[..., :3], self.normals))
        tubes = super().mesh(pose)
        loose = np.array([tube.shape in _LOOSE_SHAPES for tube in self.tubes])[tubes.tubes]
        return Mesh(
            points=np.concatenate([points, tubes.points]),
            normals=np.concatenate([normals, tubes.normals]),
            texels=np.concatenate([self.skin.texels, tubes.texels]),
            faces=np.concatenate([self.skin.faces, tubes.faces[loose] + len(points)]),
            tubes=np.concatenate([self.skin.tubes[self.skin.faces[:, 0]], tubes.tubes[loose]]),
        )


class Skin:
    """The body's mesh, cut along the seams of the tubes' textures and laid out on them."""

    def __init__(self, body: MakeHuman) -> None:
        self._body = body
        figure = Figure.random(np.random.default_rng(0))
        points = body.random_build(False, np.random.default_rng(0))
        frames = _frames(body.joints(points), Manner())
        names = [
            f"{tube.start.partition('_')[0]}_{tube.shape}" if "_" in tube.start else tube.shape
            for tube in figure.tubes
        ]
        worn = [names.index(_CLOTHED_BY.get(bone.rpartition("_")[2], bone)) for bone in BONES]
        tubes = np.take(worn, body.weights[body.faces].sum(axis=1).argmax(axis=1))
        texels = np.empty((*body.faces.shape, 2))
        for index, (name, tube) in enumerate(zip(names, figure.tubes, strict=True)):
            frame = _Frame(*(each[BONES.index(name.replace("torso", "waist"))] for each in frames))
            corners = points[body.faces[tubes == index]] - frame.start
            along, right, front = np.moveaxis(corners @ _axes(frame), 2, 0)
            along = along / np.linalg.norm(frame.along) + 0.25 * (tube.shape == "foot")
            turn = np.unwrap(np.arctan2(right, front * _front_sign(tube.shape)) % (2 * np.pi))
            rows = np.interp(along, tube.rings[:, 0], np.linspace(0, TEXELS, RINGS))
            texels[tubes == index] = np.dstack([rows, turn / (2 * np.pi) * TEXELS])
        corners = np.dstack([body.faces, np.tile(tubes[:, None], 3), texels.round(3)])
        cut, faces = np.unique(corners.reshape(-1, 4), axis=0, return_inverse=True)
        self._uncut, self.tubes = cut[:, :2].astype(int).T
        self.texels, self.faces = cut[:, 2:], faces.reshape(-1, 3).astype(np.int32)
        self.weights = body.weights[self._uncut]
        around = body.faces.ravel(), np.repeat(np.arange(len(body.faces)), 3)
        self._faces_around = csr_array((np.ones(body.faces.size, np.float32), around))

    def wearing(self, figure: Figure, size: float, rng: np.random.Generator) -> SkinnedFigure:
        """A random build in this figure's clothes. `size` is 1 for an adult."""
        points = self._body.random_build(size < 1, rng)
        rest = self._body.joints(points)
        leg = rest[[JOINT_INDEX[f"left_{name}"] for name in LEG[:3]]]
        scale = size * rng.normal(LEG_M, 0.02) / np.linalg.norm(np.diff(leg, axis=0), axis=1).sum()
        a, b, c = points[self._body.faces.T]
        normals = unit(self._faces_around @ np.cross(b - a, c - a))[self._uncut]
        slack = np.array([np.broadcast_to(tube.slack, (RINGS, 3)) for tube in figure.tubes])
        slack[[tube.shape == "foot" for tube in figure.tubes]] = rng.uniform(0, 1)  # Shoes
        places = self.tubes, *(self.texels / TEXELS * (RINGS - 1, 4)).T
        cloth = map_coordinates(slack[..., [0, 2, 1, 2, 0]], places, order=1, mode="nearest")
        cloth *= 1 - np.maximum(normals[:, 1], 0)  # It lies close on the shoulders.
        girths = {bone.rpartition("_")[2]: rng.normal(1, 0.05) for bone in BONES}
        girths["hand"] *= rng.uniform(0.6, 1)  # The fingers are spread in the file.
        manner = Manner(
            pelvis_tilt=rng.normal(0, 0.14),
            sway=rng.normal(0, 0.08),
            head_turn=rng.normal(0, 0.35),
            wrist_turns=tuple(rng.normal(0, (0.4, 0.2, 0.2), (2, 3))),
        )
        return SkinnedFigure(
            figure.tubes,
            figure.skirt_length,
            skin=self,
            rest=scale * rest,
            points=np.float32(scale * points[self._uncut] + normals * cloth[:, None] / 100),
            normals=normals.astype(np.float32),
            manner=manner,
            girths=np.array([girths[bone.rpartition("_")[2]] for bone in BONES]),
        )


class _Frame(NamedTuple):
    start: np.ndarray
    along: np.ndarray  # To the bone's end
    right: np.ndarray  # Roughly


def _axes(frame: _Frame) -> np.ndarray:
    """As columns: along the bone, to its right, and to the front of a bone that hangs."""
    along = unit(frame.along)
    front = unit(np.cross(frame.right, along))
    return np.stack([along, np.cross(along, front), front], axis=-1)


def _front_sign(shape: str) -> int:
    return -1 if shape in ("torso", "neck", "head") else 1


def _frames(pose: np.ndarray, manner: Manner) -> _Frame:
    """Where each of BONES lies."""
    pelvis, neck, head = middle(pose, "hip"), pose[JOINT_INDEX["neck"]], pose[JOINT_INDEX["head"]]
    hips, shoulders, trunk = rightward(pose), rightward(pose, "shoulder"), neck - pelvis
    gaze = Rotation.from_rotvec(manner.head_turn * unit(head - neck)).apply(shoulders)

    def bent(angle: float) -> np.ndarray:
        return Rotation.from_rotvec(angle * hips).apply(trunk)

    frames = {
        "pelvis": _Frame(pelvis, bent(manner.pelvis_tilt - manner.sway), hips),
        "waist": _Frame(pelvis, bent(-manner.sway), hips + 0.3 * shoulders),
        "chest": _Frame(neck, bent(manner.sway), shoulders),
        "neck": _Frame(neck, head - neck, shoulders + gaze),
        "head": _Frame(neck, head - neck, gaze),
    }
    for side, wrist_turn in zip(SIDES, manner.wrist_turns, strict=True):
        shoulder, elbow, wrist, hip, knee, ankle, heel, toe = (
            pose[JOINT_INDEX[f"{side}_{name}"]] for name in ARM + LEG
        )
        # A bent limb shows its hinge. A straight one is turned as the trunk or the foot is.
        elbow_hinge = np.cross(unit(elbow - shoulder), unit(wrist - elbow)) + 0.2 * shoulders
        foot_hinge = unit(np.cross(unit(toe - heel), unit(knee - ankle))) + hips
        knee_hinge = np.cross(unit(ankle - knee), unit(knee - hip)) + 0.3 * foot_hinge
        axes = _axes(_Frame(wrist, wrist - elbow, elbow_hinge))
        hand = axes @ Rotation.from_rotvec(wrist_turn).as_matrix()
        frames |= {
            f"{side}_collar": _Frame(neck, shoulder - neck, trunk),
            f"{side}_upper_arm": _Frame(shoulder, elbow - shoulder, elbow_hinge),
            f"{side}_forearm": _Frame(elbow, wrist - elbow, elbow_hinge),
            f"{side}_hand": _Frame(wrist, hand[:, 0], hand[:, 1]),
            f"{side}_thigh": _Frame(hip, knee - hip, knee_hinge),
            f"{side}_shank": _Frame(knee, ankle - knee, knee_hinge),
            f"{side}_foot": _Frame(ankle, toe - heel, foot_hinge),
        }
    return _Frame(*np.stack([frames[bone] for bone in BONES], axis=1))
