"""Predicting from cells of a kind that training never showed: a missing cell, or a new category.

Rules that merely fail to fire on such a cell would give the other side's class with its full confidence.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import floor, log10
from typing import NamedTuple

import numpy as np

from indicant.backends.protocol import Array
from indicant.learners.features import UNSEEN

_DRAWS = 100
_CELLS_AT_ONCE = 2_000_000


class StandIns(NamedTuple):
    """How a feature was distributed in training, no more finely than the rules can tell."""

    values: Sequence[float]
    percents: Sequence[int]
    replace_missing: bool
    """False if the rules were fitted to rows that miss this feature, and so say what that means."""

    @classmethod
    def of_categories(cls, codes: Array, replace_missing: bool) -> StandIns:
        return cls._counted(_percentiles(codes), replace_missing)

    @classmethod
    def of_numbers(cls, column: Array, bounds: Sequence[float], is_summed: bool) -> StandIns:
        """A bound stands for all that lies between it and the next. A sum also needs the value, roughly."""
        draws, edges = _percentiles(column), np.array([-np.inf, *sorted(bounds), np.inf])
        above = np.searchsorted(edges, draws, "right")
        lowest, highest = edges[above - 1], np.nextafter(edges[above], -np.inf)
        if not is_summed:
            return cls._counted(np.where(np.isfinite(lowest), lowest, highest), True)
        digits = -floor(log10(draws.std() / 5 or 1))
        return cls._counted(draws.round(digits).clip(lowest, highest), True)

    @classmethod
    def _counted(cls, draws: Array, replace_missing: bool) -> StandIns:
        values, percents = np.unique(draws, return_counts=True)
        return cls(values.tolist(), percents.tolist(), replace_missing)


def _percentiles(column: Array) -> Array:
    ordered = np.sort(column[~np.isnan(column)])
    return np.asarray(ordered[((np.arange(_DRAWS) + 0.5) * len(ordered) / _DRAWS).astype(int)])


class Unknowns:
    """The unknown cells of some rows. `missing` and `new` have a column for each of `features`."""

    def __init__(self, stand_ins: Mapping[int, StandIns], categorical: Sequence[bool], values: Array) -> None:
        self._stand_ins, self._values = stand_ins, values
        self.features = np.array(list(stand_ins), int)
        cells = values[:, self.features]
        self.missing = np.isnan(cells) & np.array([each.replace_missing for each in stand_ins.values()], bool)
        self.new = (cells == UNSEEN) & np.array(categorical, bool)[self.features]

    def _draws(self) -> Array:
        """A Latin hypercube: each feature has its exact percentages, independently of the others."""
        generator = np.random.default_rng(0)
        columns = [np.repeat(each.values, each.percents) for each in self._stand_ins.values()]
        return np.column_stack([generator.permutation(column) for column in columns])

    def averaged(self, function: Callable[[Array], Array], is_unknown: Array) -> Array:
        """A function of rows, and where a row has unknown cells, its mean over their stand-ins."""
        results = function(self._values)
        rows, columns = np.flatnonzero(is_unknown.any(1)), np.flatnonzero(is_unknown.any(0))
        if not len(rows):
            return results
        features, width = self.features[columns], self._values.shape[1]
        draws, percents = np.unique(self._draws()[:, columns], axis=0, return_counts=True)
        step = max(1, _CELLS_AT_ONCE // (len(draws) * width))
        for chunk in np.split(rows, range(step, len(rows), step)):
            completed = np.repeat(self._values[chunk, None], len(draws), axis=1)
            is_open = is_unknown[np.ix_(chunk, columns)][:, None]
            completed[:, :, features] = np.where(is_open, draws, completed[:, :, features])
            each = function(completed.reshape(-1, width)).reshape(len(chunk), len(draws), results.shape[1])
            # Rounded, so that a tie does not depend on which other rows are in the table.
            results[chunk] = np.average(each, axis=1, weights=percents).round(12)
        return results

    def probabilities(self, as_written: Callable[[Array], Array]) -> Array:
        """Missing cells are averaged over.

        A new category is compared as the rules are written, and so keeps their class. But the share of the probability
        that rests on it is spread evenly over the classes.
        """
        chances = self.averaged(as_written, self.missing)
        if not self.new.any():
            return chances
        without = self.averaged(as_written, self.missing | self.new)
        doubt = abs(chances - without).sum(1, keepdims=True) / 2
        return np.where(self.new.any(1, keepdims=True), (1 - doubt) * chances + doubt / chances.shape[1], chances)
