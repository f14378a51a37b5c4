import numpy as np
import pytest

from shapewalk.body.figure import Figure
from shapewalk.body.motion import Motion
from shapewalk.body.walker import Walker
from shapewalk.errors import InputError
from shapewalk.models import write_model
from shapewalk.network import layout
from shapewalk.network.inference import PartNetwork
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene
from shapewalk.workflows.scenes import read_scenes

torch = pytest.importorskip("torch")
from shapewalk.workflows.train_network import backdrops, model, training  # noqa: E402

IMAGE = np.random.default_rng(0).integers(0, 256, (128, 96, 3), np.uint8)
WHOLE_IMAGE = (0, 11, 96, layout.PERSON_PX)


def test_the_core_computes_what_was_trained(tmp_path):
    torch.manual_seed(0)
    trainee = model.Network()
    inputs = torch.from_numpy(layout.network_input(IMAGE, np.zeros((128, 96, 4), np.uint8)))[None]
    trainee(inputs.repeat(2, 1, 1, 1))  # So that the normalisations have something to fold in
    pixels, _, whole = (head[0].detach().numpy() for head in trainee.eval()(inputs))
    write_model(tmp_path / "network.npz", "network", trainee.arrays())
    maps = PartNetwork(tmp_path / "network.npz").read(IMAGE, WHOLE_IMAGE)
    np.testing.assert_allclose(maps.foreground[::2, 1::2], pixels[..., 1], atol=0.01)  # Half floats
    assert maps.person == pytest.approx(whole[..., layout.PERSON].mean(), abs=0.01)


def test_resumed_weights_say_what_the_saved_ones_did():
    torch.manual_seed(0)
    first, second, inputs = model.Network(), model.Network(), torch.randn(32, 128, 96, 8)
    first(inputs)
    second.resume(first.arrays(), inputs)
    with torch.no_grad():
        for saved, resumed in zip(first.eval()(inputs), second(inputs), strict=True):
            assert (saved - resumed).abs().max() < 0.03 * saved.abs().max()  # Half floats


def test_weights_of_another_shape_are_refused(tmp_path):
    arrays = model.Network().arrays() | {"mix8_weights": np.zeros((3, 3, 64, 32))}
    write_model(tmp_path / "network.npz", "network", arrays)
    with pytest.raises(InputError, match="layers do not fit"):
        PartNetwork(tmp_path / "network.npz")


def test_training_lowers_the_loss_and_saves_a_usable_model(tmp_path, monkeypatch):
    for module, name, value in (
        (backdrops, "COLLAGES", 3),
        (training, "FIRST_SPRITES", 10),
        (training, "REPORT_STEPS", 20),
        (training, "BATCH", 6),
    ):
        monkeypatch.setattr(module, name, value)
    walker = Actor(walk=Walker(), figure=Figure.random(np.random.default_rng(0)))
    RenderedScene(actors=[walker], seconds=0.3).write(tmp_path / "scenes" / "walk")
    motions = [Motion(Walker().joints(np.arange(30) / 30), 30)]
    scenes, out = read_scenes(tmp_path / "scenes"), tmp_path / "network.npz"
    progress = training.train_network(scenes, motions, out, steps=60, seed=0)
    reports = [sum(losses.values()) for _, losses in progress]
    assert reports[-1] < 0.95 * reports[0]
    assert np.isfinite(PartNetwork(out).read(IMAGE, WHOLE_IMAGE).joints).all()
