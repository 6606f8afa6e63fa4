"""Splitting CSV and TSV text into rows, whatever its delimiter."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from indicant.errors import InputError, Place

_SAMPLE_ROWS = 200
_END = "\0end"


def _reader(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def find_delimiter(text: str) -> str:
    """The delimiter under which most rows have one width. Unlike a sniffer, this is not misled by a title."""
    if declared := re.match(r'"?sep=([^"\n ])"?\n', text):
        return declared[1]

    def agreement(delimiter: str) -> tuple[float, bool]:
        rows = islice(_reader(io.StringIO(text[:1_000_000]), delimiter), _SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # Rows may leave out their last cells, so a row of another width still counts for something.
        return max(widths.values(), default=0) + widths.total() / 2, not widths and delimiter == ","

    return max("\t;,|", key=agreement)


def split_rows(text: str, delimiter: str, file: str) -> Iterator[tuple[list[str], int]]:
    """Each row, and the number of the line on which it ends."""
    # An unclosed quote would swallow the rest of the file in silence. It swallows this marker too, which shows it.
    reader = _reader(chain(io.StringIO(text.removesuffix("\n") + "\n" if text else ""), [_END]), delimiter)
    line = 0
    for row in reader:
        if row and row[-1].endswith(_END):
            if row == [_END]:
                return
            raise InputError(
                "a quoted cell is never closed", Place(file, line + 1, 1, text.split("\n", line + 1)[line])
            )
        line = reader.line_num  # type: ignore[attr-defined]
        yield row, line
