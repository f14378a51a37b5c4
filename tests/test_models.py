import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk import models
from shapewalk.errors import InputError


@pytest.fixture
def saved(tmp_path):
    models.write_model(tmp_path / "model.npz", "shape", {"values": np.arange(40.0)})
    return tmp_path / "model.npz"


def test_a_model_reads_back(saved):
    assert models.read_model(saved, "shape")["values"].tolist() == list(range(40))


def test_a_model_of_another_kind_is_named(saved):
    with pytest.raises(InputError, match="holds a shape model; expected a skin model"):
        models.read_model(saved, "skin")


def test_a_missing_array_is_named(saved):
    with pytest.raises(InputError, match="lacks the array 'other'"):
        models.read_model(saved, "shape")["other"]


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "new.npz", format_version=models.FORMAT_VERSION + 1, kind="shape")
    with pytest.raises(InputError, match="newer shapewalk"):
        models.read_model(tmp_path / "new.npz", "shape")


@given(st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=1, max_size=4))
def test_damaged_bytes_give_the_same_values_or_a_plain_error(saved, changes):
    data = bytearray(saved.read_bytes())
    for at, value in changes:
        data[at % len(data)] = value
    damaged = saved.with_name("damaged.npz")
    damaged.write_bytes(data)
    try:
        assert models.read_model(damaged, "shape")["values"].tolist() == list(range(40))
    except InputError as error:
        assert "damaged.npz" in str(error)
