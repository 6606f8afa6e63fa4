"""Finding a table's header below any titles and comments."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

from indicant.tables.cells import fold_name

SEARCHED_ROWS = 50
Row = Sequence[str]
Score = Callable[[Row], int]
"""How much a row looks like the header that a caller expects. 0 if not at all."""

_IS_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*").fullmatch


def naming(wanted: Collection[str]) -> Score:
    """The score that counts the wanted names in a row."""
    folded = {fold_name(name) for name in wanted if name}
    return lambda row: len(folded.intersection(map(fold_name, row)))


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(rows: Sequence[Row], score: Score) -> int | None:
    """The row with the best score; failing that, the first that is too wide for a title. None if all are empty.

    >>> find_header([["Loans, 2024"], [], ["# of kids", "age"], ["1", "20"]], naming([]))
    2
    """
    rows = rows[:SEARCHED_ROWS]
    present = [index for index, row in enumerate(rows) if filled(row)]
    if not present:
        return None
    widths = Counter(filled(rows[index]) for index in present)
    usual = max(widths, key=lambda width: (widths[width], width))
    below = dict(pairwise(present))

    def is_remark(index: int) -> bool:
        """`# of kids` heads a column, if the row is as wide as the table and the next one has numbers."""
        row = rows[index]
        if row[0].startswith("# "):
            is_above_numbers = index in below and any(map(_IS_NUMBER, rows[below[index]]))
            return not (filled(row) >= max(usual, 2) and is_above_numbers and not any(map(_IS_NUMBER, row)))
        return row[0].startswith("sep=")

    def rank(index: int) -> tuple[int, bool, bool, int]:
        row = rows[index]
        has_corner = not row[0].strip() and filled(row) == len(row) - 1  # as above a column of names
        is_full = filled(row) >= usual
        return (
            score(row) if is_full or not is_remark(index) else 0,
            not is_remark(index),
            2 * filled(row) + has_corner > usual,
            -index,
        )

    return max(present, key=rank)
