import errno
import json
from pathlib import Path

import av
import numpy as np
import pytest

import shapewalk as sw
from bodies import a_body, a_key_pose
from footage import cut, encode, grainy, numbered_frames, save_picture
from shapewalk.errors import CutShortError, InputError
from shapewalk.io.folder import Revision
from shapewalk.io.images import read_image
from shapewalk.io.tables import read_table
from shapewalk.io.video import open_video
from shapewalk.workflows.job import Job
from shapewalk.workflows.run import detect_into, fit_into, started

FRAMES = numbered_frames()


def bodies(clip):
    return clip.checked_lazily(a_body(frame.index) for frame in clip.read())


def key_poses(clip):
    return clip.checked([a_key_pose(frame.index) for frame in clip.read() if frame.index % 5 == 0])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def video(tmp_path):
    return encode(tmp_path / "walk.mkv", grainy(FRAMES))


@pytest.fixture
def job(tmp_path):
    return Job(out=tmp_path / "résultats 100%d: [a]")


def test_bodies_read_back(video, job):
    assert "20 outlines in 20 frames" in fit_into(video, job, bodies).summary
    results = sw.load(job.out)
    assert (results.size, results.fps, results.run["input"]["frames"]) == ((96, 64), 25, 20)
    body, written = results.bodies[7], a_body(7)
    assert (body.frame, body.time, body.track, body.heading) == (7, 0.28, None, 180)
    np.testing.assert_equal((body.parts, body.joints), (written.parts, written.joints))


def test_key_poses_read_back(video, job):
    detect_into(video, job, key_poses)
    np.testing.assert_equal(vars(sw.load(job.out).key_poses[1]), vars(a_key_pose(5)))
    row = read_table(job.out / "keyposes.csv")[1]
    assert ",".join(row) == "frame,time,x,y,width,height,heading,cost,track"
    assert ",".join(row.values()) == "5,0.2,10.0,8.0,30.0,50.0,0.0,0.25,"


@pytest.mark.parametrize("run", [fit_into, detect_into])
def test_finding_nobody_is_a_finished_run(video, job, run):
    assert run(video, job, lambda clip: []).problem is None
    results = sw.load(job.out)
    assert not results.bodies and not results.key_poses


def test_an_image_gets_a_picture_and_no_invented_time(tmp_path, job):
    fit_into(save_picture(tmp_path / "a.jpg", FRAMES[0]), job, bodies)
    assert json.loads((job.out / "contours.jsonl").read_text())["time"] is None
    assert read_image(job.out / "overlay.png").shape == (256, 384, 3)


def test_the_overlay_is_what_browsers_play_at_odd_sizes_and_uneven_times(tmp_path, job):
    times = np.cumsum([0, 0.04, 0.1, 0.02, 0.5, 0.04])
    frames = numbered_frames(6, (401, 301))
    fit_into(encode(tmp_path / "a.mkv", frames, pix_fmt="yuv444p", times=times), job, bodies)
    path = job.out / "overlay.mp4"
    with av.open(path) as file:
        codec = file.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == (
            "h264",
            "yuv420p",
            402,
            302,
        )
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    shown = list(open_video(path).read())
    assert [frame.time for frame in shown] == pytest.approx(times, abs=1e-3)
    assert shown[5].image[200, 300] == pytest.approx(frames[5, 200, 300].astype(int), abs=6)


@pytest.mark.parametrize(("run", "stage"), [(fit_into, bodies), (detect_into, key_poses)])
def test_a_video_cut_short_keeps_its_results_marked_unfinished(video, job, run, stage):
    assert "walk.mkv is cut short" in run(cut(video, 0.7), job, stage).problem
    assert json.loads((job.out / "run.json").read_text())["finished"] is False
    with pytest.raises(CutShortError, match="unfinished") as raised:
        sw.load(job.out)
    for results in (raised.value.results, sw.load(job.out, unfinished=True)):
        assert len(results.bodies or results.key_poses) >= 2


def test_a_rerun_leaves_none_of_the_last_run_and_all_of_the_users(video, job):
    fit_into(video, job, bodies)
    (job.out / "notes.txt").write_text("mine")
    detect_into(video, Job(out=job.out, data_only=True, overwrite=True), key_poses)
    assert {*contents(job.out)} == {"notes.txt", "keyposes.csv", "arrays.npz", "run.json"}


def test_a_result_that_the_user_edited_is_set_aside(video, job):
    for edit in (b"first", b"second"):
        detect_into(video, job, key_poses)
        (job.out / "keyposes.csv").write_bytes(edit)
    assert "keyposes.edited-2.csv" in detect_into(video, job, key_poses).summary
    kept = contents(job.out)
    assert (kept["keyposes.edited-1.csv"], kept["keyposes.edited-2.csv"]) == (b"first", b"second")


@pytest.mark.parametrize("name", ["overlay.mp4", "run.json", "contours.jsonl"])
def test_a_users_file_in_the_way_stops_the_run_before_it_starts(video, job, name):
    job.out.mkdir()
    (job.out / name).write_text("{}")
    with pytest.raises(InputError, match=f"{name} is not from an earlier run"):
        fit_into(video, job, lambda clip: pytest.fail("the stage ran"))
    assert contents(job.out) == {name: b"{}"}


def test_no_input_is_ever_replaced(video, job):
    fit_into(video, job, bodies)
    before, overlay = contents(job.out), job.out / "overlay.mp4"
    with pytest.raises(InputError, match="would be replaced"):
        fit_into(overlay, Job(out=job.out, data_only=True, overwrite=True), bodies)
    with pytest.raises(InputError, match="would be replaced"):
        fit_into(video, job, bodies, {"mask": overlay})
    with pytest.raises(InputError, match="is a file"):
        fit_into(video, Job(out=video), bodies)
    assert contents(job.out) == before


def test_a_record_can_not_name_files_outside_its_folder(video, job):
    fit_into(video, job, bodies)
    record = json.loads((job.out / "run.json").read_text())
    record["files"] |= {f"../{video.name}": "", str(video): ""}
    (job.out / "run.json").write_text(json.dumps(record))
    fit_into(video, job, bodies)
    assert video.exists()


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)],
)
def test_a_run_that_is_stopped_leaves_the_folder_as_it_was(video, job, fault, raised):
    def stopped(clip):
        yield a_body()
        raise fault

    with pytest.raises(raised):
        fit_into(video, job, stopped)
    assert not job.out.exists()
    fit_into(video, job, bodies)
    before = contents(job.out)
    with pytest.raises(raised):
        fit_into(video, job, stopped)
    assert contents(job.out) == before


def test_a_run_stopped_while_saving_is_not_finished_and_can_be_run_again(video, job, monkeypatch):
    job = Job(out=job.out, overwrite=True)
    fit_into(video, job, bodies)
    replace = Path.replace

    def until_the_overlay(path, target):
        if path.name == "overlay.mp4":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", until_the_overlay)
        detect_into(video, job, key_poses)
    with pytest.raises(InputError, match="stopped while saving"):
        sw.load(job.out)
    fit_into(video, job, bodies)
    assert {*contents(job.out)} == {"contours.jsonl", "overlay.mp4", "run.json"}


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("run.json", lambda text: text[:40], "damaged"),
        ("run.json", lambda text: text.replace('_version": 2', '_version": 3'), "newer"),
        ("contours.jsonl", lambda text: text.partition("\n")[2], "has changed"),
    ],
)
def test_results_that_are_damaged_or_newer_do_not_load(video, job, name, change, message):
    fit_into(video, job, bodies)
    (job.out / name).write_text(change((job.out / name).read_text()))
    with pytest.raises(InputError, match=message):
        sw.load(job.out)


@pytest.fixture
def namesake(tmp_path):
    """Another clip with the name, size and length of `video`."""
    (tmp_path / "bob").mkdir()
    return encode(tmp_path / "bob" / "walk.mkv", grainy(FRAMES[::-1]))


def test_results_of_another_clip_or_command_are_replaced_only_on_request(video, namesake, job):
    fit_into(video, job, bodies)
    before = contents(job.out)
    with pytest.raises(InputError, match=r"fit` on another input, walk\.mkv; .*--overwrite"):
        fit_into(namesake, job, bodies)
    with pytest.raises(InputError, match="results of `shapewalk fit`; "):
        detect_into(video, job, key_poses)
    assert contents(job.out) == before
    fit_into(video.rename(video.with_name("moved.mkv")), Job(out=job.out, rotate=90), bodies)
    fit_into(namesake, Job(out=job.out, overwrite=True), bodies)
    assert sw.load(job.out).size == (96, 64)


def test_a_folder_of_format_1_takes_its_own_clip_again_and_no_other(video, job, tmp_path):
    fit_into(video, job, bodies)
    record = json.loads((job.out / "run.json").read_text())
    del record["input"]["sha256"]
    (job.out / "run.json").write_text(json.dumps({**record, "format_version": 1}))
    with pytest.raises(InputError, match="another input"):
        fit_into(encode(tmp_path / "other.mkv", FRAMES), job, bodies)
    assert fit_into(video, job, bodies).problem is None


def test_corrections_outlive_every_run_and_never_reach_another_clip(video, namesake, job):
    def corrections_for(source):
        with started("fit", source, Job(out=job.out, overwrite=True), [], None) as run:
            found = run.output.corrections
            run.finish()
        return found

    fit_into(video, job, bodies)
    (job.out / "corrections.json").write_text("[]")
    assert corrections_for(video) == job.out / "corrections.json"
    assert corrections_for(namesake) is None
    assert corrections_for(namesake) is None
    assert contents(job.out)["corrections.earlier-1.json"] == b"[]"


def test_a_second_run_into_a_busy_folder_is_refused_and_spoils_nothing(video, job):
    def interrupted(clip):
        for overwrite in (False, True):
            with pytest.raises(InputError, match="Another run"):
                fit_into(video, Job(out=job.out, overwrite=overwrite), bodies)
        return bodies(clip)

    fit_into(video, job, interrupted)
    assert len(sw.load(job.out).bodies) == 20
    assert {*contents(job.out)} == {"contours.jsonl", "overlay.mp4", "run.json"}


def test_a_revision_changes_only_its_own_files(video, job):
    detect_into(video, job, key_poses)
    (job.out / "keyposes.csv").write_text("mine")
    before = contents(job.out)
    with Revision(job.out, ["keyposes.csv", "corrections.json"]) as revision:
        with pytest.raises(InputError, match="Another run"):
            detect_into(video, job, key_poses)
        for name in revision.names:
            (revision.staging / name).write_text("[]")
        revision.commit({"notes": ["revised"]})
    after = contents(job.out)
    assert (after["keyposes.csv"], after["keyposes.edited-1.csv"]) == (b"[]", b"mine")
    assert after["overlay.mp4"] == before["overlay.mp4"]
    assert sw.load(job.out).run["notes"] == ["revised"]
    detect_into(video, job, key_poses)
    assert contents(job.out).keys() == after.keys()


@pytest.mark.parametrize("wrong", [..., None, "x", -1, 1.5e308, [], {}])
def test_a_missing_or_mistyped_field_of_the_record_is_named(video, job, wrong):
    fit_into(video, Job(out=job.out, data_only=True), bodies)
    text = (job.out / "run.json").read_text()
    for path in ("command", "finished", "format_version", "input", "input.width", "input.frames"):
        record = json.loads(text)
        *above, key = path.split(".")
        parent = record[above[0]] if above else record
        parent.pop(key) if wrong is ... else parent.update({key: wrong})
        (job.out / "run.json").write_text(json.dumps(record))
        with pytest.raises(InputError, match=f'run.json is damaged.*"{path}'):
            sw.load(job.out)
