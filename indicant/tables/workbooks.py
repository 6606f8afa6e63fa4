"""The worksheet that holds a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from indicant.errors import InputError, Place
from indicant.tables.columns import Column, Indices
from indicant.tables.delimited import joined_row, safe_row
from indicant.tables.headers import SEARCHED_ROWS, Score, find_header
from indicant.tables.sources import Body, Choice, Source, every_column
from indicant.tables.table import Table
from indicant.tables.workbook import UNCALCULATED, read_worksheets


@dataclass(frozen=True)
class _UncalculatedColumn(Column):
    """A column with a formula that has no value. That is an error only once its cells are asked for."""

    length: int
    error: InputError

    @property
    def coded(self) -> tuple[Sequence[str], Indices]:
        raise self.error

    def __len__(self) -> int:
        return self.length

    def taking(self, positions: Indices) -> Column:
        return replace(self, length=len(positions))


class WorksheetSource(Source):
    """A worksheet has at most a million rows, and so is always one batch."""

    def __init__(self, data: bytes, file: str, sheet: str | None, score: Score, decimal: str | None) -> None:
        self.data, self.file, self.decimal = data, file, decimal
        sheets = {each.title: each for each in read_worksheets(data, file, sheet) if any(map(any, each.rows))}
        scores = {title: max(map(score, each.rows[:SEARCHED_ROWS])) for title, each in sheets.items()}
        best = [title for title, found in scores.items() if found == max(scores.values())]
        if len(best) > 1:
            raise InputError(f"say which worksheet holds the table: {', '.join(best)}", Place(file))
        header = find_header(sheets[best[0]].rows, score) if best else None
        if header is None:
            raise InputError("there is no header row", Place(file))
        self.title, self.header_row, self._rows = best[0], header, sheets[best[0]].rows
        last_first = sorted(sheets[best[0]].uncalculated, reverse=True)
        self._first_uncalculated = {column: row for row, column in last_first if row >= header}
        names = [name.strip() for name in self._rows[header]]
        # A worksheet's rows end at their last filled cell.
        self.names = names + [""] * (max(map(len, self._rows[header:])) - len(names))
        self.header = joined_row(safe_row(self.names), ",").encode()

    def batches(self, chosen: Choice = every_column, is_whole: bool = False) -> Iterator[Table]:
        body = Body(self, self.header_row + 2)
        for row in self._rows[self.header_row + 1 :]:
            body.add(row)
        rows = body.rows
        table = body.batch(chosen, lambda: [joined_row(safe_row(row), ",").encode() for row in rows])
        # A worksheet does not tell an empty row from none, so only the gaps between rows count.
        gaps = np.setdiff1d(np.arange(self.header_row + 2, table.rows.max(initial=0)), table.rows)
        self.share_read = 1.0
        yield replace(table, columns=list(map(self._checked, table.columns)), empty_rows=gaps.tolist())

    def _checked(self, column: Column) -> Column:
        if (row := self._first_uncalculated.get(column.index)) is None:
            return column
        error = self._fault(np.array([row + 1]), column.index, 0, UNCALCULATED)
        return _UncalculatedColumn(column.heading, len(column), error)
