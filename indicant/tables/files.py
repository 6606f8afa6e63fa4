"""A table's file, together with how to read it."""

from __future__ import annotations

from dataclasses import dataclass

from indicant.storage.files import EncodedPath


@dataclass(frozen=True)
class TableFile(EncodedPath):
    """Stands wherever the path of a table would, for a file that does not show how it is meant.

    >>> TableFile("prices.csv", encoding="cp1250", decimal=",").decimal
    ','
    """

    decimal: str | None = None
    """The decimal mark, `.` or `,`."""
    sheet: str | None = None
