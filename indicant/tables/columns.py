"""A column of a table, read as whichever type its user needs. A missing value reads as NaN."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError
from indicant.names import fold_text
from indicant.tables import spellings
from indicant.tables.conventions import Conventions

MAX_MATCHES = 1000
MAX_EXACT_INTEGER = 2**53
"""A float holds every whole number up to this."""
_FLOAT_DIGITS = 15  # decimals of so many digits are different floats
_FEW_CONSTANTS = 60  # whose positions fit an int8
_CACHED_ROWS = 1 << 15

T = TypeVar("T")
Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]


class Heading(NamedTuple):
    """What a column knows besides its cells."""

    name: str
    fault: Callable[[int, str], InputError]
    """Makes the error for a row's cell."""
    number: int = 0
    """Its position in its table."""
    conventions: Conventions | None = None
    """None if the cells at hand are all that there is to go by."""
    declared: str = ""
    """"category" or "truth", if the type of a data frame's column says so."""


@dataclass(frozen=True)
class Column:
    """Every reading goes through the distinct texts, so that each spelling is looked at once.

    A subclass says how the cells are held, and may have a quicker way for plain ones.
    """

    heading: Heading

    @property
    def name(self) -> str:
        return self.heading.name

    @property
    def index(self) -> int:
        return self.heading.number

    @property
    def declared(self) -> str:
        return self.heading.declared

    @property
    def native(self) -> Floats | None:
        """The numbers of a column whose type is numeric."""
        return None

    @property
    def coded(self) -> tuple[Sequence[str], Indices]:
        raise NotImplementedError

    @property
    def texts(self) -> Sequence[str]:
        """The distinct texts, in the order of their first rows if the cells are text."""
        return self.coded[0]

    @property
    def codes(self) -> Indices:
        """For each row, the index of its text."""
        return self.coded[1]

    def __len__(self) -> int:
        return len(self.codes)

    def __bool__(self) -> bool:
        return True

    def fault(self, row: int, cause: str) -> InputError:
        return self.heading.fault(row, cause)

    def compact(self) -> Column:
        """The same cells, in the form that is best for keeping them."""
        return self

    def taking(self, positions: Indices) -> Column:
        """Some of its rows."""
        old_codes = self.codes[positions]
        is_used = np.zeros(len(self.texts), bool)
        is_used[old_codes] = True
        used, codes = np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[old_codes]
        return TextColumn(self._heading_of(positions), [self.texts[code] for code in used.tolist()], codes)

    def _heading_of(self, positions: Indices) -> Heading:
        return self.heading._replace(
            fault=lambda row, cause: self.fault(int(positions[row]), cause), conventions=self._conventions
        )

    def matching(self, pattern: str, unless: str) -> list[str]:
        """The first distinct texts in which one regular expression is found, and another is not."""
        wanted, unwanted = re.compile(pattern).search, re.compile(unless).search
        return list(islice((text for text in self.texts if wanted(text) and not unwanted(text)), MAX_MATCHES))

    @cached_property
    def _conventions(self) -> Conventions:
        return self.heading.conventions or Conventions(lambda: [self])

    def _read(self, reader: Callable[[Sequence[str]], T]) -> T:
        try:
            return reader([text.strip() for text in self.texts])
        except spellings.BadCell as bad:
            index, cause = bad.args
            raise self.fault(int(np.argmax(self.codes == index)), f"'{self.texts[index]}' {cause}") from None

    @cached_property
    def _plain_numbers(self) -> list[str]:
        return self._read(lambda texts: spellings.numbers(texts, lambda: self._conventions.decimal_mark(self)))

    @cached_property
    def _numbers(self) -> Floats:
        return np.fromiter(map(float, self._plain_numbers), float, len(self.texts))[self.codes]

    def numbers(self) -> Floats:
        return self._numbers if self.native is None else self.native

    def exact(self, rows: Indices) -> tuple[list[Decimal], Indices]:
        """The distinct numbers of some rows as they are written, and each row's index among them.

        A float counts as its shortest decimal, so 0.1 is 0.1.
        """
        if self.native is not None:
            values, codes = np.unique(self.native[rows], return_inverse=True)
            return [Decimal(str(value)) for value in values], codes
        part = self.taking(rows)
        return list(map(Decimal, part._plain_numbers)), part.codes

    def truths(self) -> Floats:
        if self.native is not None and np.all((self.native == 0) | (self.native == 1) | np.isnan(self.native)):
            return self.native
        return np.array(self._read(spellings.truths), np.float32)[self.codes]

    def days(self) -> Floats:
        """Each date's ordinal. A time of day does not count."""
        return np.array(self._read(lambda texts: spellings.days(texts, self._date_order)), float)[self.codes]

    def moments(self) -> Floats:
        """Seconds since 1970 for a date with or without a time of day, and since midnight for a time alone."""
        return np.array(self._read(lambda texts: spellings.moments(texts, self._date_order)), float)[self.codes]

    def _date_order(self) -> spellings.DateOrder:
        return self._conventions.date_order(self)

    def positions(self, constants: Sequence[Any], is_exact: bool = False) -> Indices:
        """Where each value lies among sorted constants: 2i just below the i-th, 2i + 1 at it, and -1 if missing.

        Strings have no order, so one that is not a constant lies past them all.

        Args:
            is_exact: whether a string must also match in letter case and in Unicode composition.
        """
        if isinstance(constants[0], str):
            return self._string_positions(constants, str if is_exact else fold_text)
        if isinstance(constants[0], date):
            return _approximate_positions(self.days(), [day.toordinal() for day in constants])
        values = self.numbers()
        positions = _approximate_positions(values, list(map(float, constants)))
        # Rounding keeps order, so only values that round to a constant need their exact digits.
        with np.errstate(over="ignore"):
            is_rounded = any(Decimal(str(values.dtype.type(float(each)))) != each for each in constants)
        if is_rounded or self._has_long_numbers(constants):
            ties = np.flatnonzero((positions & 1).astype(bool) & (positions > 0))
            exact, codes = self.exact(ties)
            positions[ties] = np.array([position(constants, value) for value in exact], positions.dtype)[codes]
        return positions

    def _has_long_numbers(self, constants: Sequence[Decimal]) -> bool:
        """Whether a text may differ from a constant whose float it has. `1e-999` is short, but has the float of 0."""
        return self.native is None and (self._longest > _FLOAT_DIGITS or 0 in constants)

    @property
    def _longest(self) -> int:
        return max(map(len, self.texts), default=0)

    def _string_positions(self, constants: Sequence[str], key: Callable[[str], str]) -> Indices:
        at = {key(text): 2 * index + 1 for index, text in enumerate(constants)}

        def found(text: str) -> int:
            if not text.strip() or text.strip() in spellings.ERRORS:
                return -1
            return at.get(key(text)) or at.get(key(text.strip())) or 2 * len(constants)

        of_texts: Indices = np.array(list(map(found, self.texts)), np.min_scalar_type(-2 * len(constants) - 1))
        return of_texts.take(self.codes)


@dataclass(frozen=True)
class TextColumn(Column):
    """Cells as indices into their distinct texts."""

    distinct: Sequence[str]
    indices: Indices

    @classmethod
    def of(cls, heading: Heading, cells: Sequence[str]) -> TextColumn:
        numbers = {text: number for number, text in enumerate(dict.fromkeys(cells))}
        return cls(heading, list(numbers), np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells)))

    @property
    def coded(self) -> tuple[Sequence[str], Indices]:
        return self.distinct, self.indices


@dataclass(frozen=True)
class NumberColumn(Column):
    """A data frame's own numbers or truth values."""

    values: Floats = field(repr=False)

    @property
    def native(self) -> Floats:
        return self.values

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def coded(self) -> tuple[Sequence[str], Indices]:
        values, codes = np.unique(self.values, return_inverse=True)
        return ["" if np.isnan(value) else str(value).removesuffix(".0") for value in values], codes

    def taking(self, positions: Indices) -> Column:
        return replace(self, heading=self._heading_of(positions), values=self.values[positions])


def position(constants: Sequence[Any], value: Any) -> int:
    return bisect_left(constants, value) + bisect_right(constants, value)


def _approximate_positions(values: Floats, constants: Sequence[float]) -> Indices:
    """The positions as floats have them. A value that equals several constants as a float lies at the first."""
    with np.errstate(over="ignore"):
        bounds = np.array(constants, values.dtype)
    positions: Indices
    if len(constants) > _FEW_CONSTANTS or len(set(bounds.tolist())) < len(bounds):
        below = np.searchsorted(bounds, values)
        positions = 2 * below + (np.append(bounds, np.nan).take(below) == values)
    else:  # counting has no branches to mispredict
        positions = np.zeros(len(values), np.int8)
        for start in range(0, len(values), _CACHED_ROWS):
            some, counts = values[start : start + _CACHED_ROWS], positions[start : start + _CACHED_ROWS]
            for bound in bounds:
                counts += (some > bound).view(np.int8)
                counts += (some >= bound).view(np.int8)
    positions[np.isnan(values)] = -1
    return positions
