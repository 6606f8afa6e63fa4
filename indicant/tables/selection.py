"""The columns that a user has named, as with `--ignore`."""

from __future__ import annotations

from collections.abc import Collection

from indicant.tables.columns import Column
from indicant.tables.table import Table

ColumnNames = str | Collection[str]
"""One name or several. Each may be a list with commas."""


def _listed(names: ColumnNames) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


def _parts(name: str) -> list[str]:
    return [part.strip() for part in name.split(",") if part.strip()]


def possible_headers(names: ColumnNames) -> list[str]:
    """What to look for in a header, before it is known which commas belong to a name."""
    return [header for name in _listed(names) for header in (name, *_parts(name))]


def select_columns(table: Table, names: ColumnNames) -> list[Column]:
    """A name with commas is a list, unless a column has that whole name. An unknown name is an error.

    >>> from indicant.tables.reading import read_table
    >>> table = read_table({"a": [1], "b": [2], "size, cm": [3]})
    >>> [column.name for column in select_columns(table, ["a,b", "size, cm"])]
    ['a', 'b', 'size, cm']
    """
    columns: list[Column] = []
    for name in _listed(names):
        whole = table.find(name)
        columns += [whole] if whole is not None else map(table.column, _parts(name))
    return columns
