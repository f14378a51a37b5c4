"""The band that curves are drawn over: a group of people, as their mean and spread."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from shapewalk.errors import InputError
from shapewalk.gait.tables import ANGLES
from shapewalk.models import read_model, write_model
from shapewalk.workflows.study.estimates import mean_and_sd, weighted_mean
from shapewalk.workflows.study.measures import CURVES_SHAPE, MEASURES

KIND = "reference"
MIN_PEOPLE = 2  # For a spread.
NAMES = np.array([name for name, _ in MEASURES])


@dataclass(frozen=True, eq=False, kw_only=True)
class Reference:
    """Each array holds a mean and then a standard deviation, over the people's legs."""

    source: str
    people: int
    passes: int
    length_unit: str
    curves: np.ndarray  # (2, angles, percent)
    measures: np.ndarray  # (2, measures)

    @classmethod
    def of(
        cls,
        source: str,
        people: Sequence[Sequence[tuple[np.ndarray, np.ndarray]]],
        passes: int,
        length_unit: str,
    ) -> Self:
        """From values and curves, of which each person may have several, and counts once."""
        if len(people) < MIN_PEOPLE:
            raise InputError(
                f"A reference needs {MIN_PEOPLE} or more measured people; {source} has "
                f"{len(people)}."
            )
        values, curves = (
            np.array([weighted_mean(np.array([each[part] for each in own])) for own in people])
            for part in range(2)
        )
        return cls(
            source=source,
            people=len(people),
            passes=passes,
            length_unit=length_unit,
            curves=np.array(mean_and_sd(curves.reshape(-1, *CURVES_SHAPE[1:]))),
            measures=np.array([mean_and_sd(values[:, name == NAMES].ravel()) for name in NAMES]).T,
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """A file from `train reference`."""
        arrays = read_model(path, KIND)
        try:
            angles, names = arrays["angles"].tolist(), arrays["names"].tolist()
            curves = dict(zip(angles, arrays["curves"].swapaxes(0, 1), strict=True))
            measures = dict(zip(names, arrays["measures"].T, strict=True))
            return cls(
                source=str(arrays["source"]),
                people=int(arrays["people"]),
                passes=int(arrays["passes"]),
                length_unit=str(arrays["length_unit"]),
                curves=np.stack([curves[angle] for angle in ANGLES], axis=1, dtype=float).reshape(
                    2, *CURVES_SHAPE[1:]
                ),
                measures=np.stack([measures.get(n, (np.nan,) * 2) for n in NAMES], 1, dtype=float),
            )
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a whole reference; train it again.") from error

    def save(self, path: str | os.PathLike[str]) -> None:
        arrays = {**vars(self), "angles": ANGLES, "names": NAMES}
        write_model(path, KIND, {name: np.asarray(value) for name, value in arrays.items()})
