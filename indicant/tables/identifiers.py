"""Which columns only number or name the rows.

Rules would learn from such a column the order in which the table was sorted, and a lattice would gain attributes that
mean nothing.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from indicant.errors import InputError
from indicant.tables.cells import fold_name
from indicant.tables.columns import Column, Floats
from indicant.tables.schema import Categories, Kind, categories, interpret, kind_of

_NAME_HEADERS = frozenset(
    {"", "#", "unnamed: 0", "id", "index", "name", "object", "objects", "row", "rowname", "rownames", "row names"}
)
_ID_WORDS = frozenset({"id", "idx", "uid", "uuid", "guid", "rowid", "identifier"})
_NUMBER_WORDS = frozenset({"no", "nr", "num", "number"})
_QUANTITY_WORDS = frozenset(
    """year yr quarter month week day hour minute second time date period season age generation epoch
    rank level grade score count amount size length width height depth weight distance duration speed
    dose temperature price cost income salary""".split()  # noqa: SIM905
)
_YEARS = 1500, 2200
_SAMPLE_ROWS = 100
# With fewer rows than these, a real feature may by chance count upwards, never repeat, or fill a range.
_COUNTING_ROWS, _DISTINCT_ROWS, _RANGE_ROWS = 10, 21, 101
_DISTINCT_SHARE, _MOST_REPEATS = 0.9, 3
_FILLED_SHARE = 0.75
"""Of the range of a table's row numbers, after some rows were deleted."""


class Identifier(NamedTuple):
    column: Column
    is_by_header: bool
    """Whether the values alone could have been a feature's."""


class Identifiers(NamedTuple):
    found: list[Identifier]
    """The best one to call the rows by comes first."""
    doubtful: list[Column]
    """Their values could be row numbers, but their headers do not say so. They count as features."""


class _Evidence(Enum):
    """What a column's values show."""

    FEATURE = auto()  # they repeat, or are fractions, dates, times or free text
    DISTINCT = auto()  # they hardly repeat, as any fine measurement
    SEQUENCE = auto()  # whole numbers that rise or fill a range, as years do too
    COUNTER = auto()
    NAMES = auto()


def find_identifiers(columns: Sequence[Column]) -> Identifiers:
    """The values decide where they can, and otherwise the header.

    >>> from indicant.tables.reading import read_table
    >>> table = read_table({"passenger": range(1, 31), "year": range(1991, 2021)})
    >>> [identifier.column.name for identifier in find_identifiers(table.columns).found]
    ['passenger']
    """
    best: list[Identifier] = []
    others: list[Identifier] = []
    doubtful: list[Column] = []
    for position, column in enumerate(columns):
        is_leading = position == 0 and len(columns) > 1
        evidence, words = _evidence(column, is_leading), _words(column.name)
        is_quantity = any(word.removesuffix("s") in _QUANTITY_WORDS for word in words)
        is_certain = evidence is _Evidence.NAMES or (evidence is _Evidence.COUNTER and not is_quantity)
        if (is_leading and evidence is _Evidence.NAMES) or _is_headed_as_names(column, is_first=not best):
            best.append(Identifier(column, not is_certain))
        elif is_certain or (evidence is not _Evidence.FEATURE and _calls_it_an_id(words, is_quantity)):
            others.append(Identifier(column, not is_certain))
        elif evidence in (_Evidence.SEQUENCE, _Evidence.COUNTER):
            doubtful.append(column)
    return Identifiers(best + others, doubtful)


def _words(header: str) -> list[str]:
    """`customerID` and `Customer_Id` are both customer, id."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())


def _calls_it_an_id(words: Sequence[str], is_quantity: bool) -> bool:
    """`account number` does, and `week number` does not."""
    if not words:
        return False
    return words[0] in _ID_WORDS or words[-1] in _ID_WORDS or (words[-1] in _NUMBER_WORDS and not is_quantity)


def _is_headed_as_names(column: Column, is_first: bool) -> bool:
    """Such a header is believed even if some names repeat. An empty one is believed outright, but only once."""
    header = fold_name(column.name)
    if header not in _NAME_HEADERS:
        return False
    if not header and is_first:
        return True
    labels, codes = categories(column)
    return 2 * len(labels) > len(codes)


def _evidence(column: Column, is_leading: bool) -> _Evidence:
    rows = len(column)
    if rows < 2 or _opens_with_fractions(column, rows) or _holds_truths(column):
        return _Evidence.FEATURE
    labels, codes = categories(column)
    if len(labels) < _DISTINCT_SHARE * rows or np.bincount(codes[codes >= 0]).max() > _MOST_REPEATS:
        return _Evidence.FEATURE
    try:
        held = interpret(column)
    except InputError:  # numbers with some text among them, as serial numbers may be
        return _Evidence.DISTINCT
    if isinstance(held, Categories):
        if not is_leading and kind_of(column) is Kind.TEXT:
            return _Evidence.FEATURE
        return _Evidence.NAMES if is_leading or rows >= _DISTINCT_ROWS else _Evidence.DISTINCT
    values = held.values[np.isfinite(held.values)]
    if held.kind is not Kind.NUMBER or (values % 1).any():
        return _Evidence.FEATURE
    return _whole_number_evidence(values)


def _opens_with_fractions(column: Column, rows: int) -> bool:
    """This spares most columns of a large table from being read whole."""
    try:
        values = column.taking(np.arange(min(rows, _SAMPLE_ROWS))).numbers()
    except InputError:
        return False
    return bool((values[np.isfinite(values)] % 1).any())


def _holds_truths(column: Column) -> bool:
    try:
        column.truths()
    except InputError:
        return False
    return True


def _whole_number_evidence(values: Floats) -> _Evidence:
    if len(values) < _COUNTING_ROWS:
        return _Evidence.DISTINCT
    low, high = values.min(), values.max()
    rises = bool((np.diff(values) > 0).all())
    if len(values) < _FILLED_SHARE * (high - low + 1):
        return _Evidence.SEQUENCE if rises else _Evidence.DISTINCT
    counts_from_start = low in (0, 1) and (rises or len(values) >= _DISTINCT_ROWS)
    may_be_years = _YEARS[0] <= low and high <= _YEARS[1]
    if counts_from_start or (len(values) >= _RANGE_ROWS and not may_be_years):
        return _Evidence.COUNTER
    return _Evidence.SEQUENCE
