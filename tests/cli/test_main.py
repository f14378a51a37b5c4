import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import typer.main
from typer.testing import CliRunner

from footage import cut, encode, grainy, numbered_frames, save_picture
from processes import MAIN, python, shapewalk
from shapewalk.cli.main import app
from shapewalk.cli.options import make_room
from shapewalk.errors import InputError
from shapewalk.models import shipped

STAGES = ["fit", "detect", "track"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield *path, name


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    frames = grainy(numbered_frames(40, (160, 120)))
    return encode(tmp_path_factory.mktemp("videos") / "nobody.mkv", frames)


@pytest.fixture(scope="module")
def long_video(tmp_path_factory):
    frames = [*grainy(numbered_frames(10, (160, 120)))] * 100
    return encode(tmp_path_factory.mktemp("videos") / "long.mp4", frames)


@pytest.mark.parametrize("command", [(), *commands(typer.main.get_command(app))], ids=" ".join)
def test_help_has_an_example(command):
    shown = CliRunner().invoke(app, [*command, "--help"])
    assert shown.exit_code == 0
    assert f"  shapewalk {' '.join(command)}" in shown.stdout.partition("Example")[2]


def test_help_loads_no_heavy_library():
    code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {MAIN}"
    loaded = python(code, "track", "--help").stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "cv2", "av", "scipy", "matplotlib", "dask", "rich.console"} & {*loaded}


@pytest.mark.parametrize("stage", STAGES)
def test_progress_goes_to_stderr_and_the_summary_to_stdout(stage, video, tmp_path):
    done = shapewalk(stage, video, "--out", tmp_path, "--start", 0.2, "--region", "10,0,200,200")
    assert done.returncode == 0
    assert "overlay.mp4" in done.stdout
    assert "--rotate" in done.stdout
    assert "of 35" in done.stderr
    assert json.loads((tmp_path / "run.json").read_text())["options"]["region"] == [10, 0, 200, 200]


@pytest.mark.parametrize("stage", STAGES)
def test_a_video_cut_short_exits_with_1_and_the_time(stage, video, tmp_path):
    (tmp_path / "cut.mkv").write_bytes(video.read_bytes())
    done = shapewalk(stage, cut(tmp_path / "cut.mkv", 0.7), "--out", tmp_path, "-q", "--data-only")
    run = json.loads((tmp_path / "run.json").read_text())
    assert (done.returncode, done.stdout, run["finished"]) == (1, "", False)
    assert done.stderr.count("\n") == 1
    assert f"cut.mkv is cut short or damaged at {run['broke_at']:.2f} s" in done.stderr


@pytest.mark.parametrize("stage", STAGES)
def test_a_missing_file_exits_with_1_and_one_sentence(stage, tmp_path):
    done = shapewalk(stage, "gone.mp4", "--out", "out", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "Can't read gone.mp4: No such file or directory.\n"
    assert not (tmp_path / "out").exists()


def test_a_folder_of_frames_asks_for_its_rate(tmp_path):
    save_picture(tmp_path / "1.png", numbered_frames(1)[0])
    done = shapewalk("track", tmp_path, "--out", tmp_path / "out")
    assert done.returncode == 1
    assert "--fps" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "track a.mp4",
        "track a.mp4 --out o --height 175",
        "track a.mp4 --out o --height nan",
        "track a.mp4 --out o --slowmo 0",
        "track a.mp4 --out o --fps inf",
        "track a.mp4 --out o --region 1,2,3",
        "track a.mp4 --out o --region 1,2,nan,4",
        "track a.mp4 --out o --threads 0",
        "track a.mp4 --out o --seed -1",
        "track a.mp4 --out o --person 0",
        "track a.mp4 --out o --rotate 45",
        "track a.mp4 --out o --at 1,2",
        "track a.mp4 --out o --focal 4.2",
        "track a.mp4 --out o --distance 1,2,1,2,5",
        "track a.mp4 --out o --belt-speed 20",
        "detect a.mp4 --out o --preset best",
        "batch --out o",
    ],
)
def test_bad_usage_exits_with_2(arguments):
    assert CliRunner().invoke(app, arguments.split()).exit_code == 2


@pytest.mark.parametrize("kind", ["shape", "skin", "templates", "relevance", "network"])
def test_training_replaces_only_a_model_of_its_own_kind(kind, tmp_path):
    np.savez(tmp_path / "mine.npz", data=[1])
    other = shipped("shape" if kind == "skin" else "skin")
    (tmp_path / "other.npz").write_bytes(other.read_bytes())
    for name in ("mine.npz", "other.npz", ""):
        with pytest.raises(InputError, match=f"is not a {kind} model"):
            make_room(tmp_path / name, kind)
    make_room(shipped(kind), kind)


@posix_only
def test_a_disk_that_fills_gets_one_sentence_and_no_results(video, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))"
    done = python(f"{limit}; {MAIN}", "detect", video, "--out", tmp_path, "--quiet")
    assert done.returncode == 1
    assert done.stderr == f"Can't write the results to {tmp_path}: File too large.\n"
    assert not list(tmp_path.iterdir())


@posix_only
@pytest.mark.parametrize(
    ("stage", "stop"), [*((stage, signal.SIGINT) for stage in STAGES), ("track", signal.SIGTERM)]
)
def test_a_signal_ends_a_run_with_no_traceback_and_no_results(stage, stop, tmp_path, long_video):
    listening = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    arguments = stage, long_video, "--out", tmp_path, "--threads", "2"
    command = [sys.executable, "-c", f"{listening}; {MAIN}", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("Reading")
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 128 + stop
    assert not list(tmp_path.iterdir())
