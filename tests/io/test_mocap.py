import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from shapewalk.body.anatomy import JOINT_INDEX
from shapewalk.body.motion import both, heading_of, middle
from shapewalk.errors import InputError
from shapewalk.io.mocap import read_motion

FRAMES = 12
NAMES = ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot")
Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def bvh(order="ZXY", unit=1.0, axes=None, names=NAMES, spell="{side}{name}"):
    """One small walk, as an exporter with these habits would write it."""
    axes = np.eye(3) if axes is None else axes
    rng, columns = np.random.default_rng(0), []

    def joint(name, offset, *children, keyword="JOINT"):
        turn = axes @ Rotation.from_rotvec(rng.normal(0, 0.15, (FRAMES, 3))).as_matrix() @ axes.T
        channels = [f"{axis}rotation" for axis in order]
        if keyword == "ROOT":
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(unit * np.linspace((0, 0.9, 0), (0, 0.9, 1), FRAMES) @ axes.T)
        columns.append(Rotation.from_matrix(turn).as_euler(order, degrees=True))
        inside = [joint(*child) for child in children] or ["End Site\n{", at((0, 0, 0.15)), "}"]
        head = [
            f"{keyword} {name}",
            "{",
            at(offset),
            f"CHANNELS {len(channels)} {' '.join(channels)}",
        ]
        return "\n".join([*head, *inside, "}"])

    def at(offset):
        return "OFFSET " + " ".join(map(str, unit * axes @ offset))

    def limb(side, bones, start, length):
        top, mid, end = (spell.format(side=side, s=side[0], name=name) for name in bones)
        return top, start, (mid, (0, -length, 0), (end, (0, -length, 0)))

    sides = (("Left", 1), ("Right", -1))
    arms = [limb(side, names[:3], (0.18 * x, 0.2, 0), 0.28) for side, x in sides]
    legs = [limb(side, names[3:], (0.09 * x, 0, 0), 0.42) for side, x in sides]
    spine = ("Spine", (0, 0.3, 0), ("Head", (0, 0.35, 0)), *arms)
    skeleton = joint("Hips", (0, 0, 0), spine, *legs, keyword="ROOT")
    rows = "\n".join(" ".join(map(str, row)) for row in np.hstack(columns))
    return f"HIERARCHY\n{skeleton}\nMOTION\nFrames: {FRAMES}\nFrame Time: 0.04\n{rows}\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "walk.bvh").write_bytes(text.encode())
        return read_motion(tmp_path / "walk.bvh")

    return read


def distances(motion):
    """Between every two joints of the first and last frames: the same however it is turned."""
    points = motion.joints[[0, -1]].reshape(-1, 3)
    return np.linalg.norm(points - points[:, None], axis=2)


@pytest.mark.parametrize(
    "text",
    [
        bvh().replace("\n", "\r\n"),
        bvh().replace(" ", "\t"),
        "\ufeff" + bvh().replace("\n", "\n\n"),
        bvh().replace("\n{", " {"),
        bvh(order="XYZ"),
        bvh(unit=100),
        bvh(axes=Z_UP),
        bvh(spell="mixamorig:{side}{name}"),
        bvh(names=("upper_arm", "forearm", "hand", "thigh", "shin", "foot"), spell="{name}.{s}"),
        bvh(names=("Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle"), spell="Bip01 {s} {name}"),
    ],
    ids=[
        "crlf",
        "tabs",
        "bom",
        "braces",
        "order",
        "cm",
        "z",
        "prefix",
        "suffix",
        "bip",
    ],
)
def test_an_exporters_habits_do_not_change_the_walk(read, text):
    clean, motion = read(bvh()), read(text)
    assert motion.fps == pytest.approx(25)
    np.testing.assert_allclose(motion.joints[..., 1], clean.joints[..., 1], atol=1e-6)
    np.testing.assert_allclose(distances(motion), distances(clean), atol=1e-6)


def test_an_unknown_skeleton_lists_the_joints_needed(read):
    with pytest.raises(InputError, match=r"left_knee, right_knee; it needs Head and a Left"):
        read(bvh(names=("Arm", "ForeArm", "Hand", "UpLeg", "Bone7", "Foot")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (bvh().replace("OFFSET", "OFSET", 1), "line 4: expected OFFSET, found 'OFSET'"),
        (bvh().replace("Xrotation", "Wrotation", 1), "line 5: expected a channel"),
        (bvh()[:300], "found the end of the file"),
        (bvh()[:-200], "expected 48 values"),
        (bvh().replace(f"Frames: {FRAMES}", "Frames: 99999999"), "expected a frame count from 1"),
        ("", "line 1: expected HIERARCHY"),
    ],
    ids=["keyword", "channel", "cut-skeleton", "cut-row", "huge", "empty"],
)
def test_a_broken_file_gives_the_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(st.data())
def test_any_edit_gives_finite_poses_or_a_plain_error(read, data):
    words = bvh().replace("\n", " \n ").split(" ")
    for at in data.draw(st.lists(st.integers(0, len(words) - 1), min_size=1, max_size=3)):
        words[at] = data.draw(st.sampled_from(["", "0", "-1", "nan", "1e30", "{", "}", "JOINT"]))
    try:
        assert np.isfinite(read(" ".join(words)).joints).all()
    except InputError as error:
        assert "walk.bvh" in str(error)


def test_every_exporters_whole_skeleton_stands_upright_with_its_feet_ahead(shared):
    paths = sorted((shared / "data/mocap/other-exporters").glob("*.bvh"))
    whole = [path for path in paths if "rotation_first_root" not in path.name]  # Only four joints
    assert len(whole) == 7
    for path in whole:
        poses = read_motion(path).joints
        assert 1.2 < np.median(poses[:, JOINT_INDEX["head"], 1]) < 1.9, path.name
        feet = (both(poses, "toe") - both(poses, "heel")).mean(axis=1)
        pointing = np.arctan2(-feet[:, 2], feet[:, 0])
        assert np.cos(pointing - np.radians(heading_of(poses))).mean() > 0.5, path.name


def test_a_leading_t_pose_is_dropped_and_a_missing_thorax_restored(shared):
    motion = read_motion(shared / "data/mocap/walk/07_01.bvh")
    trunk = middle(motion.joints, "shoulder") - middle(motion.joints, "hip")
    assert motion.first_frame == 8
    assert np.linalg.norm(trunk, axis=1).mean() == pytest.approx(0.53, abs=0.05)
