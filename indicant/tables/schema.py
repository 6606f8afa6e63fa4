"""What a column holds when nobody has said, and its values as that.

`kind_of` goes by one column's cells. Whether a column is an identifier also depends on its header and its neighbours,
which `identifiers.py` weighs on top of this.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from enum import StrEnum, auto
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from indicant.errors import InputError
from indicant.names import fold_text
from indicant.tables import spellings
from indicant.tables.cells import fold_name
from indicant.tables.columns import Column, Floats, Indices
from indicant.tables.spellings import EPOCH, SECONDS_A_DAY
from indicant.tables.table import Table

# Narrower than for numbers: "none" and "-" are often categories in their own right.
_NO_CATEGORY = {"", "?", "na", "n/a", "<na>", "nan", "nat", "null", *map(str.lower, spellings.ERRORS)}
_NUMBER_LIKE = re.compile(r"[-+−($€£¥₹\s]*[\d.,'’\s]*\d[\d.,]*(?:[eE][-+]?\d+)?[)%$€£¥₹\s]*").fullmatch
_DATE_LIKE = re.compile(r"\d{1,4}([-/.]) ?\d\d?\1 ?\d{2,4}\b").match
_WHOLE = re.compile(r"(-?\d+)\.0+").fullmatch
_HOUR = re.compile(r"(?:[01]?\d|2[0-3]):").match
_YEAR = re.compile(r"\d{4}").search
_TRUTH_INITIALS = ({"y", "n"}, {"t", "f"})
_FEW_VALUES, _MOSTLY = 10, 0.9
_CODE_LETTERS = 2
_SENTENCE_WORDS, _SAMPLE_TEXTS = 5, 200
_TOTALS = ("total", "totals", "grand total", "sum", "average", "mean")


class Kind(StrEnum):
    NUMBER = auto()
    TRUTH = auto()
    DATE = auto()
    """With or without a time of day."""
    TIME = auto()
    """Of day, without a date."""
    CATEGORY = auto()
    TEXT = auto()
    """Free text: sentences that seldom repeat."""


class Numbers(NamedTuple):
    """The values of a column that has an order."""

    values: Floats
    """NaN where a cell is missing. A date is its ordinal, with its time as a fraction; a time alone is in seconds."""
    kind: Kind = Kind.NUMBER

    def text(self, value: float) -> str:
        """A value as one of this column's would be written.

        >>> Numbers(np.array([0.0, 60.0]), Kind.TIME).text(63_000)
        '17:30'
        """
        if self.kind is Kind.TIME:
            return _clock(datetime.min + timedelta(seconds=round(value) % SECONDS_A_DAY))
        if self.kind is not Kind.DATE:
            return format(value, ".12g")
        if not np.nan_to_num(self.values % 1).any():
            return date.fromordinal(round(value)).isoformat()
        moment = datetime.min + timedelta(seconds=round((value - 1) * SECONDS_A_DAY))
        return f"{moment.date()} {_clock(moment)}"


def _clock(moment: datetime) -> str:
    return moment.time().isoformat("seconds" if moment.second else "minutes")


class Categories(NamedTuple):
    labels: list[str]
    codes: Indices
    """−1 where a cell is missing."""


def category_key(label: str) -> str:
    """Words that differ only in case are one category, and so are 1 and 1.0; `A` and `a` are not."""
    label = normalize("NFC", label)  # macOS stores an accent apart from its letter
    if whole := _WHOLE(label):
        return whole[1]
    return fold_text(label) if len(label) > _CODE_LETTERS else label


def has_cased_codes(labels: Sequence[str]) -> bool:
    """Whether some categories differ only in letter case, as the codes `A` and `a` do."""
    keys = set(map(category_key, labels))
    return len(set(map(fold_text, keys))) < len(keys)


def categories(column: Column, key: Callable[[str], str] = category_key) -> Categories:
    """Labels in order of first appearance."""
    texts = [text.strip() for text in column.texts]
    codes = [text for text in texts if text.lower() not in _NO_CATEGORY]
    is_code = bool(codes) and all(len(text) == 2 and text.isupper() for text in codes)  # then NA is one too
    spelled: dict[str, tuple[int, str]] = {}
    numbers = []
    for text in texts:
        is_missing = not text or (
            text.lower() in _NO_CATEGORY and not column.declared and not (is_code and text == "NA")
        )
        numbers.append(-1 if is_missing else spelled.setdefault(key(text), (len(spelled), text))[0])
    return Categories([text for _, text in spelled.values()], np.array(numbers, np.int64)[column.codes])


def refuse_totals(table: Table) -> None:
    """A closing row of totals would pass for one more object."""
    if len(table) > 2 and table.columns and (first := table.columns[0]).native is None:
        last = first.codes[-1]
        if fold_name(first.texts[last]).strip(":") in _TOTALS and (first.codes == last).sum() == 1:
            raise first.fault(len(table) - 1, "this looks like a row of totals; delete it, or give it another name")


def kind_of(column: Column) -> Kind:
    """Numbers, dates or times with a slip among them keep their kind, so that reading them names the slip.

    >>> from indicant.tables.reading import read_table
    >>> table = read_table({"a": ["1,5", "2"], "b": ["yes", "No"], "c": ["9:30", "17:00"], "d": ["red", "blue"]})
    >>> [kind_of(column).value for column in table.columns]
    ['number', 'truth', 'time', 'category']
    """
    if column.declared:
        return Kind(column.declared)
    if column.native is not None:
        return Kind.NUMBER
    texts = [text for text in map(str.strip, column.texts) if text.lower() not in spellings.MISSING]
    if not texts:
        return Kind.CATEGORY
    if _are_truths(texts):
        return Kind.TRUTH
    for kind, looks_right in ((Kind.DATE, _DATE_LIKE), (Kind.NUMBER, _NUMBER_LIKE), (Kind.TIME, _is_time)):
        if _is_mostly(column, texts, looks_right):
            return kind
    if all(map(_YEAR, texts)) and _has_only_dates(column):  # such as 5 March 2024
        return Kind.DATE
    return Kind.TEXT if _is_free_text(column, texts) else Kind.CATEGORY


def interpret(column: Column) -> Numbers | Categories:
    """A column's values as its kind. Free text comes as categories."""
    kind = kind_of(column)
    if column.native is not None:
        return Numbers(column.native, kind)
    match kind:
        case Kind.NUMBER:
            return Numbers(column.numbers())
        case Kind.TRUTH:
            return Numbers(column.truths(), kind)
        case Kind.TIME:
            return Numbers(column.moments(), kind)
        case Kind.DATE if any(":" in text for text in column.texts):
            return Numbers(EPOCH + column.moments() / SECONDS_A_DAY, kind)
        case Kind.DATE:
            return Numbers(column.days(), kind)
    return categories(column)


def _are_truths(texts: Sequence[str]) -> bool:
    """0 and 1 alone are numbers, and letters alone are mostly codes, as `x` and `y` are."""
    try:
        spellings.truths(texts)
    except spellings.BadCell:
        return False
    words = set(map(str.lower, texts))
    return words in _TRUTH_INITIALS or any(len(word) > 1 and word.isalpha() for word in words)


def _is_time(text: str) -> bool:
    return bool(_HOUR(text)) and spellings.is_time(text)


def _is_mostly(column: Column, texts: Sequence[str], looks_right: Callable[[str], object]) -> bool:
    """Whether the texts all look right, but for a few of many, or for one cell of several."""
    alike = sum(map(bool, map(looks_right, texts)))
    if alike == len(texts) or (len(texts) > _FEW_VALUES and alike >= _MOSTLY * len(texts)):
        return True
    if alike != len(texts) - 1 or alike < 2 or len(column) <= 4:
        return False
    strays = [code for code, text in enumerate(map(str.strip, column.texts)) if text in texts and not looks_right(text)]
    return bool(np.isin(column.codes, strays).sum() == 1)


def _has_only_dates(column: Column) -> bool:
    try:
        column.days()
    except InputError:
        return False
    return True


def _is_free_text(column: Column, texts: Sequence[str]) -> bool:
    sample = texts[:: len(texts) // _SAMPLE_TEXTS + 1]
    if len(texts) <= _FEW_VALUES or sum(len(text.split()) for text in sample) < _SENTENCE_WORDS * len(sample):
        return False
    codes = categories(column).codes
    counts = np.bincount(codes[codes >= 0])
    return bool(2 * (counts == 1).sum() > counts.sum())
