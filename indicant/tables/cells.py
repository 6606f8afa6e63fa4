"""Names of cells and columns, and text that is safe to put in a cell."""

from __future__ import annotations

import re

Cell = tuple[int, int]
"""A row and a column, counted from 0."""

_SIGNED_NUMBER = re.compile(r"[-+][\d.,\s]*(?:[eE][-+]?\d+)?").fullmatch


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a CSV cell as a formula. The readers here drop the space again."""
    return " " + cell if cell.startswith(("=", "+", "-", "@", "\t")) and not _SIGNED_NUMBER(cell) else cell


def cell_name(row: int, column: int) -> str:
    """As a spreadsheet shows it: B7."""
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def fold_name(name: str) -> str:
    """A header without its letter case and separators, for matching names as people type them."""
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()
