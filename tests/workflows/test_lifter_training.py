import numpy as np
import pytest

from shapewalk.body.anatomy import OTHER_HALF
from shapewalk.body.contacts import contacts
from shapewalk.body.motion import Motion
from shapewalk.body.walker import Walker
from shapewalk.models import read_model
from shapewalk.reconstruction import lifter
from shapewalk.reconstruction.observations import observe
from shapewalk.reconstruction.sight import features, mirrored_features, sight_of
from shapewalk.reconstruction.skeleton import SOLES
from shapewalk.workflows.train_lifter.examples import examples
from shapewalk.workflows.train_lifter.motions import FPS, Motions
from walks import by_phone

CAPTURES = [Motion(Walker.kinds()[k].joints(np.arange(200) / 60), 60) for k in ("normal", "run")]


def test_varied_motions_keep_their_standing_feet_on_the_floor():
    motions, rng = Motions(CAPTURES), np.random.default_rng(0)
    assert motions.captures.keys() == {"walk", "run"}
    for _ in range(20):
        joints = motions.draw(3, rng)
        down, _ = contacts(joints, FPS)
        assert down.mean() > 0.15 and joints[:, SOLES, 1].min() > -0.01
        assert np.median(joints[:, SOLES, 1].min(axis=2)[down > 0.9]) < 0.01


def test_mirrored_features_are_those_of_the_mirrored_clip():
    _, paths = by_phone(Walker(), 40, seconds=1)
    (seen,) = observe(paths)
    paths.positions[:] = paths.positions[:, OTHER_HALF] * (-1, 1) + (paths.size[0] - 1, 0)
    (mirror,) = observe(paths)
    plain, mirrored = (features(each, sight_of(each)) for each in (seen, mirror))
    assert mirrored_features(plain) == pytest.approx(mirrored, abs=1e-4)


def test_training_learns_and_numpy_reads_its_weights_as_pytorch_does(tmp_path):
    torch = pytest.importorskip("torch")
    from shapewalk.workflows.train_lifter.training import Lifter, losses, train_lifter

    rng, out = np.random.default_rng(0), tmp_path / "lifter.npz"
    inputs, answers = examples(CAPTURES, 6, rng)
    list(train_lifter(inputs, answers, out, steps=8, rng=rng))
    weights = {name: w.astype(np.float32) for name, w in read_model(out, lifter.KIND).items()}
    batch, truth = (torch.from_numpy(each).float() for each in (inputs, answers))
    trained = Lifter()
    trained.load_state_dict({name: torch.from_numpy(w) for name, w in weights.items()})
    with torch.no_grad():
        outputs, untrained = trained(batch), Lifter()(batch)
    assert lifter.forward(weights, batch.numpy()) == pytest.approx(outputs.numpy(), abs=1e-4)
    assert sum(losses(outputs, truth).values()) < sum(losses(untrained, truth).values())
