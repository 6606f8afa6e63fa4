"""The one way in for tables: CSV, TSV, xlsx, Parquet and JSON Lines; pandas, polars and Arrow; a mapping of columns."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from indicant.storage.streams import Content, TextStream
from indicant.tables.files import TableFile
from indicant.tables.headers import naming
from indicant.tables.sources import Source
from indicant.tables.table import Table
from indicant.tables.text_files import DelimitedSource
from indicant.tables.workbook import is_workbook
from indicant.tables.workbooks import WorksheetSource


def open_table(given: Any, wanted: Collection[str] = (), sheet: str | None = None) -> Source:
    """A table that can be read in batches. A file's format is known by its content.

    Args:
        wanted: column names that help to tell the header from a title, and the table's worksheet from others.
    """
    if isinstance(given, str | os.PathLike):
        return _open_file(given if isinstance(given, TableFile) else TableFile(given), wanted, sheet)
    if type(given).__module__.partition(".")[0] in ("polars", "pyarrow"):
        import polars as pl

        from indicant.tables.typed_files import FrameSource

        return FrameSource(given.collect() if isinstance(given, pl.LazyFrame) else pl.DataFrame(given))
    from indicant.tables.pandas_frames import PandasSource

    return PandasSource(given)


def _open_file(path: TableFile, wanted: Collection[str], sheet: str | None) -> Source:
    content = Content(path)
    if is_workbook(content.start()):
        return WorksheetSource(content.whole(), content.file, sheet or path.sheet, naming(wanted), path.decimal)
    if typed := open_typed(content, path.encoding, path.decimal):
        return typed
    return DelimitedSource(TextStream(content, path.encoding), naming(wanted), path.decimal)


def open_typed(content: Content, encoding: str | None, decimal: str | None = None) -> Source | None:
    """A Parquet or JSON Lines file, whose columns need no search for a header. None for any other."""
    start, name = content.start(), content.file.lower().removesuffix(".gz")
    if start.startswith(b"PAR1") and (b"\0" in start or name.endswith(".parquet")):
        from indicant.tables.typed_files import ParquetSource

        return ParquetSource(content.plain_path() or content.whole(), content.file, decimal)
    if name.endswith((".jsonl", ".ndjson")) or re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"', start):
        from indicant.tables.typed_files import JsonLinesSource

        return JsonLinesSource(TextStream(content, encoding), decimal)
    return None


def read_table(given: Any, wanted: Collection[str] = (), sheet: str | None = None) -> Table:
    """A whole table in memory, without the columns that have neither a header nor a cell.

    >>> read_table({"price": ["1,5", "2"]}).column("Price").numbers().tolist()
    [1.5, 2.0]
    """
    if isinstance(given, Table):
        return given
    table = open_table(given, wanted, sheet).whole()
    return replace(table, columns=[column for column in table.columns if column.name or any(column.texts)])
