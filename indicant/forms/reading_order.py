"""An order in which to show the items of a call, which has none of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain, islice

from indicant.forms.conditions import Comparison
from indicant.forms.form import CALL, CROSS, Form, walk
from indicant.forms.names import natural_order
from indicant.forms.variables import subject

Arrangement = Callable[[Form], list[Form]]


def arrangement(form: Form, order: Iterable[Form] = ()) -> Arrangement:
    """A reading order for the items of each space: that of the leaves in `order`, or else of their names."""
    nodes = walk(form)
    by_name = sorted((node for node in nodes if node.name), key=lambda leaf: natural_order(leaf.name))
    rank: dict[str, int] = {}
    for leaf in chain(order, by_name):
        rank.setdefault(subject(leaf), len(rank))
    opening: dict[Form, tuple[int, ...]] = {}  # the ranks of a form's first few leaves
    arranged: dict[Form, list[Form]] = {}
    for node in nodes:
        if node.kind is CALL:
            arranged[node] = sorted(node.parts, key=lambda item: (opening[item], item.complexity, _bound(item)))
            opening[node] = tuple(islice(chain.from_iterable(map(opening.__getitem__, arranged[node])), 6))
        else:
            opening[node] = opening[node.parts[0]] if node.parts else (rank[subject(node)],) if node.name else ()
    return lambda space: arranged.get(space) or list(space.items)


def _bound(item: Form) -> tuple[bool, tuple[str, str]]:
    """Orders the comparisons of one variable so that a range reads from low to high."""
    leaf = item.parts[0] if item.kind is CROSS else item
    if not isinstance(leaf.condition, Comparison):
        return False, ("", "")
    return leaf.condition.relation.startswith("<") == (leaf is not item), natural_order(leaf.name)
