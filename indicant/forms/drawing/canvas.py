"""A grid of terminal cells, on which lines that meet are joined."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from indicant.forms.drawing.lettering import cells

_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
_SQUARE = " ───│┘└┴│┐┌┬│┤├┼"  # indexed by the directions in which lines leave a cell
_ROUNDED = _SQUARE.translate(str.maketrans("┌┐└┘", "╭╮╰╯"))


class Canvas:
    """Columns count from 0, and rows downwards from any number.

    >>> canvas = Canvas()
    >>> canvas.line((0, 0), (2, 0), (2, 1))
    >>> canvas.write(0, 1, "a")
    >>> print(canvas)
    ──┐
    a │
    """

    def __init__(self, rounded: bool = False) -> None:
        self._glyphs = _ROUNDED if rounded else _SQUARE
        self._rows: defaultdict[int, dict[int, int | str]] = defaultdict(dict)

    def write(self, column: int, row: int, text: str) -> None:
        if text:
            self._rows[row][column] = text

    def fill(self, column: int, row: int, character: str) -> None:
        """Write in a cell, unless a line or a text starts there."""
        self._rows[row].setdefault(column, character)

    def line(self, *corners: tuple[int, int]) -> None:
        """Level and upright strokes from corner to corner."""
        for start, end in pairwise(corners):
            (left, top), (right, bottom) = sorted((start, end))
            for column in range(left, right):
                self._join(column, top, _RIGHT)
                self._join(column + 1, top, _LEFT)
            for row in range(top, bottom):
                self._join(left, row, _DOWN)
                self._join(left, row + 1, _UP)

    def _join(self, column: int, row: int, direction: int) -> None:
        held = self._rows[row].get(column, 0)
        if isinstance(held, int):
            self._rows[row][column] = held | direction

    def __str__(self) -> str:
        lines = []
        for row in range(min(self._rows, default=0), max(self._rows, default=0) + 1):
            pieces, reached = [], 0
            for column, held in sorted(self._rows[row].items()):
                pieces.append(" " * (column - reached) + (self._glyphs[held] if isinstance(held, int) else held))
                reached = column + (1 if isinstance(held, int) else cells(held))
            lines.append("".join(pieces).rstrip())
        return "\n".join(lines)
