"""Names of cells and columns, and text that is safe to put in a cell."""

from __future__ import annotations

import re

Cell = tuple[int, int]
"""A row and a column, counted from 0."""

_LETTERED_COLUMNS = 18_278  # A to ZZZ
_SIGNED_NUMBER = re.compile(r"[-+][\d.,\s]*(?:[eE][-+]?\d+)?").fullmatch


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a CSV cell as a formula. The readers here drop the space again."""
    return " " + cell if cell.startswith(("=", "+", "-", "@", "\t")) and not _SIGNED_NUMBER(cell) else cell


def cell_name(row: int, column: int) -> str:
    """As a spreadsheet shows it: B7; or by numbers, as R7C20000, where a CSV file is too wide for letters."""
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{row + 1}" if column < _LETTERED_COLUMNS else f"R{row + 1}C{column + 1}"


def fold_name(name: str) -> str:
    """A header without its letter case and separators, for matching names as people type them."""
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()
