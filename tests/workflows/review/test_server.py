import json
from urllib.parse import urlsplit

import cv2
import httpx
import numpy as np
import pytest

from footage import encode, numbered_frames
from shapewalk.errors import InputError
from shapewalk.io.staging import locked
from shapewalk.io.tables import read_table
from shapewalk.io.video import open_video
from shapewalk.workflows.job import Job
from shapewalk.workflows.review.desk import Desk
from shapewalk.workflows.track_run import track_into

SWAP = {"do": "swap_sides", "track": 1}


@pytest.fixture
def client(serve, batch):
    with httpx.Client(base_url=serve(batch), trust_env=False, timeout=None) as client:
        yield client


def put(client, after, before=(), **options):
    return client.put("clips/0/corrections", json={"before": before, "after": after}, **options)


def test_it_listens_on_loopback_behind_a_new_token_each_time(serve, batch):
    first, second = (urlsplit(serve(batch)) for _ in range(2))
    assert first.hostname == "127.0.0.1"
    assert first.path != second.path and len(first.path) > 30


def test_a_request_without_the_token_is_refused(client):
    assert client.get("clips").status_code == 200
    for path in ("/", "/clips", "/wrong/clips", f"{client.base_url.path[:-2]}/clips"):
        assert client.get(client.base_url.copy_with(path=path)).status_code == 403


@pytest.mark.parametrize(
    "headers", [{"Host": "elsewhere.test"}, {"Origin": "http://elsewhere.test"}, {"Origin": "null"}]
)
def test_another_sites_request_is_refused(client, batch, headers):
    assert client.get("clips", headers=headers).status_code == 403
    assert put(client, [SWAP], headers=headers).status_code == 403
    assert not (batch / "alone" / "corrections.json").exists()


def test_no_file_is_served_by_name_but_the_pages_own(client):
    assert client.get("main.js").status_code == 200
    for path in ("run.json", "alone/summary.csv", "%2e%2e/server.py", "..%2fserver.py"):
        assert client.get(path).status_code == 404


def test_a_link_out_of_the_folder_is_not_followed(client, batch, tmp_path):
    (batch / "alone").rename(tmp_path / "outside")
    (batch / "alone").symlink_to(tmp_path / "outside")
    for response in (client.get("clips/0/tracks/1"), put(client, [SWAP])):
        assert response.status_code == 422 and "leads outside" in response.text


def test_a_correction_reaches_the_file_the_clips_tables_and_the_batchs(client, batch):
    assert put(client, [SWAP]).status_code == 204
    assert json.loads((batch / "alone" / "corrections.json").read_text()) == [SWAP]
    row = read_table(batch / "summary.csv")[0]
    assert float(row["right_knee_peak"]) < float(row["left_knee_peak"]) - 20


def test_a_refused_change_changes_nothing(client, batch):
    put(client, [SWAP])
    before = {path: path.read_bytes() for path in batch.rglob("*.*")}
    assert "entry 2 (drop)" in put(client, [SWAP, {"do": "drop", "track": 5}], [SWAP]).text
    assert "changed elsewhere" in put(client, []).text
    assert "Expected JSON" in client.put("clips/0/corrections", content="[").text
    with locked(batch / "alone"):
        assert "Another run" in put(client, [], [SWAP]).text
    assert {path: path.read_bytes() for path in batch.rglob("*.*")} == before


def test_another_clips_video_is_refused(batch, tmp_path):
    with pytest.raises(InputError, match="is not the video of any results"):
        Desk(batch, encode(tmp_path / "other.mp4", numbered_frames()))


@pytest.mark.parametrize("original", [False, True], ids=["overlay", "video"])
def test_each_picture_is_that_of_its_time_in_any_order(tmp_path, original):
    video = encode(tmp_path / "walk.mp4", numbered_frames(40))
    job = Job(out=tmp_path / "out", start=0.3, slowmo=2)
    track_into(video, job, stage=lambda clip: [])
    desk = Desk(job.out, video if original else None)
    times = desk.view(0, None)["times"]
    np.testing.assert_allclose(times, np.arange(8, 40) / 50, atol=1e-4)
    clip = open_video(video, start=0.3) if original else open_video(job.out / "overlay.mp4")
    greys = np.array([frame.image.mean() for frame in clip.read()])
    for index in (30, 2, 31, 0, 15):
        jpeg = np.frombuffer(desk.picture(0, index), np.uint8)
        assert abs(greys - cv2.imdecode(jpeg, cv2.IMREAD_COLOR).mean()).argmin() == index
