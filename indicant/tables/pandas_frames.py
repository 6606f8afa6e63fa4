"""A pandas DataFrame, or whatever pandas makes one of."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from indicant.errors import InputError
from indicant.tables.columns import MAX_EXACT_INTEGER, Column, Heading, Indices, NumberColumn, TextColumn
from indicant.tables.sources import Choice, Source, every_column
from indicant.tables.table import Table


class PandasSource(Source):
    def __init__(self, data: Any) -> None:
        try:
            self.frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
        except ValueError as error:
            raise InputError(f"this is not a table: {error}") from None
        self.names = list(map(str, self.frame.columns))

    def batches(self, chosen: Choice = every_column, is_whole: bool = False) -> Iterator[Table]:
        rows = np.arange(len(self.frame))
        columns = [_column_of(heading, self.frame.iloc[:, heading.number]) for heading in self.headings(rows, chosen)]
        yield Table(columns, rows, names=self.names)

    def _fault(self, rows: Indices, column: int, row: int, cause: str) -> InputError:
        return InputError(f"column '{self.names[column]}', row {self.frame.index[row]}: {cause}")


def _column_of(heading: Heading, series: Any) -> Column:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    series = series.dt.total_seconds() if series.dtype.kind == "m" else series
    kind = series.dtype.kind
    if kind in "fb" or (kind in "iu" and not (series.abs() > MAX_EXACT_INTEGER).any()):
        width = np.float32 if kind == "b" or (kind == "f" and series.dtype.itemsize == 4) else float
        return NumberColumn(
            heading._replace(declared="truth" if kind == "b" else ""), series.to_numpy(width, na_value=np.nan)
        )
    try:
        codes, values = series.factorize()
    except (TypeError, NotImplementedError):  # lists and dictionaries have no hash
        codes, values = series.map(str, na_action="ignore").factorize()
    heading = heading._replace(declared="category" if series.dtype.name == "category" else "")
    return TextColumn(heading, [*map(str, values), ""], np.where(codes < 0, len(values), codes))
