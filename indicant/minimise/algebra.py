"""The Boolean functions of one rule's parts, for passes that ask many small questions about them."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator, Sequence
from functools import cache
from typing import Any

from indicant.forms.conditions import Comparison
from indicant.forms.evaluation import fold, truth_columns
from indicant.forms.form import Form
from indicant.minimise.theory import regions_of
from indicant.runtime.diagrams import new_manager

Function = Any
"""A truth table as an int, or a decision diagram. Either has `&`, `|` and `^`."""

_MAX_TABLE_BITS = 14
_MAX_BITS = 10_000
_CAPACITY = 1 << 21
_MAX_NODES = 10_000
_columns = cache(truth_columns)


class Algebra:
    """Functions of some leaves. A compared variable is the number of its region, in binary; any other leaf is a bit.

    Bits are ordered as their leaves are given. Any operation may raise MemoryError, if diagrams outgrow their budget.
    """

    def __init__(self, leaves: Sequence[Form], integers: Container[str]) -> None:
        self._regions = regions_of([leaf for leaf in leaves if leaf.condition], integers)
        widths = {_subject(leaf): self._width(leaf) for leaf in leaves}
        count = sum(widths.values())
        if count > _MAX_BITS:
            raise MemoryError
        if count <= _MAX_TABLE_BITS:
            self.true: Function = (1 << (1 << count)) - 1
            bits: Iterator[Function] = iter(_columns(count))
        else:
            manager = new_manager(_CAPACITY, _CAPACITY >> 6)
            self.true, bits = manager.true(), map(manager.var, manager.add_vars(count))
        self.false: Function = self.true ^ self.true
        self._bits = {subject: [next(bits) for _ in range(width)] for subject, width in widths.items()}
        self._known: dict[Form, Function] = {}

    def _width(self, leaf: Form) -> int:
        if not isinstance(leaf.condition, Comparison):
            return 1
        return (self._regions[leaf.condition.variable].everything.bit_length() - 1).bit_length()

    def of(self, form: Form) -> Function:
        """The form may also have new comparisons, as long as they have no new constants."""
        known = self._known
        return known[form] if form in known else fold([form], self._of_leaf, self.true, known)[0]

    def _of_leaf(self, leaf: Form) -> Function:
        bits = self._bits[_subject(leaf)]
        if not isinstance(leaf.condition, Comparison):
            return bits[0]
        regions = self._regions[leaf.condition.variable]
        mask, count = regions.mask(leaf.condition), regions.everything.bit_length()
        if mask >> count - 1:  # the numbers past the last region stand for it too
            mask |= (1 << (1 << len(bits))) - (1 << count)
        return self._of_mask(mask, bits)

    def _of_mask(self, mask: int, bits: Sequence[Function]) -> Function:
        """Where the bits, most significant first, spell the position of a 1 in the mask."""
        size = 1 << len(bits)
        if mask in (0, (1 << size) - 1):
            return self.true if mask else self.false
        low, high = self._of_mask(mask & (1 << size // 2) - 1, bits[1:]), self._of_mask(mask >> size // 2, bits[1:])
        return (bits[0] & high) | ((bits[0] ^ self.true) & low)

    def checked(self, function: Function) -> Function:
        """Refuse a diagram that would make each further question slow."""
        if not isinstance(function, int) and function.node_count() > _MAX_NODES:
            raise MemoryError
        return function


def _subject(leaf: Form) -> Hashable:
    """Two spellings of one opaque condition have one bit."""
    condition = leaf.condition
    if condition is None:
        return leaf
    return condition.variable if isinstance(condition, Comparison) else (condition.key,)
