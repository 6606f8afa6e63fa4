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


def extent(form: Form, opaque: Container[Form] = ()) -> tuple[int, int]:
    """How deep a form's calls nest, and how many leaves it has as a tree."""
    sizes: dict[Form, tuple[int, int]] = {}
    for node in walk(form, known=opaque):
        sizes[node] = _extent(node, sizes)
    return sizes.get(form, (0, 1))


def _extent(node: Form, sizes: dict[Form, tuple[int, int]]) -> tuple[int, int]:
    if node.kind is CALL:
        heights, leaves = zip(*[sizes.get(part, (0, 1)) for part in node.parts], strict=True)
        return max(heights) + 1, sum(leaves)
    return sizes.get(node.parts[0], (0, 1)) if node.parts else (0, 1)


def is_shallow(form: Form) -> bool:
    """Whether the form can be unfolded into one expression."""
    if form.complexity <= MAX_HEIGHT:
        return True
    height, leaves = extent(form)
    return height <= MAX_HEIGHT and leaves <= _max_leaves(walk(form))


def _max_leaves(nodes: list[Form]) -> int:
    """Shared parts, as in nested xor, can make a tree exponentially larger than its form."""
    return 4 * sum(len(node.parts) for node in nodes) + 2_000


def minimise(form: Form, facts: Sequence[Form], integers: Container[str], effort: str) -> tuple[Form, bool]:
    """One pass: a form that equals `form` wherever the facts hold, and whether the budget cut the search short."""
    # Long lists are merged at once. Short ones wait, since merging would hide what the paths of a tree share.
    if form.literals >= _LONG_LIST:
        form = merge_comparisons(form, integers, _LONG_LIST)
    opaque: set[Form] = set()
    limited = False
    if not is_shallow(form):
        nodes = walk(form)
        max_leaves = _max_leaves(nodes)
        rebuilt: dict[Form, Form] = {}
        sizes: dict[Form, tuple[int, int]] = {}
        for node in nodes:
            parts = [rebuilt[part] for part in node.parts]
            result = cross(parts[0]) if node.kind is CROSS else call(parts) if parts else node
            height, leaves = sizes[node] = _extent(node, sizes)
            if node.kind is CALL and (height >= MAX_HEIGHT or leaves > max_leaves):
                result, cut_short = _minimise_window(result, opaque, (), integers, effort)
                height, leaves = sizes[node] = extent(result, opaque)
                if height > MAX_HEIGHT // 2 or leaves > max_leaves // 2:
                    # Held by its items, since a call melts into any call that it is put in.
                    inner = result.parts[0] if result.kind is CROSS else result
                    opaque.update(item.parts[0] for item in inner.items if item.parts and item.parts[0].kind is CALL)
                    sizes[node] = 1, len(inner.items)
                limited |= cut_short
            rebuilt[node] = result
        form = rebuilt[form]
    form, cut_short = _minimise_window(form, opaque, facts, integers, effort)
    form = merge_comparisons(form, integers)
    return form, limited or cut_short or any(not leaf.name for leaf in leaves_within(form, opaque) if opaque)


def _minimise_window(
    form: Form, opaque: set[Form], facts: Sequence[Form], integers: Container[str], effort: str
) -> tuple[Form, bool]:
    care = conjunction([fact for fact in facts if is_shallow(fact)])
    theory = Theory(leaves_within(form, opaque), care.leaves, integers)
    expr, cared = (to_expr(part, theory.literal_of, theory.negation_of) for part in (form, care))
    solution = solve(Problem(expr, join(AND, [cared, theory.facts()]), theory.usable, theory.families()), effort)
    return to_form(solution.expr, theory.leaves), solution.limited
