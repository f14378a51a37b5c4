"""Turns a view's near and far joints into the person's left and right."""

import numpy as np

from shapewalk.body.anatomy import SIDES, near_side

Named = dict[str, np.ndarray]


def sided(joints: Named, parts: Named, heading: float) -> Named:
    """Near and far as left and right, without the far arm's joints where it does not show."""
    near = near_side(heading)
    far = SIDES[1 - SIDES.index(near)]
    needs = {
        "far_shoulder": "far_upper_arm",
        "far_elbow": "far_upper_arm",
        "far_wrist": "far_forearm",
    }
    return {
        name.replace("near", near).replace("far", far): row
        for name, row in joints.items()
        if name not in needs or needs[name] in parts
    }
