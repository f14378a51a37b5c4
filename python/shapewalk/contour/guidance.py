"""The part network's reading as cues for the sweep: where each part and each landmark should be."""

from dataclasses import dataclass

import cv2
import numpy as np

from shapewalk.body.anatomy import PART_NAMES, VIEW_JOINT_INDEX
from shapewalk.contour.mesh import Mesh, as_complex, as_points
from shapewalk.network.part_maps import PartMaps

OWN_PART = 0.08  # The log potential of a pixel that shows a triangle's own part
WRONG_PART = -0.15  # And of one that shows a part which could not be hiding it
ANCHOR_SD = 0.016  # In heights: how far builds and clothes move a landmark from the reference's


@dataclass(frozen=True, eq=False)
class View:
    """How the mesh's names map onto a body: its facing, and whether the front leg is near."""

    mirrored: bool
    front_is_near: bool

    @classmethod
    def of(cls, maps: PartMaps) -> View:
        near, far = (maps.joints[VIEW_JOINT_INDEX[f"{depth}_knee"], 0] for depth in ("near", "far"))
        return cls(maps.facing < 0, (near > far) == (maps.facing >= 0))

    def name(self, in_mesh: str) -> str:
        """A part's or joint's name in the body table."""
        leg, _, rest = in_mesh.partition("_")
        if leg in ("front", "back"):
            return f"{'near' if (leg == 'front') == self.front_is_near else 'far'}_{rest}"
        return in_mesh if in_mesh in ("head", "neck", "torso") else f"near_{in_mesh}"


def part_planes(maps: PartMaps, mesh: Mesh, view: View) -> dict[str, np.ndarray]:
    """Each mesh part's log potential at each pixel of `maps.foreground`."""
    odds = np.exp(maps.parts - maps.parts.max(axis=2, keepdims=True))
    shares = odds / odds.sum(axis=2, keepdims=True)
    size, inside = maps.foreground.shape[::-1], maps.foreground > 0
    return {
        name: inside * cv2.resize(shares @ _part_weights(view.name(name)), size)
        for name in mesh.part_names
    }


def anchors(maps: PartMaps, mesh: Mesh, view: View) -> np.ndarray:
    """The reference mesh laid along the joints, as x, y and their spreads on the network's crop."""
    found = as_complex((maps.joints - maps.origin) / maps.step)
    spreads = np.hypot(*maps.joint_sd.T) / maps.step / np.sqrt(2)
    index = {name: VIEW_JOINT_INDEX[view.name(name)] for name in mesh.joints}
    joints = {name: found[at] for name, at in index.items()}
    joints["hip"] = (joints["hip"] + found[VIEW_JOINT_INDEX["far_hip"]]) / 2
    facing = np.array([-1 if view.mirrored else 1, 1])
    reference = as_complex(mesh.reference * facing)
    resting = {name: as_complex(facing * place) for name, (_, place) in mesh.joints.items()}
    height = maps.box[3] / maps.step
    result = np.empty((len(reference), 4))
    for part, strip in enumerate(mesh.strips):
        assert strip.bone
        (start, end), own = strip.bone, mesh.part == part
        rest, bone = resting[end] - resting[start], joints[end] - joints[start] + 1e-6
        local = (reference[own] - resting[start]) / rest
        # Lengths follow the bone, which may be foreshortened. Widths follow the height.
        across = local.imag * abs(rest) * height / mesh.height / abs(bone)
        result[own, :2] = as_points(joints[start] + bone * (local.real + 1j * across))
        result[own, 2:] = np.hypot(
            ANCHOR_SD * height, max(spreads[index[start]], spreads[index[end]])
        )
    return result


def _part_weights(name: str) -> np.ndarray:
    def could_hide(other: str) -> bool:
        if name.startswith("far_"):
            return not other.startswith("far_")
        return not name.endswith("arm") and other.startswith("near_") and other.endswith("arm")

    weights = np.array([0 if could_hide(other) else WRONG_PART for other in PART_NAMES], np.float32)
    weights[PART_NAMES.index(name)] = OWN_PART
    return weights
