"""Writing a table with further columns beside it."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError, Place
from indicant.storage.files import StrPath, write_whole
from indicant.tables import workbook
from indicant.tables.cells import as_text
from indicant.tables.table import Table

_CHUNK_ROWS = 16_384

Verdicts = Mapping[str, NDArray[np.int8]]
"""Columns of 1, 0, and -1 for unknown."""


def write_annotated(table: Table, verdicts: Verdicts, path: StrPath) -> None:
    """Write xlsx, or text in the way the table was saved. An unknown value is an empty cell."""
    verdicts = _renamed(verdicts, {column.name for column in table.columns})
    suffix = PurePath(path).suffix.lower()
    if suffix not in ("", ".csv", ".tsv", ".txt", ".xlsx"):
        raise InputError(f"unknown extension '{suffix}'; tables are written as csv, tsv or xlsx", Place(str(path)))
    if suffix == ".xlsx":
        write_whole(path, workbook.new_workbook(_typed_rows(table, verdicts)))
        return
    delimiter = "\t" if suffix == ".tsv" else "," if suffix == ".csv" and table.delimiter == "\t" else table.delimiter
    write_whole(path, table.encoding.encode_all(_texts(table, verdicts, delimiter)))


def _renamed(verdicts: Verdicts, taken: set[str]) -> Verdicts:
    """A new column never replaces an old one: it gets a prime."""
    renamed = {}
    for name, values in verdicts.items():
        header = name
        while header in taken or (header != name and header in verdicts):
            header += "'"
        taken.add(header)
        renamed[header] = values
    return renamed


def _typed_rows(table: Table, verdicts: Verdicts) -> Iterator[list[object]]:
    """The header, and then each row, with numbers as numbers where that loses nothing."""
    yield [*(column.name for column in table.columns), *verdicts]
    cells = [np.array(list(map(_typed, c.texts)), object)[c.codes] for c in (c.as_text() for c in table.columns)]
    cells += [np.array([False, True, None])[values] for values in verdicts.values()]
    yield from map(list, zip(*cells, strict=True))


def _typed(text: str) -> object:
    try:
        number = float(text)
    except ValueError:
        return text
    is_whole = number.is_integer() and abs(number) < 1e15
    return (
        int(number)
        if is_whole and str(int(number)) == text
        else number
        if repr(number) == text and np.isfinite(number)
        else text
    )


def _texts(table: Table, verdicts: Verdicts, delimiter: str) -> Iterator[str]:
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(as_text, [*(column.name for column in table.columns), *verdicts]))
    yield lines.pop()
    columns = [(np.array(list(map(as_text, c.texts)), object), c.codes) for c in (c.as_text() for c in table.columns)]
    words = np.array([f"{delimiter}false", f"{delimiter}true", delimiter], "S6")
    for start in range(0, len(table), _CHUNK_ROWS):
        rows = slice(start, start + _CHUNK_ROWS)
        writer.writerows(zip(*(texts[codes[rows]] for texts, codes in columns), strict=True))
        # The verdicts are laid out at a fixed width, and the padding is then squeezed out.
        block = np.full((len(lines), len(verdicts) + 1), b"\n", "S6")
        for index, values in enumerate(verdicts.values()):
            block[:, index] = words[values[rows]]
        endings = block.tobytes().translate(None, b"\0").decode().splitlines(keepends=True)
        yield "".join([line[:-1] + ending for line, ending in zip(lines, endings, strict=True)])
        lines.clear()
