"""A clothed human figure, made of tubes hung on the joints."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from shapewalk.body import fabric
from shapewalk.body.anatomy import JOINT_INDEX, SIDES
from shapewalk.body.motion import both, middle, rightward, unit

RINGS, FACETS = 9, 12

# A ring: how far along its bone (0 to 1), then its reach in cm to the front, back and each side.
_SHAPES = {
    "torso": [(-0.2, 2, 4, 9), (-0.1, 8.5, 9.5, 15.5), (0.04, 11, 10.8, 17), (0.3, 12.5, 8.4, 14.5),
              (0.5, 13, 8.4, 14.5), (0.7, 14, 10.2, 16), (0.87, 10, 10.8, 17.5), (0.97, 6, 9, 15),
              (1.05, 3, 5.5, 4)],
    "neck": [(-0.1, 4.5, 6.5, 6), (0.3, 5, 5.5, 5), (0.8, 5.5, 5, 5)],
    "head": [(0.3, 8.5, -6, 1), (0.38, 10, -1, 4), (0.6, 10.5, 5, 6), (0.82, 12, 7.5, 7),
             (1.02, 10.2, 9.3, 7.5), (1.25, 10, 9.5, 7.5), (1.45, 8, 8, 6.5), (1.6, 4.5, 5, 4),
             (1.66, 0, 0, 0)],
    "upper_arm": [(-0.2, 0, 0, 0), (-0.12, 4.2, 3.8, 3.2), (0.1, 5.6, 6.2, 4.8), (0.5, 4.5, 6, 4.2),
                  (0.95, 4, 4.5, 3.8), (1.08, 2.5, 2.8, 2.5), (1.12, 0, 0, 0)],
    "forearm": [(-0.12, 0, 0, 0), (-0.04, 3.6, 3.6, 3.4), (0.25, 4.5, 4.5, 3.8),
                (0.65, 3.6, 3.8, 2.8), (1, 2.6, 2.9, 2.1), (1.03, 0, 0, 0)],
    "hand": [(-0.1, 2.5, 2.5, 2), (0.25, 5.2, 3.6, 2), (0.55, 5, 4, 2.2), (0.9, 3.4, 3.2, 1.8),
             (1.08, 0, 0, 0)],
    "thigh": [(-0.16, 0, 0, 0), (-0.08, 8, 6, 6), (0.08, 10, 8.8, 8.2), (0.35, 9.8, 6.5, 7.8),
              (0.7, 8.5, 4.4, 6.2), (0.96, 5.9, 4.4, 5.2), (1.07, 4, 4, 4), (1.11, 0, 0, 0)],
    "shank": [(-0.11, 0, 0, 0), (-0.05, 4.5, 4.2, 4.5), (0.06, 4.8, 4.9, 5), (0.3, 3.7, 7.4, 5.4),
              (0.6, 3.5, 6.2, 4), (0.85, 3.5, 4.4, 3), (1.03, 3.8, 3.8, 3.3), (1.06, 0, 0, 0)],
    "foot": [(-0.02, 3, -3, 0), (0.02, 6, -0.3, 2.6), (0.15, 9.5, 0.4, 3.6), (0.36, 9.5, 0.4, 4),
             (0.55, 6.2, 0.4, 4.5), (0.78, 4.3, 0.4, 4.7), (0.96, 3.2, 0, 3.2), (1.02, 2, -2, 0)],
    "skirt": [(-0.3, 10, 9, 14), (-0.1, 11, 12, 17), (0.1, 12, 13, 18), (1, 14, 14, 21)],
    "bag": [(0, 0, 0, 0), (0.05, 7, 7, 7), (0.3, 10, 10, 10), (0.7, 10, 10, 10), (0.95, 6, 6, 7),
            (1, 0, 0, 0)],
    "cane": [(0, 1.2, 1.2, 1.2), (1, 1.2, 1.2, 1.2)],
}  # fmt: skip

# Each limb's tubes: the joints that they run between, and the label of the left one.
_LIMBS = {
    "upper_arm": ("shoulder", "elbow", 3),
    "forearm": ("elbow", "wrist", 4),
    "hand": ("wrist", "fingers", 4),
    "thigh": ("hip", "knee", 5),
    "shank": ("knee", "ankle", 6),
    "foot": ("heel", "toe", 7),
}
HEAD_LABEL, TORSO_LABEL, RIGHT_LABEL_OFFSET = 1, 2, 5


@dataclass(frozen=True, eq=False)
class Tube:
    shape: str  # A key of _SHAPES
    start: str
    end: str
    rings: np.ndarray  # (RINGS, 4), as in _SHAPES
    texture: np.ndarray
    label: int  # 1 head, 2 torso, 3 to 7 left upper arm … foot, 8 to 12 right; 0 is not the body
    slack: np.ndarray | float = 0.0  # How much of each reach is cloth that stands off the skin


class Mesh(NamedTuple):
    points: np.ndarray
    normals: np.ndarray
    texels: np.ndarray  # Each point's row and column in its texture
    faces: np.ndarray
    tubes: np.ndarray  # The index of the tube whose texture and label each face has


@dataclass(frozen=True, eq=False)
class Figure:
    """A build and its clothes. Limb lengths come from the pose."""

    tubes: tuple[Tube, ...]
    skirt_length: float  # In thighs; 0 for none

    @classmethod
    def random(
        cls,
        rng: np.random.Generator,
        *,
        girth: float | None = None,
        looseness: float | None = None,
        skirt: float = 0.0,
        backpack: bool = False,
        handbag: bool = False,
        cane: bool = False,
        sporty: bool = False,
    ) -> Self:
        """`girth` is 1 for an average build, `looseness` 1 for loose cloth, `skirt` in thighs."""
        girth = float(np.exp(rng.normal(0, 0.11))) if girth is None else girth
        looseness = rng.random() ** 1.3 if looseness is None else looseness
        skin, top = fabric.skin(rng), fabric.cloth(rng, patterned=0.35)
        trousers = top if rng.random() < 0.12 else fabric.cloth(rng, patterned=0.06)
        tubes = [
            *_trunk(rng, girth, looseness, top, trousers),
            *_head(rng, skin, top),
            *_limbs(rng, girth, looseness, skin, top, trousers, bare_legs=skirt > 0.7),
        ]
        if sporty:
            tubes[3:] = _sports_kit(rng, girth, looseness, skin, top, trousers)
        side = SIDES[rng.integers(2)]
        if skirt:
            cloth = top if skirt < 0.7 or rng.random() < 0.5 else trousers
            tubes.append(Tube("skirt", "pelvis", "hem", _rings("skirt", girth), cloth, TORSO_LABEL))
        for wanted, start, end, reach in (
            (backpack, "pack_bottom", "pack_top", (1, 1, 1.5)),
            (handbag, f"{side}_fingers", f"{side}_bag", (1.5, 1.5, 0.5)),
        ):
            if wanted:
                rings = _rings("bag", rng.uniform(0.6, 1.2)) * (1, *reach)
                tubes.append(
                    Tube("bag", start, end, rings, fabric.cloth(rng, patterned=0.4), TORSO_LABEL)
                )
        if cane:
            tubes.append(
                Tube("cane", f"{side}_wrist", f"{side}_cane", _rings("cane", 1), trousers, 0)
            )
        return cls(tuple(tubes), skirt)

    def surface(self, pose: np.ndarray) -> np.ndarray:
        """The vertices in a pose, `(tubes, RINGS, FACETS + 1, 3)`; each ring is closed."""
        anchors = _anchors(pose, self.skirt_length)
        start = np.array([anchors[tube.start] for tube in self.tubes])
        bone = np.array([anchors[tube.end] for tube in self.tubes]) - start
        right = unit(rightward(pose) + rightward(pose, "shoulder"))
        rising = [tube.end in ("neck", "head", "pack_top") for tube in self.tubes]
        front = unit(np.cross(right, bone)) * np.where(rising, -1, 1)[:, None]
        sideways = unit(np.cross(front, bone))
        rings = np.array([tube.rings for tube in self.tubes])
        for index, tube in enumerate(self.tubes):
            if tube.end == "hem":  # The legs spread a skirt.
                spread = abs(np.subtract(*both(pose, "knee")) @ front[index]) * 50
                flare = np.clip(rings[index, :, :1], 0, 1) * min(self.skirt_length, 1.25)
                rings[index, :, 1:3] += spread * flare
        along, ahead, behind, aside = rings.transpose(2, 0, 1)[..., None, None]
        angle = np.linspace(0, 2 * np.pi, FACETS + 1)[:, None]
        depth = (ahead - behind) / 2 + (ahead + behind) / 2 * np.cos(angle)
        across = depth * front[:, None, None] + aside * np.sin(angle) * sideways[:, None, None]
        return start[:, None, None] + along * bone[:, None, None] + across / 100

    def mesh(self, pose: np.ndarray) -> Mesh:
        surface = self.surface(pose)
        normals = unit(np.cross(np.gradient(surface, axis=1), np.gradient(surface, axis=2)))
        outward = surface - surface.mean(axis=2, keepdims=True)
        normals *= np.sign((normals * outward).sum(axis=(1, 2, 3), keepdims=True))
        return Mesh(surface.reshape(-1, 3), normals.reshape(-1, 3), *_grid(len(self.tubes)))


@cache
def _grid(tubes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The last three fields of the mesh of this many tubes."""
    index = np.arange(tubes * RINGS * (FACETS + 1)).reshape(tubes, RINGS, FACETS + 1)
    a, b, c, d = index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, :-1], index[:, 1:, 1:]
    faces = np.stack([a, b, c, b, d, c], axis=-1).reshape(-1, 3).astype(np.int32)
    texels = np.mgrid[0 : fabric.TEXELS : RINGS * 1j, 0 : fabric.TEXELS : (FACETS + 1) * 1j]
    return np.tile(texels.reshape(2, -1).T, (tubes, 1)), faces, faces[:, 0] // index[0].size


def _anchors(pose: np.ndarray, skirt_length: float) -> dict[str, np.ndarray]:
    """The joints, and the points beyond them on which hands, skirts and luggage hang."""
    at = {name: pose[index] for name, index in JOINT_INDEX.items()}
    pelvis, knees = middle(pose, "hip"), middle(pose, "knee")
    trunk = at["neck"] - pelvis
    forward = unit(np.cross(trunk, rightward(pose)))
    at |= {
        "pelvis": pelvis,
        "hem": pelvis + max(skirt_length, 0.1) * (knees - pelvis),
        "pack_bottom": pelvis + 0.2 * trunk - 0.16 * forward,
        "pack_top": pelvis + 0.95 * trunk - 0.15 * forward,
    }
    for side in SIDES:
        wrist = at[f"{side}_wrist"]
        at[f"{side}_fingers"] = wrist + 0.16 * unit(wrist - at[f"{side}_elbow"])
        at[f"{side}_bag"] = at[f"{side}_fingers"] - (0, 0.3, 0)
        at[f"{side}_cane"] = (wrist + 0.8 * ((wrist - pelvis) @ forward) * forward) * (1, 0, 1)
    return at


def _rings(shape: str, scale: float) -> np.ndarray:
    rings = np.array(_SHAPES[shape], float)
    while len(rings) < RINGS:
        widest = int(np.diff(rings[:, 0]).argmax())
        rings = np.insert(rings, widest + 1, rings[widest : widest + 2].mean(axis=0), axis=0)
    return rings * (1, scale, scale, scale)


def _joined(rings: np.ndarray, at: float, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """One texture up to a point along the bone, and another beyond it."""
    along = np.interp(np.linspace(0, RINGS - 1, fabric.TEXELS), np.arange(RINGS), rings[:, 0])
    return np.where((along < at)[:, None, None], before, after)


def _slack(
    rings: np.ndarray, until: float, radius: float, looseness: float, rng: np.random.Generator
) -> np.ndarray:
    """Cloth hangs towards one radius, whatever the limb inside does, and creases."""
    reach = rings[:, 1:]
    girth = reach @ [(0.5, 0.5, 0), (0.5, 0.5, 0), (0, 0, 1)]
    slack = np.maximum(radius - girth, 0) + 0.7 + rng.normal(0, 0.45, reach.shape)
    covered = (rings[:, :1] < until) & (reach > 0)
    return looseness * slack * covered


def _trunk(
    rng: np.random.Generator, girth: float, looseness: float, top: np.ndarray, trousers: np.ndarray
) -> list[Tube]:
    rings = _rings("torso", girth)
    rings[1:7, 1:3] += rng.normal(0, 0.8, (6, 2))
    rings[2:5, 1] += rng.exponential(1.2) * np.array([0.6, 1, 0.7])  # Belly
    slack = np.pad(looseness * rng.uniform(0.5, 3, (7, 3)), ((1, 1), (0, 0)))
    rings[:, 1:] += slack
    waist = rng.uniform(-0.15, 0.3)
    texture = _joined(rings, waist, trousers, top)
    if rng.random() < 0.2:  # An open jacket, or a strap
        column = int(rng.choice([0, 0, 7, 23]))
        texture[12:, column : column + 3] = texture[12:, -column - 3 :][:, :3] = (
            fabric.cloth_colour(rng)
        )
    return [Tube("torso", "pelvis", "neck", rings, texture, TORSO_LABEL, slack)]


def _head(rng: np.random.Generator, skin: np.ndarray, top: np.ndarray) -> list[Tube]:
    hair = fabric.cloth(rng, patterned=0.2) if rng.random() < 0.15 else fabric.hair(rng)
    rings, neck = _rings("head", rng.uniform(0.93, 1.1)), _rings("neck", rng.uniform(0.9, 1.25))
    slack = np.zeros((RINGS, 3))
    slack[3:8, 1:] = rng.exponential(0.8)
    rings[:, 1:] += slack
    row, column = np.mgrid[: fabric.TEXELS, : fabric.TEXELS] / fabric.TEXELS
    from_face = np.minimum(column, 1 - column)
    hairline = rng.uniform(0.55, 0.7) - rng.uniform(0.5, 1.2) * from_face
    texture = np.where((row > hairline)[..., None], hair, skin)
    texture[(abs(row - 0.5) < 0.04) & (abs(from_face - 0.07) < 0.04)] *= rng.uniform(0.3, 0.9)
    collar = _joined(neck, rng.uniform(-0.1, 0.5), top, skin)
    if rng.random() < 0.35:  # Long hair, or a hood
        behind = hair if rng.random() < 0.7 else top
        texture[(from_face > 0.2) & (row < 0.5)] = hair[0, 0]
        collar[from_face > 0.22] = behind[from_face > 0.22]
        neck[:, 0] -= np.linspace(rng.uniform(0, 0.7), 0, RINGS)
        neck[:, 2:] += rng.uniform(2, 8) * np.array([1, 0.4])
    return [
        Tube("neck", "neck", "head", neck, collar, HEAD_LABEL),
        Tube("head", "neck", "head", rings, texture, HEAD_LABEL, slack),
    ]


def _limbs(
    rng: np.random.Generator,
    girth: float,
    looseness: float,
    skin: np.ndarray,
    top: np.ndarray,
    trousers: np.ndarray,
    *,
    bare_legs: bool,
) -> list[Tube]:
    # How far cloth reaches down a limb, counted in its two bones.
    sleeve = rng.choice([0, 0.5, 1.4, 2.2], p=[0.06, 0.3, 0.09, 0.55]) + rng.uniform(-0.2, 0.1)
    leg = rng.choice([0.6, 1.0, 1.6, 2.2], p=[0.08, 0.1, 0.05, 0.77]) + rng.uniform(-0.25, 0.1)
    leg = 0.3 if bare_legs and rng.random() < 0.7 else leg
    sleeves = fabric.cloth(rng, patterned=0.2) if rng.random() < 0.1 else top
    shoes = fabric.cloth(rng, patterned=0.3)
    baggy = np.clip(looseness + rng.normal(0, 0.2), 0, max(1.2, looseness))
    dress = {
        "upper_arm": (sleeves, sleeve, 5.3, looseness),
        "forearm": (sleeves, sleeve - 1, 4.2, looseness),
        "hand": (skin, -1, 0, 0),
        "thigh": (trousers, leg, 7.6, baggy),
        "shank": (trousers, leg - 1, 6.6, baggy),
        "foot": (shoes, 2, 0, 0),
    }
    return _limb_tubes(rng, girth, skin, dress)


def _sports_kit(
    rng: np.random.Generator,
    girth: float,
    looseness: float,
    skin: np.ndarray,
    top: np.ndarray,
    shorts: np.ndarray,
) -> list[Tube]:
    """Limbs in short sleeves and shorts, with socks and trainers or barefoot."""
    barefoot, socks = rng.random() < 0.2, fabric.cloth(rng, patterned=0.2)
    shoes = skin if barefoot else fabric.cloth(rng, patterned=0.6)
    dress = {
        "upper_arm": (top, rng.uniform(-0.3, 0.85), 6, looseness),
        "forearm": (skin, -1, 0, 0),
        "hand": (skin, -1, 0, 0),
        "thigh": (shorts, rng.uniform(0.2, 0.95), 9.5, looseness),
        "shank": (skin, -1, 0, 0),
        "foot": (shoes, 2, 0, 0),
    }
    top_of_sock = 2 if barefoot else 1 - 0.9 * rng.random() ** 2
    return [
        replace(tube, texture=_joined(tube.rings, top_of_sock, skin, socks))
        if tube.shape == "shank"
        else tube
        for tube in _limb_tubes(rng, girth, skin, dress)
    ]


def _limb_tubes(
    rng: np.random.Generator,
    girth: float,
    skin: np.ndarray,
    dress: Mapping[str, tuple[np.ndarray, float, float, float]],
) -> list[Tube]:
    """`dress` has each shape's cloth, how far down it reaches, its radius and its looseness."""
    tubes = []
    for shape, (start, end, label) in _LIMBS.items():
        cloth, until, radius, loose = dress[shape]
        scale = rng.uniform(0.85, 1.2) if shape in ("hand", "foot") else girth * rng.normal(1, 0.05)
        for index, side in enumerate(SIDES):
            rings = _rings(shape, scale)
            slack = _slack(rings, until, radius * girth, loose, rng)
            rings[:, 1:] += slack
            texture = _joined(rings, until, cloth, skin)
            half = label + RIGHT_LABEL_OFFSET * index
            ends = f"{side}_{start}", f"{side}_{end}"
            tubes.append(Tube(shape, *ends, rings, texture, half, slack))
    return tubes
