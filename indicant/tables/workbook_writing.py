"""Writing xlsx workbooks: a new one, or one with some cells changed."""

from __future__ import annotations

import io
import json
import math
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

from indicant.errors import InputError
from indicant.tables.cells import Cell, cell_name
from indicant.tables.workbook_parts import MAX_COLUMNS, MAX_ROWS, Parts, column_of, escaped

Value = str | bool | int | float
_MAX_CELL_LENGTH = 32_767
_COMMENT_OR_CDATA = re.compile(r"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_ADDRESS, _STYLE, _SPANS = (re.compile(rf"""\s{name}\s*=\s*["']([^"']*)["']""") for name in ("r", "s", "spans"))


def cell_fault(text: str) -> str | None:
    """Why a cell cannot hold a text, if it cannot."""
    if len(escaped(text)) > _MAX_CELL_LENGTH:
        return f"an xlsx cell holds at most {_MAX_CELL_LENGTH:,} characters"
    return None


def _stored(text: str, row: int, column: int) -> str:
    if fault := cell_fault(text):
        raise InputError(f"cell {cell_name(row, column)} cannot be written: {fault}; write CSV instead")
    return escaped(text)


def _require_room(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"a worksheet holds at most {MAX_ROWS:,} rows; write CSV instead")
    if columns > MAX_COLUMNS:
        raise InputError(f"a worksheet holds at most {MAX_COLUMNS:,} columns; write CSV instead")


def new_workbook(rows: Iterable[Sequence[object]]) -> bytes:
    """A workbook of one sheet. Text stays text, even where it starts with `=`."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: object, row: int, column: int) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _stored(value, row, column))
        text.data_type = "s"
        return text if value else None

    try:
        for number, row in enumerate(rows, 1):
            _require_room(number, len(row))
            sheet.append([cell(value, number - 1, column) for column, value in enumerate(row)])
        book.save(out := io.BytesIO())
        return out.getvalue()
    except InputError:
        sheet.close()  # or openpyxl would try to finish the sheet as Python exits, and print a traceback
        raise
    except OSError as error:
        cause = error.strerror
    # Raised out here, where openpyxl's half-written archive has been let go of while it could still close.
    raise InputError(f"cannot draft the workbook in the folder for temporary files: {cause}")


def edited_workbook(data: bytes, title: str, changes: Mapping[Cell, Value]) -> bytes:
    """The workbook, which has been read, with new values in some cells of one worksheet.

    They are spliced into that sheet's XML, and all else is copied. Loading and saving with openpyxl would lose the
    values of formulas, and whatever else it does not know.
    """
    if not changes:
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        path = next(sheet.path for sheet in Parts(old).worksheets() if sheet.title == title)
        for entry in old.infolist():
            content = old.read(entry)
            if entry.filename == path:
                codec = json.detect_encoding(content)
                content = _SheetEditor(content.decode(codec), changes).edited().encode(codec)
            new.writestr(entry, content, compresslevel=3)
    return out.getvalue()


class _SheetEditor:
    """One pass over the text of a worksheet. Rows and cells do not nest, so patterns suffice to find them."""

    def __init__(self, xml: str, changes: Mapping[Cell, Value]) -> None:
        from openpyxl.utils import get_column_letter

        # After this, every `<` opens a tag.
        self._xml = _COMMENT_OR_CDATA.sub(lambda match: escape(match[1] or "", quote=False), xml)
        self._changes: dict[int, dict[int, Value]] = defaultdict(dict)
        for (row, column), value in changes.items():
            self._changes[row][column] = value
        self._height, self._width = max(self._changes) + 1, max(map(max, self._changes.values())) + 1
        _require_room(self._height, self._width)
        self._letters = [get_column_letter(column + 1) for column in range(self._width)]
        opening = re.search(r"<([\w.-]+:|)sheetData\b", self._xml)
        assert opening is not None
        self._prefix = opening[1]
        self._cell = self._element("c")

    def _element(self, name: str) -> re.Pattern[str]:
        """Its groups are the attributes and the content."""
        tag = re.escape(self._prefix + name)
        return re.compile(rf"<{tag}(?=[\s/>])([^>]*+)(?:(?<=/)>|>(.*?)</{tag}\s*>)", re.DOTALL)

    def edited(self) -> str:
        body = self._element("sheetData").search(self._xml)
        assert body is not None
        head = self._element("dimension").sub(self._dimension, self._xml[: body.start()])
        tag = self._prefix + "sheetData"
        rows = self._rows(body[2] or "")
        return "".join([head, f"<{tag}{body[1].rstrip('/')}>", *rows, f"</{tag}>", self._xml[body.end() :]])

    def _dimension(self, stated: re.Match[str]) -> str:
        """Some readers go no further than the range that a sheet states."""
        corner = re.search(r"""([A-Z]{1,3})(\d+)["']""", stated[1])
        if corner is None:
            return ""
        last = cell_name(max(int(corner[2]), self._height) - 1, max(column_of(corner[1]), self._width - 1))
        return f'<{self._prefix}dimension ref="A1:{last}"/>'

    def _rows(self, body: str) -> Iterator[str]:
        """The old rows and the new ones, in order. A row or a cell without an address follows the one before it."""
        pending, row = sorted(self._changes, reverse=True), -1
        for old in self._element("row").finditer(body):
            address = _ADDRESS.search(old[1])
            row = int(float(address[1])) - 1 if address else row + 1
            while pending and pending[-1] < row:
                yield self._new_row(pending.pop())
            if pending and pending[-1] == row:
                yield self._row(pending.pop(), _SPANS.sub("", old[1].rstrip("/")), old[2] or "")
            else:
                yield old[0]
        yield from map(self._new_row, reversed(pending))

    def _new_row(self, row: int) -> str:
        return self._row(row, f' r="{row + 1}"', "")

    def _row(self, row: int, attributes: str, content: str) -> str:
        changes, column, end = self._changes[row], -1, 0
        cells: dict[int, str] = {}
        styles: dict[int, str] = {}
        for old in self._cell.finditer(content):
            address = _ADDRESS.search(old[1])
            column, end = column_of(address[1]) if address else column + 1, old.end()
            cells[column] = old[0]
            if column in changes:
                styles[column] = self._kept_style(old, (row, column), changes[column])
        for column, value in changes.items():
            cells[column] = self._new_cell(row, column, value, styles.get(column, ""))
        in_order = "".join([cells[column] for column in sorted(cells)])
        return f"<{self._prefix}row{attributes}>{in_order}{content[end:]}</{self._prefix}row>"

    def _kept_style(self, old: re.Match[str], cell: Cell, value: Value) -> str:
        if self._element("f").search(old[0]):
            raise InputError(f"cell {cell_name(*cell)} is a formula, which a new rule would replace; write CSV instead")
        style = _STYLE.search(old[1])
        # A number in the style of an empty cell might show as a date.
        return style[0] if style and isinstance(value, str | bool) else ""

    def _new_cell(self, row: int, column: int, value: Value, style: str) -> str:
        x = self._prefix
        opening = f'<{x}c r="{self._letters[column]}{row + 1}"{style}'
        if isinstance(value, bool):
            return f'{opening} t="b"><{x}v>{value:d}</{x}v></{x}c>'
        if isinstance(value, str) and value:
            text = escape(_stored(value, row, column), quote=False)
            return f'{opening} t="inlineStr"><{x}is><{x}t xml:space="preserve">{text}</{x}t></{x}is></{x}c>'
        if isinstance(value, str) or not math.isfinite(value):
            return f"{opening}/>"
        return f"{opening}><{x}v>{value}</{x}v></{x}c>"
