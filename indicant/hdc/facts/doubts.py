"""Three columns without a known header: are they facts, or some other table?"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from indicant.tables.cells import fold_name

_Row = tuple[str, str, str]

_NUMBER = re.compile(r"[-+$€£]?\d[\d\s.,:/%-]*")
_KEY_HEADING = re.compile(r"(?:.* )?(?:name|id)|title|key|code|item")
_RELATION_LIKE = re.compile(r"(?:is|has) .*|.* (?:of|in|to|by|with|from|for)|isa")
_MANY_ROWS = 10


def doubt_about(rows: Sequence[_Row]) -> str | None:
    """Why these rows may not each be a subject, a relation and an object; None if nothing suggests that."""
    rows = list(dict.fromkeys(rows))
    if len(rows) < 2:
        return None
    if _has_relations_last(rows):
        return "the relations seem to stand last here; if so, add the header subject, object, relation"
    if _starts_with_a_header(rows) or _lists_things(rows):
        return f"this may be a table with a row for each thing; read as facts, it makes '{rows[1][1]}' a relation"
    return None


def _is_a_value(cell: str) -> bool:
    """A number or a proper name. Relations look like `born_in`, `KNOWS` or `P19`."""
    return bool(_NUMBER.fullmatch(cell)) or (cell[0].isupper() and cell[1:2].islower())


def _are_mostly_values(cells: Sequence[str]) -> bool:
    return 2 * sum(map(_is_a_value, cells)) > len(cells)


def _starts_with_a_header(rows: Sequence[_Row]) -> bool:
    """A header stands apart from the rows below it. So may a fact in a small file, and so it takes a second sign."""
    first, *others = rows
    subject, middle, thing = first
    subjects, middles, things = zip(*others, strict=True)
    if middle in middles or not {subject, thing}.isdisjoint([*subjects, *things]):
        return False
    if _numbering(subject) in map(_numbering, subjects) and _numbering(subject) != subject:
        return False
    if _KEY_HEADING.fullmatch(fold_name(subject)) or _are_mostly_values(middles):
        return True
    if len(rows) >= _MANY_ROWS and min(Counter(middles).values()) > 1:  # every other relation recurs
        return True
    is_a_graph = not set(subjects).isdisjoint(things)
    is_in_one_style = all(cell[0].islower() for cell in first) or all(map(str.isupper, first))
    return is_in_one_style and len(others) > 1 and not is_a_graph and not _RELATION_LIKE.fullmatch(fold_name(middle))


def _numbering(name: str) -> str:
    """What `Q42` and `Q7` have in common."""
    return re.sub(r"\d+", "#", name)


def _lists_things(rows: Sequence[_Row]) -> bool:
    """Each row is about another thing, and the middle column holds values that seldom repeat."""
    subjects, middles, _ = zip(*rows, strict=True)
    return len(set(subjects)) == len(rows) and 2 * len(set(middles)) > len(rows) and _are_mostly_values(middles)


def _has_relations_last(rows: Sequence[_Row]) -> bool:
    """The middle column holds the subjects' names, and the last a few words of its own."""
    subjects, middles, lasts = (set(column) for column in zip(*rows, strict=True))
    return len(lasts) < len(middles) and lasts.isdisjoint(subjects) and 2 * len(middles & subjects) >= len(middles)
