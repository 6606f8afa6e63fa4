"""A column of a table, read as whichever type its user needs."""

from __future__ import annotations

import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError
from indicant.tables import spellings

_FEW_CONSTANTS = 60  # whose positions fit an int8
_CACHED_ROWS = 1 << 15

T = TypeVar("T")
Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Column:
    """Cells as indices into their distinct texts; or a DataFrame's own numbers. A missing value reads as NaN."""

    name: str
    texts: Sequence[str]
    codes: Indices
    fault: Callable[[int, str], InputError]
    """Makes the error for a row's cell."""
    decimal_mark: Callable[[], str | None] = lambda: "."
    native: Floats | None = None
    declared: str = ""
    """"category" or "truth", if a DataFrame's dtype says so."""

    def _read(self, reader: Callable[[Sequence[str]], T]) -> T:
        try:
            return reader([text.strip() for text in self.texts])
        except spellings.BadCell as bad:
            index, cause = bad.args
            raise self.fault(int(np.argmax(self.codes == index)), f"'{self.texts[index]}' {cause}") from None

    def taking(self, positions: Indices) -> Column:
        part = replace(self, fault=lambda row, cause: self.fault(int(positions[row]), cause))
        if self.native is not None:
            return replace(part, native=self.native[positions])
        used, codes = np.unique(self.codes[positions], return_inverse=True)
        return replace(part, texts=[self.texts[code] for code in used.tolist()], codes=codes)

    def as_text(self) -> Column:
        if self.native is None:
            return self
        values, codes = np.unique(self.native, return_inverse=True)
        texts = ["" if np.isnan(value) else str(value).removesuffix(".0") for value in values]
        return Column(self.name, texts, codes, self.fault)

    @cached_property
    def _plain_numbers(self) -> list[str]:
        return self._read(lambda texts: spellings.numbers(texts, self.decimal_mark()))

    @cached_property
    def _distinct_numbers(self) -> Floats:
        return np.fromiter(map(float, self._plain_numbers), float, len(self.texts))

    def numbers(self) -> Floats:
        return self._distinct_numbers[self.codes] if self.native is None else self.native

    def exact(self, row: int) -> Decimal:
        """A number as it is written. A float counts as its shortest decimal, so 0.1 is 0.1."""
        return Decimal(self._plain_numbers[self.codes[row]] if self.native is None else str(self.native[row]))

    def truths(self) -> Floats:
        if self.native is not None and np.all((self.native == 0) | (self.native == 1) | np.isnan(self.native)):
            return self.native
        column = self.as_text()
        return np.array(column._read(spellings.truths), np.float32)[column.codes]

    def days(self) -> Floats:
        column = self.as_text()
        return np.array(column._read(spellings.days), float)[column.codes]

    def positions(self, constants: Sequence[Any]) -> Indices:
        """Where each value lies among sorted constants: 2i just below the i-th, 2i + 1 at it, and -1 if missing.

        Strings have no order, so one that is not a constant lies past them all.
        """
        if isinstance(constants[0], str):
            return self._string_positions(constants)
        if isinstance(constants[0], date):
            return _approximate_positions(self.days(), [day.toordinal() for day in constants])[0]
        values = self._distinct_numbers if self.native is None else self.native
        positions, ties = _approximate_positions(values, list(map(float, constants)))
        # Rounding keeps order, so only values that round to a constant need their exact digits.
        if self.native is None:
            positions[ties] = [position(constants, Decimal(self._plain_numbers[index])) for index in ties]
            return positions[self.codes]
        _, firsts, groups = np.unique(positions[ties], return_index=True, return_inverse=True)
        positions[ties] = np.array([position(constants, self.exact(ties[first])) for first in firsts], int)[groups]
        return positions

    def _string_positions(self, constants: Sequence[str]) -> Indices:
        column, at = self.as_text(), {text: 2 * i + 1 for i, text in enumerate(constants)}
        alike = {text.casefold(): text for text in constants}

        def found(text: str) -> int:
            if (plain := normalize("NFC", text.strip())) in ("", "#N/A"):
                return -1
            if (exact := at.get(text) or at.get(text.strip()) or at.get(plain)) is not None:
                return exact
            if near := alike.pop(plain.casefold(), None):
                said = f"'{plain}' in the column {self.name} does not equal \"{near}\": strings keep their letter case"
                warnings.warn(said, stacklevel=1)
            return 2 * len(at)

        return np.array(list(map(found, column.texts)), np.int32)[column.codes]


def position(constants: Sequence[Any], value: Any) -> int:
    return bisect_left(constants, value) + bisect_right(constants, value)


def _approximate_positions(values: Floats, constants: Sequence[float]) -> tuple[Indices, Indices]:
    """The positions by floats, and the indices of the values that equal a constant as floats."""
    with np.errstate(over="ignore"):
        bounds = np.array([*constants, np.nan], values.dtype)
    if len(constants) > _FEW_CONSTANTS:
        below = np.searchsorted(bounds[:-1], values)
    else:  # counting has no branches to mispredict
        below = np.zeros(len(values), np.int8)
        for start in range(0, len(values), _CACHED_ROWS):
            for bound in bounds[:-1]:
                below[start : start + _CACHED_ROWS] += (values[start : start + _CACHED_ROWS] > bound).view(np.int8)
    is_tie = bounds.take(below) == values
    positions = 2 * below + is_tie
    positions[np.isnan(values)] = -1
    return positions, np.flatnonzero(is_tie)
