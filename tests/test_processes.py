"""The public calls under threads, forks, interrupts and a cap on memory."""

import os
import signal
import struct
import sys
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import shapewalk as sw
from footage import encode, save_picture
from processes import python
from shapewalk.body.figure import Figure
from shapewalk.body.walker import Walker
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene

CALLS = ["fit_frames", "detect", "track"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and memory limits")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    actor = Actor(walk=Walker(), figure=Figure.random(np.random.default_rng(1)))
    scene = RenderedScene(actors=[actor], seconds=2, fps=20, size=(320, 200), height_px=110)
    path = tmp_path_factory.mktemp("videos") / "walk.mp4"
    scene.write_video(path)
    return path


def boxes(call, video, threads=1):
    found = getattr(sw, call)(video, threads=threads)
    return [each.box for item in found for each in getattr(item, "bodies", [item])]


@pytest.mark.parametrize("call", CALLS)
def test_threads_that_share_the_models_each_get_the_one_result(call, video):
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(boxes, [call] * 2, [video] * 2, [1, 3]))
    assert together[0] == together[1] == boxes(call, video) != []


@linux_only
def test_a_forked_child_gets_the_same_results_as_its_parent(video):
    code = """if True:
        import multiprocessing, sys
        from test_processes import CALLS, boxes
        jobs = [(call, sys.argv[1], 2) for call in CALLS]
        before = [boxes(*job) for job in jobs]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.starmap_async(boxes, jobs).get(60) == before)
    """
    # Without the caps that a developer's shell may set, OpenCV and BLAS start pools of their own.
    unlimited = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    done = python(code, video, cwd=Path(__file__).parent, env=unlimited)
    assert done.stdout == "True\n", done.stderr


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("call", CALLS)
def test_ctrl_c_stops_a_call_that_would_run_for_days(call, threads):
    read = []

    class Endless(list):
        def __len__(self):
            return 10**6

        def __getitem__(self, index):
            read.append(index)
            if len(read) == 30:
                signal.raise_signal(signal.SIGINT)
            return np.full((120, 160), 128, np.uint8)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            list(getattr(sw, call)(Endless(), fps=25, threads=threads))
    finally:
        signal.signal(signal.SIGINT, before)
    assert len(read) < 200  # Threads finish the few seconds of video that they had taken on.


@linux_only
def test_input_past_a_limit_is_refused_before_it_takes_the_memory(tmp_path):
    small = np.zeros((64, 64, 3), np.uint8)
    picture = bytearray(save_picture(tmp_path / "huge.png", small).read_bytes())
    struct.pack_into(">II", picture, 16, 13000, 13000)
    struct.pack_into(">I", picture, 29, zlib.crc32(picture[12:29]))
    (tmp_path / "huge.png").write_bytes(picture)
    (tmp_path / "huge.y4m").write_bytes(
        b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n" + bytes(9999)
    )
    encode(tmp_path / "wide.mkv", [np.zeros((2, 20000, 3), np.uint8)], codec="ffv1")
    with (
        zipfile.ZipFile(tmp_path / "huge.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as model,
        model.open("points.npy", "w") as member,
    ):
        for _ in range(33):
            member.write(bytes(2**24))
    attempts = [
        "sw.fit('huge.png')",
        "sw.fit(vast)",
        "sw.fit(small, box=(9, 9, 20, 50), particles=10**9)",
        "sw.fit(small, box=(9, 9, 20, 50), model='huge.npz')",
        "sw.track('huge.y4m')",
        "sw.track('wide.mkv')",
        "sw.track([vast] * 9, fps=25)",
        "sw.detect([small] * 9, fps=25, templates='huge.npz')",
        "sw.match(vast, np.eye(9))",
        "sw.match(small, np.eye(9), angles=np.arange(10**4), scales=np.linspace(1, 2, 10**4))",
        "sw.kernels.stratified_resample([1, 2], size=10**12)",
        "sw.kernels.triangle_pixel_counts(vast, np.zeros((1, 3, 2)))",
        "sw.kernels.oriented_distance_transform(vast, vast)",
    ]
    code = """if True:
        import resource, sys
        import av, numpy as np, shapewalk as sw
        sw.fit, sw.detect, sw.track
        in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**29,) * 2)
        small, vast = np.zeros((64, 64), np.uint8), np.broadcast_to(np.uint8(1), (10**5, 10**5))
        for attempt in sys.argv[1:]:
            try:
                eval(attempt)
            except Exception as error:
                print(attempt, "refused" if isinstance(error, ValueError) else repr(error))
    """
    done = python(code, *attempts, cwd=tmp_path)
    assert done.stdout.splitlines() == [f"{attempt} refused" for attempt in attempts], done.stderr
