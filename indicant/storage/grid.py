"""The cells of a CSV or TSV file, as spreadsheets and Windows save them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from indicant.errors import InputError, Place
from indicant.storage.files import Encoding, decode

_SAMPLE_ROWS = 200
Cell = tuple[int, int]
"""A row and a column, counted from 0."""


@dataclass(frozen=True)
class Grid:
    """Rows of text, with all that is needed to save them again as they came."""

    rows: list[list[str]]
    file: str = ""
    delimiter: str = ","
    encoding: Encoding = field(default_factory=Encoding)
    lines: list[int] = field(default_factory=list)
    """The line on which each row starts."""
    texts: list[str] = field(default_factory=list)
    """Each row as it stands in the file."""

    def cell(self, row: int, column: int) -> str:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def place(self, row: int, column: int) -> Place:
        """Where a cell's text starts: in its line if it stands there verbatim, otherwise on its own."""
        text = self.cell(row, column)
        if not self.lines:
            return Place(self.file, row + 1, 1, text.partition("\n")[0])
        line = self.texts[row].partition("\n")[0]
        offset = line.find(text.partition("\n")[0], sum(len(cell) + 1 for cell in self.rows[row][:column]))
        return Place(self.file, self.lines[row], max(offset, 0) + 1, line if offset >= 0 else text.partition("\n")[0])

    def edited(self, changes: Mapping[Cell, str], delimiter: str | None = None) -> bytes:
        """The file with some cells changed. Rows without a change keep their text."""
        delimiter = delimiter or self.delimiter
        changed_rows = {row for row, _ in changes}
        out = io.StringIO()
        writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
        for row, cells in enumerate(with_changes(self.rows, changes)):
            if row < len(self.texts) and row not in changed_rows and delimiter == self.delimiter:
                out.write(self.texts[row].removesuffix("\n") + "\n")
            else:
                writer.writerow(
                    [as_text(c) if (row, i) in changes or not self.texts else c for i, c in enumerate(cells)]
                )
        return self.encoding.encode(out.getvalue())


def with_changes(rows: list[list[str]], changes: Mapping[Cell, str]) -> list[list[str]]:
    changed = [list(row) for row in rows]
    width = max(map(len, rows), default=0)
    for (row, column), text in changes.items():
        changed += [[""] * width for _ in range(row + 1 - len(changed))]
        changed[row] += [""] * (column + 1 - len(changed[row]))
        changed[row][column] = text
    return changed


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula. The readers here drop the space again."""
    return " " + cell if cell.startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[-+][\d.,eE+-]+", cell) else cell


def cell_name(row: int, column: int) -> str:
    """As a spreadsheet shows it: B7."""
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def fold_name(name: str) -> str:
    """A header without its letter case and separators, for matching names as people type them."""
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def _reader(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def find_delimiter(text: str) -> str:
    """The delimiter under which most rows have one width. Unlike a sniffer, this is not misled by a title."""
    if declared := re.match(r'"?sep=(.)"?\n', text):
        return declared[1]

    def agreement(delimiter: str) -> tuple[float, int]:
        widths = Counter(len(row) for row in islice(_reader(text[:1_000_000], delimiter), _SAMPLE_ROWS) if len(row) > 1)
        # Rows may leave out their last cells, so a row of another width still counts for something.
        return max(
            ((rows + widths.total() / 2, delimiter != "|") for rows in widths.values()), default=(0, delimiter == ",")
        )

    return max("\t;,|", key=agreement)


def read_grid(data: bytes, file: str) -> Grid:
    text, encoding = decode(data, file)
    delimiter = find_delimiter(text)
    physical = io.StringIO(text).readlines()
    reader = _reader(text, delimiter)
    rows, lines, texts, done = [], [], [], 0
    for row in reader:
        rows.append(row)
        lines.append(done + 1)
        texts.append("".join(physical[done : reader.line_num]))  # type: ignore[attr-defined]
        done = reader.line_num  # type: ignore[attr-defined]
    # An unclosed quote swallows the rest of the file, and so can only be in the last row.
    if texts and texts[-1].count('"') % 2 and rows[-1][-1].endswith("\n"):
        raise InputError("a quoted cell is never closed", Place(file, lines[-1], 1, texts[-1].partition("\n")[0]))
    return Grid(rows, file, delimiter, encoding, lines, texts)
