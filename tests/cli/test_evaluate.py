import numpy as np
import pytest
from typer.testing import CliRunner

from shapewalk.body.figure import Figure
from shapewalk.body.walker import Walker
from shapewalk.cli.main import app
from shapewalk.errors import InputError
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)


def test_it_makes_the_table_and_the_curves_from_a_labelled_scene(tmp_path):
    actor = Actor(walk=Walker(), figure=Figure.random(np.random.default_rng(1)))
    scene = RenderedScene(actors=[actor], seconds=1.6, fps=20, size=(256, 160), height_px=100)
    scene.write(tmp_path / "scene")
    shown = evaluate(tmp_path, "--out", tmp_path / "out", "--images", 1, "--no-raised").stdout
    assert "edges only" in shown
    assert "average precision" in shown
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".csv", ".png", ".json"}


@pytest.mark.parametrize(
    ("about", "message"),
    [(None, "no scene"), ("[", "scene.json is not usable"), ('{"frames": 1}', "lack the labels")],
)
def test_scenes_that_can_not_be_used_get_the_reason(tmp_path, about, message):
    if about:
        (tmp_path / "scene.json").write_text(about)
    with pytest.raises(InputError, match=message):
        evaluate(tmp_path, "--out", tmp_path / "out")
