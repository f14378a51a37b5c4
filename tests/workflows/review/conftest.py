import shutil
from contextlib import ExitStack
from threading import Thread

import pytest

from footage import encode
from people import blank_frames, mislabelled, person
from shapewalk.io.folder import OutputFolder
from shapewalk.workflows.batch.table import BatchClip, write_table
from shapewalk.workflows.job import Job
from shapewalk.workflows.review.desk import Desk
from shapewalk.workflows.review.server import ReviewServer
from shapewalk.workflows.track_run import track_into

CLIPS = {
    "alone": [mislabelled(person(1))],
    "pair": [
        person(1, rows=slice(60), scale=0.8),
        person(2, scale=0.7, down_px=220),
        person(3, rows=slice(64, None), scale=0.8),
    ],
}


@pytest.fixture(scope="session")
def filmed(tmp_path_factory):
    """A video, and a batch of it: `alone` has its sides wrong, and `pair` no clear subject."""
    folder = tmp_path_factory.mktemp("review")
    video, batch = encode(folder / "walk.mp4", blank_frames(), fps=30), folder / "study"
    with OutputFolder(batch, ["summary.csv"], command="batch") as output:
        for name, tracks in CLIPS.items():
            job = Job(out=batch / name, data_only=True)
            track_into(video, job, height=1.72, stage=lambda clip, tracks=tracks: tracks)
        labels = {"notes": "<img src=x onerror=alert(1)>"}
        clips = [BatchClip(video=f"{n}.mp4", subject="Ana", labels=labels, folder=n) for n in CLIPS]
        record = write_table(output.staging / "summary.csv", batch, clips)
        output.commit({"command": "batch", **record})
    return video, batch


@pytest.fixture
def batch(filmed, tmp_path):
    return shutil.copytree(filmed[1], tmp_path / "study")


@pytest.fixture
def serve():
    """Starts a server on a folder, and gives its address."""
    with ExitStack() as stack:

        def serve(folder, video=None):
            server = ReviewServer(Desk(folder, video))
            thread = Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            return server.address

        yield serve
