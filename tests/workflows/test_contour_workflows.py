"""`fit`, `train shape`, `train skin` and the table of cues, as their commands run them."""

import json

import cv2
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import shapewalk as sw
from contour_scenes import picture
from shapewalk.body.anatomy import PART_NAMES, VIEW_JOINTS
from shapewalk.body.figure import Figure
from shapewalk.body.walker import Walker
from shapewalk.cli import fit, train_contour
from shapewalk.scene.colour import SkinModel
from shapewalk.workflows.evaluation.contours import ROWS, TABLE, boundary_errors, evaluate_contours
from shapewalk.workflows.labelled_figures import scene_figures
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene
from shapewalk.workflows.scenes import read_scenes


def run(command, *arguments):
    app = typer.Typer()
    app.command()(command)
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture
def photo(tmp_path):
    cv2.imwrite(tmp_path / "image.jpg", picture().image)
    return tmp_path / "image.jpg"


def test_fit_writes_an_outline_and_an_overlay_for_a_photo(photo, tmp_path):
    run(fit.fit, photo, "--box", ",".join(map(str, picture().box)), "--out", tmp_path / "out")
    line = json.loads((tmp_path / "out" / "contours.jsonl").read_text())
    assert line["track"] is None
    assert picture().overlap({name: np.array(part) for name, part in line["parts"].items()}) > 0.85
    assert len(line["joints"]["left_knee"]) == 5
    assert (tmp_path / "out" / "overlay.png").exists()


def test_fit_names_a_mask_of_another_size(photo, tmp_path):
    cv2.imwrite(tmp_path / "small.png", np.full((9, 8), 255, np.uint8))
    with pytest.raises(sw.InputError, match=r"small\.png is 8 × 9"):
        run(fit.fit, photo, "--mask", tmp_path / "small.png", "--out", tmp_path / "out")


def test_a_prior_is_learned_from_silhouettes_green_screens_and_figures(tmp_path):
    for n, time in enumerate([0.6, 0.8, 1.0, 1.2, 1.4, 1.6]):
        truth = picture(time)
        keyed = np.where(truth.mask[..., None], truth.image, np.uint8((40, 220, 30)))
        cv2.imwrite(tmp_path / f"{n}.png", keyed[:, ::-1] if n % 2 else truth.mask * np.uint8(255))
    model, sheet = tmp_path / "out" / "shape.npz", tmp_path / "out" / "prior.png"
    run(train_contour.shape, tmp_path, "--rendered", 6, "--out", model, "--samples", sheet)
    found = sw.fit(picture().image, mask=picture().mask, preset="published", model=model)
    assert picture().overlap(found.parts) > 0.7
    assert cv2.imread(sheet).std() > 0


@pytest.mark.parametrize("heading", [0, 180])
def test_a_scenes_figures_face_right_with_their_near_arm_named(tmp_path, heading):
    actor = Actor(walk=Walker(), figure=Figure.random(np.random.default_rng(0)), heading=heading)
    RenderedScene(actors=[actor], seconds=0.6, fps=5, size=(240, 160), height_px=110).write(
        tmp_path / "scene"
    )
    figures = [each.maps for each in scene_figures(read_scenes(tmp_path)[0], every=1)]
    assert len(figures) == 3
    for maps in figures:
        joints = dict(zip(VIEW_JOINTS, maps.joints, strict=True))
        assert joints["near_toe"][0] > joints["near_heel"][0]
        x, y = np.rint((joints["near_elbow"] + joints["near_wrist"]) / 4).astype(int)
        assert PART_NAMES[maps.parts[y, x].argmax()] == "near_forearm"


def test_training_needs_enough_pictures(tmp_path):
    with pytest.raises(sw.InputError, match="no picture"):
        run(train_contour.shape, tmp_path, "--out", tmp_path / "shape.npz")


def test_a_skin_model_is_learned_and_never_replaces_its_input(tmp_path):
    pytest.importorskip("sklearn")
    rng, pixels = np.random.default_rng(0), tmp_path / "pixels.npz"
    np.savez(
        pixels, skin=rng.normal((200, 40, 40), 9, (500, 3)), other=rng.uniform(0, 255, (500, 3))
    )
    run(train_contour.skin, pixels, "--out", tmp_path / "skin.npz")
    mask = SkinModel.read(tmp_path / "skin.npz").mask(np.uint8([(200, 40, 40), (40, 40, 200)]))
    assert mask.tolist() == [True, False]
    with pytest.raises(sw.InputError, match="one of the inputs"):
        run(train_contour.skin, pixels, "--out", pixels)


def test_boundary_errors_of_nested_squares():
    inner, outer = np.pad(np.ones((20, 20), bool), 5), np.pad(np.ones((26, 26), bool), 2)
    chamfer, hausdorff = boundary_errors(inner, outer)
    assert 3 < chamfer < 3.1  # Only the outer corners are further than 3.
    assert hausdorff == pytest.approx((3 + np.hypot(3, 3)) / 2)


def test_the_table_has_a_row_for_each_set_of_cues(photo, tmp_path):
    box = ",".join(map(str, picture().box))
    (tmp_path / "scene.json").write_text(json.dumps({"frames": 1, "box": picture().box}))
    (tmp_path / "people.csv").write_text(f"frame,person,x,y,width,height,scored\n0,1,{box},1\n")
    (tmp_path / "masks").mkdir()
    cv2.imwrite(tmp_path / "masks" / "000000.png", np.uint8(picture().mask))
    lines = evaluate_contours(read_scenes(tmp_path), tmp_path).splitlines()[2:]
    chamfers = {
        n: float(line.split("1 of 1")[1].split()[0]) for n, line in zip(ROWS, lines, strict=True)
    }
    assert chamfers["default"] < min(chamfers["all four (published)"], 2)
    assert (tmp_path / TABLE).exists()
