"""Tables whose cells have types: Parquet, JSON Lines, and polars and Arrow tables."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from indicant.errors import InputError, Place
from indicant.storage.streams import TextStream
from indicant.tables.columns import Indices
from indicant.tables.engine import column_of
from indicant.tables.sources import Choice, Source, every_column
from indicant.tables.table import Table

_BATCH_CELLS = 1_500_000
_BLOCK_BYTES = 16 << 20
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]|\\.)*+")|NaN')


@contextmanager
def _clearly(file: str, format: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"this is not a readable {format} file ({cause})", Place(file)) from None


def _only_nan(constant: str) -> None:
    if constant != "NaN":
        raise json.JSONDecodeError(f"{constant} is not a number", "", 0)


class FrameSource(Source):
    has_types = True

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame, self.names = frame, frame.columns

    def batches(self, chosen: Choice = every_column, is_whole: bool = False) -> Iterator[Table]:
        yield self._table(self.frame, np.arange(len(self.frame)), chosen)

    def _table(self, frame: pl.DataFrame, rows: Indices, chosen: Choice, records: Any = None) -> Table:
        columns = [column_of(heading, frame.to_series(heading.number)) for heading in self.headings(rows, chosen)]
        return Table(columns, rows, self.file, self.names, (), records, lambda: frame)

    def _fault(self, rows: Indices, column: int, row: int, cause: str) -> InputError:
        return InputError(f"column '{self.names[column]}', row {rows[row]}: {cause}", Place(self.file))


class ParquetSource(FrameSource):
    """Its rows are numbered from 1."""

    def __init__(self, content: str | bytes, file: str, decimal: str | None) -> None:
        self.file, self.decimal = file, decimal
        with _clearly(file, "Parquet"):
            self.scan = pl.scan_parquet(content, glob=False, hive_partitioning=False)
            self.names = self.scan.collect_schema().names()
            self.length: int = self.scan.select(pl.len()).collect().item()

    def batches(self, chosen: Choice = every_column, is_whole: bool = False) -> Iterator[Table]:
        done = 0
        with _clearly(self.file, "Parquet"):
            step = max(1, _BATCH_CELLS // max(1, len(self.names)))
            is_one = is_whole or self.length <= step
            for frame in [self.scan.collect()] if is_one else self.scan.collect_batches(chunk_size=step):
                rows, done = np.arange(done + 1, done + 1 + len(frame)), done + len(frame)
                self.share_read = done / max(1, self.length)
                yield self._table(frame, rows, chosen)


class JsonLinesSource(FrameSource):
    """An object on each line. A key may first appear on the last one, so the file is read twice."""

    def __init__(self, stream: TextStream, decimal: str | None) -> None:
        self.stream, self.file, self.decimal = stream, stream.file, decimal
        empty = [self._parsed(lines, numbers, None).clear() for lines, numbers in self._blocks(_BLOCK_BYTES) if lines]
        if not empty:
            raise InputError("there are no rows here", Place(self.file))
        with _clearly(self.file, "JSON Lines"):
            self.schema = pl.concat(empty, how="diagonal_relaxed").schema
        self.names = self.schema.names()

    def _blocks(self, size: int | None) -> Iterator[tuple[list[bytes], Indices]]:
        """The lines that hold anything, and their numbers."""
        first = 1
        for block, _, share_read in self.stream.blocks(0, size):
            self.share_read = share_read
            lines = list(map(bytes.strip, block.removesuffix(b"\n").split(b"\n")))
            numbers = first + np.flatnonzero(np.fromiter(map(len, lines), np.int64, len(lines)))
            first += len(lines)
            yield list(filter(None, lines)), numbers

    def _parsed(self, lines: list[bytes], numbers: Indices, schema: pl.Schema | None) -> pl.DataFrame:
        text = b"\n".join(lines)
        if b"NaN" in text:  # as Python writes a missing number
            text = _STRING_OR_NAN.sub(lambda match: match[1] or b"null", text)
        with _clearly(self.file, "JSON Lines"):
            try:
                frame = pl.read_ndjson(text, schema=schema, infer_schema_length=None)
            except pl.exceptions.PolarsError:
                self._refuse_bad_line(lines, numbers)
                raise
        if len(frame) != len(lines):
            self._refuse_bad_line(lines, numbers)
        return frame

    def _refuse_bad_line(self, lines: list[bytes], numbers: Indices) -> None:
        """Polars does not say where a fault is."""
        for line, number in zip(lines, numbers.tolist(), strict=True):
            place = Place(self.file, number, 1, line.decode())
            try:
                is_object = isinstance(json.loads(line, parse_constant=_only_nan), dict)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "it is nested too deep")
                raise InputError(
                    f"this line is not JSON: {cause}", place._replace(column=getattr(error, "colno", 1))
                ) from None
            if not is_object:
                raise InputError("each line must hold one JSON object", place)

    def batches(self, chosen: Choice = every_column, is_whole: bool = False) -> Iterator[Table]:
        for lines, numbers in self._blocks(None if is_whole else _BLOCK_BYTES):
            frame = self._parsed(lines, numbers, self.schema) if lines else self.schema.to_frame()
            yield self._table(frame, numbers, chosen, partial(list, lines))
