"""Comparisons as plain Boolean forms.

Each compared variable gets a list of sample values, at least one for every way in which its comparisons can come
out. A few fresh atoms pick a sample, and a comparison becomes the form of those atoms that picks where it holds.
"""

from __future__ import annotations

import decimal
import math
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Mapping
from datetime import date
from decimal import Decimal
from itertools import count, pairwise
from typing import Any, NamedTuple

from indicant.forms.conditions import Comparison, Constant, Opaque, Value
from indicant.forms.form import MARK, VOID, Form, atom, cross, substitute
from indicant.forms.names import natural_order, quote
from indicant.forms.variables import leaf_text

_EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


class Counterexample(NamedTuple):
    """Values on which two forms differ."""

    values: dict[str, bool | Value]
    opaque: tuple[str, ...] = ()
    """The conditions that were taken as free. If they are related, the case may not be able to occur."""

    def __str__(self) -> str:
        shown = (
            f"{name} = {str(value).lower() if isinstance(value, bool) else Constant.of(value).text}"
            for name, value in self.values.items()
        )
        caveat = f" (this treats {' and '.join(self.opaque)} as independent of all else)" if self.opaque else ""
        return (", ".join(shown) or "any values") + caveat


class Encoding:
    """Call it on a form over the given leaves, to get a plain Boolean form.

    >>> from indicant import parse
    >>> form = parse("x > 1 and x <= 5", "rules")
    >>> encoding = Encoding(form.leaves, integers={"x"})
    >>> [int(value) for value in encoding.samples["x"]], len(encoding.selectors["x"])
    ([0, 2, 6], 2)
    """

    def __init__(self, leaves: Iterable[Form], integers: Container[str]) -> None:
        self.replacements: dict[Form, Form] = {}
        self.samples: dict[str, list[Value]] = {}
        self.choices: dict[str, dict[Value, int]] = {}
        """For values at, between and beyond the constants, the number of the sample that stands for them."""
        self.selectors: dict[str, list[Form]] = {}
        """The fresh atoms that spell the number of a variable's sample in binary, from the lowest bit up."""
        groups: dict[str, dict[Form, Comparison]] = {}
        opaque: dict[str, Form] = {}
        for leaf in leaves:
            if isinstance(leaf.condition, Comparison):
                groups.setdefault(leaf.condition.variable, {})[leaf] = leaf.condition
            elif leaf.condition:  # two spellings of one opaque condition are one free atom
                self.replacements[leaf] = opaque.setdefault(leaf.condition.key, leaf)
        for variable, comparisons in groups.items():
            self._encode_variable(variable, comparisons, whole=variable in integers)
        self.is_plain = not self.replacements

    def _encode_variable(self, variable: str, comparisons: Mapping[Form, Comparison], whole: bool) -> None:
        constants = {constant.value for comparison in comparisons.values() for constant in comparison.constants}
        candidates = _candidates(constants, whole)
        index = {value: i for i, value in enumerate(candidates)}
        flips = {leaf: _flips(comparison, candidates, index) for leaf, comparison in comparisons.items()}
        # One sample stands for each stretch of candidates in which no comparison changes its value.
        starts = sorted({0, *(i for positions in flips.values() for i in positions)})
        self.samples[variable] = [candidates[start] for start in starts]
        self.choices[variable] = {value: bisect_right(starts, i) - 1 for value, i in index.items()}
        # A line break cannot be part of a user's name.
        self.selectors[variable] = [atom(f"{variable}\n{bit}") for bit in range((len(starts) - 1).bit_length())]
        known: dict[tuple[int, tuple[int, ...]], Form] = {}
        for leaf, positions in flips.items():
            among_samples = tuple(bisect_left(starts, i) for i in positions)
            self.replacements[leaf] = _select(among_samples, self.selectors[variable], known)

    def __call__(self, form: Form) -> Form:
        return form if self.is_plain else substitute(form, self.replacements)

    def sample(self, variable: str, model: Mapping[Form, bool]) -> Value:
        """The value that a model picks. Numbers past the last sample stand for the last."""
        index = sum(model.get(selector, False) << bit for bit, selector in enumerate(self.selectors[variable]))
        return self.samples[variable][min(index, len(self.samples[variable]) - 1)]

    def decode(self, model: Mapping[Form, bool], leaves: Iterable[Form]) -> Counterexample:
        """What a model of encoded forms says about `leaves`."""
        values: dict[str, bool | Value] = {}
        opaque = []
        for leaf in sorted(leaves, key=lambda leaf: natural_order(leaf.name)):
            if isinstance(leaf.condition, Comparison):
                values[quote(leaf.condition.variable)] = self.sample(leaf.condition.variable, model)
            elif isinstance(leaf.condition, Opaque):
                shared = self.replacements[leaf]
                values[f"({shared.name})"] = model.get(shared, False)
                opaque.append(shared.name)
            else:
                values[leaf_text(leaf)] = model.get(leaf, False)
        return Counterexample(values, tuple(dict.fromkeys(opaque)))


def _flips(comparison: Comparison, candidates: list[Any], index: Mapping[Any, int]) -> list[int]:
    """The positions at which a comparison's value differs from the one before, which is false before the first."""
    nearby = {0}
    for constant in comparison.constants:
        at = index[constant.value] if constant.value in index else bisect_left(candidates, constant.value)
        nearby.update(i for i in (at, at + 1) if i < len(candidates))
    positions = sorted(nearby)
    values = comparison.holds(candidates[i] for i in positions)
    return [i for i, (before, now) in zip(positions, pairwise([False, *values]), strict=True) if before != now]


def _select(flips: tuple[int, ...], selectors: list[Form], known: dict[tuple[int, tuple[int, ...]], Form]) -> Form:
    """The form that holds where an odd number of `flips` is at most the number that the selectors spell in binary.

    It is a Shannon expansion on the highest selector, which splits the numbers into a lower and an upper half.
    """
    if flips in ((), (0,)):
        return MARK if flips else VOID
    key = len(selectors), flips
    if key not in known:
        *rest, top = selectors
        half = 2 ** len(rest)
        lower = flips[: bisect_left(flips, half)]
        upper = tuple(i - half for i in flips if i > half)
        if bisect_right(flips, half) % 2:  # the upper half starts out true
            upper = (0, *upper)
        known[key] = _if_then_else(top, low=_select(lower, rest, known), high=_select(upper, rest, known))
    return known[key]


def _if_then_else(test: Form, high: Form, low: Form) -> Form:
    if low is MARK:
        return cross(test) | high
    if high is MARK:
        return test | low
    return (VOID if low is VOID else cross(test) & low) | (VOID if high is VOID else test & high)


def _candidates(constants: set[Any], whole: bool) -> list[Any]:
    """Values at, between and beyond the constants, in order."""
    ordered = sorted(constants)
    if isinstance(ordered[0], str):
        return [*ordered, next(text for i in count() if (text := f"other{i or ''}") not in constants)]
    if isinstance(ordered[0], date):
        days = {day.toordinal() + step for day in ordered for step in (-1, 0, 1)}
        return [date.fromordinal(day) for day in sorted(days) if 1 <= day <= date.max.toordinal()]
    nearby = {Decimal(n) for c in ordered for n in (math.ceil(c) - 1, math.floor(c), math.floor(c) + 1)}
    if whole:
        return sorted(nearby)
    # Neighbours with no whole number between them get their exact midpoint.
    narrow = ((low, high) for low, high in pairwise(ordered) if math.floor(low) + 1 >= high)
    return sorted(constants | nearby | {_EXACT.multiply(_EXACT.add(*pair), Decimal("0.5")) for pair in narrow})
