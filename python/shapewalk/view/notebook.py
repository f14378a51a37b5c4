"""How results draw themselves in a notebook."""

import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.gait import Gait
from shapewalk.results import Body, KeyPose
from shapewalk.tracks import Track
from shapewalk.view.filmstrip import Still, stills_of
from shapewalk.view.pages import render


def as_html(result: object) -> str | None:
    """A drawing of a body, key pose, track or gait; `None` leaves a notebook to print it."""
    if isinstance(result, Body) and result.parts:
        return render("notebook.html", stills=[Still.around(result)])
    if isinstance(result, KeyPose) and result.joints_3d is not None:
        centimetres = 100 * (result.joints_3d[:, :2] - (np.mean(result.joints_3d[:, 0]), 0))
        joints = dict(zip(JOINTS, centimetres * (1, -1), strict=True))
        return render("notebook.html", pose=result, joints=joints)
    if isinstance(result, Track):
        gait = result.gait()
        return render("notebook.html", stills=stills_of(result, gait), gait=gait)
    if isinstance(result, Gait):
        return render("notebook.html", gait=result)
    return None
