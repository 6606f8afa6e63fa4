"""What a column holds when nobody has said: numbers, dates or categories."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from indicant.errors import InputError
from indicant.tables import spellings
from indicant.tables.cells import fold_name
from indicant.tables.columns import Column, Floats, Indices
from indicant.tables.table import Table

# Narrower than for numbers: "none" and "-" are often categories in their own right.
_NO_CATEGORY = {"", "?", "na", "n/a", "<na>", "nan", "nat", "null", *map(str.lower, spellings.ERRORS)}
_NUMBER_LIKE = re.compile(r"[-+−($€£¥₹\s]*[\d.,'’\s]*\d[\d.,]*(?:[eE][-+]?\d+)?[)%$€£¥₹\s]*").fullmatch
_DATE_LIKE = re.compile(r"\d{1,4}([-/.]) ?\d\d?\1 ?\d{2,4}\b").match
_WHOLE = re.compile(r"(-?\d+)\.0+").fullmatch
_FEW_VALUES = 10
_TOTALS = ("total", "totals", "grand total", "sum", "average", "mean")


class Numbers(NamedTuple):
    values: Floats
    """NaN where a cell is missing."""
    are_days: bool = False


class Categories(NamedTuple):
    labels: list[str]
    codes: Indices
    """−1 where a cell is missing."""


def category_key(label: str) -> str:
    """Words that differ only in case are one category, and so are 1 and 1.0; `A` and `a` are not."""
    label = normalize("NFC", label)  # macOS stores an accent apart from its letter
    return whole[1] if (whole := _WHOLE(label)) else label.casefold() if len(label) > 2 else label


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


def interpret(column: Column) -> Numbers | Categories:
    """A column of numbers or dates with a slip in it is an error, and does not turn into categories."""
    if column.native is not None:
        return Numbers(column.native)
    if column.declared == "category":
        return categories(column)
    texts = [text for text in map(str.strip, column.texts) if text.lower() not in spellings.MISSING]
    for looks_right, read, are_days in ((_DATE_LIKE, column.days, True), (_NUMBER_LIKE, column.numbers, False)):
        alike = sum(map(bool, map(looks_right, texts)))
        strays = (
            [
                code
                for code, text in enumerate(column.texts)
                if text.strip() in texts[:_FEW_VALUES] and not looks_right(text.strip())
            ]
            if alike == len(texts) - 1 > 1
            else []
        )
        is_slip = len(column.codes) > 4 and np.isin(column.codes, strays).sum() == 1
        if alike == len(texts) > 0 or is_slip or (len(texts) > _FEW_VALUES and alike >= 0.9 * len(texts)):
            return Numbers(read(), are_days)
    try:
        return (
            Numbers(column.days(), True)
            if texts and all(re.search(r"\d{4}", text) for text in texts)
            else categories(column)
        )
    except InputError:
        return categories(column)
