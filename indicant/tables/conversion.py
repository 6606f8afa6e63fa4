"""Writing a table in another format than its own, through polars."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from indicant.errors import InputError, Place
from indicant.storage.files import StrPath, replacing, write_whole
from indicant.tables.cells import FORMULA_START, SIGNED_NUMBER, as_text
from indicant.tables.columns import Indices
from indicant.tables.delimited import joined_row
from indicant.tables.sources import Source
from indicant.tables.table import Table
from indicant.tables.workbook_writing import new_workbook

_Batches = Iterable[tuple[Table, Mapping[str, Any]]]
_ROW_GROUP = 1 << 17
_MAX_WORKBOOK_INTEGER = 10**15


def write_converted(source: Source, batches: _Batches, path: StrPath, format: str, delimiter: str | None) -> None:
    """Text becomes a number, a truth value or a date where a whole column is spelled as that type would be."""
    is_text = delimiter is not None
    types = {} if source.has_types or is_text else _types_that_lose_nothing(source)
    frames = (_frame(source, table, added, types) for table, added in batches)
    if delimiter is not None:
        write_whole(path, _delimited(frames, delimiter))
    elif format == "xlsx":
        write_whole(path, new_workbook(_rows(frames)))
    elif format == "jsonl":
        write_whole(path, (frame.write_ndjson().encode() for frame in frames))
    else:
        _write_parquet(frames, path)


def _frame(source: Source, table: Table, added: Mapping[str, Any], types: Mapping[str, pl.Expr]) -> pl.DataFrame:
    assert table.frame is not None
    frame = table.frame().with_columns(**types)
    if not source.has_types:
        frame.columns = _distinct(source.names, added)
    return frame.hstack([_series(name, values, codes) for name, (values, codes) in added.items()])


def _series(name: str, values: Sequence[Any], codes: Indices) -> pl.Series:
    if tuple(values) == (False, True, None) and codes.min() >= 0:  # the commonest column needs no look-up
        return pl.Series(name, codes == 1)
    return pl.Series(name, values, strict=False).gather(codes)


def _distinct(names: Sequence[str], reserved: Iterable[str]) -> list[str]:
    """A frame needs a name of its own for each column."""
    taken, distinct = set(reserved), []
    for name in names:
        while name in taken:
            name += "'"
        taken.add(name)
        distinct.append(name)
    return distinct


def _readings(name: str) -> list[pl.Expr]:
    cells = pl.col(name)
    return [
        cells.cast(pl.Int64, strict=False),
        cells.cast(pl.Float64, strict=False),
        cells.replace_strict({"true": True, "false": False}, default=None),
        cells.str.to_date("%Y-%m-%d", strict=False),
    ]


def _types_that_lose_nothing(source: Source) -> dict[str, pl.Expr]:
    """So `007` and `1.50` stay text. This takes a pass of its own, since every batch must have the same types."""
    possible: dict[str, list[pl.Expr]] = {}
    for table in source.batches(lambda name: False):
        assert table.frame is not None
        frame = table.frame()
        for name in frame.columns:
            text = pl.col(name)
            is_kept = [
                ((reading.cast(pl.String) == text) | (reading.cast(pl.String) == text + ".0")).fill_null(False)
                & ~text.is_in(["NaN", "inf", "-inf"])
                for reading in possible.setdefault(name, _readings(name))
            ]
            checks = [(kept | text.is_null()).all().alias(str(index)) for index, kept in enumerate(is_kept)]
            if checks:
                possible[name] = [
                    each for each, holds in zip(possible[name], frame.select(checks).row(0), strict=True) if holds
                ]
    return {name: readings[0] for name, readings in possible.items() if readings}


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """With lists and records as JSON, since a cell holds one value."""
    nested = [name for name, kind in frame.schema.items() if kind.is_nested()]
    wrapped = (
        pl.struct(v=pl.col(name)).struct.json_encode().str.slice(5).str.strip_suffix("}").alias(name) for name in nested
    )
    frame = frame.with_columns(
        pl.when(pl.col(name).is_not_null()).then(text).alias(name) for name, text in zip(nested, wrapped, strict=True)
    )
    return frame.with_columns(
        pl.col(pl.Binary).bin.encode("hex"),
        pl.col(pl.Duration).dt.to_string(),
        pl.col(pl.Categorical, pl.Enum).cast(pl.String),
    )


def _delimited(frames: Iterable[pl.DataFrame], delimiter: str) -> Iterator[bytes]:
    """A text that a spreadsheet would run as a formula gets a space before it."""
    for number, frame in enumerate(map(_flat, frames)):
        if number == 0:
            yield (joined_row(map(as_text, frame.columns), delimiter) + "\n").encode()
        for name in [name for name, kind in frame.schema.items() if kind == pl.String]:
            text = pl.col(name) if not name.startswith(("^", "*")) else pl.nth(frame.get_column_index(name))
            is_formula = text.str.contains(FORMULA_START) & ~text.str.contains(f"^(?:{SIGNED_NUMBER})$")
            frame = frame.with_columns(pl.when(is_formula).then(" " + text).otherwise(text).alias(name))
        frame.write_csv(block := io.BytesIO(), include_header=False, separator=delimiter)
        yield block.getvalue()


def _rows(frames: Iterable[pl.DataFrame]) -> Iterator[Sequence[object]]:
    """A worksheet knows no time zones, and only fifteen digits."""
    for number, frame in enumerate(map(_flat, frames)):
        if number == 0:
            yield frame.columns
        frame = frame.with_columns(
            pl.selectors.datetime(time_zone="*").cast(pl.String), pl.selectors.float().fill_nan(None)
        )
        for row in frame.iter_rows():
            yield [str(cell) if isinstance(cell, int) and abs(cell) >= _MAX_WORKBOOK_INTEGER else cell for cell in row]


def _write_parquet(frames: Iterator[pl.DataFrame], path: StrPath) -> None:
    first = next(frames)
    failures: list[BaseException] = []

    def supply(*requests: object) -> Iterator[pl.DataFrame]:
        # Polars runs this in a thread of its own, and would hand a fault back as one of its own.
        try:
            yield from chain([first], frames)
        except BaseException as failure:
            failures.append(failure)

    with replacing(path) as file:
        try:
            register_io_source(supply, schema=first.schema).sink_parquet(
                file, compression="snappy", row_group_size=_ROW_GROUP
            )
        except pl.exceptions.PolarsError as error:
            raise InputError(f"cannot write: {error}", Place(str(path))) from None
        if failures:
            raise failures[0]
