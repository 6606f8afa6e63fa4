"""Where a table's rows come from. Each kind of source gives them in batches, as often as it is asked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from indicant.errors import InputError, Place
from indicant.storage.files import Encoding
from indicant.tables.cells import cell_name
from indicant.tables.columns import Column, Heading, Indices, TextColumn
from indicant.tables.conventions import Conventions
from indicant.tables.table import Table

if TYPE_CHECKING:
    import polars as pl

Choice = Callable[[str], bool]
"""Whether the column of this name is needed."""


def every_column(name: str) -> bool:
    return True


class Source:
    """A table that has been opened, and whose header is known."""

    file = ""
    names: Sequence[str] = ()
    delimiter = ""
    """Of a text file."""
    decimal: str | None = None
    has_types = False
    """Whether its cells have types of their own, where those of a text file have only spellings."""
    share_read = 1.0
    """Of the file, by the latest batch."""
    _whole: Table | None = None

    @property
    def encoding(self) -> Encoding:
        return Encoding()

    def batches(self, chosen: Choice = every_column, is_whole: bool = False) -> Iterator[Table]:
        """At least one table, even if it has no rows. With `is_whole`, exactly one."""
        raise NotImplementedError

    def batches_ahead(self, chosen: Choice = every_column) -> Iterator[Table]:
        """`batches`, of which the next is read while the caller works on this one."""
        batches = self.batches(chosen)
        table = next(batches, None)
        if self.share_read >= 1:  # a small table is not worth a thread
            yield from chain([table] if table is not None else [], batches)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as reader:
            while table is not None:
                following = reader.submit(next, batches, None)
                yield table
                table = following.result()

    @cached_property
    def conventions(self) -> Conventions:
        return Conventions(self._all_columns, self.delimiter, self.decimal)

    def whole(self) -> Table:
        """For reading, and so without what would pass its cells through."""
        if self._whole is None:
            (table,) = self.batches(is_whole=True)
            columns = [column.compact() for column in table.columns]
            self._whole = replace(table, columns=columns, records=None, frame=None)
        return self._whole

    def _all_columns(self) -> Iterator[Column]:
        tables = self.batches() if self._whole is None else [self._whole]
        return (column for table in tables for column in table.columns if column.native is None)

    def headings(self, rows: Indices, chosen: Choice) -> list[Heading]:
        """Those of the chosen columns, for a batch that has these row numbers."""
        return [
            Heading(name, partial(self._fault, rows, index), index, self.conventions)
            for index, name in enumerate(self.names)
            if chosen(name)
        ]

    def _fault(self, rows: Indices, column: int, row: int, cause: str) -> InputError:
        number = int(rows[row])
        return InputError(
            f"cell {cell_name(number - 1, column)} ({self.names[column]}): {cause}", Place(self.file, number)
        )


class Body:
    """Gathers the rows below a header that hold anything, numbered and brought to one width."""

    def __init__(self, source: Source, first_number: int) -> None:
        self.source, self.width, self.next_number = source, len(source.names), first_number
        self._blank: list[int] = []
        self._start_batch()

    def _start_batch(self) -> None:
        self.rows: list[list[str]] = []
        self.numbers: list[int] = []
        self.empty_rows: list[int] = []
        """Those of bare delimiters."""

    def add(self, row: list[str]) -> int:
        """Returns how many rows that has added."""
        number, count = self.next_number, len(self.rows)
        self.next_number += 1
        if not (row and row[0].strip()) and not any(map(str.strip, row)):
            if self.width == 1:
                self._blank.append(number)
            elif len(row) > 1:
                self.empty_rows.append(number)
            return 0
        if self._blank:  # in a table of one column, an empty row before the end is a missing value
            self.rows += [[""]] * len(self._blank)
            self.numbers += self._blank
            self._blank.clear()
        if len(row) != self.width:
            if any(map(str.strip, row[self.width :])):
                cause = f"this row has {len(row)} cells, but the header has {self.width}"
                raise InputError(cause, Place(self.source.file, number))
            row = [*row, *[""] * self.width][: self.width]
        self.rows.append(row)
        self.numbers.append(number)
        return len(self.rows) - count

    def batch(self, chosen: Choice, records: Callable[[], list[bytes]]) -> Table:
        """The rows since the last batch."""
        source, rows, numbers = self.source, self.rows, np.array(self.numbers, np.int64)
        headings = source.headings(numbers, chosen)
        columns: list[Column] = [TextColumn.of(heading, [row[heading.number] for row in rows]) for heading in headings]
        table = Table(
            columns, numbers, source.file, source.names, self.empty_rows, records, partial(_frame, rows, self.width)
        )
        self._start_batch()
        return table


def positional_names(width: int) -> list[str]:
    """For a frame of a file's cells, whose own headers may be empty or the same."""
    return [str(index) for index in range(width)]


def _frame(rows: list[list[str]], width: int) -> pl.DataFrame:
    import polars as pl

    frame = pl.DataFrame(rows, dict.fromkeys(positional_names(width), pl.String), orient="row")
    return frame.select(pl.all().replace("", None))
