"""From graded contexts to crisp ones, and back (Bělohlávek's double scaling).

A crisp column stands for "this attribute, to at least this grade". Under a logic, each object is also one row for
each grade a of the chain, which has the column of grade b if a ⊗ b is at most the object's own grade.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError
from indicant.lattice.bits import Truths

Grades = NDArray[np.float64]

LOGICS = ("one-sided", "godel", "lukasiewicz")
MAX_STEPS = 100
MAX_COLUMNS = 20_000
MAX_CELLS = 400_000_000
_TOLERANCE = 6e-4  # so that 0.333 is a third


def logic_named(name: str) -> str:
    plain = name.lower().replace("ö", "o").replace("oe", "o").replace("ł", "l").replace("_", "-")
    if plain not in LOGICS:
        raise InputError(f"there is no logic '{name}'; there are {', '.join(LOGICS)}")
    return plain


def smallest_chain(grades: Grades) -> int:
    """The fewest equal steps from 0 to 1 that hold these grades."""
    values = np.unique(grades)
    for steps in range(1, MAX_STEPS + 1):
        if (abs(values - rounded(values, steps)) <= _TOLERANCE).all():
            return steps
    raise InputError(
        f"these grades lie on no chain of up to {MAX_STEPS} equal steps; give a number of steps to round to"
    )


def rounded(grades: Grades, steps: int) -> Grades:
    return np.floor(grades * steps + 0.5) / steps


class Thresholds:
    """The crisp columns of a context: each one's attribute and grade, in rising order."""

    def __init__(self, grades: NDArray[Any], logic: str, steps: int) -> None:
        self.count = grades.shape[1]
        self.rows_an_object = steps if logic in ("godel", "lukasiewicz") else 1
        self._logic, self._steps = logic, steps
        if logic == "crisp":
            self.attributes, self.grades = np.arange(self.count), np.ones(self.count)
        else:
            # Only Łukasiewicz's residuum makes grades that are not in the table.
            chain = np.arange(1, steps + 1) / steps if logic == "lukasiewicz" else [1.0]
            levels = [np.union1d(column[column > 0], chain) for column in grades.T]
            self.attributes, self.grades = (
                np.repeat(np.arange(self.count), list(map(len, levels))),
                np.concatenate([[], *levels]),
            )
        columns, rows = len(self.grades), len(grades) * self.rows_an_object
        if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
            limits = f"the limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
            hint = "; round the grades to fewer steps" if logic != "crisp" else ""
            raise InputError(f"this context comes to {rows:,} rows of {columns:,} columns, and {limits}{hint}")

    def table(self, grades: NDArray[Any]) -> Truths:
        if self._logic == "crisp":
            return grades.astype(bool, copy=False)
        table = np.empty((len(grades), self.rows_an_object, len(self.grades)), bool)
        for a in range(1, self.rows_an_object + 1):
            if self._logic == "lukasiewicz":
                needed = self.grades + a / self._steps - 1 - 1e-9
            else:
                needed = np.minimum(self.grades, a / self.rows_an_object)
            for attribute, columns in enumerate(
                np.split(np.arange(len(needed)), np.flatnonzero(np.diff(self.attributes)) + 1)
            ):
                table[:, a - 1, columns] = grades[:, attribute : attribute + 1] >= needed[columns]
        return table.reshape(len(grades) * self.rows_an_object, len(self.grades))

    def highest(self, columns: Truths) -> Grades:
        """Each attribute's grade in a set of columns."""
        grades = np.zeros(self.count)
        np.maximum.at(grades, self.attributes[columns], self.grades[columns])
        return grades

    def reaching(self, grades: Grades) -> Truths:
        """The columns of a graded set of attributes. A grade between two columns takes the higher."""
        under = np.where(np.diff(self.attributes, prepend=-1) == 0, np.roll(self.grades, 1), 0)
        return grades[self.attributes] > under + 1e-9
