"""Columns that polars holds: those of large text files, of Parquet and JSON Lines, and of polars and Arrow tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from indicant.tables.columns import (
    MAX_EXACT_INTEGER,
    MAX_MATCHES,
    Column,
    Floats,
    Heading,
    Indices,
    NumberColumn,
    TextColumn,
)
from indicant.tables.spellings import EPOCH

_SAMPLE_ROWS = 2000


def column_of(heading: Heading, series: pl.Series) -> Column:
    """Numbers stay numbers where a float holds them exactly. Any other type is read through its text."""
    kind = series.dtype
    if kind == pl.Duration:
        series, kind = series.dt.total_seconds(fractional=True), pl.Float64()
    if kind == pl.Boolean:
        return NumberColumn(heading._replace(declared="truth"), series.cast(pl.Float32).to_numpy())
    is_small = (
        kind.is_integer() and not series.is_between(-MAX_EXACT_INTEGER, MAX_EXACT_INTEGER).not_().any()
        if kind in (pl.Int64, pl.UInt64, pl.Int128)
        else kind.is_integer()
    )
    if kind.is_float() or is_small:
        return NumberColumn(heading, (series if kind == pl.Float32 else series.cast(pl.Float64)).to_numpy())
    return SeriesColumn(heading._replace(declared="category") if kind in (pl.Categorical, pl.Enum) else heading, series)


@dataclass(frozen=True)
class SeriesColumn(Column):
    """Plain cells are converted by polars. The few others go through the same readers as any column's."""

    series: pl.Series = field(repr=False)

    def __len__(self) -> int:
        return len(self.series)

    @cached_property
    def _strings(self) -> pl.Series:
        if self.series.dtype.is_nested() or self.series.dtype in (pl.Object, pl.Binary):
            raise self.fault(0, f"this column holds {self.series.dtype}, and not single values")
        return self.series.cast(pl.String)

    @cached_property
    def coded(self) -> tuple[Sequence[str], Indices]:
        strings = self._strings.fill_null("")
        for rows in (strings.head(_SAMPLE_ROWS), strings):  # the first rows often have every category
            texts = rows.unique(maintain_order=True)
            codes = strings.cast(pl.Enum(texts), strict=False)
            if not codes.null_count():
                break
        return texts.to_list(), codes.to_physical().to_numpy()

    @property
    def _longest(self) -> int:
        longest = self._strings.str.len_bytes().max()
        return longest if isinstance(longest, int) else 0

    def compact(self) -> Column:
        """Polars takes 16 bytes for each text, which pays only where few of them repeat."""
        if self.series.dtype == pl.String and len(self.texts) < len(self) // 4:
            return TextColumn(self.heading, *self.coded)
        return self

    def taking(self, positions: Indices) -> Column:
        return replace(self, heading=self._heading_of(positions), series=self.series.gather(positions))

    def matching(self, pattern: str, unless: str) -> list[str]:
        for strings in (self._strings.head(_SAMPLE_ROWS), self._strings):
            found = strings.filter(strings.str.contains(pattern))
            found = found.filter(~found.str.contains(unless)).unique(maintain_order=True)
            if len(found):
                break
        return found.head(MAX_MATCHES).to_list()

    def _with_the_rest(self, plain: pl.Series, reading: str) -> Floats:
        """The values that polars found, and those of the other cells by a method of `Column`."""
        values: Floats = plain.cast(pl.Float64).to_numpy()
        is_odd = ~np.isfinite(values)
        if self.series.null_count():
            is_odd &= self.series.is_not_null().to_numpy()
        if is_odd.any():
            rows, values = np.flatnonzero(is_odd), values.copy()
            part = self.taking(rows)
            values[rows] = getattr(TextColumn(part.heading, *part.coded), reading)()
        return values

    @cached_property
    def _numbers(self) -> Floats:
        strings = self._strings
        sample = "".join(strings.head(_SAMPLE_ROWS).drop_nulls().to_list())
        if " " in sample:
            strings = strings.str.strip_chars()
        if "." in sample or "," in sample or strings.str.contains(".", literal=True).any():
            mark = self._conventions.decimal_mark(self).mark
            if mark != ".":  # a point may then part thousands, which the general reader finds out
                strings = strings.set(strings.str.contains(".", literal=True).fill_null(False), None)
            if mark == ",":
                strings = strings.str.replace(",", ".", literal=True)
        return self._with_the_rest(strings.cast(pl.Float64, strict=False), "numbers")

    def days(self) -> Floats:
        if self.series.dtype in (pl.Date, pl.Datetime):
            dates = self.series.dt.date()
        else:
            is_iso = self._strings.str.contains(r"^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d|$)").fill_null(False)
            dates = self._strings.set(~is_iso, None).str.slice(0, 10).str.to_date("%Y-%m-%d", strict=False)
        return self._with_the_rest(dates.cast(pl.Int32) + EPOCH, "days")
