"""What only a whole column or table can settle: the decimal mark, and whether dates have their day first."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Protocol

from indicant.errors import InputError
from indicant.tables import spellings
from indicant.tables.spellings import DateOrder, DecimalMark


class Cells(Protocol):
    """As much of a column as is needed here."""

    @property
    def index(self) -> int: ...

    def matching(self, pattern: str, unless: str) -> list[str]: ...


class Conventions:
    """Each question is answered once, and only when some cell could be read in two ways.

    Args:
        columns: gives the columns of the whole table anew, perhaps in several stretches of rows each.
        decimal: the decimal mark, if the user has named it.
    """

    def __init__(self, columns: Callable[[], Iterable[Cells]] = tuple, delimiter: str = "", decimal: str | None = None):
        if decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is . or , and not '{decimal}'")
        self._columns, self._delimiter, self._decimal = columns, delimiter, decimal
        self._marks: dict[int, DecimalMark] = {}
        self._orders: dict[int, DateOrder] = {}
        self._has_decimal_comma: bool | None = None

    def decimal_mark(self, column: Cells) -> DecimalMark:
        """A column's own numbers decide. Failing that, the delimiter and the other columns may."""
        if self._decimal:
            return DecimalMark(self._decimal, is_shown=True)
        if column.index not in self._marks:
            shown = next(filter(None, map(_marks_shown, self._stretches(column))), set())
            self._marks[column.index] = DecimalMark(shown.pop(), True) if len(shown) == 1 else self._table_mark(shown)
        return self._marks[column.index]

    def _table_mark(self, shown_in_column: set[str]) -> DecimalMark:
        if shown_in_column:  # it shows both
            return DecimalMark(None)
        if not self._delimiter:  # a workbook or a data frame spells its own numbers with a point
            return DecimalMark(".")
        if self._has_decimal_comma is None:
            self._has_decimal_comma = any("," in _marks_shown(column) for column in self._columns())
        if not self._has_decimal_comma:
            # Between semicolons, another column's 9.30 may well be a time of day.
            return DecimalMark(None if self._delimiter == ";" else ".")
        if self._delimiter == "," or any("." in _marks_shown(column) for column in self._columns()):
            return DecimalMark(None)
        return DecimalMark(",")

    def date_order(self, column: Cells) -> DateOrder:
        if column.index not in self._orders:
            orders = (
                spellings.date_order(each.matching(*spellings.TELLS_DATE_ORDER)) for each in self._stretches(column)
            )
            self._orders[column.index] = next(filter(any, orders), DateOrder(False, False))
        return self._orders[column.index]

    def _stretches(self, column: Cells) -> Iterable[Cells]:
        """The rows at hand first, which nearly always suffice."""
        yield column
        yield from (other for other in self._columns() if other.index == column.index)


def _marks_shown(column: Cells) -> set[str]:
    return spellings.decimal_marks([text.strip() for text in column.matching(*spellings.TELLS_DECIMAL_MARK)])
