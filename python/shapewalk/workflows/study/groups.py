"""Means over the subjects of a group, level by level."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from shapewalk.errors import InputError
from shapewalk.workflows.study.estimates import (
    Estimate,
    difference,
    mean_of_subjects,
    weighted_mean,
)
from shapewalk.workflows.study.pooling import Subject


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """A subject's or a group's results by level, and their changes from the study's first level.

    `counts` are of passes for a subject, and of subjects for a group.
    """

    name: str
    means: Mapping[str, Estimate]
    counts: Mapping[str, np.ndarray]
    curves: Mapping[str, np.ndarray]
    changes: Mapping[str, Estimate]


def of_subject(name: str, subject: Subject, levels: Sequence[str]) -> Comparison:
    own = [level for level in levels if level in subject.visits]
    return Comparison(
        name=name,
        means={level: subject.at(level) for level in own},
        counts={level: subject.visits[level].passes for level in own},
        curves={level: subject.visits[level].curves for level in own},
        changes={level: subject.change(own[0], level) for level in own[1:] if own[0] == levels[0]},
    )


def of_group(name: str, members: Sequence[Comparison], levels: Sequence[str]) -> Comparison:
    """A change is the mean of the members' own, or where none has both levels, of the means."""
    at = {level: own for level in levels if (own := [m for m in members if level in m.means])}
    each_mean = {level: [member.means[level] for member in own] for level, own in at.items()}
    means = {level: mean_of_subjects(each) for level, each in each_mean.items()}
    changes = {}
    for level in list(at)[1:] if levels[0] in at else ():
        paired = [member.changes[level] for member in members if level in member.changes]
        changes[level] = (
            mean_of_subjects(paired) if paired else difference(means[levels[0]], means[level])
        )
    return Comparison(
        name=name,
        means=means,
        counts={
            level: np.isfinite([mean.values for mean in each]).sum(axis=0)
            for level, each in each_mean.items()
        },
        curves={
            level: weighted_mean(np.array([member.curves[level] for member in own]))
            for level, own in at.items()
        },
        changes=changes,
    )


def group_of_each(subjects: Sequence[str], cells: Sequence[str], heading: str) -> dict[str, str]:
    """Each subject's group, which any one of their rows may give."""
    found = defaultdict[str, set[str]](set)
    for subject, cell in zip(subjects, cells, strict=True):
        found[subject] |= {cell} - {""}
    for subject, groups in found.items():
        if subject and len(groups) > 1:
            raise InputError(
                f"Subject {subject!r} is in more than one {heading}: {', '.join(sorted(groups))}."
            )
    return {subject: min(groups, default="") for subject, groups in found.items()}
