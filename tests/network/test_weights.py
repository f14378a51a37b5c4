import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk.errors import InputError
from shapewalk.models import write_model
from shapewalk.network.inference import PartNetwork
from shapewalk.network.layout import Layer
from shapewalk.network.weights import write_weights

IMAGE, BOX = np.random.default_rng(0).integers(0, 256, (128, 96, 3), np.uint8), (0, 11, 96, 106)
SMALL = {
    "half": Layer("input", 16, stride=2),
    "quarter": Layer("half", 16, stride=2),
    "pixels": Layer("half", 16, kernel=1, rectified=False),
    "joints": Layer("quarter", 130, kernel=1, rectified=False),
    "whole": Layer("quarter", 32, kernel=1, rectified=False),
}


def small_arrays():
    arrays = {}
    for name, layer in SMALL.items():
        shape = (layer.kernel, layer.kernel, 8 if layer.source == "input" else 16, layer.outputs)
        arrays |= {f"{name}_weights": np.zeros(shape), f"{name}_bias": np.full(layer.outputs, 3.0)}
    return arrays


def test_a_file_of_format_1_reads_as_it_did():
    """The file has sparse random weights. Release 0.1.0 wrote it, and gave these values."""
    network = PartNetwork(Path(__file__).with_name("data") / "network-format-1.npz")
    maps = network.read(IMAGE, BOX)
    assert (maps.person, maps.facing) == pytest.approx((-0.0503, -0.0970), abs=1e-3)
    np.testing.assert_allclose(
        np.sort(maps.joints[:, 0])[::4], [1.75, 38.4, 61.81, 80.69, 100.45], atol=0.01
    )
    assert (maps.contacts == 0).all()
    assert (maps.depth_sd > 1).all()
    assert network.read_legs(IMAGE, maps, None) is maps


def test_a_file_carries_its_own_layers(tmp_path):
    write_weights(tmp_path / "small.npz", SMALL, small_arrays())
    assert PartNetwork(tmp_path / "small.npz").read(IMAGE, BOX).person == pytest.approx(3, abs=1e-3)


@pytest.mark.parametrize(
    "change",
    [
        {"quarter_weights": np.zeros((3, 3, 64, 16))},
        {"joints_weights": np.zeros((1, 1, 16, 96))},
        {"whole_bias": np.full(32, np.nan)},
        {"half_bias": np.array("text")},
    ],
)
def test_weights_that_do_not_fit_are_refused(tmp_path, change):
    write_weights(tmp_path / "small.npz", SMALL, small_arrays() | change)
    with pytest.raises(InputError, match="layers do not fit"):
        PartNetwork(tmp_path / "small.npz")


@given(
    name=st.sampled_from([*SMALL]),
    field=st.sampled_from([*Layer._fields, "other"]),
    value=st.one_of(st.none(), st.integers(), st.floats(), st.sampled_from([*SMALL, "", [1]])),
)
def test_any_table_of_layers_works_or_is_refused(tmp_path_factory, name, field, value):
    table = {each: layer._asdict() for each, layer in SMALL.items()}
    table[name][field] = value
    path = tmp_path_factory.getbasetemp() / "fuzzed.npz"
    write_model(path, "network", small_arrays() | {"layers": np.array(json.dumps(table))})
    try:
        network = PartNetwork(path)
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert np.isfinite(network.read(IMAGE, BOX).joints).all()
