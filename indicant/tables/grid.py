"""The cells of a CSV file or worksheet, for editing some and passing the others through."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from indicant.errors import Place
from indicant.storage.files import Encoding, decode
from indicant.tables import workbook
from indicant.tables.cells import Cell, as_text
from indicant.tables.delimited import find_delimiter, split_rows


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
    worksheet: tuple[bytes, str] | None = None
    """The workbook and the title of the sheet, for rows that came from one."""

    def cell(self, row: int, column: int) -> str:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def place(self, row: int, column: int) -> Place:
        """Where a cell's text starts: in its line if it stands there verbatim, otherwise on its own."""
        text = self.cell(row, column).partition("\n")[0]
        if not self.lines:
            return Place(self.file, row + 1, 1, text)
        line = self.texts[row].partition("\n")[0]
        offset = line.find(text, sum(len(cell) + 1 for cell in self.rows[row][:column]))
        return Place(self.file, self.lines[row], max(offset, 0) + 1, line if offset >= 0 else text)

    def as_workbook(self, changes: Mapping[Cell, str]) -> bytes:
        if self.worksheet:
            return workbook.edited_workbook(*self.worksheet, changes)
        return workbook.new_workbook(_with_changes(self.rows, changes))

    def as_delimited(self, changes: Mapping[Cell, str], delimiter: str | None = None) -> bytes:
        """The file with some cells changed. Rows without a change keep their text."""
        delimiter = delimiter or self.delimiter
        changed_rows = {row for row, _ in changes}
        out = io.StringIO()
        writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
        for row, cells in enumerate(_with_changes(self.rows, changes)):
            if row < len(self.texts) and row not in changed_rows and delimiter == self.delimiter:
                out.write(self.texts[row] + "\n")
            else:
                writer.writerow(map(as_text, cells))
        return self.encoding.encode(out.getvalue())


def _with_changes(rows: list[list[str]], changes: Mapping[Cell, str]) -> list[list[str]]:
    changed = [list(row) for row in rows]
    width = max(map(len, rows), default=0)
    for (row, column), text in changes.items():
        changed += [[""] * width for _ in range(row + 1 - len(changed))]
        changed[row] += [""] * (column + 1 - len(changed[row]))
        changed[row][column] = text
    return changed


def read_grids(data: bytes, file: str, sheet: str | None = None) -> Iterator[Grid]:
    """The one grid of a CSV file, or one for each worksheet that may be meant."""
    if workbook.is_workbook(data):
        for title, cells in workbook.worksheets(data, file, sheet):
            yield Grid(cells, file, worksheet=(data, title))
        return
    text, encoding = decode(data, file)
    grid = Grid([], file, find_delimiter(text), encoding)
    physical = text.split("\n")
    done = 0
    for row, end in split_rows(text, grid.delimiter, file):
        grid.rows.append(row)
        grid.lines.append(done + 1)
        grid.texts.append("\n".join(physical[done:end]))
        done = end
    yield grid
