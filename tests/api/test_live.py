import numpy as np
import pytest

import shapewalk as sw
from contour_scenes import example
from shapewalk.gait import STEP_COLUMNS
from shapewalk.io.encoding import write_video
from walks import small_scene

FPS = 20


@pytest.fixture(scope="module")
def frames():
    scene = small_scene("normal", seconds=4.5, size=(200, 180), treadmill=True)
    return [shot.image for shot in scene.shots()]


@pytest.fixture(scope="module")
def track(frames):
    (track,) = sw.track(frames, fps=FPS)
    return track


def test_each_step_comes_once_within_a_second_and_the_track_at_the_close(frames, track):
    tracker, buffer = sw.LiveTracker(fps=FPS), np.empty_like(frames[0])
    pushed = []
    for frame in frames:
        buffer[:] = frame  # As a camera's driver may reuse its own
        pushed.append(tracker.push(buffer))
    assert [[(b.frame, b.track) for b in each.bodies] for each in pushed[30:]] == [
        [(index, 1)] for index in range(30, len(frames))
    ]
    steps = [(index / FPS, row) for index, each in enumerate(pushed) for row in each.steps]
    for wanted in (row for row in track.gait().steps if 1.7 < row["heel_strike"] < 3.4):
        ((now, row),) = [s for s in steps if abs(s[1]["heel_strike"] - wanted["heel_strike"]) < 0.1]
        assert now - row["heel_strike"] < 1
        assert (row["side"], {*row}) == (wanted["side"], {*STEP_COLUMNS})
    assert len(steps) >= 3
    (closed,) = tracker.close()
    assert (closed.number, closed.paths.frames[-1]) == (1, len(frames) - 1)
    with pytest.raises(sw.InputError, match="closed"):
        tracker.push(frames[0])


def test_nothing_grows_when_tracks_are_not_kept(frames):
    tracker = sw.LiveTracker(fps=FPS, keep_tracks=False)
    for frame in frames:
        tracker.push(frame)
    (recording,) = tracker._recorder.recordings.values()
    assert len(recording.rows()) == len(recording.outlines) == tracker._window
    assert len(tracker._recorder.timeline._times) < tracker._window + 5
    assert tracker.close() == []


def test_a_frame_of_another_size_is_refused_and_tracking_goes_on(frames):
    tracker = sw.LiveTracker(fps=FPS)
    tracker.push(frames[0])
    with pytest.raises(
        sw.InputError, match="Frame 1 is 200 × 90, but the first frame is 200 × 180"
    ):
        tracker.push(frames[1][:90])
    assert tracker.push(frames[1]).steps == []


def test_a_generator_gives_what_a_list_does(frames):
    options = {"fps": FPS, "start": 0.5, "end": 2.5, "mirror": True, "region": (10, 0, 180, 180)}
    (listed,), (streamed,) = (sw.track(kind(frames), **options) for kind in (list, iter))
    np.testing.assert_array_equal(streamed.paths.positions, listed.paths.positions)
    np.testing.assert_array_equal(streamed.paths.times, listed.paths.times)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sw.track(iter([]), fps=FPS), "no pictures"),
        (lambda: sw.track(iter([np.zeros((9, 9), np.uint8)])), "fps"),
        (lambda: sw.LiveTracker(fps=0), "fps is 0"),
        (lambda: sw.LiveTracker(fps=FPS, height=172), "height is 172"),
    ],
)
def test_bad_streams_get_a_plain_message(call, message):
    with pytest.raises(sw.InputError, match=message):
        call()


def test_the_example_prints_the_steps_in_a_file(frames, tmp_path, capsys):
    write_video(tmp_path / "walk.mp4", ((n / FPS, f) for n, f in enumerate(frames)), fps=FPS)
    example("live_steps.py")["main"](str(tmp_path / "walk.mp4"))
    printed = capsys.readouterr().out
    assert "Person 1: left foot at" in printed
    assert "Person 1: right foot at" in printed
