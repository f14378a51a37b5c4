import pytest
from typer.testing import CliRunner

from shapewalk.cli.main import app
from shapewalk.io.tables import read_table
from shapewalk.workflows.demo import VIDEO, WALKER


def test_the_demo_finds_the_stiff_knee_and_keeps_a_file_of_the_users(tmp_path):
    (tmp_path / VIDEO).write_text("mine")
    done = CliRunner().invoke(app, ["demo", "--out", str(tmp_path)])
    assert done.exit_code == 0 and str(tmp_path) in done.output
    for name in ("contours.jsonl", "keyposes.csv", "overlay.mp4", "report.html"):
        assert (tmp_path / name).stat().st_size > 200
    assert (tmp_path / VIDEO).read_text() == "mine"
    left, right = read_table(tmp_path / "summary.csv")
    assert float(left["stride_length"]) == pytest.approx(sum(WALKER.step_length_m), rel=0.03)
    sound, stiff = (float(r["knee_peak"]) - WALKER.peak_knee_deg(r["side"]) for r in (left, right))
    assert abs(sound) <= 6
    assert abs(stiff) <= min(2 * float(right["knee_peak_se"]), 8)
    if abs(stiff) > 6:
        pytest.xfail("The stiff knee reads 43° ± 5 for 36°.")
