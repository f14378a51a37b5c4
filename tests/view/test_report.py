import shutil
import subprocess
from dataclasses import replace

import cv2
import numpy as np
import pytest

from pages import Page
from shapewalk.body.walker import Walker
from shapewalk.results import KeyPose
from shapewalk.scene.frames import Frame
from shapewalk.view.filmstrip import Filmstrips, Still
from shapewalk.view.report import write_report
from walks import small_scene, true_tracks

NAME = "<img src=x onerror=alert(1)> é {{ 1 }}.mp4"
RUN = {"input": {"name": NAME, "width": 480, "height": 200, "fps": 20}}


@pytest.fixture(scope="module")
def filmed():
    return true_tracks(small_scene("stiff-right", "standing", seconds=4))


@pytest.fixture
def report(filmed, tmp_path):
    tracks, images = filmed
    gaits = [tracks[0].gait(1.72), tracks[1].gait()]
    strips = Filmstrips(tracks, gaits)
    frames = [Frame(index, index / 20, image) for index, image in enumerate(images)]
    assert list(strips.watching(frames)) == frames
    run = {**RUN, "heights": {"1": 1.72}, "subject": 1, "corrections": ["Exchanged <b>sides."]}
    run |= {"quality": "check", "causes": ["the feet are hidden"]}
    write_report(tmp_path / "report.html", gaits[::-1], strips, run)
    return tmp_path / "report.html"


def test_the_report_holds_stills_curves_steps_and_reasons(report, filmed):
    page = Page(report.read_text(encoding="utf-8"))
    assert page.count("image") == 16
    assert page.count("polyline", "curve") == page.count("polygon", "band") == 8
    assert f"{filmed[0][0].gait().steps[2]['heel_strike']:.2f}" in page.text
    for words in ("not a medical device", "1.72 m", "No steps were seen", "Peak knee flexion"):
        assert words in page.text


def test_the_verdict_and_the_subject_lead_and_others_are_folded_away(report):
    shown, folded = (Page(html).text for html in report.read_text("utf-8").split("<details>"))
    order = ("Quality: check", "The feet are hidden", "Exchanged <b>sides.", "The subject: track 1")
    assert sorted(order, key=shown.index) == list(order)
    assert "Trunk lean" in shown and "Track 2" in folded


def test_the_report_loads_nothing_and_a_file_name_stays_text(report):
    page = Page(report.read_text(encoding="utf-8"))
    assert NAME in page.text
    assert page.count("img") == page.count("script") == page.count("link") == 0
    assert all(address.startswith("data:image/jpeg") for address in page.addresses)


def test_a_browser_draws_both_sides_curves(report, tmp_path):
    browser = shutil.which("chromium") or pytest.skip("needs Chromium")
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    options += [f"--user-data-dir={tmp_path / 'profile'}", "--window-size=1200,2000"]
    options += [f"--screenshot={tmp_path / 'page.png'}", report.as_uri()]
    subprocess.run([browser, *options], check=True, capture_output=True, timeout=120)
    picture = cv2.imread(str(tmp_path / "page.png"))
    plots = picture[600:1200].astype(int)
    for bgr in ((0xB2, 0x72, 0), (0, 0x5E, 0xD5)):
        assert (np.abs(plots - bgr) < 30).all(axis=2).any(axis=0).mean() > 0.3


def test_an_empty_or_unfinished_run_says_so(tmp_path):
    run = {**RUN, "problem": "It breaks at 2 s.", "notes": ["Say whose height."]}
    write_report(tmp_path / "report.html", [], Filmstrips([], []), run)
    text = Page((tmp_path / "report.html").read_text(encoding="utf-8")).text
    assert all(words in text for words in ("Nobody walks", "breaks at 2 s", "whose height"))


def test_a_still_places_its_picture_in_displayed_coordinates(filmed):
    still = Still.around(filmed[0][0].bodies[40])
    still.cut_from(Frame(40, 2.0, np.zeros((100, 240, 3), np.uint8), 2.0, (0.5, 0.5)))
    assert still.picture_window == pytest.approx(still.window, abs=4)


def test_results_draw_themselves_in_a_notebook(filmed):
    track = filmed[0][0]
    body = track.bodies[30]
    pose = KeyPose(
        frame=0, time=0, box=body.box, heading=0, cost=0, joints_3d=Walker().joints(0)[0]
    )
    assert Page(body._repr_html_()).count("polygon") == len(body.parts)
    assert Page(pose._repr_html_()).count("polyline", "limb left") == 2
    assert replace(pose, joints_3d=None)._repr_html_() is None
    assert Page(track._repr_html_()).count("figure") == 8
    assert "Cadence" in Page(track.gait()._repr_html_()).text
