"""The two ways in which a request can fail: bad input, or a question too hard for its budget."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

_EXCERPT_WIDTH = 100


class Place(NamedTuple):
    """Where something stands in a file. Lines and columns count from 1; 0 means unknown."""

    file: str = ""
    line: int = 0
    column: int = 0
    text: str = ""

    def at(self, text: str, offset: int) -> Place:
        """The place of `text[offset]`, where `text` starts at this place."""
        start = text.rfind("\n", 0, offset) + 1
        if start == 0 and self.text:
            return self._replace(column=max(self.column, 1) + offset)
        line = max(self.line, 1) + text.count("\n", 0, offset)
        return Place(self.file, line, offset - start + 1, text[start:].partition("\n")[0])

    def __str__(self) -> str:
        if self.file:
            return ":".join(str(part) for part in self[:3] if part)
        return ", ".join(f"{word} {n}" for word, n in (("line", self.line), ("column", self.column)) if n)

    def excerpt(self) -> str:
        """The line, cut to fit a terminal, with a caret under the column."""
        start = max(0, self.column - _EXCERPT_WIDTH // 2) if len(self.text) > _EXCERPT_WIDTH else 0
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : start + _EXCERPT_WIDTH])
        caret = f"\n    {' ' * (self.column - 1 - start)}^" if self.column else ""
        return f"    {shown.rstrip()}{caret}"


NOWHERE = Place()


class InputError(ValueError):
    """Input that cannot be used, with its place and cause. `others` holds further faults found in the same run."""

    def __init__(self, cause: str, place: Place = NOWHERE, others: Sequence[InputError] = ()) -> None:
        super().__init__(cause, place, others)
        self.cause = cause
        self.place = place
        self.others = tuple(others)

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.cause}" if str(self.place) else self.cause]
        if self.place.text:
            lines.append(self.place.excerpt())
        return "\n".join([*lines, *map(str, self.others)])


def raise_all(errors: Sequence[InputError]) -> None:
    """Report every fault of a file in one error, if there is any."""
    if errors:
        first, *rest = sorted(errors, key=lambda error: error.place.line)
        raise InputError(first.cause, first.place, [*first.others, *rest])


class Undecided(RuntimeError):
    """The work budget ran out before the answer was known."""
