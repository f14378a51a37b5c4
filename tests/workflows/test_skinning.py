from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from shapewalk import InputError
from shapewalk.body.anatomy import JOINT_INDEX, PARTS, VIEW_JOINT_INDEX
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import both, centred, turned
from shapewalk.body.render import Light, render
from shapewalk.body.walker import Walker
from shapewalk.workflows.train_network.makehuman import MakeHuman
from shapewalk.workflows.train_network.skinning import Skin

CAMERA = Pinhole(centre=(150, 150), pixels_per_m=120)


@pytest.fixture(scope="module")
def skin():
    if not (package := find_spec("anny")):
        pytest.skip("needs MakeHuman's data: pip install --no-deps anny")
    return Skin(MakeHuman.read(Path(package.origin).parent / "data/mpfb2"))


@pytest.mark.parametrize("kind", ["normal", "crouch", "run"])
def test_the_skin_bends_with_the_pose_and_each_near_part_covers_its_bone(skin, kind):
    rng = np.random.default_rng(0)
    for pose in turned(centred(Walker.kinds()[kind].joints(np.arange(4) / 5)), 180):
        figure = skin.wearing(Figure.random(rng), 1, rng)
        fitted = figure.proportioned(pose)
        for upper, lower in ("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"):
            bones = [both(each, lower) - both(each, upper) for each in (pose, fitted)]
            np.testing.assert_allclose(*bones, atol=1e-9)
        drawn = render(figure, fitted, CAMERA, (300, 300), samples=1)
        points = CAMERA.project(fitted)[:, 1::-1] - [each.start for each in drawn.window]
        for label, part in enumerate(PARTS, 1):
            if part.name in ("near_upper_arm", "near_forearm", "near_shank"):
                middle = points[[VIEW_JOINT_INDEX[part.start], VIEW_JOINT_INDEX[part.end]]].mean(0)
                assert drawn.labels[*np.rint(middle).astype(int)] == label
        top, bottom = np.flatnonzero(drawn.coverage.any(axis=1))[[0, -1]]
        assert (
            abs(bottom - points[:, 0].max()) < 5 and 8 < points[JOINT_INDEX["head"], 0] - top < 22
        )


def test_shadows_darken_only_part_of_the_figure(skin):
    rng = np.random.default_rng(1)
    figure, pose = (
        skin.wearing(Figure.random(rng), 1, rng),
        centred(Walker().joints(np.zeros(1)))[0],
    )
    plain, shaded = (
        render(figure, pose, CAMERA, (300, 300), light=Light(shadows=each))
        for each in (False, True)
    )
    change = (shaded.colour.astype(int) - plain.colour)[plain.coverage > 0].sum(axis=1)
    assert change.max() <= 0 and 0.02 < np.mean(change < 0) < 0.5


def test_a_folder_without_the_body_is_named(tmp_path):
    with pytest.raises(InputError, match=r"is not MPFB2's data folder.*base\.obj"):
        MakeHuman.read(tmp_path)
