"""Splitting CSV and TSV text into rows, whatever its delimiter, and joining rows again."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from indicant.errors import InputError, Place
from indicant.tables.cells import as_text

_SAMPLE_ROWS = 200
_QUOTED_CELL = re.compile(r'(?<![^\n\t;,|])"(?:[^"]|"")*+"(?![^\n\t;,|])')


def _reader(lines: Iterator[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def find_delimiter(text: str, least_width: int = 2, candidates: str = "\t;,|") -> str:
    """The delimiter under which most rows have one width. Unlike a sniffer, this is not misled by a title.

    Args:
        least_width: narrower rows only break a tie.
        candidates: of those that do equally well, the first wins.
    """
    if declared := re.match(r'"?sep=([^"\n ])"?\n', text):
        return declared[1]

    sample = _QUOTED_CELL.sub("cell", text[:1_000_000])  # its lines may be full of another delimiter

    def agreement(delimiter: str) -> tuple[float, int, bool]:
        rows = islice(_reader(io.StringIO(sample, newline=None), delimiter), _SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        wide = [count for width, count in widths.items() if width >= least_width]
        # Rows may leave out their last cells, so a row of another width still counts for something.
        return max(wide, default=0) + sum(wide) / 2, widths.total() - sum(wide), not widths and delimiter == ","

    return max(candidates, key=agreement)


def is_fence(row: Sequence[str]) -> bool:
    """Whether a row is the edge of a code block, as in text that was pasted from Markdown."""
    return len(row) == 1 and re.fullmatch(r"```\w*\s*", row[0]) is not None


def joined_row(cells: Iterable[str], delimiter: str) -> str:
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerow(cells)
    return text.getvalue().removesuffix("\r\n")


def safe_row(cells: Iterable[str]) -> list[str]:
    """For cells that come into a CSV file from elsewhere, so that a spreadsheet takes none for a formula."""
    return list(map(as_text, cells))


def split_lines(text: str) -> list[str]:
    """With their ends. Unlike `str.splitlines`, this breaks only where the csv module does."""
    return io.StringIO(text, newline="").readlines()


def split_rows(
    text: str, delimiter: str, file: str, goes_on: bool = False, lines_before: int = 0
) -> Iterator[tuple[list[str], int]]:
    """Each row, and the number of the text's line on which it ends.

    Args:
        goes_on: whether the file has more text, in which a last quoted cell may end. That row is then left out.
        lines_before: how many lines of the file come before this text.
    """
    reader = _reader(io.StringIO(text, newline=""), delimiter, strict=True)
    line = 0
    try:
        for row in reader:
            line = reader.line_num  # type: ignore[attr-defined]
            yield [] if is_fence(row) else row, line
    except csv.Error as error:
        is_open = "end of data" in str(error)
        if not (is_open and goes_on):
            cause = "a cell goes on after its closing quote; quote the whole cell, and double the quotes inside it"
            place = Place(file, lines_before + line + 1, 1, split_lines(text)[line].rstrip("\r\n"))
            raise InputError("a quoted cell is never closed" if is_open else cause, place) from None
