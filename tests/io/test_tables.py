import numpy as np
import pytest

from shapewalk.io.tables import new_table, read_table


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("=1+1.mp4", "'=1+1.mp4"),
        ("\t@SUM(A1)", "'\t@SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("+44", "'+44"),
        ('a,"b"\n歩', 'a,"b"\n歩'),
        ("-2.5", "-2.5"),
        (-1 / 3, "-0.3333"),
        (np.float32(1 / 3), "0.3333"),
        (np.nan, ""),
        (None, ""),
    ],
)
def test_text_stays_text_and_numbers_stay_numbers(tmp_path, value, cell):
    with new_table(tmp_path / "a.csv", ["=heading", "b"]) as table:
        table.write([{"=heading": value}])
    assert read_table(tmp_path / "a.csv") == [{"'=heading": cell, "b": ""}]
