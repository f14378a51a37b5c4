import json

import pytest

from shapewalk.errors import InputError
from shapewalk.workflows.scenes import TruePerson, read_scenes

HEADINGS = "frame,person,x,y,width,height,scored\n"


def scene(folder, people="", **about):
    (folder / "scene.json").write_text(json.dumps({"frames": 2, **about}))
    (folder / "people.csv").write_text(people, "utf-8")
    return read_scenes(folder)[0]


@pytest.mark.parametrize(
    "text",
    [
        HEADINGS + "1,2,-3.5,4,5,6,1\n",
        "\ufeffPeople\n\nFrame;Person;Scored;X;Y;Width;Height\r\n;;\r\n1,0;2;TRUE;-3,5;4;5;6",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert scene(tmp_path, text).people == {1: [TruePerson(1, 2, (-3.5, 4, 5, 6), True)]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("frame,person\n1,2", "needs one column headed 'scored'"),
        (HEADINGS + "1.5,2,3,4,5,6,1", "line 2: frame is 1.5"),
        (HEADINGS + "1,2,nan,4,5,6,1", "line 2: x is 'nan'"),
        (HEADINGS + "1,2,3,4,5,6", "line 2: scored is ''"),
    ],
)
def test_a_wrong_cell_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        _ = scene(tmp_path, text).people


@pytest.mark.parametrize(
    "about",
    [{"frames": "2"}, {"frames": 10**9}, {"fps": 0}, {"box": [1, 2]}, {"unscored_frames": 3}],
)
def test_a_mistyped_field_is_named(tmp_path, about):
    with pytest.raises(InputError, match=f'scene.json is not usable: "{next(iter(about))}" is'):
        scene(tmp_path, **about)


def test_a_missing_field_is_named_when_it_is_needed(tmp_path):
    with pytest.raises(InputError, match='lacks "near_side"'):
        scene(tmp_path, near_side=None).about["near_side"]
