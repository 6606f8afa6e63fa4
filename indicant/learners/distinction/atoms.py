"""The crisp atoms of readable rules. Each but `NullTest` is false where a cell that it reads is missing."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from indicant.backends.protocol import Array
from indicant.forms.conditions import Constant
from indicant.forms.names import quote
from indicant.learners.features import Features

_VALUE_SHARE = 0.4
"""What each further value in a list of categories adds to an atom's size."""


def number_text(value: float) -> str:
    return repr(float(value) + 0).removesuffix(".0")


def between(low: float, high: float) -> float:
    """A short decimal near the middle of (low, high]."""
    middle, gap = low / 2 + high / 2, high - low
    for digits in range(-floor(log10(gap)) - 1, 330):
        if low < (short := round(middle, digits)) <= high and abs(short - middle) <= gap / 5:
            return short
    return high


class Halfspace(NamedTuple):
    """A weighted sum of features, at least a bound or below it."""

    features: tuple[int, ...]
    weights: tuple[float, ...]
    bound: float
    is_above: bool

    @property
    def size(self) -> float:
        return len(self.features)

    def opposite(self) -> Halfspace:
        return self._replace(is_above=not self.is_above)

    def holds(self, values: Array) -> Array:
        sums, bound = values[:, self.features[0]], self.bound
        if self.weights != (1,):  # 3 * 0.1 must count as 0.3, as it does on paper
            terms = values[:, self.features] * self.weights
            sums, bound = terms.sum(1), bound - 1e-12 * abs(terms).sum(1)
        return np.asarray(sums >= bound if self.is_above else sums < bound)

    def text(self, features: Features) -> str:
        first = features[self.features[0]]
        if first.kind == "truth":
            return quote(first.name) if self.is_above else f"!{quote(first.name)}"
        terms = (
            (" - " if weight < 0 else " + ")
            + (f"{number_text(abs(weight))} * " if abs(weight) != 1 else "")
            + quote(features[i].name)
            for i, weight in zip(self.features, self.weights, strict=True)
        )
        bound = date.fromordinal(ceil(self.bound)).isoformat() if first.kind == "date" else number_text(self.bound)
        return f"{''.join(terms).removeprefix(' + ')} {'>=' if self.is_above else '<'} {bound}"


class Membership(NamedTuple):
    """A category among some, or among all others."""

    features: tuple[int]
    codes: tuple[int, ...]
    is_among: bool

    @property
    def size(self) -> float:
        return 1 + _VALUE_SHARE * (len(self.codes) - 1)

    def opposite(self) -> Membership:
        return self._replace(is_among=not self.is_among)

    def holds(self, values: Array) -> Array:
        column = values[:, self.features[0]]
        among = column == self.codes[0] if len(self.codes) == 1 else np.isin(column, self.codes)
        return np.asarray(among if self.is_among else ~among & (column == column))

    def text(self, features: Features) -> str:
        feature = features[self.features[0]]
        name, labels = feature.name, feature.labels
        listed = ", ".join(Constant.of(label).text for label in sorted(labels[code] for code in self.codes))
        if len(self.codes) == 1:
            return f"{quote(name)} {'==' if self.is_among else '!='} {listed}"
        return f"{quote(name)} {'in' if self.is_among else 'not in'} [{listed}]"


class NullTest(NamedTuple):
    """A cell is missing, or it is there."""

    features: tuple[int]
    is_null: bool

    @property
    def size(self) -> float:
        return 1

    def opposite(self) -> NullTest:
        return self._replace(is_null=not self.is_null)

    def holds(self, values: Array) -> Array:
        return np.asarray(np.isnan(values[:, self.features[0]]) == self.is_null)

    def text(self, features: Features) -> str:
        return f"{quote(features[self.features[0]].name)} {'==' if self.is_null else '!='} null"


Atom = Halfspace | Membership | NullTest
Condition = tuple[Atom, ...]


class CrispRule(NamedTuple):
    serial: int
    condition: Condition
    votes: Mapping[int, float]
    """What it adds to the scores of some classes."""


def mentions(condition: Condition) -> int:
    return sum(len(atom.features) for atom in condition)


def size(condition: Condition) -> float:
    return sum(atom.size for atom in condition)
