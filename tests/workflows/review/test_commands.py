"""`measure` and `review`, from the command line."""

import re
import signal
import subprocess
import sys

import httpx
import pytest
from typer.testing import CliRunner

from shapewalk.cli.main import app
from shapewalk.errors import InputError
from shapewalk.io.tables import read_table


def measure(*words):
    return CliRunner().invoke(app, ["measure", *map(str, words)], catch_exceptions=False)


def heights(batch):
    return {
        (row["folder"], row["track"]): row["height"] for row in read_table(batch / "summary.csv")
    }


def test_measuring_a_clip_leads_with_its_subject_and_refreshes_the_batchs_table(batch):
    subject, verdict, *_ = measure(batch / "alone", "--height", 1.5).output.splitlines()
    assert subject.startswith("Subject: track 1") and verdict.startswith("Quality:")
    assert heights(batch)["alone", "1"] == "1.5"


def test_measuring_a_batch_goes_on_past_a_bad_clip(batch):
    (batch / "alone" / "corrections.json").write_text('[{"do": "drop"}]')
    (batch / "pair" / "corrections.json").write_text('[{"do": "set_subject", "track": 2}]')
    with pytest.raises(InputError, match=r"alone: corrections.json, entry 1"):
        measure(batch)
    assert heights(batch)["pair", "2"] == "1.72"


def test_one_height_is_not_given_to_a_whole_batch(batch):
    with pytest.raises(InputError, match="about one clip"):
        measure(batch, "--height", 1.5)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_review_prints_its_address_and_stops_quietly(batch):
    program = [sys.executable, "-c", "from shapewalk.cli.main import main; main()"]
    words = [*program, "review", batch, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        try:
            address = re.search(r"http://\S+", run.stdout.readline())[0]
            assert "shapewalk review" in httpx.get(address, trust_env=False, timeout=None).text
        finally:
            run.send_signal(signal.SIGTERM)
        assert "Traceback" not in run.communicate()[1]
