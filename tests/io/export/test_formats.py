import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path as Outline
from PIL import Image
from typer.testing import CliRunner

from shapewalk import InputError
from shapewalk.body.anatomy import PART_NAMES
from shapewalk.cli.export import Format
from shapewalk.cli.main import app
from shapewalk.io.export import FORMATS, export
from shapewalk.io.export.labels import labels_of
from shapewalk.io.export.pictures import frame_name
from shapewalk.io.results import load
from shapewalk.io.video import open_video
from shapewalk.results import Body


@given(seed=st.integers(0, 10**6))
def test_labels_cover_the_pixels_whose_centres_are_inside(seed):
    rng = np.random.default_rng(seed)
    turns = np.sort(rng.uniform(0, 2 * np.pi, 9))
    polygon = (
        rng.uniform(-5, 35, 2) + rng.uniform(2, 15, (9, 1)) * np.c_[np.cos(turns), np.sin(turns)]
    )
    labels = labels_of(Body(parts={"torso": polygon}, joints={}, heading=0), (30, 20))
    centres = np.argwhere(np.ones((20, 30)))
    inside = centres[Outline(polygon).contains_points(centres[:, ::-1])]
    assert np.array_equal(
        np.argwhere(labels.pixels == 2) + np.array([labels.top, labels.left]), inside
    )


def test_parts_are_grey_labels_for_every_frame(exported, results):
    files = sorted(exported("parts", "parts").iterdir())
    assert len(files) == 60
    picture = Image.open(files[10])
    assert (picture.mode, picture.size) == ("L", results.size)
    for track in results.tracks:
        x, y = track.bodies[10].parts["near_thigh"].mean(axis=0).round()
        assert picture.getpixel((x, y)) == PART_NAMES.index("near_thigh") + 1


def test_frames_that_the_run_skipped_are_not_labelled_as_empty(results, tmp_path):
    run = results.run | {"options": results.run["options"] | {"start": 1.0}}
    late = replace(results, run=run, bodies=[body for body in results.bodies if body.frame >= 20])
    assert export(late, "parts", tmp_path)[0].name == "frame_000020.png"


def test_pycocotools_reads_the_masks_and_keypoints(exported, results):
    coco = pytest.importorskip("pycocotools.coco").COCO(exported("coco", "walk.json", track=1))
    assert min(coco.getImgIds()) == min(coco.getAnnIds()) == 1
    (person,) = coco.loadAnns(coco.getAnnIds(imgIds=11))
    name = coco.loadImgs(11)[0]["file_name"]
    mask = coco.annToMask(person)
    assert np.array_equal(mask, cv2.imread(exported("parts", "parts", track=1) / name, 0) > 0)
    assert (person["area"], tuple(person["bbox"])) == (mask.sum(), cv2.boundingRect(mask.copy()))
    knee = coco.loadCats(1)[0]["keypoints"].index("left_knee")
    x, y = results.tracks[0].bodies[10].joints["left_knee"][:2] + 0.5
    assert person["keypoints"][3 * knee :][:3] == pytest.approx([x, y, 2], abs=0.01)


def test_motmetrics_reads_the_boxes(exported, results):
    table = pytest.importorskip("motmetrics").io.loadtxt(exported("motchallenge", "walk.txt"))
    assert len(table) == len(results.bodies)
    box = table.loc[(1, 2), ["X", "Y", "Width", "Height"]].tolist()  # It counts pixels from 0.
    assert box == pytest.approx(results.tracks[1].bodies[0].box, abs=0.01)


MOVEMENT = """
from movement.io.load_poses import from_dlc_file
poses = from_dlc_file(path)
found = poses.position.to_numpy().tolist(), poses.confidence.to_numpy().tolist()
"""


@pytest.mark.parametrize(("track", "people"), [(None, 2), (1, 1)])
def test_movement_reads_the_joints(exported, read_by, results, track, people):
    path = exported("deeplabcut", "walk.csv", track=track)
    positions, confidence = map(np.array, read_by(MOVEMENT, path))
    assert positions.shape == (60, 2, 18, people)
    wrist = results.tracks[0].paths.positions[:, 4]
    assert positions[:, :, 4, 0] == pytest.approx(wrist, abs=1e-3, nan_ok=True)
    assert confidence[[0, 30], 4, 0] == pytest.approx([1, 0], abs=0.01)


def test_openpose_has_body_25_order_and_zeros_for_the_unseen(exported, results):
    folder = exported("openpose", "json")
    assert len(list(folder.iterdir())) == 60
    page = json.loads((folder / "my_walk_000000000030_keypoints.json").read_text())
    assert [person["person_id"] for person in page["people"]] == [[1], [2]]
    points = np.reshape(page["people"][0]["pose_keypoints_2d"], (25, 3))
    joints = results.tracks[0].bodies[30].joints
    for index, name in ((1, "neck"), (10, "right_knee"), (14, "left_ankle"), (24, "right_heel")):
        assert points[index, :2] == pytest.approx(joints[name][:2], abs=1e-3)
    assert points[8] == pytest.approx(points[[9, 12]].mean(axis=0), abs=1e-3)
    assert not points[[0, 7, 15, 20]].any()


def test_opengait_silhouettes_are_aligned_and_filed_by_person_and_view(exported):
    root = exported("opengait", "set")
    homes = {file.parent.relative_to(root).parts for file in root.rglob("*.png")}
    assert homes == {("my_walk-1", "walk-01", "270"), ("my_walk-2", "walk-01", "090")}
    for file in root.rglob("*.png"):
        picture = cv2.imread(file, cv2.IMREAD_UNCHANGED)
        assert picture.shape == (64, 64) and {*picture.flat} == {0, 255}
        assert picture[0].any() and picture[-1].any()
        assert np.median(np.nonzero(picture)[1]) == pytest.approx(32, abs=1)


def test_opengait_keeps_apart_two_people_whose_clips_share_a_name(results, tmp_path):
    anna, bob = (replace(results, tracks=[replace(t, number=1)]) for t in results.tracks)
    for person in (anna, bob, anna, bob):
        export(person, "opengait", tmp_path)
    homes = {file.parent.relative_to(tmp_path).parts for file in tmp_path.rglob("*.png")}
    assert homes == {("my_walk-1", "walk-01", "270"), ("my_walk-1_2", "walk-01", "090")}


def test_opengait_starts_a_sequence_at_each_turn(results, tmp_path):
    track = results.tracks[0]
    headings = np.interp(np.arange(60), [27, 33], [0, 180])
    turning = replace(track, paths=replace(track.paths, headings=headings))
    files = export(replace(results, tracks=[turning]), "opengait", tmp_path)
    assert {file.parts[-3:-1] for file in files} == {("walk-01", "270"), ("walk-02", "090")}


@pytest.mark.parametrize(("turns", "mirror"), [(0, False), (1, True)])
def test_the_manuals_ffmpeg_line_gives_the_frames_that_were_measured(tmp_path, turns, mirror):
    shutil.which("ffmpeg") or pytest.skip("needs FFmpeg")
    make = "ffmpeg -f lavfi -i testsrc=size=96x64:duration=0.2 -vf setsar=3/2 walk.mp4"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    clip = open_video(tmp_path / "walk.mp4", rotate=90 * turns, mirror=mirror)
    manual = (Path(__file__).parents[3] / "docs/exports.md").read_text("utf-8")
    filters = "transpose=clock," * turns + "hflip," * mirror + "scale={}:{}".format(*clip.size)
    line = re.search("^ffmpeg .*", manual, re.M)[0].replace("scale=WIDTH:HEIGHT", filters)
    subprocess.run(line.split(), cwd=tmp_path, check=True, capture_output=True)
    assert sorted(clip.size) == [64, 144]
    for frame in clip.read():
        theirs = cv2.imread(tmp_path / frame_name(frame.index))
        assert cv2.absdiff(theirs, frame.image).mean() < 5


def test_an_export_never_replaces_a_different_file(exported, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/frame_000059.png").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        exported("parts", "parts")
    assert [file.read_text() for file in tmp_path.rglob("*.*")] == ["mine"]
    assert exported("trc", "new/walk.trc", track=1) == exported("trc", "new/walk.trc", track=1)
    with pytest.raises(InputError, match="already exists"):
        exported("trc", "new/walk.trc", track=2)


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("trc", {}, "--track from 1, 2"),
        ("c3d", {"track": 1, "run": {"heights": {}}}, "no scale"),
        ("coco", {"track": 7}, "no track 7"),
        ("bvh", {}, "expected one of"),
        ("coco", {"run": {"command": "detect"}}, "only key poses"),
        ("motchallenge", {"run": {"command": "fit"}}, "results of track"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(exported, tmp_path, format, options, message):
    with pytest.raises(InputError, match=message):
        exported(format, "out", **options)
    assert not any(tmp_path.iterdir())


def test_the_command_writes_every_format(results, tmp_path):
    assert tuple(Format) == tuple(FORMATS)
    for format in FORMATS:
        arguments = [results.folder, "--format", format, "--out", tmp_path / format, "--track", 1]
        done = CliRunner().invoke(app, ["export", *map(str, arguments)])
        assert done.exit_code == 0 and str(tmp_path / format) in done.output


def test_a_folder_of_format_1_gives_every_format(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "data/results-format-1.zip", tmp_path / "old")
    old = load(next(tmp_path.rglob("run.json")).parent)
    for format in FORMATS:
        assert all(file.stat().st_size for file in export(old, format, tmp_path / format))
