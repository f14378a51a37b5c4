import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from pages import Page
from shapewalk import InputError
from shapewalk.body.walker import Walker
from shapewalk.cli.main import app
from shapewalk.io.encoding import write_video
from shapewalk.io.folder import OutputFolder
from shapewalk.io.tables import read_table
from shapewalk.workflows.batch.table import DONE, FAILED, TABLE, BatchClip, write_table
from shapewalk.workflows.job import Job
from shapewalk.workflows.study.running import FILES, run_study
from shapewalk.workflows.track_run import track_into
from stand_ins import walking_track
from walks import filmed

NAME = '=1+1 <img src=x onerror="alert(1)"> é {{ 1 }}'
STIFF, BETTER = (Walker(swing_knee_deg=(60, knee)) for knee in (35, 50))
KINDS = {
    "stiff": ([STIFF], 1.72),
    "better": ([BETTER], 1.72),
    "unscaled": ([BETTER], None),
    "pair": ([STIFF, BETTER], 1.72),
    "standing": ([Walker.kinds()["standing"]], 1.72),
}


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    """A results folder of each kind, from projected joints."""
    folder = tmp_path_factory.mktemp("tracked")
    frames = ((n / 30, np.zeros((48, 64, 3), np.uint8)) for n in range(3))
    write_video(folder / "walk.mp4", frames, fps=30)
    for kind, (walkers, height) in KINDS.items():
        tracks = [
            replace(walking_track(number), paths=filmed(walker, seed=number))
            for number, walker in enumerate(walkers, 1)
        ]
        job = Job(out=folder / kind, data_only=True)
        track_into(folder / "walk.mp4", job, height=height, stage=lambda _, found=tracks: found)
    return folder


@pytest.fixture
def batch_of(tracked, tmp_path):
    """Makes a batch from rows of kind, subject, visit and perhaps group."""

    def make(*rows):
        with OutputFolder(batch := tmp_path / "batch", [TABLE], command="batch") as output:
            clips = [
                BatchClip(
                    video=f"{kind}-{number}.mp4",
                    subject=subject,
                    labels=dict(zip(("Visit", "group"), labels, strict=False)),
                    folder=kind and shutil.copytree(tracked / kind, batch / str(number)).name,
                    status=DONE if kind else FAILED,
                    problem="" if kind else "It is not a video.",
                )
                for number, (kind, subject, *labels) in enumerate(rows)
            ]
            table = write_table(output.staging / TABLE, batch, clips)
            output.commit({"command": "batch", **table})
        return batch

    return make


def rows_of(path, **wanted):
    return [row for row in read_table(path) if wanted.items() <= row.items()]


def page_of(batch):
    return Page((batch / "study.html").read_text("utf-8"))


def test_changes_run_from_the_manifests_first_level_however_it_is_typed(batch_of):
    batch = batch_of(
        ("stiff", "A", "week 9"), ("stiff", "A", "Week  9"), ("better", "A", "week 10"),
        ("better", "B", "week 10"),
    )  # fmt: skip
    run_study(batch, "visit")
    assert (batch / "changes.csv").read_bytes().startswith(b"subject,measure,side,from,to,change,")
    left, right = rows_of(batch / "changes.csv", measure="knee_peak")
    assert (right["subject"], right["from"], right["to"]) == ("A", "week 9", "week 10")
    true = BETTER.peak_knee_deg("right") - STIFF.peak_knee_deg("right")
    assert float(right["change"]) == pytest.approx(true, abs=3) and float(right["low"]) > 0
    assert float(left["low"]) < 0 < float(left["high"])
    speeds = rows_of(batch / "subjects.csv", measure="speed", side="both", unit="m/s")
    assert [(row["subject"], row["passes"]) for row in speeds] == [
        ("A", "2"),
        ("A", "1"),
        ("B", "1"),
    ]


def test_what_is_left_out_is_listed_with_its_reason(batch_of):
    batch = batch_of(
        ("stiff", "A", "1"), ("pair", "A", "1"), ("standing", "A", "1"), (None, "A", "1"),
        ("better", "", "1"), ("better", "A", "1"), ("unscaled", "A", "2"),
    )  # fmt: skip
    (batch / "5/corrections.json").write_text('[{"do": "mend"}]')
    summary = run_study(batch, "visit").summary
    for words in ("who the subject is", "standing-2.mp4", "not a video", "lacks a subject", "mend"):
        assert words in summary and words in page_of(batch).text
    assert "its lengths are left out" in page_of(batch).text
    assert str(batch) not in page_of(batch).text
    assert {row["passes"] for row in read_table(batch / "subjects.csv")} == {"1"}
    changed = {row["measure"] for row in read_table(batch / "changes.csv")}
    assert "cadence" in changed and "speed" not in changed


def test_corrections_count_even_before_they_are_measured(batch_of):
    batch = batch_of(("stiff", "A", "1"), ("stiff", "A", "2"))
    (batch / "1/corrections.json").write_text(json.dumps([{"do": "swap_sides", "track": 1}]))
    run_study(batch, "visit")
    changes = [float(row["change"]) for row in rows_of(batch / "changes.csv", measure="knee_peak")]
    assert changes == pytest.approx([-25, 25], abs=5)
    assert "Corrected: 1 clip" in page_of(batch).text


def test_a_table_that_was_edited_is_not_believed(batch_of):
    batch = batch_of(("stiff", "A", "1"), ("stiff", "A", "2"))
    (batch / "1/summary.csv").write_text("track;side\n1;left\n")
    run_study(batch, "visit")
    changes = [float(row["change"]) for row in read_table(batch / "changes.csv")]
    assert len(changes) > 20 and np.abs(changes).max() < 1e-3


def test_a_named_group_gives_the_band_and_divides_the_means(batch_of):
    batch = batch_of(
        ("stiff", "A", "1", "patient"), ("better", "A", "2", ""),
        ("better", "B", "1", "Control"), ("better", "C", "1", "control"),
    )  # fmt: skip
    run_study(batch, "visit", reference="group=control")
    text = page_of(batch).text
    assert "2 people in 2 passes, from this study's group 'control'" in text
    assert "group: patient" in text and "group: Control" in text
    assert {row["group"] for row in rows_of(batch / "subjects.csv", subject="A")} == {"patient"}


def test_the_manifests_text_stays_text_and_the_page_loads_nothing(batch_of):
    batch = batch_of(("stiff", NAME, NAME), ("better", NAME, "2"), (None, NAME, NAME))
    run_study(batch, "visit")
    page = page_of(batch)
    assert NAME in page.text and "CMU" in page.text
    assert page.count("img") == page.count("script") == page.count("link") == 0
    assert all(address.startswith("#") for address in page.addresses)
    assert page.count("polyline") == 12 and "nan" not in page.html
    table = pytest.importorskip("pandas").read_csv(batch / "changes.csv")
    assert {*table["subject"]} == {*table["from"]} == {f"'{NAME}"}
    assert (table.dtypes[["change", "low", "high"]] == "float64").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "session"}, "it has 'Visit', 'group'"),
        ({"by": "visit", "reference": "control"}, "COLUMN=VALUE"),
        ({"by": "visit", "reference": "visit=3"}, "there are: '1', '2'"),
        ({"by": "visit", "reference": "visit=1"}, "2 or more"),
        ({"by": "visit", "group": "group"}, "more than one group"),
        ({"by": "visit"}, "subjects.csv is not from"),
    ],
)
def test_a_study_that_cannot_be_made_says_why_and_writes_nothing(batch_of, options, message):
    batch = batch_of(("stiff", "A", "1", "x"), ("better", "A", "2", "y"))
    (batch / "subjects.csv").write_text("mine")
    with pytest.raises(InputError, match=message):
        run_study(batch, **options)
    assert [(batch / n).read_text() for n in FILES if (batch / n).exists()] == ["mine"]


def test_the_manuals_tutorial_finds_the_knee_that_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (Path(__file__).parents[3] / "docs/study.md").read_text("utf-8")
    for language, text in re.findall(r"```(\w+)\n(.*?)```", tutorial, re.S):
        if language == "sh":
            done = CliRunner().invoke(app, shlex.split(text)[1:])
            assert done.exit_code == 0, done.output
        elif language == "csv":
            assert {*text.split()} < {*Path("clips/clips.csv").read_text().split()}
        else:
            Path(re.search(r"`(\S+/corrections.json)`", tutorial)[1]).write_text(text)
    knees = rows_of(Path("results/changes.csv"), measure="knee_peak")
    marked = [row for row in knees if float(row["low"]) * float(row["high"]) > 0]
    assert len(knees) == 4
    assert [(row["subject"], row["side"]) for row in marked] == [("P1", "right")]
    assert float(marked[0]["change"]) == pytest.approx(16, abs=4)
    assert "from 6 of 6 clips" in page_of(Path("results")).text
