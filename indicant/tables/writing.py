"""The one way out for tables: a table's own cells, with new columns beside them.

Where the format stays the same, each row keeps its text or its types, and the new cells are only appended.
"""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from indicant.errors import InputError, Place
from indicant.runtime.progress import Progress
from indicant.storage.files import STANDARD_STREAM, Encoding, StrPath, write_whole
from indicant.tables.cells import as_text
from indicant.tables.columns import Indices
from indicant.tables.delimited import joined_row
from indicant.tables.sources import Source
from indicant.tables.table import Table
from indicant.tables.text_files import DelimitedSource
from indicant.tables.workbook_writing import edited_workbook
from indicant.tables.workbooks import WorksheetSource

FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_OTHER_FORMATS = (".xls", ".xlsm", ".ods", ".feather", ".arrow", ".json", ".html", ".gz", ".zip", ".pdf", ".rules")
_MAX_COMBINATIONS = 2500
_ROWS_JOINED = 2048


class NewColumn(NamedTuple):
    """Each row's cell is `values[code]`, and None is an empty cell. A code may count from the end."""

    values: Sequence[Any]
    codes: Indices


class Batch(NamedTuple):
    table: Table
    added: Mapping[str, NewColumn]
    """The same names in every batch."""


def format_for(path: StrPath) -> str:
    """The format that a name asks for; the empty text if it leaves that to the table."""
    suffix = PurePath(path).suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(
            f"tables are written as csv, tsv, xlsx, parquet or jsonl, and not as {suffix[1:]}", Place(str(path))
        )
    return FORMATS.get(suffix, "")


def annotate_table(source: Source, batches: Iterable[Batch], path: StrPath | None, progress: Progress | None) -> None:
    """Work through the batches, and write them unless `path` is None. A table without rows is an error."""

    def filled() -> Iterator[Batch]:
        count = 0
        for batch in batches:
            count += len(batch.table)
            if len(batch.table):
                yield batch
            if progress and path != STANDARD_STREAM:
                progress(f"{count:,} rows", round(1000 * source.share_read), 1000)
        if not count:
            raise InputError("there are no rows below the header", Place(source.file))

    if path is None:
        deque(filled(), maxlen=0)
    else:
        _write(source, filled(), path)


def _write(source: Source, batches: Iterable[Batch], path: StrPath) -> None:
    """Write each batch as it comes, and the file whole or not at all. A new column whose name is taken gets a prime."""
    format, renamed = format_for(path), (Batch(table, _renamed(added, source.names)) for table, added in batches)
    own_delimiter = source.delimiter or ","
    delimiter = {"tsv": "\t", "csv": "," if own_delimiter == "\t" else own_delimiter, "": own_delimiter}.get(format)
    if isinstance(source, DelimitedSource | WorksheetSource) and delimiter == own_delimiter:
        write_whole(
            path, _encoded(_with_cells(source.header, renamed, own_delimiter, source.encoding.newline), source, path)
        )
    elif isinstance(source, WorksheetSource) and format == "xlsx":
        (batch,) = renamed
        write_whole(path, edited_workbook(source.data, source.title, dict(_new_cells(source, batch))))
    else:
        from indicant.tables.conversion import write_converted
        from indicant.tables.typed_files import JsonLinesSource

        if format == "jsonl" and isinstance(source, JsonLinesSource):
            write_whole(path, chain.from_iterable(map(_with_members, renamed)))
        else:
            write_converted(source, renamed, path, format, delimiter)


def _renamed(added: Mapping[str, NewColumn], names: Sequence[str]) -> dict[str, NewColumn]:
    taken, renamed = set(names), {}
    for name, column in added.items():
        header = name
        while header in taken or (header != name and header in added):
            header += "'"
        taken.add(header)
        renamed[header] = column
    return renamed


def cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else as_text(str(value))


def _with_cells(header: bytes, batches: Iterable[Batch], delimiter: str, newline: str) -> Iterator[bytes]:
    def spelled(name: str, value: Any) -> bytes:
        return joined_row(["", cell_text(value)], delimiter).encode()

    for number, (table, added) in enumerate(batches):
        if number == 0:
            yield b"".join([header, *(spelled("", name) for name in added), newline.encode()])
        assert table.records is not None
        yield from _appended(table.records(), added, spelled, newline.encode())


def _with_members(batch: Batch) -> Iterator[bytes]:
    def spelled(name: str, value: Any) -> bytes:
        return ("," + json.dumps({name: value}, ensure_ascii=False, separators=(",", ":"))[1:-1]).encode()

    assert batch.table.records is not None
    opened = [record[:-1].rstrip() for record in batch.table.records()]
    for lines in _appended(opened, batch.added, spelled, b"}\n"):
        yield (b"\n" + lines).replace(b"\n{,", b"\n{")[1:]  # an empty object takes no comma


def _appended(
    records: list[bytes], added: Mapping[str, NewColumn], spelled: Callable[[str, Any], bytes], ending: bytes
) -> Iterator[bytes]:
    """Neighbouring columns with few values are spelled together, so that a row is joined from few pieces."""
    groups: list[tuple[list[bytes], Indices]] = []
    for name, (values, codes) in added.items():
        lowest, highest = int(codes.min()), int(codes.max())
        texts = [spelled(name, values[code]) for code in range(lowest, highest + 1)]
        codes = codes.astype(np.int32) - lowest
        if groups and len(groups[-1][0]) * len(texts) <= min(_MAX_COMBINATIONS, len(records)):
            before, earlier_codes = groups.pop()
            texts, codes = [left + right for left in before for right in texts], earlier_codes * len(texts) + codes
        groups.append((texts, codes))
    last, last_codes = groups.pop()
    groups.append(([text + ending for text in last], last_codes))
    tables, width = [(np.array(texts, object), codes) for texts, codes in groups], 1 + len(groups)
    for start in range(0, len(records), _ROWS_JOINED):  # few enough to stay in the processor's cache
        rows = slice(start, start + _ROWS_JOINED)
        pieces = [b""] * (width * len(records[rows]))
        pieces[::width] = records[rows]
        for position, (table, codes) in enumerate(tables, 1):
            pieces[position::width] = table[codes[rows]].tolist()
        yield b"".join(pieces)


def _encoded(blocks: Iterable[bytes], source: Source, path: StrPath) -> Iterator[bytes]:
    """From UTF-8 to the table's own encoding, which may come to light only at its first letter beyond ASCII."""
    blocks = iter(blocks)
    for block in blocks:
        encoding = Encoding(source.encoding.codec)
        if encoding.codec != "utf-8" and not (path == STANDARD_STREAM and encoding.is_legacy):
            yield from encoding.encode_all(each.decode() for each in chain([block], blocks))
            return
        yield block


def _new_cells(source: WorksheetSource, batch: Batch) -> Iterator[tuple[tuple[int, int], Any]]:
    rows = (batch.table.rows - 1).tolist()
    for column, (name, (values, codes)) in enumerate(batch.added.items(), len(source.names)):
        yield (source.header_row, column), name
        cells = zip(rows, map(values.__getitem__, codes.tolist()), strict=True)
        yield from (((row, column), value) for row, value in cells if value is not None)
