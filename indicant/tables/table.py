"""The one table reader: CSV, TSV, xlsx, a DataFrame, or a mapping of columns."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, count, islice
from typing import Any

import numpy as np

from indicant.errors import InputError, Place
from indicant.names import resembling
from indicant.storage.files import Encoding, StrPath, decode, display_name, read_bytes, unzipped
from indicant.tables import spellings, workbook
from indicant.tables.cells import cell_name, fold_name
from indicant.tables.columns import Column, Indices
from indicant.tables.delimited import find_delimiter, split_rows

_HEADER_SEARCH_ROWS = 50
_CHUNK_ROWS = 4096
_EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    rows: Indices
    """The number that each row has in its file, as a spreadsheet shows it; in a DataFrame, its position."""
    file: str = ""
    delimiter: str = ","
    encoding: Encoding = field(default_factory=Encoding)
    empty_rows: Sequence[int] = ()
    """The numbers of the file's rows whose cells are all empty. They are not among `rows`."""

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, name: str) -> Column | None:
        """The column of this name; failing that, one that differs only in letter case or separators."""
        for spelling in (str.strip, fold_name):
            found = [column for column in self.columns if spelling(column.name) == spelling(name)]
            if len(found) > 1:
                raise InputError(f"{len(found)} columns are called '{name}'", Place(self.file))
            if found:
                return found[0]
        return None

    def column(self, name: str) -> Column:
        """As `find`, for a column that must be there."""
        if (column := self.find(name)) is None:
            raise self.absent(name)
        return column

    def taking(self, positions: Indices) -> Table:
        """Some of its rows."""
        return replace(self, columns=[column.taking(positions) for column in self.columns], rows=self.rows[positions])

    def absent(self, name: str) -> InputError:
        names = [column.name for column in self.columns]
        close = resembling(name, names)
        hint = f"did you mean '{close[0]}'?" if close else f"the columns are {', '.join(names[:20]) or 'none'}"
        return InputError(f"there is no column '{name}'; {hint}", Place(self.file))


def read_table(source: Any, wanted: Collection[str] = (), sheet: str | None = None) -> Table:
    """Read a table. The `wanted` column names help to tell its header from a title, and its worksheet from others."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return _read_file(source, {fold_name(name) for name in wanted if name}, sheet)
    import pandas as pd

    try:
        frame = source if isinstance(source, pd.DataFrame) else pd.DataFrame(source)
    except ValueError as error:
        raise InputError(f"this is not a table: {error}") from None
    return Table([_from_series(str(name), series) for name, series in frame.items()], np.arange(len(frame)))


def _from_series(name: str, series: Any) -> Column:
    def fault(row: int, cause: str) -> InputError:
        return InputError(f"column '{name}', row {series.index[row]}: {cause}")

    series = series.dt.total_seconds() if series.dtype.kind == "m" else series
    kind = series.dtype.kind
    if kind in "fb" or (kind in "iu" and not (series.abs() > _EXACT_INTEGERS).any()):
        width = np.float32 if kind == "b" or (kind == "f" and series.dtype.itemsize == 4) else float
        native = series.to_numpy(width, na_value=np.nan)
        return Column(name, [], np.empty(0, int), fault, native=native, declared="truth" * (kind == "b"))
    codes, values = series.factorize()
    texts = [*map(str, values), ""]
    declared = "category" * (series.dtype.name == "category")
    return Column(name, texts, np.where(codes < 0, len(values), codes), fault, declared=declared)


def _read_file(path: StrPath, wanted: set[str], sheet: str | None) -> Table:
    file = display_name(path)
    data = unzipped(read_bytes(path), file)
    if not workbook.is_workbook(data):
        text, encoding = decode(data, file)
        delimiter = find_delimiter(text)
        return _from_rows((row for row, _ in split_rows(text, delimiter, file)), wanted, file, delimiter, encoding)
    sheets = {title: rows for title, rows in workbook.worksheets(data, file, sheet) if any(map(any, rows))}
    scores = {title: max(_score(row, wanted) for row in rows[:_HEADER_SEARCH_ROWS]) for title, rows in sheets.items()}
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"say which worksheet holds the table: {', '.join(best)}", Place(file))
    return _from_rows(iter(sheets[best[0]] if best else []), wanted, file, "", Encoding())


def _score(row: Sequence[str], wanted: set[str]) -> int:
    return len(wanted.intersection(map(fold_name, row)))


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _has_corner(row: Sequence[str]) -> bool:
    """Whether a row is filled but for its first cell, as a header is above a column of names."""
    return not row[0].strip() and _filled(row) == len(row) - 1


def _find_header(rows: list[list[str]], wanted: set[str]) -> int:
    """The row with most of the wanted names; failing that, the first that is too wide for a title."""
    widths = Counter(width for row in rows if (width := _filled(row)))
    usual = max(widths, key=lambda width: (widths[width], width))
    candidates = [i for i, row in enumerate(rows) if _filled(row) and not row[0].startswith(("sep=", "# "))] or [0]
    return max(
        candidates, key=lambda i: (_score(rows[i], wanted), 2 * _filled(rows[i]) + _has_corner(rows[i]) > usual, -i)
    )


@dataclass(frozen=True)
class _DecimalMark:
    """The whole table decides it, but only once some column is read as numbers."""

    delimiter: str
    texts: list[list[str]]

    @cached_property
    def _found(self) -> str | None:
        if self.delimiter in ("", ","):
            return "."
        marks = spellings.decimal_marks([text.strip() for column in self.texts for text in column[:1000]])
        return min(marks) if len(marks) == 1 else None if marks or self.delimiter == ";" else "."

    def __call__(self) -> str | None:
        return self._found


def _from_rows(rows: Iterator[list[str]], wanted: set[str], file: str, delimiter: str, encoding: Encoding) -> Table:
    opening = list(islice(rows, _HEADER_SEARCH_ROWS))
    if not any(map(_filled, opening)):
        raise InputError("there is no header row", Place(file))
    header = _find_header(opening, wanted)
    names = [name.strip() for name in opening[header]]
    if not delimiter:  # a worksheet's rows end at their last filled cell
        opening += rows
        names += [""] * (max(map(len, opening)) - len(names))
    indices: list[defaultdict[str, int]] = [defaultdict(count().__next__) for _ in names]
    codes: list[list[Indices]] = [[np.empty(0, np.int32)] for _ in names]
    numbers: list[Indices] = [np.empty(0, int)]
    empty_rows: list[int] = []
    body = _body(chain(opening[header + 1 :], rows), header + 2, len(names), file, empty_rows)
    while chunk := list(islice(body, _CHUNK_ROWS)):
        numbered, cells = zip(*chunk, strict=True)
        numbers.append(np.array(numbered))
        for index, pieces, column in zip(indices, codes, zip(*cells, strict=True), strict=True):
            pieces.append(np.fromiter(map(index.__getitem__, column), np.int32, len(column)))
    row_numbers = np.concatenate(numbers)
    texts = list(map(list, indices))
    decimal_mark = _DecimalMark(delimiter, texts)

    def fault(column: int, row: int, cause: str) -> InputError:
        number = int(row_numbers[row])
        return InputError(f"cell {cell_name(number - 1, column)} ({names[column]}): {cause}", Place(file, number))

    columns = [
        Column(name, distinct, np.concatenate(pieces), partial(fault, i), decimal_mark)
        for i, (name, distinct, pieces) in enumerate(zip(names, texts, codes, strict=True))
        if name or any(distinct)
    ]
    if not delimiter:  # a worksheet does not tell an empty row from none, so only the gaps between rows count
        empty_rows = np.setdiff1d(np.arange(header + 2, row_numbers.max(initial=0)), row_numbers).tolist()
    return Table(columns, row_numbers, file, delimiter or ",", encoding, empty_rows)


def _body(
    rows: Iterable[list[str]], first: int, width: int, file: str, empty_rows: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, numbered, and brought to one width. Those of bare delimiters join `empty_rows`."""
    blank: list[int] = []
    for number, row in enumerate(rows, first):
        if not (row and row[0].strip()) and not any(map(str.strip, row)):
            if width == 1:
                blank.append(number)
            elif len(row) > 1:
                empty_rows.append(number)
            continue
        if blank:  # in a table of one column, an empty row before the end is a missing value
            yield from ((earlier, [""]) for earlier in blank)
            blank.clear()
        if len(row) != width:
            if any(map(str.strip, row[width:])):
                raise InputError(f"this row has {len(row)} cells, but the header has {width}", Place(file, number))
            row = [*row, *[""] * width][:width]
        yield number, row
