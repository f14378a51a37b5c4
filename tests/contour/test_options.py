import pytest

from shapewalk.contour.options import PRESETS, fit_options
from shapewalk.errors import InputError
from shapewalk.scene.colour import shipped_skin


@pytest.mark.parametrize("preset", PRESETS)
def test_options_that_change_nothing_leave_the_method_as_it_is(preset):
    usual = PRESETS[preset]
    assert fit_options(preset, cues=[], image_cues=[*usual.image_cues]).refine == usual.refine


def test_a_cue_acts_through_the_sweep():
    assert not fit_options(cues=[lambda triangles, part: triangles[:, 0, 0]]).refine
    assert not fit_options(image_cues=["network", "edges"]).refine


def test_a_skin_model_that_nothing_reads_is_refused():
    with pytest.raises(InputError, match='needs the cue "skin"'):
        fit_options(skin_model=shipped_skin())
