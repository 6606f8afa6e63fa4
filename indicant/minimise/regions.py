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

_BOUNDS = "<", "<=", ">", ">="


class Regions:
    """The regions of one variable, from low to high. `whole` says that it takes whole numbers only.

    >>> from indicant import parse
    >>> above, at = (parse(text, "rules").condition for text in ("x > 3", "x == 3"))
    >>> regions = Regions([above, at], whole=False)
    >>> bin(regions.mask(above)), bin(regions.mask(at))
    ('0b100', '0b10')
    >>> regions.describe(0b110).name
    'x >= 3'
    """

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
        self.cuts = self._cuts(comparisons, spelled.values()) if self.is_ordered else {}

    def _cuts(self, comparisons: list[Comparison], constants: Iterable[Constant]) -> dict[int, Comparison]:
        """For each k, a way to say "in the first k regions". One that the author wrote comes first."""
        written = [c if c.relation in ("<", "<=") else c.negated() for c in comparisons if c.relation in _BOUNDS]
        others = [Comparison(self.variable, relation, (c,)) for c in constants for relation in ("<", "<=")]
        cuts: dict[int, Comparison] = {}
        for bound in written + others:
            cuts.setdefault(self.mask(bound).bit_length(), bound)
        return cuts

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
        """The regions on which a comparison holds."""
        relation = comparison.relation
        mask = 0
        for constant in comparison.constants:
            below, up_to = self.spans[constant.value]
            if relation in _BOUNDS:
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
        """Say where the variable is, or where it is not; with lists of exceptions, or without."""
        single = sum(1 << i for i, point in enumerate(self.points) if point)
        if not self.is_ordered:
            is_listed = not mask & ~single
            yield self._listed(mask if is_listed else mask ^ self.everything, is_listed)
            return
        for inside, regions in ((True, mask), (False, mask ^ self.everything)):
            yield self._intervals(regions, inside, single, bridged=0)
            yield self._intervals(regions, inside, single, bridged=_gaps(regions, single))

    def _intervals(self, regions: int, inside: bool, single: int, bridged: int) -> Form:
        """That the variable is inside the regions, or outside them, as intervals and a list of single values.

        Intervals run across the `bridged` values, which are then excepted in one list. That can join several into one.
        """
        any_of, all_of = (call, conjunction) if inside else (conjunction, call)
        alternatives, listed = [], 0
        for start, end in runs(regions | bridged):
            run = (1 << end) - (1 << start)
            if run & ~single:
                bounds = []
                if start > 0:
                    bounds.append(self._cut(start, below=not inside))
                if end < len(self.points):
                    bounds.append(self._cut(end, below=inside))
                alternatives.append(all_of(bounds))
            else:
                listed |= run & regions
                bridged &= ~run
        if listed:
            alternatives.append(self._listed(listed, inside))
        form = any_of(alternatives)
        return all_of([form, self._listed(bridged, not inside)]) if bridged else form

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
        carried = mask + lowest  # the carry clears the lowest run, and sets the bit just past it
        yield lowest.bit_length() - 1, (carried & -carried).bit_length() - 1
        mask &= carried


def _gaps(mask: int, single: int) -> int:
    """The one-value regions that are missing from `mask` between two that it has."""
    return single & ~mask & (mask << 1) & (mask >> 1)
