import json
from dataclasses import replace

import numpy as np
import pytest

import shapewalk as sw
from bodies import a_body, a_track
from footage import encode, numbered_frames
from shapewalk.body.anatomy import OTHER_HALF
from shapewalk.body.walker import Walker
from shapewalk.errors import InputError
from shapewalk.io.tables import read_table
from shapewalk.view import overlay
from shapewalk.workflows.job import Job
from shapewalk.workflows.track_run import track_into
from stand_ins import walkers, walking_track
from walks import by_phone


@pytest.fixture
def video(tmp_path):
    return encode(tmp_path / "walk.mp4", numbered_frames(20))


@pytest.fixture
def job(tmp_path):
    return Job(out=tmp_path / "out", data_only=True)


def units(job):
    return {row["track"]: row["length_unit"] for row in read_table(job.out / "summary.csv")}


def test_tracks_read_back_whole(video, job):
    tracks = [a_track(2, [5, 6, 9]), walking_track(1)]
    track_into(video, job, height=1.8, stage=lambda clip: tracks)
    results = sw.load(job.out)
    for loaded, written in zip(results.tracks, reversed(tracks), strict=True):
        np.testing.assert_equal(vars(loaded.paths), vars(written.paths))
        np.testing.assert_equal([*map(vars, loaded.bodies)], [*map(vars, written.bodies)])
        np.testing.assert_equal([*map(vars, loaded.key_poses)], [*map(vars, written.key_poses)])
    assert [results.height_of(track) for track in results.tracks] == [1.8, None]
    steps = results.tracks[0].gait(1.8).steps
    written = [float(row["heel_strike"]) for row in read_table(job.out / "steps.csv")]
    assert written == pytest.approx([step["heel_strike"] for step in steps], abs=1e-4)
    assert len(written) > 5


def test_the_report_shows_pictures_from_the_clip_unless_only_data_is_wanted(tmp_path, job):
    video = encode(tmp_path / "walk.mp4", numbered_frames(150))
    track_into(video, Job(out=job.out), stage=lambda clip: [walking_track(1)])
    assert "data:image/jpeg" in (job.out / "report.html").read_text(encoding="utf-8")
    track_into(video, job, stage=lambda clip: [walking_track(1)])
    assert not {"report.html", "overlay.mp4"} & {path.name for path in job.out.iterdir()}


def test_contours_run_in_order_of_frame(video, job):
    track_into(video, job, stage=lambda clip: [a_track(2, [1, 2]), a_track(1, [0, 2])])
    lines = map(json.loads, (job.out / "contours.jsonl").read_text().splitlines())
    assert [(line["frame"], line["track"]) for line in lines] == [(0, 1), (1, 2), (2, 1), (2, 2)]


def test_one_height_is_not_given_to_several_walkers(video, job):
    assert "--at or --person" in track_into(video, job, height=1.8, stage=walkers).summary
    assert units(job) == {"1": "heights", "2": "heights"}


def test_the_chosen_person_is_kept_alone_with_their_height(video, job):
    assert "m/s" in track_into(video, job, height=1.8, people=[2], stage=walkers).summary
    assert units(job) == {"2": "m"}
    assert {body.track for body in sw.load(job.out).bodies} == {2}


def test_a_person_who_is_not_there_gets_the_list_of_those_who_are(video, job):
    with pytest.raises(InputError, match=r"no person 7 in .*walk.mp4; the tracks are: 1, 2\."):
        track_into(video, job, people=[7], stage=walkers)


def test_nobody_walking_gives_empty_tables_and_says_so(video, job):
    outcome = track_into(video, Job(out=job.out), stage=lambda clip: [])
    assert outcome.summary.startswith("Nobody walks")
    assert "--rotate" in outcome.summary
    assert outcome.problem is None
    for name in ("angles.csv", "steps.csv", "summary.csv", "cycles.csv"):
        (headings,) = (job.out / name).read_text().splitlines()
        assert headings.startswith("track,")


def test_the_overlay_has_the_sides_of_the_tables(tmp_path, job, monkeypatch):
    _, paths = by_phone(Walker(), 270, seconds=4)
    late = paths.times >= 2
    paths.positions[late] = paths.positions[late][:, OTHER_HALF]
    bodies = [a_body(frame, 1) for frame in paths.frames]  # Each has only a left knee.
    track, drawn = replace(a_track(1, paths.frames), paths=paths, bodies=bodies), []
    monkeypatch.setattr(overlay._Canvas, "body", lambda _, body: drawn.extend(body.joints))
    video = encode(tmp_path / "walk.mp4", numbered_frames(len(bodies)))
    track_into(video, Job(out=job.out), stage=lambda clip: [track])
    assert np.mean(np.equal(drawn, "right_knee") == late) > 0.95
