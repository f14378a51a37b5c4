from base64 import b64decode
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from bodies import a_track
from shapewalk.results import Body
from shapewalk.scene.frames import Frame
from shapewalk.view.filmstrip import Filmstrips
from shapewalk.view.overlay import overlay_frames
from shapewalk.view.privacy import anonymised

NOISE = np.random.default_rng(0).integers(0, 256, (360, 480, 3), np.uint8)
HEAD, TORSO, BEHIND = np.s_[42:78, 102:138], np.s_[130:290, 105:135], np.s_[130:290, 60:95]
NO_STEPS = SimpleNamespace(steps=[])


def block(x, y, width, height):
    return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [width, height] + [x, y * 1.0]


def person(track=1, x=100, frame=0):
    parts = {"head": block(x, 40, 40, 40), "torso": block(x, 80, 40, 220)}
    return Body(parts=parts, joints={}, heading=0, track=track, frame=frame)


def is_blurred(piece):
    return np.median(np.abs(np.diff(piece.astype(int), axis=0))) <= 1


@pytest.mark.parametrize(("scale", "origin"), [(1, (0, 0)), (2, (30, 10))])
def test_only_the_subjects_body_stays_sharp(scale, origin):
    bodies = [
        replace(body, parts={name: xy * scale + origin for name, xy in body.parts.items()})
        for body in (person(1), person(2, x=300))
    ]
    image = anonymised(Frame(0, 0, NOISE, scale, origin), bodies, subject=1).image
    assert np.array_equal(image[TORSO], NOISE[TORSO])
    assert all(map(is_blurred, (image[HEAD], image[BEHIND], image[130:290, 305:335])))


def test_a_face_is_blurred_though_it_is_outlined_as_something_else():
    headless = replace(person(), parts={"torso": block(100, 40, 40, 260)})
    child = replace(person(2), parts={"head": block(105, 200, 30, 30)})
    image = anonymised(Frame(0, 0, NOISE), [headless, child], subject=1).image
    assert is_blurred(image[HEAD]) and is_blurred(image[202:228, 107:133])


def test_a_frame_with_no_body_is_blurred_whole():
    ((_, image),) = overlay_frames([Frame(0, 0, NOISE)], anonymise=True)
    assert np.abs(np.diff(image.astype(int), axis=0)).max() <= 1


def filmed(**options):
    tracks = [
        replace(a_track(n, np.arange(3)), bodies=[person(n, 100 * n, frame) for frame in range(3)])
        for n in (1, 3)
    ]
    strips = Filmstrips(tracks, [NO_STEPS] * 2, **options)
    list(strips.watching(Frame(index, index, NOISE) for index in range(3)))
    return tracks, strips


@pytest.mark.parametrize("show_faces", [False, True])
def test_a_filmstrip_shows_a_face_only_on_request(show_faces):
    still = filmed(show_faces=show_faces)[1].stills[1][0]
    picture = cv2.imdecode(np.frombuffer(b64decode(still.jpeg_base64), np.uint8), 1)
    middle = picture.shape[1] // 2
    assert is_blurred(picture[22:48, middle - 12 : middle + 12]) != show_faces


def test_saved_pictures_follow_their_person_but_not_one_who_is_no_longer_the_subject(tmp_path):
    tracks, before = filmed(subject=1)
    before.save(tmp_path / "stills.json")

    def pictures(tracks, number, **options):
        strips = Filmstrips(tracks, [NO_STEPS] * len(tracks), **options)
        strips.restore(tmp_path / "stills.json")
        return [still.jpeg_base64 for still in strips.stills[number]]

    renumbered = [replace(tracks[0], number=7), tracks[1]]
    assert pictures(renumbered, 7, subject=7) == [still.jpeg_base64 for still in before.stills[1]]
    assert pictures(tracks, 1, subject=3) == [""] * 3
    (tmp_path / "stills.json").write_text("[{}]")
    assert pictures(tracks, 1) == [""] * 3
