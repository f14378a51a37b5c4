import json
import shutil
from dataclasses import replace

import pytest

import shapewalk as sw
from footage import encode
from people import blank_frames, mislabelled, person, point_on
from shapewalk.errors import InputError
from shapewalk.io.tables import read_table
from shapewalk.workflows.job import Job
from shapewalk.workflows.measure import is_stale, measure_folder
from shapewalk.workflows.track_run import track_into

TRACKS = [mislabelled(person(1)), person(2, scale=0.8, down_px=200)]
SWAP = {"do": "swap_sides", "track": 1}


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracked")
    video = encode(folder / "walk.mp4", blank_frames(120))
    track_into(video, Job(out=folder / "out"), height=1.72, stage=lambda clip: TRACKS)
    return video, folder / "out"


@pytest.fixture
def out(tracked, tmp_path):
    """Far from the video."""
    return shutil.copytree(tracked[1], tmp_path / "out")


def correct(out, *entries):
    (out / "corrections.json").write_text(json.dumps(entries))


def contents(out):
    return {
        path.name: path.read_bytes() for path in out.iterdir() if path.name != "corrections.json"
    }


def column(out, name):
    return {(row["track"], row["side"]): row[name] for row in read_table(out / "summary.csv")}


def stiff_side(out):
    return min(("left", "right"), key=lambda side: float(column(out, "knee_peak")["1", side]))


def test_a_correction_shows_in_every_output_and_is_undone_by_removing_it(out):
    before = contents(out)
    assert stiff_side(out) == "left"
    correct(out, SWAP)
    assert is_stale(out)
    said = "Exchanged left and right of track 1 throughout"
    assert said in measure_folder(out).summary
    assert (stiff_side(out), is_stale(out)) == ("right", False)
    assert [column(out, "corrected")[track, "left"] for track in "12"] == [said, ""]
    assert sw.load(out).run["corrections"] == [said]
    report = (out / "report.html").read_text("utf-8")
    assert said in report and "data:image/jpeg" in report
    assert all(contents(out)[name] == before[name] for name in ("arrays.npz", "contours.jsonl"))
    correct(out)
    measure_folder(out)
    assert all(contents(out)[name] == before[name] for name in before if name.endswith(".csv"))


def test_options_are_kept_until_they_are_reset(out):
    measure_folder(out, at=point_on(TRACKS[1]))
    measure_folder(out, height=1.5)
    results = sw.load(out)
    assert (results.subject.number, results.run["heights"]) == (2, {"2": 1.5})
    speed = results.gait_of(results.subject).summary[0]["speed"]
    assert float(column(out, "speed")["2", "left"]) == pytest.approx(speed, abs=1e-4)
    measure_folder(out, reset=True)
    assert {*column(out, "length_unit").values()} == {"heights"}


def test_an_option_that_a_correction_would_overrule_is_refused(out):
    correct(out, {"do": "set_subject", "track": 1})
    with pytest.raises(InputError, match=r"entry 1 .*overrule --at"):
        measure_folder(out, at=point_on(TRACKS[1]))


@pytest.mark.parametrize("entry", [{"do": "drop", "track": 9}, {"do": "drop", "trak": 1}])
def test_a_bad_entry_changes_nothing(out, entry):
    before = contents(out)
    correct(out, SWAP, entry)
    for attempt in (measure_folder, sw.load):
        with pytest.raises(InputError, match="entry 2"):
            attempt(out)
    assert contents(out) == before


def test_load_applies_corrections_that_have_not_been_measured_yet(out):
    correct(out, {"do": "drop", "track": 1}, {"do": "drop", "track": 2, "start": 3})
    results = sw.load(out)
    assert [(body.track, body.frame) for body in results.bodies] == [(2, n) for n in range(90)]
    assert results.height_of(results.subject) == 1.72


def test_corrections_survive_a_rerun(tracked, out):
    correct(out, SWAP)
    track_into(tracked[0], Job(out=out, data_only=True), stage=lambda clip: TRACKS)
    assert stiff_side(out) == "right"
    assert json.loads((out / "corrections.json").read_text()) == [SWAP]


@pytest.mark.parametrize(
    ("tracks", "why"),
    [
        (TRACKS[1:], "there is no track 1"),
        ([replace(TRACKS[0], paths=TRACKS[1].paths)], "track 1 is someone else"),
        ([person(1)], "track 1 has other sides"),
    ],
)
def test_a_rerun_stops_if_they_no_longer_fit(tracked, out, tracks, why):
    correct(out, SWAP)
    before = contents(out)
    with pytest.raises(InputError, match=f"no longer fit.*entry 1 .*{why}"):
        track_into(tracked[0], Job(out=out, data_only=True), stage=lambda clip: tracks)
    assert contents(out) == before


def test_marks_on_the_floor_do_not_fit_a_rerun_that_mirrors_the_picture(tracked, out):
    correct(out, {"do": "set_distance", "marks": [300, 440, 650, 440], "metres": 3})
    with pytest.raises(InputError, match=r"no longer fit.*another --mirror"):
        track_into(tracked[0], Job(out=out, data_only=True, mirror=True), stage=lambda clip: TRACKS)
