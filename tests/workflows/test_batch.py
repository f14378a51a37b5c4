import json
import socket
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

from footage import cut, encode, grainy, numbered_frames
from shapewalk.errors import InputError
from shapewalk.io.tables import new_table, read_table
from shapewalk.workflows.batch.cluster import connected, run_each
from shapewalk.workflows.batch.plan import plan
from shapewalk.workflows.batch.running import run_batch
from shapewalk.workflows.batch.table import read_clips
from shapewalk.workflows.job import Job
from shapewalk.workflows.measure import measure_folder
from shapewalk.workflows.track_run import track_into
from stand_ins import quick_task, walkers


def local_cluster():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(**settings, scheduler_kwargs={"allowed_failures": 1})


@pytest.fixture(scope="module")
def scheduler():
    with local_cluster() as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Job(out=Path("study"), threads=1, data_only=True)


@pytest.fixture
def batch(job, scheduler):
    def run(*videos, manifest=None, job=job, scheduler=scheduler):
        if manifest:
            Path("clips.csv").write_text(manifest)
        outcome = run_batch(
            videos,
            job,
            manifest=manifest and Path("clips.csv"),
            scheduler=scheduler,
            work=quick_task,
        )
        return outcome, read_table(job.out / "summary.csv")

    return run


def clip(name, people=1):
    Path(name).parent.mkdir(exist_ok=True)
    return encode(name, grainy(numbered_frames(10 * people + 2)))


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_the_table_has_a_row_a_person_and_the_folders_equal_single_runs(batch, job):
    videos = clip("=one.mp4"), clip("two.mp4", 2), clip("none.mp4", 0)
    outcome, rows = batch(*videos, manifest="video;subject;height;shoes\n=one;@Zoë;1,62;no\n")
    assert outcome.problem is None
    assert cells(rows, "video", "subject", "shoes", "status", "track", "height") == [
        ("'=one", "'@Zoë", "no", "done", "1", "1.62"),
        ("two.mp4", "", "", "done", "1", ""),
        ("two.mp4", "", "", "done", "2", ""),
        ("none.mp4", "", "", "nobody walks", "", ""),
    ]
    track_into(videos[0], replace(job, out=Path("single")), height=1.62, stage=walkers)
    single, batched = (
        json.loads(Path(f, "run.json").read_text()) for f in ("single", "study/=one")
    )
    assert single["files"] == batched["files"]
    assert rows[0]["left_speed"] == read_table(Path("single/summary.csv"))[0]["speed"] != ""


def test_clips_of_one_name_keep_their_own_folders_in_any_order(batch):
    first, second = clip("a/walk.mp4"), clip("b/Walk.mp4", 2)
    assert cells(batch(first)[1], "folder") == [("walk",)]
    assert cells(batch(second)[1], "folder") == [("Walk-2",)] * 2
    outcome, rows = batch(second, first, first)
    assert cells(rows, "folder") == [("Walk-2",), ("Walk-2",), ("walk",)]
    assert "2 needed no new run" in outcome.summary


def test_a_rerun_does_only_what_changed(batch, job):
    for name in "abcde":
        clip(f"{name}.mp4")
    manifest = "video,height,subject\na.mp4\nb.mp4,{}\nc.mp4\nd.mp4\ne.mp4,,{}\n"
    batch(manifest=manifest.format(1.7, "Ann"))
    clip("c.mp4", 2)
    (job.out / "d" / "steps.csv").unlink()
    tasks = plan([], Path("clips.csv"), job)
    assert [task.is_done() for task in tasks] == [True, True, False, False, True]
    outcome, rows = batch(manifest=manifest.format(1.8, "Anne"))
    assert "2 needed no new run" in outcome.summary
    assert len(read_table(job.out / "earlier" / "c-1" / "summary.csv")) == 2
    assert (len(rows), rows[1]["height"], rows[-1]["subject"]) == (6, "1.8", "Anne")


def test_rows_may_take_several_parts_of_one_video(batch):
    clip("a.mp4", 3)
    _, rows = batch(manifest="video,start,end,person\na.mp4,0,0.4\na.mp4,0.4,,2\n")
    assert cells(rows, "folder", "start", "track") == [("a", "0.0", "1"), ("a-2", "0.4", "2")]


def test_bad_clips_harm_no_other_and_never_show_old_numbers(batch):
    for name in ("good.mp4", "spoilt.mp4", "bug.mp4"):
        clip(name)
    batch(Path("spoilt.mp4"))
    Path("spoilt.mp4").write_text("Not a film.")
    cut(clip("cut.mkv", 3), 0.7)
    outcome, rows = batch(
        manifest="video,fate\ngood.mp4\nspoilt.mp4\nmissing.mp4\nbug.mp4,bug\ncut.mkv\n"
    )
    assert cells(rows[:5], "status", "track") == [
        ("done", "1"),
        *[("failed", "")] * 3,
        ("cut short", "1"),
    ]
    assert "not a video" in rows[1]["problem"]
    assert len(outcome.problem.splitlines()) == 4
    assert json.loads(Path("study/run.json").read_text())["finished"] is False


def test_a_killed_worker_loses_only_the_clip_that_kills_it(batch):
    for name in "abcd":
        clip(f"{name}.mp4")
    manifest = "video,fate\na.mp4,unlucky\nb.mp4,fatal\nc.mp4\nd.mp4\n"
    with local_cluster() as cluster:  # Its own, since it ends with a worker half restarted
        _, rows = batch(manifest=manifest, scheduler=cluster.scheduler_address)
    assert Path("a.died").exists()
    assert [row["status"] for row in rows] == ["done", "failed", "done", "done"]
    assert "worker died" in rows[1]["problem"]


def test_a_batch_that_is_stopped_says_what_was_not_run_and_resumes(batch, job, scheduler):
    def until_the_first(ended, total, label):
        yield next(ended)
        raise KeyboardInterrupt

    videos = clip("a.mp4"), clip("b.mp4")
    with pytest.raises(KeyboardInterrupt):
        batch(*videos, job=replace(job, watcher=until_the_first))
    assert {row["status"] for row in read_table(job.out / "summary.csv")} == {"done", "not run"}
    with Client(scheduler, set_as_default=False) as client:
        while any(client.run(lambda dask_worker: dask_worker.state.executing_count).values()):
            pass
    assert [row["status"] for row in batch(*videos)[1]] == ["done", "done"]


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("video,height\na/walk.mp4,175", "line 2: height is 175"),
        ("video,belt speed\na/walk.mp4,15", "line 2: belt_speed is 15"),
        ("video,distance\na/walk.mp4,1 2 1 2 5", "line 2: the marks must be two different"),
        ("video,height\nwalk.mp4,1.75", "line 2: several videos are called walk.mp4"),
    ],
)
def test_a_doubtful_manifest_stops_the_batch_before_it_starts(batch, job, manifest, message):
    with pytest.raises(InputError, match=message):
        batch(clip("a/walk.mp4"), clip("b/walk.mp4"), manifest=manifest)
    assert not job.out.exists()


def test_the_default_cluster_listens_only_on_loopback_and_needs_a_key():
    with connected(None, 1) as client:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [s for process in processes for s in process.net_connections()]
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        addresses = [client.scheduler.address, *client.nthreads()]
        assert [address[:6] for address in addresses] == ["tls://"] * 2


def test_a_batch_whose_workers_are_all_gone_stops_waiting():
    with connected(None, 1) as client:
        client.sync(client.cluster.workers[0].close)
        with pytest.raises(InputError, match="Every worker died"):
            list(run_each(client, str, [1]))


@pytest.mark.parametrize("typed", ["walk.mp4", "walk", "WALK.MP4"])
def test_a_row_for_one_persons_clip_never_reaches_anothers_of_that_name(job, typed):
    anna, bob = clip("anna/walk.mp4"), clip("bob/walk.mp4")
    manifest = Path("anna/clips.csv")
    manifest.write_text(f"video,subject\n{typed},Anna\n")
    assert [task.entry.subject for task in plan([bob], manifest, job)] == [""]
    assert [task.entry.subject for task in plan([anna], manifest, job)] == ["Anna"]


def test_cells_reach_their_clip_and_options_fill_the_empty_ones(job):
    Path("clips.csv").write_text("video,at,focal,rotate,mirror\na.mp4,9 8 1,26,90,no\nb.mp4\n")
    first, second = plan([], Path("clips.csv"), replace(job, mirror=True), focal=50, anonymise=True)
    assert first.arguments()["anonymise"] and not first.arguments()["show_faces"]
    assert (first.arguments()["at"], first.arguments()["focal"]) == ((9, 8, 1), 26)
    assert (first.job.rotate, first.job.mirror) == (90, False)
    assert (second.arguments()["focal"], second.job.rotate, second.job.mirror) == (50, 0, True)


def test_the_table_holds_no_absolute_path(batch, job, tmp_path):
    Path("my clips").mkdir()
    videos = [clip("my clips/a/walk.mp4"), Path("my clips/b/walk.mp4"), clip("my clips/c.mp4")]
    _, rows = batch(*(video.absolute() for video in videos))
    assert cells(rows, "video") == [("a/walk.mp4",), ("b/walk.mp4",), ("c.mp4",)]
    assert rows[1]["problem"].startswith("Can't read b/walk.mp4")
    assert tmp_path.name not in (job.out / "summary.csv").read_text("utf-8")


def test_a_study_reads_the_manifests_text_as_it_was_typed(batch, job):
    clip("a.mp4")
    _, rows = batch(manifest="video,subject,quality,=note\na.mp4,007,-x,=1+1\n")
    assert cells(rows, "subject", "quality (manifest)", "'=note") == [("007", "'-x", "'=1+1")]
    (listed,) = read_clips(job.out)
    assert (listed.folder, listed.labels) == ("a", {"quality": "-x", "=note": "=1+1"})
    record = json.loads((job.out / "run.json").read_text())
    del record["entries"]
    (job.out / "run.json").write_text(json.dumps({**record, "format_version": 1}))
    rows[0].pop("quality"), rows[0].pop("causes")
    with new_table(job.out / "summary.csv", list(rows[0])) as table:
        table.write(rows)
    assert read_clips(job.out) == [replace(listed, clip="", sha256="")]


def test_only_the_subjects_row_has_their_name_and_the_table_follows_corrections(batch, job):
    def named():
        rows = read_table(job.out / "summary.csv")
        return cells(rows, "status", "track", "subject", "height")

    clip("a.mp4", 2)
    manifest, corrections = "video,subject,height\na.mp4,Ann,1.7\n", job.out / "a/corrections.json"
    _, rows = batch(manifest=manifest)
    assert named() == [("done", "1", "", ""), ("done", "2", "", "")]
    assert rows[0]["quality"] == "check" and rows[0]["causes"]
    corrections.write_text('[{"do": "set_subject", "track": 2}]')
    assert "1 needed no new run" in batch(manifest=manifest)[0].summary
    assert named() == [("done", "2", "Ann", "1.7"), ("done", "1", "", "")]
    corrections.write_text('[{"do": "set_subject", "track": 9}]')
    assert "9" in batch(manifest=manifest)[0].problem
    assert named() == [("failed", "", "Ann", "")]
    corrections.write_text('[{"do": "set_subject", "track": 1}]')
    measure_folder(job.out / "a")
    assert named() == [("done", "1", "Ann", "1.7"), ("done", "2", "", "")]
    batch(manifest=manifest.replace("1.7", "1.8"))
    assert named() == [("done", "1", "Ann", "1.8"), ("done", "2", "", "")]


def test_a_scheduler_that_wants_keys_which_are_missing_gets_a_sentence():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"tls://127.0.0.1:{mute.getsockname()[1]}"
        with pytest.raises(InputError, match="TLS__CA_FILE"), connected(address, 1):
            pass
