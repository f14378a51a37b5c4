"""The reference mesh of a walker seen from the side: 66 landmarks, nine joints, ten parts.

It faces right and is 100 high. A silhouette cannot say which leg is nearer, so the mesh has a
front leg, whose knee is further ahead, and a back leg.
"""

from functools import cache

from shapewalk.contour.mesh import Mesh, Strip

LEGS = ("front", "back")
LEG_PARTS = ("thigh", "shank", "foot")

_HEAD = [(6.2, 12), (6, 3), (1.8, 14.5), (1, 0), (-3.5, 13), (-4, 1.5), (-5.5, 7.5)]
_TORSO = [(2.2, 16), (-6.3, 19.5), (6, 23.5), (-7, 29), (7, 32), (-5.5, 38), (6.5, 40),
          (-7, 47), (5.5, 47)]  # fmt: skip
_THIGH = [(5.4, 48), (-5.6, 55.5), (4.8, 55.5), (-4, 64), (3.9, 64), (-3.2, 72), (3.2, 72)]
_SHANK = [(3.1, 73), (-4, 80), (2.4, 80), (-3, 87), (2, 87), (-2.4, 94), (2.1, 94)]
_FOOT = [(-3.4, 99.8), (6, 96.3), (4, 100), (10.5, 97.8), (10.5, 100)]
_UPPER_ARM = [(1.2, 18.5), (-4.6, 27), (1.6, 27), (-3.5, 36), (1.5, 36)]
_FOREARM = [(-3.4, 37), (1.6, 43), (-2.6, 43), (1.5, 50), (-1.9, 50), (2.2, 58.5), (-1.8, 59.5)]


def _leg(name: str) -> list[Strip]:
    thigh, shank, foot = (f"{name}_{part}" for part in LEG_PARTS)
    front = [f"front_{part}" for part in LEG_PARTS] if name == "back" else []
    twins: list[str | None] = [*front, None, None, None]
    return [
        Strip(
            name=thigh,
            points=_THIGH,
            hinge=("torso", -2, -1),
            swing_deg=(-30, 35) if front else (-55, 15),
            follows=front[:2],
            overlaps=front,
            looks_like=twins[0],
            bone=("hip", f"{name}_knee"),
        ),
        Strip(
            name=shank,
            points=_SHANK,
            hinge=(thigh, -2, -1),
            swing_deg=(-20, 70),
            follows=[thigh, *front[:1]],
            overlaps=front,
            looks_like=twins[1],
            bone=(f"{name}_knee", f"{name}_ankle"),
        ),
        Strip(
            name=foot,
            points=_FOOT,
            hinge=(shank, -1, -2),
            swing_deg=(-30, 35),
            follows=[shank, thigh],
            overlaps=front,
            looks_like=twins[2],
            unlike_parent=True,
            bone=(f"{name}_heel", f"{name}_toe"),
        ),
    ]


@cache
def walker_mesh() -> Mesh:
    strips = [
        Strip(name="head", points=_HEAD, skin=True, bone=("neck", "head")),
        Strip(name="torso", points=_TORSO, hinge=("head", 4, 2), bone=("neck", "hip")),
        *_leg("front"),
        *_leg("back"),
        # The arm gains from foreground on the trunk too. Otherwise it goes to whichever arm sticks
        # out, which is as often the far one.
        Strip(
            name="upper_arm",
            points=_UPPER_ARM,
            hinge=("torso", 2, 3),
            swing_deg=(-45, 45),
            follows=["front_thigh", "back_thigh"],
            bone=("shoulder", "elbow"),
        ),
        Strip(
            name="forearm",
            points=_FOREARM,
            hinge=("upper_arm", -1, -2),
            swing_deg=(-80, 15),
            follows=["upper_arm"],
            skin=True,
            bone=("elbow", "wrist"),
        ),
    ]
    joints = {
        "head": ("head", (0.3, 6.3)),
        "neck": ("torso", (-1.3, 16.5)),
        "hip": ("torso", (-0.3, 47)),
        "shoulder": ("upper_arm", (-1.8, 20)),
        "elbow": ("upper_arm", (-1, 35.5)),
        "wrist": ("forearm", (-0.2, 50)),
    }
    for leg in LEGS:
        joints[f"{leg}_knee"] = (f"{leg}_shank", (0, 72))
        joints[f"{leg}_ankle"] = (f"{leg}_shank", (-0.2, 95.5))
        joints[f"{leg}_heel"] = (f"{leg}_foot", (-3.2, 99.8))
        joints[f"{leg}_toe"] = (f"{leg}_foot", (10.5, 99.8))
    return Mesh(strips, joints)


def is_walker(mesh: Mesh) -> bool:
    """Whether a mesh has this one's parts and joints, whatever their shapes."""
    own = walker_mesh()
    bones = [[tuple(strip.bone or ()) for strip in each.strips] for each in (mesh, own)]
    return (mesh.part_names, [*mesh.joints], bones[0]) == (own.part_names, [*own.joints], bones[1])
