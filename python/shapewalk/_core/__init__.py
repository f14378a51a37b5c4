"""The compiled core, in the widest build that this processor runs or `SHAPEWALK_SIMD` allows."""

import os
from importlib import import_module

from shapewalk._core.cpu import instruction_sets

instruction_set = os.environ.get("SHAPEWALK_SIMD") or instruction_sets[-1]
if instruction_set not in instruction_sets:
    raise ImportError(
        f"SHAPEWALK_SIMD is {instruction_set!r}; this processor runs {', '.join(instruction_sets)}"
    )

_build = import_module(f"{__name__}.{instruction_set}")
chamfer, contour, figure, network = _build.chamfer, _build.contour, _build.figure, _build.network
