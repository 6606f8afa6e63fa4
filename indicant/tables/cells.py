"""Names of cells and columns, and text that is safe to put in a cell."""

from __future__ import annotations

import re

from indicant.names import fold_text

Cell = tuple[int, int]
"""A row and a column, counted from 0."""

_LETTERED_COLUMNS = 18_278  # A to ZZZ
FORMULA_START = r"^[=+\-@\t]"
SIGNED_NUMBER = r"[-+][\d.,\s]*(?:[eE][-+]?\d+)?"
_IS_FORMULA = re.compile(f"(?!{SIGNED_NUMBER}$){FORMULA_START}").match


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a CSV cell as a formula. The readers here drop the space again."""
    return " " + cell if _IS_FORMULA(cell) else cell


def cell_name(row: int, column: int) -> str:
    """As a spreadsheet shows it: B7; or by numbers, as R7C20000, where a CSV file is too wide for letters."""
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{row + 1}" if column < _LETTERED_COLUMNS else f"R{row + 1}C{column + 1}"


def fold_name(name: str) -> str:
    """A header without its letter case and separators, for matching names as people type them."""
    return fold_text(re.sub(r"[\s_-]+", " ", name).strip())
