"""Matching patterns against a space, regardless of the order of its items.

A variable stands for any number of items side by side. Matching first pairs the pattern's crosses with the form's.
That leaves one equation for each space, such as `a b = {x, y, z}`, and the variables then share those items out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from typing import NamedTuple

from indicant.forms.form import Form, call
from indicant.minimise import Budget

Binding = dict[Form, Form]
_Equation = tuple[tuple[Form, ...], Sequence[Form], tuple[int, ...], bool]
"""Variables; the items of a space; the positions taken by crosses; and whether the variables must take all the rest."""


class Pattern(NamedTuple):
    crosses: tuple[Pattern, ...]
    variables: tuple[Form, ...]

    @classmethod
    def of(cls, form: Form) -> Pattern:
        """Recurses, but only as deep as a law may be."""
        contents = sorted((c for item in form.items if (c := item.content) is not None), key=lambda c: -c.complexity)
        return cls(tuple(map(cls.of, contents)), tuple(item for item in form.items if item.name))

    def depths(self, variable: Form) -> list[int]:
        """Under how many crosses each occurrence of the variable lies."""
        return [0] * self.variables.count(variable) + [d + 1 for inner in self.crosses for d in inner.depths(variable)]


def matches(
    pattern: Pattern, items: Sequence[Form], budget: Budget, nonvoid: frozenset[Form] = frozenset()
) -> Iterator[tuple[Binding, list[Form]]]:
    """Each way to match some of `items`, with the items left over. Variables take as much as they can first."""
    for equations in _pairings(pattern, 0, items, (), False, budget):
        budget.left -= 4 + len(items) // 8
        rests = [
            [x for i, x in enumerate(space) if i not in taken] if taken else list(space)
            for _, space, taken, _ in equations
        ]
        for binding, left_over in _shares(equations, rests, {}, nonvoid, budget):
            yield binding, left_over[-1]


def _pairings(
    pattern: Pattern, done: int, items: Sequence[Form], taken: tuple[int, ...], whole: bool, budget: Budget
) -> Iterator[list[_Equation]]:
    """Pair the pattern's crosses from `done` on with items. The outermost space's equation comes last."""
    if done == len(pattern.crosses):
        yield [(pattern.variables, items, taken, whole)]
        return
    inner = pattern.crosses[done]
    least, is_rigid = len(inner.crosses), not inner.variables
    previous = None
    budget.left -= 1 + len(items) // 4
    for index, item in enumerate(items):
        if item.name or item is previous or index in taken:
            continue
        if budget.left < 0:
            return
        previous = item
        content = item.parts[0].items if item.parts else ()
        if len(content) == least if is_rigid else len(content) >= least:
            for within in _pairings(inner, 0, content, (), True, budget):
                for beside in _pairings(pattern, done + 1, items, (*taken, index), whole, budget):
                    yield within + beside


def _shares(
    equations: list[_Equation], rests: list[list[Form]], binding: Binding, nonvoid: frozenset[Form], budget: Budget
) -> Iterator[tuple[Binding, list[list[Form]]]]:
    forced: tuple[Form, list[Form]] | None = None
    uses: dict[Form, int] = {}
    for (variables, _, _, whole), rest in zip(equations, rests, strict=True):
        free = [variable for variable in variables if variable not in binding]
        if whole and rest and not free:
            return
        if whole and len(free) == 1:
            forced = free[0], rest
        for variable in free:
            uses[variable] = uses.get(variable, 0) + 1
    if not uses:
        yield binding, rests
        return
    variable = forced[0] if forced else max(uses, key=uses.__getitem__)
    holders = [(i, count) for i, equation in enumerate(equations) if (count := equation[0].count(variable))]
    choices: Iterator[Sequence[Form]]
    if forced:
        choices = iter([forced[1]])
    else:
        room = [(Counter(rests[i]), count) for i, count in holders]
        most = [x for x in room[0][0] for _ in range(min(counts[x] // count for counts, count in room))]
        choices = chain.from_iterable(combinations(most, n) for n in range(len(most), -1, -1))
    for choice in choices:
        budget.left -= 2 + len(choice) // 4
        if budget.left < 0:
            return
        if choice or variable not in nonvoid:
            reduced = list(rests)
            for i, count in holders:
                if (remaining := _without(rests[i], [*choice] * count)) is None:
                    break
                reduced[i] = remaining
            else:
                yield from _shares(equations, reduced, {**binding, variable: call(choice)}, nonvoid, budget)


def _without(items: list[Form], taken: list[Form]) -> list[Form] | None:
    if len(taken) > 8:
        counts = Counter(items)
        counts.subtract(taken)
        return list(counts.elements()) if min(counts.values()) >= 0 else None
    remaining = list(items)
    for item in taken:
        if item not in remaining:
            return None
        remaining.remove(item)
    return remaining
