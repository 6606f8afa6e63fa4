"""What a picture shows: rows of forms, each written out as a tree in reading order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from indicant.errors import InputError
from indicant.forms.drawing.lettering import cells, printable
from indicant.forms.form import CALL, REENTRY, VOID, Form, reentry, walk
from indicant.forms.reading_order import arrangement
from indicant.forms.ruleset import RuleSet
from indicant.forms.variables import leaf_text

MAX_PARTS, MAX_DEPTH = 5_000, 100
_LINE = 96  # terminal columns, after which a row continues below
ADVICE = "simplify it first, or draw fewer rules"


class Row(NamedTuple):
    head: Form | None
    form: Form
    order: Sequence[Form] = ()
    """The leaves in the order in which they were written."""


def rows_of(subject: Form | RuleSet, registry: Mapping[str, Form], only: Sequence[str]) -> list[Row]:
    """The form or the chosen rules, and then the entries that they refer to."""
    known: dict[Form | None, Row] = {reentry(key): Row(reentry(key), form) for key, form in registry.items()}
    if isinstance(subject, Form):
        rows = [known.get(subject) or Row(None, subject)]
    else:
        if not subject.rules:
            raise InputError("there are no rules to draw")
        own = {r.label: Row(r.head, r.form, r.source.written.leaves if r.source else ()) for r in subject.rules}
        known |= {row.head: row for row in own.values()}
        for name in only:
            if name not in own:
                hint = f"; did you mean @{name}?" if f"@{name}" in own else ""
                raise InputError(f"there is no rule named {name!r}{hint}")
        rows = [own[name] for name in dict.fromkeys(only)] if only else [known[rule.head] for rule in subject.rules]
    shown = {row.head for row in rows}
    visited: set[Form] = set()
    for row in rows:  # grows as entries are found
        for node in walk(row.form, known=visited):
            visited.add(node)
            if node.kind is REENTRY and node in known and node not in shown:
                shown.add(node)
                rows.append(known[node])
    return rows


def refuse_large(rows: Sequence[Row]) -> None:
    """Counted on shared subforms, since a small form can be vast when it is written out."""
    measures: dict[Form, tuple[int, int]] = {}
    total = 0
    for row in rows:
        for node in walk(row.form, known=measures):
            own = node.kind is not CALL
            size = own + sum(measures[part][0] for part in node.parts)
            depth = (node.content is not None) + max((measures[part][1] for part in node.parts), default=0)
            measures[node] = min(size, MAX_PARTS + 1), depth
        total += measures[row.form][0]
        if measures[row.form][1] > MAX_DEPTH:
            raise InputError(f"too deep to draw: more than {MAX_DEPTH} crosses inside one another; simplify it first")
        if total > MAX_PARTS:
            raise InputError(f"too large to draw: more than {MAX_PARTS:,} crosses and names; {ADVICE}")


def caption(leaf: Form) -> str:
    """As in the `lof` notation, where braces keep a condition's words together."""
    return printable(f"{{{leaf.name}}}" if leaf.condition else leaf_text(leaf))


@dataclass(eq=False, slots=True)
class Part:
    """One occurrence of a cross, or of a name."""

    text: str = ""
    inside: list[Part] = field(default_factory=list)
    reenters: bool = False
    """Whether this is a place where the row's outermost cross re-enters its own space."""

    @property
    def is_cross(self) -> bool:
        return not self.text

    @property
    def is_void(self) -> bool:
        return self.text == "∅"


class Line(NamedTuple):
    title: str
    items: list[Part]


def outside_in(items: Iterable[Part]) -> list[Part]:
    """Every part, each before those inside it."""
    parts = list(items)
    for part in parts:
        parts += part.inside
    return parts


def written_out(row: Row) -> Line:
    arrange = arrangement(row.form, row.order)
    # Only a cross has a stroke to extend, so a form of several items shows its own name instead.
    own = row.head if row.form.content is not None else None
    items = [Part("∅")] if row.form is VOID else []
    spaces = [(row.form, items)]
    for space, parts in spaces:
        for item in arrange(space):
            parts.append(Part(caption(item) if item.name else "", reenters=item is own))
            if item.content is not None:
                spaces.append((item.content, parts[-1].inside))
    return Line("" if row.head is None else f"{caption(row.head)} =", items)


def wrapped(line: Line, cross_width: int) -> list[Line]:
    """A long line, broken between the items of its outermost space."""
    lines, used = [Line(line.title, [])], 0
    for item in line.items:
        width = sum(cross_width if part.is_cross else cells(part.text) + 1 for part in outside_in([item]))
        if used and used + width > _LINE - min(cells(line.title), _LINE // 2):
            lines.append(Line("", []))
            used = 0
        lines[-1].items.append(item)
        used += width
    return lines


class Span(NamedTuple):
    """Where a part lies along its line, and the number of crosses from it down to its innermost part."""

    part: Part
    left: float
    right: float
    level: int


def spans(items: list[Part], width: Callable[[Part], float], gap: float, inset: float = 0) -> list[Span]:
    """Set parts in a line from 0, outside in. `width` is a name's, or what a cross adds, `inset` of it on the left."""
    parts = outside_in(items)
    widths: dict[Part, float] = {}
    levels: dict[Part, int] = {}
    for part in reversed(parts):
        widths[part] = width(part) + sum(widths[inner] + gap for inner in part.inside)
        levels[part] = part.is_cross + max((levels[inner] for inner in part.inside), default=0)
    lefts: dict[Part, float] = {}
    for space in (Part(inside=items), *parts):
        left = lefts[space] + inset if space in lefts else 0.0
        for part in space.inside:
            lefts[part] = left
            left += widths[part] + gap
    return [Span(part, lefts[part], lefts[part] + widths[part], levels[part]) for part in parts]
