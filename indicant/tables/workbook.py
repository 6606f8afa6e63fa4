"""The cells of an xlsx workbook."""

from __future__ import annotations

import io
import posixpath
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from typing import Any
from xml.dom import minidom

from indicant.errors import InputError, Place
from indicant.storage.files import MAX_UNPACKED_BYTES
from indicant.tables.cells import Cell, cell_name, fold_name

MAX_ROWS = 1_048_576
_MAX_CELL_LENGTH = 32_767
_MAX_CELLS = 100_000_000
_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STRICT = b"http://purl.oclc.org/ooxml/"
_STRICT_NAMESPACE = re.compile(rb"""(=["'])""" + re.escape(_STRICT) + rb"(\w+)/")
_TRANSITIONAL_NAMESPACE = rb"\1http://schemas.openxmlformats.org/\2/2006/"


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def worksheets(data: bytes, file: str, wanted: str | None = None) -> Iterator[tuple[str, list[list[str]]]]:
    """The title and the text of each visible worksheet, or of the wanted one. A formula gives its last value."""
    import openpyxl

    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError("this workbook unpacks to more than 2 GB; save the table as CSV", Place(file))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheets = openpyxl.load_workbook(_transitional(data), read_only=True, data_only=True).worksheets
        if not sheets:
            raise InputError("no worksheet can be read from this workbook; save it again as xlsx", Place(file))
        chosen = [
            s for s in sheets if (fold_name(s.title) == fold_name(wanted) if wanted else s.sheet_state == "visible")
        ]
        if wanted and not chosen:
            titles = ", ".join(sheet.title for sheet in sheets)
            raise InputError(f"there is no worksheet called '{wanted}'; there are {titles}", Place(file))
        for sheet in [s for s in chosen if s.title == wanted] or chosen:
            sheet.reset_dimensions()  # some writers state them wrongly
            rows, cells = [], 0
            with warnings.catch_warnings(action="ignore"):
                for row in sheet.iter_rows(values_only=True):
                    rows.append(list(map(_text, row)))
                    if len(rows) > MAX_ROWS or (cells := cells + len(row)) > _MAX_CELLS:
                        cause = (
                            f"a worksheet may span {MAX_ROWS:,} rows and {_MAX_CELLS:,} cells; save the table as CSV"
                        )
                        raise InputError(cause, Place(file))
            yield sheet.title, rows
    except InputError:
        raise
    except Exception as error:  # a damaged archive can fail anywhere in the zip, XML or openpyxl layers
        raise InputError(f"this is not a readable xlsx workbook ({error})", Place(file)) from None


def _transitional(data: bytes) -> io.BytesIO:
    """A workbook of Excel's Strict type under the usual namespaces, the only ones that openpyxl knows."""
    with zipfile.ZipFile(io.BytesIO(data)) as strict:
        if _STRICT not in strict.read("_rels/.rels"):
            return io.BytesIO(data)
        with zipfile.ZipFile(converted := io.BytesIO(), "w") as transitional:
            for name in strict.namelist():
                transitional.writestr(name, _STRICT_NAMESPACE.sub(_TRANSITIONAL_NAMESPACE, strict.read(name)))
    return converted


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def cell_fault(text: str) -> str | None:
    """Why a cell cannot hold a text, if it cannot."""
    if len(text) > _MAX_CELL_LENGTH:
        return f"an xlsx cell holds at most {_MAX_CELL_LENGTH:,} characters"
    return "an xlsx cell cannot hold control characters" if _ILLEGAL.search(text) else None


def _storable(text: str, row: int, column: int) -> str:
    if fault := cell_fault(text):
        raise InputError(f"cell {cell_name(row, column)} cannot be written: {fault}; write CSV instead")
    return text


def new_workbook(rows: Iterable[Sequence[object]]) -> bytes:
    """A workbook of one sheet. Text stays text, even where it starts with `=`."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: object, row: int, column: int) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _storable(value, row, column))
        text.data_type = "s"
        return text if value else None

    try:
        for number, row in enumerate(rows, 1):
            if number > MAX_ROWS:
                raise InputError(f"a worksheet holds at most {MAX_ROWS:,} rows; write CSV instead")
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


def edited_workbook(data: bytes, title: str, changes: Mapping[Cell, Any]) -> bytes:
    """The workbook with new text in some cells.

    Only that worksheet's XML is touched. Loading and saving with openpyxl would lose the values of formulas,
    and whatever else it does not know.
    """
    if not changes:
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        path = _worksheet_path(old, title)
        for entry in old.infolist():
            content = old.read(entry)
            new.writestr(entry, _edited_sheet(content, changes) if entry.filename == path else content)
    return out.getvalue()


def _elements(node: Any, name: str) -> list[Any]:
    return list(node.getElementsByTagNameNS("*", name))


def _worksheet_path(archive: zipfile.ZipFile, title: str) -> str:
    def targets(part: str) -> list[tuple[Any, str]]:
        folder, name = posixpath.split(part)
        links = _elements(
            minidom.parseString(archive.read(posixpath.join(folder, "_rels", f"{name}.rels"))), "Relationship"
        )
        return [(x, posixpath.normpath(posixpath.join("/", folder, x.getAttribute("Target")))[1:]) for x in links]

    book = next(path for link, path in targets("") if link.getAttribute("Type").endswith("/officeDocument"))
    sheet = next(
        s for s in _elements(minidom.parseString(archive.read(book)), "sheet") if s.getAttribute("name") == title
    )
    key = next(value for (_, name), value in sheet.attributes.itemsNS() if name == "id")
    return next(path for link, path in targets(book) if link.getAttribute("Id") == key)


def _edited_sheet(content: bytes, changes: Mapping[Cell, Any]) -> bytes:
    from openpyxl.utils.cell import coordinate_to_tuple

    document = minidom.parseString(content)
    (body,) = _elements(document, "sheetData")

    def element(name: str) -> Any:
        return document.createElementNS(body.namespaceURI, f"{body.prefix}:{name}" if body.prefix else name)

    def numbered(parent: Any, name: str) -> dict[int, Any]:
        """Rows or cells by position. One without an address follows the one before it."""
        found, position = {}, -1
        for child in _elements(parent, name):
            address = child.getAttribute("r")
            position = (
                position + 1
                if not address
                else (int(address) if name == "row" else coordinate_to_tuple(address)[1]) - 1
            )
            found[position] = child
        return found

    def at(parent: Any, known: dict[int, Any], position: int, name: str, address: str) -> Any:
        if position not in known:
            later = min((other for other in known if other > position), default=None)
            known[position] = parent.insertBefore(element(name), None if later is None else known[later])
            known[position].setAttribute("r", address)
        return known[position]

    rows = numbered(body, "row")
    for (row, column), text in sorted(changes.items()):
        line = at(body, rows, row, "row", str(row + 1))
        cell = at(line, numbered(line, "c"), column, "c", cell_name(row, column))
        if _elements(cell, "f"):
            raise InputError(
                f"cell {cell_name(row, column)} is a formula, which a new rule would replace; write CSV instead"
            )
        for child in list(cell.childNodes):
            cell.removeChild(child)
        cell.setAttribute("t", "inlineStr")
        holder = cell.appendChild(element("is")).appendChild(element("t"))
        holder.appendChild(document.createTextNode(_storable(text, row, column)))
    for stated in _elements(document, "dimension"):
        stated.parentNode.removeChild(stated)  # optional, and perhaps no longer true
    return document.toxml(encoding="UTF-8")
