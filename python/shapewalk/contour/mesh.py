"""An articulated shape as data: strips of triangles, each hinged on an earlier one (Fig. 2)."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from shapewalk import _core
from shapewalk.arguments import finite
from shapewalk.errors import InputError

NONE = -1
MAX_ANGLE_PARENTS = 2  # No table has more than three dimensions.
NEAREST_LANDMARKS = 4  # That carry a joint's centre


@dataclass(frozen=True, kw_only=True)
class Strip:
    """One part: a chain of landmarks that zigzags along it, each three in a row a triangle.

    The first strip's first three points are the root triangle. Any other strip's `hinge` names an
    earlier part and two places in that part's chain: the pivot, and the landmark that swings round
    it to make this strip's first point. Its own chain is then the pivot, followed by `points`.
    """

    name: str
    points: Sequence[Sequence[float]]  # In the reference pose; y runs down.
    hinge: tuple[str, int, int] | None = None
    swing_deg: tuple[float, float] = (-30, 30)  # From the reference pose, clockwise
    follows: Sequence[str] = ()  # The parts whose angles this one's depends on (Fig. 3)
    overlaps: Sequence[str] = ()  # Earlier parts that may have counted some of its pixels
    looks_like: str | None = None  # An earlier part with as many points and the same colours
    unlike_parent: bool = False  # Its colours differ from those across the hinge.
    skin: bool = False
    bone: tuple[str, str] | None = None  # The joints that it runs between


class Mesh:
    """Strips, and the arrays that follow from them. Landmark `t` makes triangle `t`, from 2 on.

    `joints` maps a name to a part and a place in the reference pose. `root_spread` is how far the
    first strip may stray from where the object's box puts it: standard deviations of position (in
    heights), of log scale, and of rotation in degrees.
    """

    def __init__(
        self,
        strips: Sequence[Strip],
        joints: Mapping[str, tuple[str, Sequence[float]]] | None = None,
        root_spread: Sequence[float] = (0.01, 0.06, 8),
    ) -> None:
        self.strips, self.joints = tuple(strips), dict(joints or {})
        self.root_spread = finite(root_spread, "root_spread", (3,)).tolist()
        self.part_names = tuple(str(strip.name) for strip in strips)
        points = [finite(strip.points, f"{strip.name}'s points", (None, 2)) for strip in strips]
        count, most = sum(map(len, points)), _core.contour.MAX_LANDMARKS
        if not 3 <= count <= most or len({*self.part_names}) < len(strips):
            raise InputError(f"The mesh needs 3 to {most} points, and a name for each strip.")
        self.reference = np.concatenate(points).astype(float)
        self.part = np.repeat(np.arange(len(strips)), [len(part) for part in points])
        self.parents = np.zeros((count, 3), int)  # The parent edge, then the parent's third vertex
        self.is_affine = np.zeros(count, bool)
        self.angle_parents = np.full((count, MAX_ANGLE_PARENTS), NONE)
        self.cover = np.full(count, NONE)
        self.covers: list[list[int]] = []
        self.hinges: dict[str, int] = {}  # Each part's joint landmark
        self.chains: dict[str, list[int]] = {}
        self.outlines: dict[str, list[int]] = {}
        self.pairs: list[tuple[int, int, bool]] = []
        self._edges: set[tuple[int, ...]] = set()
        try:
            for index, strip in enumerate(strips):
                self._add(strip, np.flatnonzero(self.part == index).tolist())
            rows = [self._carriers(*place) for place in self.joints.values()]
        except (KeyError, IndexError) as error:
            raise InputError(f"The mesh names a part or place that it lacks: {error}.") from error
        self.joint_weights = np.reshape(rows, (len(rows), count))
        self.is_joint = np.isin(np.arange(count), list(self.hinges.values()))
        self.edges = sorted(self._edges)  # On the boundary, as (later, earlier)

    @property
    def height(self) -> float:
        return float(np.ptp(self.reference[:, 1]))

    def polygons(self, shape: np.ndarray) -> dict[str, np.ndarray]:
        """Each part's outline in a `(landmarks, 2)` shape."""
        return {name: shape[ring] for name, ring in self.outlines.items()}

    def to_json(self) -> str:
        strips = [asdict(strip) for strip in self.strips]
        whole = {"strips": strips, "joints": self.joints, "root_spread": self.root_spread}
        return json.dumps(whole, default=lambda array: array.tolist())

    @classmethod
    def from_json(cls, text: str) -> Self:
        whole = json.loads(text)
        return cls([Strip(**strip) for strip in whole.pop("strips")], **whole)

    def _add(self, strip: Strip, own: list[int]) -> None:
        if (strip.hinge is None) != (not self.chains) or len(own) < 3 - bool(strip.hinge):
            raise InputError(f"{strip.name} needs a triangle, and a hinge unless it is first.")
        chain = own if strip.hinge is None else [self.chains[strip.hinge[0]][strip.hinge[1]], *own]
        for k in range(2, len(chain)):
            self.parents[chain[k]] = chain[k - 2], chain[k - 1], chain[max(k - 3, 0)]
            self.is_affine[chain[k]] = k > 2  # A part's first triangle grows by similarity.
        ring = chain[::2] + chain[1::2][::-1]
        self._edges |= {_edge(*ends) for ends in pairwise(ring)}
        if strip.hinge is None:
            self._edges.add(_edge(*chain[:2]))
        else:
            ring += self._attach(strip, chain, *strip.hinge)
        self.pairs += [(later, earlier, False) for earlier, later in pairwise(chain[2:])]
        if strip.looks_like:
            twins = zip(chain[2:], self.chains[strip.looks_like][2:], strict=False)
            self.pairs += [(later, earlier, False) for later, earlier in twins]
        if strip.overlaps:
            cover = [t for name in strip.overlaps for t in self.chains[name][1:] if t >= 2]
            if cover not in self.covers:
                self.covers.append(cover)
            self.cover[own] = self.covers.index(cover)
        self.chains[strip.name], self.outlines[strip.name] = chain, ring

    def _attach(
        self, strip: Strip, chain: list[int], parent: str, pivot: int, swung: int
    ) -> list[int]:
        """Make the joint triangle. Returns what it adds to the part's outline."""
        edge = self.chains[parent][pivot], self.chains[parent][swung]
        joint = chain[1]
        self.parents[joint] = *edge, edge[0]
        if len(strip.follows) > MAX_ANGLE_PARENTS:
            raise InputError(f"{strip.name} follows more than {MAX_ANGLE_PARENTS} angles.")
        self.angle_parents[joint, : len(strip.follows)] = [self.hinges[n] for n in strip.follows]
        self.hinges[strip.name] = joint
        if strip.unlike_parent:
            self.pairs.append((chain[2], self.chains[parent][-1], True))
        ring = self.outlines[parent]
        if _edge(*edge) not in {_edge(*ends) for ends in pairwise([*ring, ring[0]])}:
            return []  # It hangs across its parent, as an arm does.
        self._edges.discard(_edge(*edge))
        return [edge[1]]

    def _carriers(self, part: str, place: Sequence[float]) -> np.ndarray:
        """Weights of the landmarks whose sum is `place` under any affine map."""
        ring = np.array(self.outlines[part])
        offsets = self.reference[ring] - finite(place, "a joint's place", (2,))
        nearest = np.hypot(*offsets.T).argsort(kind="stable")[:NEAREST_LANDMARKS]
        weights = np.zeros(len(self.reference))
        affine = np.c_[offsets[nearest], np.ones(len(nearest))]
        weights[ring[nearest]] = np.linalg.pinv(affine)[2]
        return weights


def _edge(a: int, b: int) -> tuple[int, int]:
    return max(a, b), min(a, b)


def as_complex(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1]


def as_points(numbers: np.ndarray) -> np.ndarray:
    return np.stack([numbers.real, numbers.imag], axis=-1)
