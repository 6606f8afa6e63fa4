"""Some rows of a table, or all of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from indicant.errors import InputError, Place
from indicant.names import resembling
from indicant.tables.cells import fold_name
from indicant.tables.columns import Column, Indices

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    """Those that were asked for."""
    rows: Indices
    """The number that each row has in its file, as a spreadsheet shows it; in a data frame, its position."""
    file: str = ""
    names: Sequence[str] = ()
    """Of all its columns."""
    empty_rows: Sequence[int] = ()
    """The numbers of the file's rows whose cells are all empty. They are not among `rows`."""
    records: Callable[[], list[bytes]] | None = field(default=None, repr=False)
    """Each row as it stands in a text file, in UTF-8 and without its line end, for passing it through."""
    frame: Callable[[], pl.DataFrame] | None = field(default=None, repr=False)
    """All its cells, for passing them through into another format."""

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
        columns = [column.taking(positions) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[positions], records=None, frame=None)

    def absent(self, name: str) -> InputError:
        names = list(filter(None, self.names)) or [column.name for column in self.columns]
        close = resembling(name, names)
        hint = f"did you mean '{close[0]}'?" if close else f"the columns are {', '.join(names[:20]) or 'none'}"
        return InputError(f"there is no column '{name}'; {hint}", Place(self.file))
