from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk.errors import InputError
from shapewalk.io.manifest import Entry, read_manifest

EXPECTED = [
    Entry(video="a, b.mp4", subject="Zoë", height=1.75, person=(2,), start=62.5, end=70.0),
    Entry(video="c.mp4", subject="007"),
]


def read(tmp_path, content):
    path = tmp_path / "clips.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [replace(entry, line=0) for entry in read_manifest(path)]


@pytest.mark.parametrize(
    "text",
    [
        'video,subject,height,person,start,end\n"a, b.mp4",Zoë,1.75,2,62.5,70\nc.mp4,007\n',
        "\ufeffVIDEO;Subject;Height;Person;Start;End\r\n"
        "a, b.mp4;Zoë;1,75;2;62,5;70\r\nc.mp4;007;;;;",
        "sep=;\nfile;subject;height;person;start;end\ra, b.mp4;Zoë;1,75;2,0;1:02,5;1:10\rc.mp4;007",
        "Gait study, spring\n\n\tFile name\tParticipant ID\tHeight (cm)\tTrack\tStart (s)\tend_s\n"
        "\ta, b.mp4\tZoë\t175\t2\t62.5\t70\n\t\t\n\n\tc.mp4\t007\tNA\t-\n",
        "end, start, person, height, subject, video,,\n"
        '70 s, 0:01:02.5, 2, "1,75 m", Zoë , "a, b.mp4"\n'
        "# Second visit\n,,,,007,c.mp4,,\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        'video,at,focal,distance,belt_speed,rotate,mirror\na,"32,24,2.5",26,"1,2,3,4,5.5",1.5,90,1',
        "Video;At;Focal length (mm);Distance;Belt speed (km/h);Rotate;Mirror\n"
        "a;32 24 2,5;26,0;(1, 2, 3, 4, 5,5);5,4;90°;Yes",
        "video,at,focal,distance,belt speed,rotate,mirror\n"
        "a,32;24;2.5,26 mm,1 2 3 4 5.5,1.5 m/s,90.0,TRUE",
    ],
)
def test_calibration_reads_the_same_however_it_was_typed(tmp_path, text):
    given = {"at": (32, 24, 2.5), "focal": 26, "distance": (1, 2, 3, 4, 5.5), "belt_speed": 1.5}
    assert read(tmp_path, text) == [Entry(video="a", rotate=90, mirror=True, **given)]


def test_a_studys_own_columns_may_resemble_ours(tmp_path):
    headings = ["stance", "at home", "distance (m)", "speed", "local"]
    (entry,) = read(tmp_path, f"video,{','.join(headings)}\na.mp4")
    assert list(entry.labels) == headings


def test_further_columns_are_kept_as_labels(tmp_path):
    (entry,) = read(tmp_path, "video,Weight (kg),shoes,person\na.mp4,70,none,3 1\n")
    assert entry.labels == {"Weight (kg)": "70", "shoes": "none"}
    assert entry.person == (1, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column headed 'video'"),
        ("video\n", "lists no videos"),
        ("video\nZoë.mp4".encode("cp1252"), "CSV UTF-8"),
        ("video\na.mp4".encode("utf-16"), "CSV UTF-8"),
        ("video,height\na.mp4,1,75", "line 2: it has more cells than headings"),
        ("video,height\na.mp4,tall", "line 2: height is 'tall'"),
        ("video,height (ft)\na.mp4,5.9", "line 2: height is in 'ft'"),
        ("video,hieght\na.mp4,1.7", "call it 'height'"),
        ("video,start frame\na.mp4,100", "call it 'start'"),
        ("video,file\na.mp4,b.mp4", "more than one column for 'video'"),
        ("video,person\n\na.mp4,Ann", "line 3: person is 'Ann'"),
        ('video,start\na.mp4,"1,200"', "decimals or thousands"),
        ("video,start\na.mp4,-2", "not negative"),
        ("video,distance\na.mp4,10", "expected X1,Y1,X2,Y2,METRES"),
        ("video,rotate\na.mp4,45", "expected 90, 180 or 270"),
        ("video,mirror\na.mp4,maybe", "expected yes or no"),
        ("video,belt sped\na.mp4,1", "call it 'belt_speed'"),
        ("video,belt speed (ft/s)\na.mp4,1", "call it 'belt_speed'"),
        ("video,start\n,2", "names no video"),
        ('video,note\na.mp4,"open\nb.mp4,x', "quote"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@given(st.lists(st.text('a01e9:.,;"- \n\0²', max_size=8), max_size=6))
def test_any_text_gives_entries_or_a_plain_error(tmp_path, cells):
    try:
        entries = read(tmp_path, "video,start,person,height\nv," + ",".join(cells))
    except InputError as error:
        assert "clips.csv" in str(error)
    else:
        assert all(entry.video and (entry.start or 0) >= 0 for entry in entries)
