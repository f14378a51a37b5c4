"""`shapewalk train reference`: a band from motion capture, measured as a video's motion is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from shapewalk.gait import measure_motion
from shapewalk.io.mocap import read_motion
from shapewalk.workflows.study.measures import curves_in, means_in
from shapewalk.workflows.study.reference import Reference


def train_reference(
    captures: Sequence[Path], source: str
) -> tuple[Reference, dict[Path, tuple[str, ...]]]:
    """The reference, and the causes for each file whose quality is too poor to use.

    A file's name up to its first `_` or `-` says whose walk it is.
    """
    people, unused = defaultdict(list), {}
    for path in captures:
        gait = measure_motion(read_motion(path))
        if gait.quality == "good":
            walk = means_in(gait.summary)[0], curves_in(gait.summary, gait.cycles)[0]
            people[re.split("[_-]", path.stem)[0]].append(walk)
        else:
            unused[path] = gait.causes
    return Reference.of(source, list(people.values()), len(captures) - len(unused), "m"), unused
