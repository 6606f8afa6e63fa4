"""Which names act on which rules, and with what sign."""

from __future__ import annotations

from collections.abc import Container, Sequence
from enum import Flag
from typing import NamedTuple

from indicant.errors import InputError
from indicant.forms.conditions import Comparison
from indicant.forms.drawing.lettering import printable
from indicant.forms.drawing.rows import Row
from indicant.forms.form import CROSS, REENTRY, Form, atom, walk
from indicant.forms.names import natural_order
from indicant.forms.variables import leaf_text

MAX_NODES, MAX_EDGES = 1_000, 3_000


class Sign(Flag):
    ACTIVATES = 1
    INHIBITS = 2
    EITHER = 3

    @property
    def opposite(self) -> Sign:
        return self if self is Sign.EITHER else self ^ Sign.EITHER


class Influences(NamedTuple):
    """The nodes are numbered, and the first `drawn` are those whose rules are shown."""

    names: list[str]
    is_input: list[bool]
    drawn: int
    signs: dict[tuple[int, int], Sign]


def influences(rows: Sequence[Row], defined: Container[Form | None]) -> Influences:
    """The signed dependency graph of these rows. An input is a name that is not `defined`."""
    index = {row.head: i for i, row in enumerate(rows)}
    signs: dict[tuple[int, int], Sign] = {}
    for target, row in enumerate(rows):
        for source, sign in sorted(_signs(row.form).items(), key=lambda item: natural_order(item[0].name)):
            signs[index.setdefault(source, len(index)), target] = sign
        if len(index) > MAX_NODES or len(signs) > MAX_EDGES:
            raise InputError(
                f"too large to draw: more than {MAX_NODES:,} nodes or {MAX_EDGES:,} edges; draw fewer rules"
            )
    names = ["form" if n is None else printable(leaf_text(n) if n.kind is REENTRY else n.name) for n in index]
    return Influences(names, [node is not None and node not in defined for node in index], len(rows), signs)


def _signs(form: Form) -> dict[Form, Sign]:
    """A name inhibits from under an odd number of crosses. A compared variable has the sign of raising it."""
    reached = {form: Sign.ACTIVATES}
    signs: dict[Form, Sign] = {}
    for node in reversed(walk(form)):
        sign = reached[node]
        for part in node.parts:
            reached[part] = reached.get(part, Sign(0)) | (sign.opposite if node.kind is CROSS else sign)
        if isinstance(node.condition, Comparison):
            sign = {">": sign, "<": sign.opposite}.get(node.condition.relation[0], Sign.EITHER)
            node = atom(node.condition.variable)
        if node.name:
            signs[node] = signs.get(node, Sign(0)) | sign
    return signs
