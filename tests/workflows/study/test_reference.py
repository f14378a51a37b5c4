import numpy as np
import pytest
from typer.testing import CliRunner

from shapewalk import InputError
from shapewalk.cli.main import app
from shapewalk.gait.tables import ANGLES
from shapewalk.models import read_model, shipped, write_model
from shapewalk.workflows.study.measures import CURVES_SHAPE, MEASURES
from shapewalk.workflows.study.reference import KIND, Reference


def test_the_shipped_band_is_that_of_normal_walking():
    band = Reference.load(shipped("reference"))
    mean, sd = band.curves[:, ANGLES.index("knee")]
    assert 60 < mean.max() < 72 and 68 < mean.argmax() < 78
    assert sd.min() > 2 and sd.max() < 12
    assert band.people >= 12 and "CMU" in band.source


def test_each_person_counts_once_however_many_walks_they_have():
    def walk(value):
        return np.full(len(MEASURES), value), np.full(CURVES_SHAPE, value)

    band = Reference.of("ours", [[walk(10.0)] * 9, [walk(20.0)]], 10, "m")
    assert band.curves[0] == pytest.approx(15) and band.measures[0] == pytest.approx(15)


def test_a_reference_with_curves_of_another_shape_is_refused(tmp_path):
    arrays = read_model(shipped("reference"), KIND)
    write_model(tmp_path / "band.npz", KIND, arrays | {"curves": arrays["curves"][..., :50]})
    with pytest.raises(InputError, match="not a whole reference"):
        Reference.load(tmp_path / "band.npz")


def test_a_band_trained_on_two_of_its_walks_lies_near_the_shipped_one(shared, tmp_path):
    walks = [shared / f"data/mocap/walk/{name}.bvh" for name in ("05_01", "06_01")]
    arguments = ["train", "reference", *map(str, walks), "--out", str(tmp_path / "ours.npz")]
    assert "2 walks of 2 people" in CliRunner().invoke(app, arguments).output
    ours, band = (Reference.load(path) for path in (tmp_path / "ours.npz", shipped("reference")))
    assert np.abs((ours.curves[0] - band.curves[0]) / band.curves[1]).mean() < 1
