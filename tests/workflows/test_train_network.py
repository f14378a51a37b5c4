import pickle

import cv2
import numpy as np
import pytest

from shapewalk.body.anatomy import JOINT_INDEX, JOINTS
from shapewalk.body.camera import Pinhole
from shapewalk.body.figure import Figure
from shapewalk.body.motion import Motion, turned
from shapewalk.body.render import render
from shapewalk.body.walker import Walker
from shapewalk.errors import InputError
from shapewalk.network import layout
from shapewalk.network.inference import PartNetwork
from shapewalk.network.weights import write_weights
from shapewalk.workflows.train_network import backdrops, material
from shapewalk.workflows.train_network.photographs import read_photographs

torch = pytest.importorskip("torch")
from shapewalk.workflows.train_network import losses, model, training  # noqa: E402

IMAGE = np.random.default_rng(0).integers(0, 256, (128, 96, 3), np.uint8)
WHOLE_IMAGE = (0, 11, 96, layout.PERSON_PX)


def photo_set(folder, headings, unlabelled=()):
    (folder / "crops").mkdir(parents=True)
    (folder / "masks").mkdir()
    names = [name.replace("_toe", "_foot_index") for name in JOINTS]
    lines = ["name,x,y,width,height," + ",".join(f"{n}_x,{n}_y" for n in names)]
    camera = Pinhole(centre=(100, 120), pixels_per_m=110)
    for n, heading in enumerate(headings):
        pose = turned(Walker.kinds()["standing"].joints(0)[0], heading)
        drawn = render(Figure.random(np.random.default_rng(n)), pose, camera, (200, 240))
        image, mask = np.full((240, 200, 3), 90, np.uint8), np.zeros((240, 200), np.uint8)
        drawn.draw_over(image)
        mask[drawn.window] = 255 * (drawn.labels > 0)
        cv2.imwrite(str(folder / "crops" / f"{n}.jpg"), image)
        cv2.imwrite(str(folder / "masks" / f"{n}.png"), mask)
        cells = camera.project(pose)[:, :2].astype(str)
        cells[[JOINT_INDEX[name] for name in unlabelled]] = ""
        lines.append(",".join([str(n), *map(str, cv2.boundingRect(mask)), *cells.ravel()]))
    (folder / "joints.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture
def small_material(tmp_path, monkeypatch):
    monkeypatch.setattr(backdrops, "COLLAGES", 2)
    for name, value in ("FIRST_SPRITES", 10), ("BATCH", 8), ("WAITING", 8):
        monkeypatch.setattr(material, name, value)
    return material.Material(
        motions=[Motion(Walker().joints(np.arange(30) / 30), 30)],
        backgrounds=[cv2.resize(IMAGE[:9, :9], (320, 240))],
        people=[list(read_photographs(photo_set(tmp_path, [0, 270], ["left_wrist"])))],
    )


def test_a_photographs_heading_follows_from_its_joints(tmp_path):
    headings = np.array([0, 90, 180, 270])
    found = [each.heading for each in read_photographs(photo_set(tmp_path, headings))]
    assert (np.cos(np.radians(found - headings)) > 0.9).all()


def test_a_table_that_lacks_a_column_is_named(tmp_path):
    table = photo_set(tmp_path, [0]) / "joints.csv"
    table.write_text(table.read_text().replace("width", "wide"))
    with pytest.raises(InputError, match=r"joints.csv .*width"):
        list(read_photographs(tmp_path))


def test_the_core_computes_what_was_trained(tmp_path):
    torch.manual_seed(0)
    network = model.Network()
    inputs = torch.from_numpy(layout.network_input(IMAGE, np.zeros((128, 96, 4), np.uint8)))[None]
    with torch.no_grad():
        network(inputs.repeat(2, 1, 1, 1))  # So that the normalisations have something to fold in
        heads = network.eval()(inputs)
    write_weights(tmp_path / "network.npz", layout.LAYERS, network.arrays())
    maps = PartNetwork(tmp_path / "network.npz").read(IMAGE, WHOLE_IMAGE)
    half_floats = 0.01
    np.testing.assert_allclose(
        maps.foreground[::2, 1::2], heads.pixels[0, ..., 1], atol=half_floats
    )
    assert maps.person == pytest.approx(heads.whole[0, layout.PERSON].item(), abs=half_floats)


def test_resumed_weights_say_what_the_saved_ones_did():
    torch.manual_seed(0)
    first, second, inputs = model.Network(), model.Network(), torch.randn(32, 128, 96, 8)
    with torch.no_grad():
        first(inputs)
        second.resume(first.arrays(), inputs)
        for saved, resumed in zip(first.eval()(inputs), second(inputs), strict=True):
            assert (saved - resumed).abs().max() <= 0.03 * saved.abs().max()  # A batch's statistics


def test_the_order_of_the_labelled_limbs_does_not_change_the_joints_loss(small_material):
    batch = next(small_material.batches(np.random.default_rng(0)))
    batch = {name: torch.from_numpy(values) for name, values in batch.items()}
    heads = model.Network()(training.inputs_of(batch))
    assert np.isnan(batch["depths"].numpy()).any()
    assert all(term.isfinite() for term in losses.losses(heads, batch).values())
    batch["heading"][:] = 90  # Head on. From the side, the near arm must come first.
    terms = losses.losses(heads, batch)
    for limbs in (layout.ARMS, layout.UPPER_LEGS, layout.LOWER_LEGS):
        crossed = losses.losses(
            heads, batch | {"joints": batch["joints"][:, limbs.joints_exchanged]}
        )
        assert crossed["joints"].item() == pytest.approx(terms["joints"].item())


def test_training_lowers_the_loss_and_saves_a_usable_model(tmp_path, monkeypatch, small_material):
    monkeypatch.setattr(training, "REPORT_STEPS", 15)
    monkeypatch.setattr(training, "WARM_STEPS", 5)
    # A worker process would get the material pickled, and know nothing of the smaller sizes.
    loader = training.DataLoader
    monkeypatch.setattr(
        training,
        "DataLoader",
        lambda data, *_, **__: loader(pickle.loads(pickle.dumps(data)), None),
    )
    progress = training.train_network(small_material, tmp_path / "network.npz", steps=45, seed=0)
    reports = [sum(terms.values()) for _, terms in progress]
    assert reports[-1] < 0.95 * reports[0]
    assert np.isfinite(PartNetwork(tmp_path / "network.npz").read(IMAGE, WHOLE_IMAGE).joints).all()
