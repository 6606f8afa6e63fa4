"""Reading the cells of an xlsx workbook.

The XML is read here, and openpyxl only interprets dates. Its own reader gives either a formula or its value, so that
one which was never calculated looks like an empty cell, and it mangles escaped text.
"""

from __future__ import annotations

import io
import zipfile
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from xml.etree.ElementTree import Element

from indicant.errors import InputError, Place
from indicant.storage.files import MAX_UNPACKED_BYTES
from indicant.tables.cells import Cell, cell_name, fold_name
from indicant.tables.workbook_parts import (
    MAX_COLUMNS,
    MAX_ROWS,
    Parts,
    SheetPart,
    column_of,
    is_true,
    local_name,
    unescaped,
)

# LibreOffice keeps a stored 0 unless it is told to calculate everything.
UNCALCULATED = (
    "this formula was never calculated; open and save the workbook in Excel, or in LibreOffice after Recalculate Hard"
)
_MAX_CELLS = 100_000_000


@dataclass
class Worksheet:
    title: str
    rows: list[list[str]] = field(default_factory=list)
    """The text of each cell, up to a row's last filled one. A formula gives its last value."""
    uncalculated: set[Cell] = field(default_factory=set)
    """The formulas that have no value. Their text is the formula, so that their rows are not empty."""
    hidden_columns: set[int] = field(default_factory=set)

    def require_values(self, file: str, columns: Container[int], first_row: int) -> None:
        """Refuse a formula without a value among the cells that are about to be used."""
        if used := [(row, column) for row, column in self.uncalculated if row >= first_row and column in columns]:
            row, column = min(used)
            raise InputError(f"cell {cell_name(row, column)}: {UNCALCULATED}", Place(file, row + 1))


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_worksheets(data: bytes, file: str, wanted: str | None = None) -> Iterator[Worksheet]:
    """Each visible worksheet, or the wanted one."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError("this workbook unpacks to more than 2 GB; save the table as CSV")
        parts = Parts(archive)
        values = _Values(parts)
        for part in _chosen(parts.worksheets(), wanted):
            yield _SheetReader(parts, part, values).read()
    except InputError as error:
        raise InputError(error.cause, Place(file)) from None
    except MemoryError:
        raise
    except Exception as error:  # a damaged archive can fail anywhere in the zip or XML layers
        raise InputError(f"this is not a readable xlsx workbook ({error})", Place(file)) from None


def _chosen(sheets: list[SheetPart], wanted: str | None) -> list[SheetPart]:
    if not sheets:
        raise InputError("no worksheet can be read from this workbook; save it again as xlsx")
    if not wanted:
        return [sheet for sheet in sheets if sheet.is_visible]
    alike = [sheet for sheet in sheets if fold_name(sheet.title) == fold_name(wanted)]
    if not alike:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise InputError(f"there is no worksheet called '{wanted}'; there are {titles}")
    return [sheet for sheet in alike if sheet.title == wanted] or alike


class _Values:
    """Spells a cell's stored value, by the strings and styles that a workbook's sheets share."""

    def __init__(self, parts: Parts) -> None:
        from openpyxl.styles import numbers
        from openpyxl.utils import datetime as dates

        self._dates = dates
        self._epoch = dates.MAC_EPOCH if parts.is_set("workbookPr", "date1904") else dates.WINDOWS_EPOCH
        self._strings = list(_shared_strings(parts))
        codes = dict(enumerate(_number_formats(parts)))
        self._date_styles = {str(style) for style, code in codes.items() if numbers.is_date_format(code)}
        self._duration_styles = {str(style) for style, code in codes.items() if numbers.is_timedelta_format(code)}

    def text(self, stored: str, kind: str, style: str) -> str:
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "b":
            return "true" if is_true(stored.strip()) else "false"
        if kind == "d":
            return _moment_text(self._dates.from_ISO8601(stored))
        if kind != "n":
            return unescaped(stored)
        if style not in self._date_styles:
            return _number_text(stored)
        try:
            return _moment_text(self._dates.from_excel(float(stored), self._epoch, style in self._duration_styles))
        except (OverflowError, ValueError):
            return "#VALUE!"


def _shared_strings(parts: Parts) -> Iterator[str]:
    if path := parts.path_of("sharedStrings"):
        for element in parts.elements(path):
            if local_name(element.tag) == "si":
                yield _rich_text(element)
                element.clear()


def _number_formats(parts: Parts) -> list[str | None]:
    """For each style, its format code."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    path = parts.path_of("styles")
    if path is None:
        return []
    styles = parts.root(path)
    own = {int(each.attrib["numFmtId"]): each.get("formatCode") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = BUILTIN_FORMATS | own
    return [codes.get(int(style.get("numFmtId", 0))) for style in styles.iterfind("{*}cellXfs/{*}xf")]


def _rich_text(holder: Element) -> str:
    """Its plain text and its formatted runs, without phonetic guides."""
    pieces = []
    for child in holder:
        if child.tag.endswith("}t"):
            pieces.append(unescaped(child.text or ""))
        elif child.tag.endswith("}r"):
            pieces.append(unescaped(child.findtext("{*}t", "")))
    return "".join(pieces)


def _number_text(stored: str) -> str:
    """In its shortest spelling: Excel stores 1.1 as 1.1000000000000001."""
    if stored.lstrip("-").isdecimal():
        return str(int(stored))
    number = float(stored)
    return str(int(number) if number.is_integer() and abs(number) < 1e15 else number)


def _moment_text(moment: object) -> str:
    return str(moment.date() if isinstance(moment, datetime) and moment.time() == time() else moment)


class _SheetReader:
    """Reads one worksheet, and tells which of its formulas were never calculated.

    A library that writes a formula either stores no value (openpyxl), or stores 0 and asks for a calculation on
    loading (XlsxWriter). So where a workbook asks for that, zeros count only if some formula has another value.
    """

    def __init__(self, parts: Parts, part: SheetPart, values: _Values) -> None:
        self._parts, self._path, self._values = parts, part.path, values
        self._sheet = Worksheet(part.title)
        self._cells = 0
        self._without_value: dict[Cell, Element] = {}
        self._perhaps_placeholders: dict[Cell, Element] = {}
        self._is_calculated = not parts.is_set("calcPr", "fullCalcOnLoad")

    def read(self) -> Worksheet:
        row = -1
        for element in self._parts.elements(self._path):
            if element.tag.endswith("}row"):
                row = int(float(element.get("r", row + 2))) - 1
                self._read_row(element, row)
                element.clear()
            elif element.tag.endswith("}col") and is_true(element.get("hidden")):
                first, last = int(element.attrib["min"]), min(int(element.attrib["max"]), MAX_COLUMNS)
                self._sheet.hidden_columns.update(range(max(first, 1) - 1, last))
        if not self._is_calculated:
            self._without_value |= self._perhaps_placeholders
        for cell, formula in self._without_value.items():
            for row, column in self._filled_by(formula, cell):
                self._put(row, column, f"={formula.text or ''}")
                self._sheet.uncalculated.add((row, column))
        return self._sheet

    def _read_row(self, element: Element, row: int) -> None:
        namespace = element.tag.removesuffix("row")
        value_tag, formula_tag, string_tag = namespace + "v", namespace + "f", namespace + "is"
        column = -1
        for cell in element.findall(namespace + "c"):
            address, kind = cell.get("r"), cell.get("t", "n")
            column = column_of(address) if address else column + 1
            stored = cell.findtext(value_tag)
            if kind == "inlineStr" and (holder := cell.find(string_tag)) is not None:
                stored = text = _rich_text(holder)
            else:
                text = self._values.text(stored, kind, cell.get("s", "0")) if stored else ""
            formula = cell.find(formula_tag)
            if formula is not None:
                self._note_formula((row, column), formula, stored, kind)
            if text or formula is not None:
                self._put(row, column, text)

    def _note_formula(self, cell: Cell, formula: Element, stored: str | None, kind: str) -> None:
        if stored is None or (stored == "" and kind not in ("str", "inlineStr")):
            self._without_value[cell] = formula
        elif stored not in ("", "0"):
            self._is_calculated = True
        elif not self._is_calculated:
            self._perhaps_placeholders[cell] = formula

    def _filled_by(self, formula: Element, cell: Cell) -> Iterator[Cell]:
        """An array formula stands in the first cell of a range, and gives values to all of it."""
        from openpyxl.utils import range_boundaries

        if formula.get("t") != "array":
            yield cell
            return
        left, top, right, bottom = range_boundaries(formula.attrib["ref"])
        self._count((right - left + 1) * (bottom - top + 1), bottom)
        yield from ((row, column) for row in range(top - 1, bottom) for column in range(left - 1, right))

    def _put(self, row: int, column: int, text: str) -> None:
        rows = self._sheet.rows
        if not 0 <= row < len(rows):
            self._count(0, row + 1)
            rows += ([] for _ in range(len(rows), row + 1))
        cells = rows[row]
        if column >= len(cells):
            self._count(column + 1 - len(cells), row + 1)
            cells += [""] * (column + 1 - len(cells))
        cells[column] = text

    def _count(self, cells: int, row_number: int) -> None:
        self._cells += cells
        if self._cells > _MAX_CELLS or not 1 <= row_number <= MAX_ROWS:
            raise InputError(f"a worksheet may span {MAX_ROWS:,} rows and {_MAX_CELLS:,} cells; save the table as CSV")
