"""Checks that JSON from a file has the fields that its reader will use."""

import json
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

MAX_SHOWN = 40  # Characters of a wrong value.


class Kind(NamedTuple):
    """What a single value must be, in words and as a test."""

    words: str
    holds: Callable[[Any], bool]

    def or_null(self) -> Kind:
        return Kind(f"{self.words} or null", lambda value: value is None or self.holds(value))


TEXT = Kind("text", lambda value: type(value) is str)
FLAG = Kind("true or false", lambda value: type(value) is bool)
COUNT = Kind("a whole number", lambda value: type(value) is int and 0 <= value < 2**31)
NUMBER = Kind("a number", lambda v: type(v) in (int, float) and abs(v) <= sys.float_info.max)
POSITIVE = Kind("a number above 0", lambda value: NUMBER.holds(value) and value > 0)


def check_fields(value: Any, form: Any, name: str = "") -> None:
    """Raise a ValueError that names the first part of `value` that is not as in `form`.

    A form is a `Kind`, a list of one form, or a mapping from keys to forms. A key that ends in
    `?` may be absent, and `*` stands for every key.
    """
    if isinstance(form, Mapping):
        check_fields(value, Kind("an object", lambda found: type(found) is dict), name)
        for pattern, inner in form.items():
            for key in value if pattern == "*" else [pattern.removesuffix("?")]:
                path = f"{name}.{key}" if name else key
                if key in value:
                    check_fields(value[key], inner, path)
                elif not pattern.endswith("?"):
                    raise ValueError(f'"{path}" is missing')
    elif isinstance(form, list):
        check_fields(value, Kind("a list", lambda found: type(found) is list), name)
        for place, item in enumerate(value):
            check_fields(item, form[0], f"{name}[{place}]")
    elif not form.holds(value):
        what = f'"{name}"' if name else "it"
        raise ValueError(f"{what} is {json.dumps(value)[:MAX_SHOWN]}; expected {form.words}")
