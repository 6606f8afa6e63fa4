"""How to read a rule file."""

from __future__ import annotations

from typing import NamedTuple

from indicant.storage.inputs import StrPath


class Options(NamedTuple):
    """Each format ignores the options that are not its own."""

    ignore_dont_cares: bool = False
    """Read a PLA's don't-cares as 0."""
    sheet: str | None = None
    name_column: str | None = None
    rule_column: str | None = None
    assume: StrPath | None = None
    """A file of further assumptions and declarations. `simplify` writes out those that it used."""
    encoding: str | None = None
