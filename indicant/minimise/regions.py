"""What comparisons of one variable know about each other.

The constants cut a variable's values into regions, on each of which every comparison is constant.
A comparison, or any combination of them, is then a set of regions, held as a bit mask.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from indicant.forms.conditions import Comparison, Constant, Value
from indicant.forms.form import MARK, VOID, Form, atom, call, conjunction


class Regions:
    """The regions of one variable, from low to high. `whole` says that it takes whole numbers only."""

    def __init__(self, comparisons: Iterable[Comparison], whole: bool) -> None:
        comparisons = sorted(comparisons, key=str)
        self.variable = comparisons[0].variable
        self.is_ordered = comparisons[0].type != "string"
        spelled: dict[Any, Constant] = {}
        for comparison in comparisons:
            for constant in comparison.constants:
                spelled.setdefault(constant.value, constant)
        self.listing = {value: i for i, value in enumerate(spelled)}
        self.points: list[Constant | None] = []  # for each region, its one value, if it has only one
        self.spans: dict[Value, tuple[int, int]] = {}  # for each constant, the regions below it, and below or at it
        previous = None
        for value in sorted(spelled):
            if self.is_ordered:
                self.points += self._between(previous, value, whole)
            below = len(self.points)
            if not (whole and value != math.floor(value)):
                self.points.append(spelled[value])
            self.spans[value] = below, len(self.points)
            previous = value
        self.points.append(None)
        self.everything = (1 << len(self.points)) - 1
        # The ways to say "in the first k regions". One that the author wrote comes first.
        self.cuts: dict[int, Comparison] = {}
        bounds = [c if c.relation[0] == "<" else c.negated() for c in comparisons if c.relation[0] in "<>"]
        for bound in bounds + [Comparison(self.variable, r, (c,)) for c in spelled.values() for r in ("<", "<=")]:
            if self.is_ordered:
                self.cuts.setdefault(self.mask(bound).bit_length(), bound)

    @staticmethod
    def _between(low: Any, high: Any, whole: bool) -> list[Constant | None]:
        """The region between two neighbouring constants, unless it is empty."""
        if isinstance(high, date):
            first, last = low.toordinal() + 1 if low else -1, high.toordinal() - 1
        elif whole and low is not None:
            first, last = math.floor(low) + 1, math.ceil(high) - 1
        else:
            return [None]
        if first == last:
            return [Constant.of(date.fromordinal(first) if isinstance(high, date) else Decimal(first))]
        return [None] if first < last else []

    def mask(self, comparison: Comparison) -> int:
        relation = comparison.relation
        mask = 0
        for constant in comparison.constants:
            below, up_to = self.spans[constant.value]
            if relation[0] in "<>":
                mask = (1 << (below if relation in ("<", ">=") else up_to)) - 1
            else:
                mask |= (1 << up_to) - (1 << below)
        return mask ^ self.everything if relation in (">", ">=", "!=", "not in") else mask

    def describe(self, mask: int) -> Form:
        """The fewest comparisons that hold on just these regions."""
        if mask in (0, self.everything):
            return MARK if mask else VOID
        return min(self._descriptions(mask), key=lambda form: form.literals)

    def _descriptions(self, mask: int) -> Iterator[Form]:
        single = sum(1 << i for i, point in enumerate(self.points) if point)
        if not self.is_ordered:
            is_listed = not mask & ~single
            yield self._listed(mask if is_listed else mask ^ self.everything, is_listed)
            return
        for inside, wanted in ((True, mask), (False, mask ^ self.everything)):
            # Bridging single values, and then excepting them in one list, can join several runs into one.
            for bridged in (0, _gaps(wanted, single)):
                any_of, all_of = (call, conjunction) if inside else (conjunction, call)
                stretches, listed = [], 0
                for start, end in runs(wanted | bridged):
                    run = (1 << end) - (1 << start)
                    if run & ~single:
                        ends = [(start, not inside)] * (start > 0) + [(end, inside)] * (end < len(self.points))
                        stretches.append(all_of([self._cut(*bound) for bound in ends]))
                    else:
                        listed |= run & wanted
                        bridged &= ~run
                form = any_of([*stretches, self._listed(listed, inside)] if listed else stretches)
                yield all_of([form, self._listed(bridged, not inside)]) if bridged else form

    def _cut(self, regions: int, below: bool) -> Form:
        return atom(self.cuts[regions] if below else self.cuts[regions].negated())

    def _listed(self, mask: int, inside: bool) -> Form:
        constants = [point for i, point in enumerate(self.points) if point and mask >> i & 1]
        if not self.is_ordered:
            constants.sort(key=lambda constant: self.listing[constant.value])
        comparison = Comparison(self.variable, "in" if len(constants) > 1 else "==", tuple(constants))
        return atom(comparison if inside else comparison.negated())


def runs(mask: int) -> Iterator[tuple[int, int]]:
    """The start and end of each run of set bits."""
    while mask:
        lowest = mask & -mask
        carried = mask + lowest
        yield lowest.bit_length() - 1, (carried & -carried).bit_length() - 1
        mask &= carried


def _gaps(mask: int, single: int) -> int:
    """The one-value regions that are missing from `mask` between two that it has."""
    return single & ~mask & (mask << 1) & (mask >> 1)
