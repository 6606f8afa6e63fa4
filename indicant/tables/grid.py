"""The cells of a CSV file or worksheet, for editing some and passing the others through."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from indicant.errors import Place
from indicant.storage.files import Encoding, decode_exactly
from indicant.tables.cells import Cell, as_text
from indicant.tables.delimited import find_delimiter, joined_row, safe_row, split_lines, split_rows
from indicant.tables.workbook import Worksheet, is_workbook, read_worksheets
from indicant.tables.workbook_writing import edited_workbook, new_workbook

_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Grid:
    """Rows of text, with all that is needed to save them again as they came."""

    rows: list[list[str]]
    file: str = ""
    delimiter: str = ","
    encoding: Encoding = field(default_factory=Encoding)
    lines: list[int] = field(default_factory=list)
    """The line on which each row starts."""
    records: list[str] = field(default_factory=list)
    """Each row as it stands in a text file, with its line end."""
    worksheet: Worksheet | None = None
    workbook: bytes = b""
    """The file that the worksheet is in."""

    def cell(self, row: int, column: int) -> str:
        """With `\\n` for any line end within it."""
        return _LINE_END.sub("\n", self.rows[row][column]) if column < len(self.rows[row]) else ""

    def is_uncalculated(self, row: int, column: int) -> bool:
        return self.worksheet is not None and (row, column) in self.worksheet.uncalculated

    def shown(self, row: int) -> dict[int, str]:
        """A row's filled cells by their columns, without those that are hidden or have no value yet."""
        hidden = self.worksheet.hidden_columns if self.worksheet else set()
        return {
            column: cell
            for column, cell in enumerate(self.rows[row])
            if cell.strip() and column not in hidden and not self.is_uncalculated(row, column)
        }

    def place(self, row: int, column: int) -> Place:
        """Where a cell's text starts: in its line if it stands there verbatim, otherwise on its own."""
        text = self.cell(row, column).partition("\n")[0]
        if not self.lines:
            return Place(self.file, row + 1, 1, text)
        line = _LINE_END.split(self.records[row], maxsplit=1)[0]
        offset = line.find(text, sum(len(cell) + 1 for cell in self.rows[row][:column]))
        return Place(self.file, self.lines[row], max(offset, 0) + 1, line if offset >= 0 else text)

    def as_workbook(self, changes: Mapping[Cell, str]) -> bytes:
        if self.worksheet:
            return edited_workbook(self.workbook, self.worksheet.title, changes)
        return new_workbook(_with_changes(self.rows, changes))

    def as_delimited(self, changes: Mapping[Cell, str], delimiter: str | None = None) -> str:
        """The file with some cells changed. Under its own delimiter, every other cell and line end keeps its text."""
        delimiter = delimiter or self.delimiter
        changed_columns: dict[int, set[int]] = defaultdict(set)
        for row, column in changes:
            changed_columns[row].add(column)
        records: list[str] = []
        for row, cells in enumerate(_with_changes(self.rows, changes)):
            if row >= len(self.records):
                if records and not records[-1].endswith(("\r", "\n")):
                    records[-1] += self.encoding.newline
                records.append(joined_row(safe_row(cells), delimiter) + self.encoding.newline)
            elif delimiter == self.delimiter:
                records.append(self._edited_record(row, cells, changed_columns[row]))
            elif not self.records[row].lstrip('"').startswith("sep="):  # which would name the old delimiter
                records.append(self._converted_record(row, cells, changed_columns[row], delimiter))
        return "".join(records)

    def _fields(self, row: int, width: int) -> tuple[list[str], str]:
        """A row's cells as they are written, with any quotes; and its line end."""
        record = self.records[row].rstrip("\r\n")
        delimiter = re.escape(self.delimiter)
        fields = re.findall(rf'( *"(?:[^"]|"")*+"|[^{delimiter}]*){delimiter}', record + self.delimiter)
        return fields + [""] * (width - len(fields)), self.records[row][len(record) :]

    def _edited_record(self, row: int, cells: list[str], changed: set[int]) -> str:
        if not changed:
            return self.records[row]
        fields, ending = self._fields(row, len(cells))
        for column in changed:
            fields[column] = _written_like(fields[column], cells[column], self.delimiter)
        return self.delimiter.join(fields) + ending

    def _converted_record(self, row: int, cells: list[str], changed: set[int], delimiter: str) -> str:
        """A cell that a space kept from being a formula keeps that space."""
        fields, ending = self._fields(row, len(cells))
        guarded = changed | {column for column, written in enumerate(fields) if written.startswith(" ")}
        texts = (as_text(cell) if column in guarded else cell for column, cell in enumerate(cells))
        return joined_row(texts, delimiter) + ending


def _written_like(old: str, text: str, delimiter: str) -> str:
    """A field with a new text, and the old one's indent, quotes and line ends."""
    indent = old[: len(old) - len(old.lstrip(" "))]
    if line_end := _LINE_END.search(old):
        text = text.replace("\n", line_end[0])
    if old.lstrip(" ").startswith('"') or any(sign in text for sign in (delimiter, '"', "\r", "\n")):
        return indent + '"' + as_text(text).replace('"', '""') + '"'
    return indent + text if indent else as_text(text)


def _with_changes(rows: list[list[str]], changes: Mapping[Cell, str]) -> list[list[str]]:
    changed = [list(row) for row in rows]
    width = max(map(len, rows), default=0)
    for (row, column), text in changes.items():
        changed += [[""] * width for _ in range(row + 1 - len(changed))]
        changed[row] += [""] * (column + 1 - len(changed[row]))
        changed[row][column] = text
    return changed


def read_grids(data: bytes, file: str, sheet: str | None = None, codec: str | None = None) -> Iterator[Grid]:
    """The one grid of a CSV file, or one for each worksheet that may be meant."""
    if is_workbook(data):
        for worksheet in read_worksheets(data, file, sheet):
            yield Grid(worksheet.rows, file, worksheet=worksheet, workbook=data)
        return
    text, encoding = decode_exactly(data, file, codec)
    delimiter = find_delimiter(_LINE_END.sub("\n", text))
    physical = split_lines(text)
    rows, lines, records, done = [], [], [], 0
    for row, end in split_rows(text, delimiter, file):
        rows.append(row)
        lines.append(done + 1)
        records.append("".join(physical[done:end]))
        done = end
    # Line ends within cells may differ from those between rows.
    newline = records[0][len(records[0].rstrip("\r\n")) :] if records else ""
    yield Grid(rows, file, delimiter, Encoding(encoding.codec, newline or "\n"), lines, records)
