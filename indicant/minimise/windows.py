"""Minimising a Form of any depth, by handing the search one shallow window of it at a time."""

from __future__ import annotations

from collections.abc import Container, Sequence

from indicant.forms.form import CALL, CROSS, Form, call, conjunction, cross, walk
from indicant.minimise.expr import AND, join
from indicant.minimise.strategy import Problem, solve
from indicant.minimise.theory import Theory, merge_comparisons
from indicant.minimise.translation import leaves_within, to_expr, to_form

MAX_HEIGHT = 48
_LONG_LIST = 16


_Extent = tuple[int, int]
"""How deep a form's calls nest, and how many leaves it has as a tree."""
_LEAF: _Extent = 0, 1


def _extent(form: Form, opaque: Container[Form] = ()) -> _Extent:
    extents: dict[Form, _Extent] = {}
    for node in walk(form, known=opaque):
        extents[node] = _extent_from_parts(node, extents)
    return extents.get(form, _LEAF)


def _extent_from_parts(node: Form, extents: dict[Form, _Extent]) -> _Extent:
    if node.kind is CALL:
        heights, leaves = zip(*[extents.get(part, _LEAF) for part in node.parts], strict=True)
        return max(heights) + 1, sum(leaves)
    return extents.get(node.parts[0], _LEAF) if node.parts else _LEAF


def is_shallow(form: Form) -> bool:
    """Whether the form can be unfolded into one expression."""
    if form.complexity <= MAX_HEIGHT:
        return True
    height, leaves = _extent(form)
    return height <= MAX_HEIGHT and leaves <= _max_leaves(walk(form))


def _max_leaves(nodes: list[Form]) -> int:
    """Shared parts, as in nested xor, can make a tree exponentially larger than its form."""
    return 4 * sum(len(node.parts) for node in nodes) + 2_000


def minimise(form: Form, facts: Sequence[Form], integers: Container[str], effort: str) -> tuple[Form, bool]:
    """One pass: a form that equals `form` wherever the facts hold, and whether the budget cut the search short.

    >>> from indicant import parse
    >>> smaller, limited = minimise(parse("a & b | a & c", "rules"), [], (), "normal")
    >>> smaller.literals, limited
    (3, False)
    """
    # Long lists are merged at once. Short ones wait, since merging would hide what the paths of a tree share.
    if form.literals >= _LONG_LIST:
        form = merge_comparisons(form, integers, _LONG_LIST)
    opaque: set[Form] = set()
    limited = False
    if not is_shallow(form):
        form, opaque, limited = _minimise_inner_windows(form, integers, effort)
    form, cut_short = _minimise_window(form, opaque, facts, integers, effort)
    form = merge_comparisons(form, integers)
    has_opaque_part = bool(opaque) and any(not leaf.name for leaf in leaves_within(form, opaque))
    return form, limited or cut_short or has_opaque_part


def _minimise_inner_windows(form: Form, integers: Container[str], effort: str) -> tuple[Form, set[Form], bool]:
    """From the leaves up, minimise each subform that fills a window. What stays large is a leaf to the next window.

    Returns:
        The form, the subforms that are to count as leaves, and whether the budget cut a search short.
    """
    nodes = walk(form)
    max_leaves = _max_leaves(nodes)
    opaque: set[Form] = set()
    limited = False
    rebuilt: dict[Form, Form] = {}
    extents: dict[Form, _Extent] = {}
    for node in nodes:
        parts = [rebuilt[part] for part in node.parts]
        if node.kind is CROSS:
            result = cross(parts[0])
        elif parts:
            result = call(parts)
        else:
            result = node
        height, leaves = extents[node] = _extent_from_parts(node, extents)
        if node.kind is CALL and (height >= MAX_HEIGHT or leaves > max_leaves):
            result, cut_short = _minimise_window(result, opaque, (), integers, effort)
            limited |= cut_short
            height, leaves = extents[node] = _extent(result, opaque)
            if height > MAX_HEIGHT // 2 or leaves > max_leaves // 2:
                # Held by its items, since a call melts into any call that it is put in.
                inner = result.parts[0] if result.kind is CROSS else result
                opaque.update(item.parts[0] for item in inner.items if item.parts and item.parts[0].kind is CALL)
                extents[node] = 1, len(inner.items)
        rebuilt[node] = result
    return rebuilt[form], opaque, limited


def _minimise_window(
    form: Form, opaque: set[Form], facts: Sequence[Form], integers: Container[str], effort: str
) -> tuple[Form, bool]:
    care = conjunction([fact for fact in facts if is_shallow(fact)])
    theory = Theory(leaves_within(form, opaque), care.leaves, integers)
    expr, cared = (to_expr(part, theory.literal_of, theory.negation_of) for part in (form, care))
    solution = solve(Problem(expr, join(AND, [cared, theory.facts()]), theory.usable, theory.families()), effort)
    return to_form(solution.expr, theory.leaves), solution.limited
