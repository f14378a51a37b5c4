import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from people import person
from shapewalk.errors import InputError
from shapewalk.io.corrections import (
    KINDS,
    MAX_BYTES,
    MAX_ENTRIES,
    as_entry,
    read_corrections,
    write_corrections,
)
from shapewalk.measuring.applying import corrected

ENTRIES = [
    {"do": "swap_sides", "track": 1, "start": 2.0, "end": 5.5},
    {"do": "drop", "track": 1, "start": 7.1, "end": 7.9},
    {"do": "set_landing", "track": 1, "side": "left", "near": 3.42, "heel_strike": 3.38},
    {"do": "join", "tracks": [1, 3]},
    {"do": "set_subject", "track": 1},
    {"do": "set_distance", "marks": [10, 400, 600.5, 410], "metres": 4},
]
TRACKS = [person(1, rows=slice(40)), person(3, rows=slice(50, 90))]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "corrections.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_corrections(path)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_kind_reads_as_any_editor_saves_it_and_is_written_back(read, encoding, tmp_path):
    corrections = read(json.dumps(ENTRIES, indent=2).replace("\n", "\r\n").encode(encoding))
    assert json.loads(json.dumps([*map(as_entry, corrections)])) == ENTRIES
    write_corrections(tmp_path / "again.json", corrections)
    assert read_corrections(tmp_path / "again.json") == corrections


def test_capitals_and_whole_numbers_with_a_point_are_understood(read):
    (typed,) = read('[{"do": "set_landing", "track": 1.0, "side": " Left", "near": 3}]')
    assert str(typed) == "Removed the left landing of track 1 near 3 s"


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        ('"drop"', "expected an entry"),
        ('{"track": 1}', '"do" is missing'),
        ('{"do": "swap", "track": 1}', "expected one of swap_sides, confirm_sides, drop"),
        ('{"do": "drop"}', '"track" is missing'),
        ('{"do": "drop", "track": true}', '"track" is true'),
        ('{"do": "drop", "track": 1, "stop": 2}', '"stop" is unknown; expected track, start, end'),
        ('{"do": "drop", "track": 1, "end": 2, "end": 3}', '"end" is given twice'),
        ('{"do": "drop", "track": 1, "end": "2,5"}', "a number such as 2.5"),
        ('{"do": "drop", "track": 1, "end": NaN}', '"end" is NaN'),
        ('{"do": "drop", "track": 1, "start": 3, "end": 2}', "is after end"),
        ('{"do": "join", "tracks": [1, 1]}', "different numbers"),
        ('{"do": "set_landing", "track": 1, "side": "L", "near": 1}', '"left" or "right"'),
        ('{"do": "set_landing", "track": 1, "side": "left"}', "near, heel_strike or both"),
        (
            '{"do": "set_landing", "track": 1, "side": "left", "near": 1, "toe_off": 2}',
            "needs heel",
        ),
    ],
)
def test_a_bad_entry_is_named_with_its_fault(read, entry, why):
    with pytest.raises(InputError, match=f"corrections.json, entry 2.*{why}"):
        read(f'[{{"do": "drop", "track": 2}}, {entry}]')


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ('[{"do": "drop", "track": 2}\n {"do": "drop"}]', "not JSON at line 2, column 2"),
        ('{"do": "drop", "track": 2}', "must be a list"),
        ("\n", "is empty"),
        ("[" * 100_000, "not JSON"),
        (json.dumps(ENTRIES[:1] * (MAX_ENTRIES + 1)), "the limit is 2,000"),
        (" " * MAX_BYTES + "[]", "over the limit"),
    ],
    ids=["comma", "object", "empty", "deep", "many", "large"],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, why):
    with pytest.raises(InputError, match=why):
        read(content)


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)
KEYS = sorted({key for entry in ENTRIES for key in entry} | {"toe_off"})
VALUES = ANYTHING | st.floats(0, 4) | st.sampled_from([1, 3, "right", [3, 1], *KINDS])
SPOILED = st.builds(
    dict.__or__,
    st.sampled_from(ENTRIES),
    st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2),
)


@settings(max_examples=150)
@given(st.lists(SPOILED | ANYTHING, max_size=3).map(json.dumps) | st.binary(max_size=30))
def test_any_file_gives_tracks_in_order_of_time_or_a_plain_error(read, content):
    with suppress(InputError):
        corrections = read(content)
        assert all(map(str, corrections))
        for track in corrected(TRACKS, corrections).tracks:
            assert [body.time for body in track.bodies] == sorted({*track.paths.times})
