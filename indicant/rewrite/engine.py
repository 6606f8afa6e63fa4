"""The rewriting engine: it applies laws until none applies, and says why it stopped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from indicant.forms.form import CALL, CROSS, VOID, Form, call, cross, substitute, walk
from indicant.minimise import Budget
from indicant.rewrite.laws import Law, built_in_laws
from indicant.rewrite.matching import Binding, Pattern, matches

_WIDE = 8
_STEPS_PER_PART = 600
_BASE_STEPS = 50_000


class Direction(NamedTuple):
    """A law, read one way."""

    law: Law
    source: Form
    target: Form
    pattern: Pattern
    nonvoid: frozenset[Form]
    """Variables without which there is nothing to gain."""
    meetings: list[list[int]]
    """For each of those, the depths at which one and the same item must occur."""


class Rewrite(NamedTuple):
    """One law applied in one space."""

    direction: Direction
    binding: Binding
    result: Form


class Outcome(NamedTuple):
    form: Form
    stop: Literal["normal form", "loop", "budget"]
    reason: str = ""
    """For any stop but a normal form, what happened."""
    laws: tuple[str, ...] = ()
    """The names of those that were applied."""


@lru_cache(maxsize=16)
def directions(laws: tuple[Law, ...]) -> list[Direction]:
    found = []
    for law in laws:
        for source, target in [(law.left, law.right)] + [(law.right, law.left)] * (not law.directed):
            pattern, other = Pattern.of(source), Pattern.of(target)
            depths = {variable: pattern.depths(variable) for variable in source.leaves}
            repeated = [variable for variable in depths if len(depths[variable]) > 1]
            if law.directed:
                repeated = [v for v in repeated if substitute(source, {v: VOID}) is substitute(target, {v: VOID})]
            else:
                drops = any(len(other.depths(variable)) < len(depths[variable]) for variable in depths)
                if not set(target.leaves) <= set(depths) or not (drops or weight(target) < weight(source)):
                    continue
            found.append(Direction(law, source, target, pattern, frozenset(repeated), [depths[v] for v in repeated]))
    return found


def weight(form: Form) -> tuple[int, float, int]:
    """What an undirected law must lower. The mark has no complexity, so the count of items settles `()() = ()`."""
    return form.literals, form.complexity, len(form.items)


def rewrites(space: Form, among: Sequence[Direction], budget: Budget) -> Iterator[Rewrite]:
    """The rewrites of a form's outermost space, in the order of the laws."""
    items = space.items
    levels: list[Sequence[Form]] = [items]
    sets: dict[int, set[Form]] = {}

    def meet(depths: list[int]) -> bool:
        while len(levels) <= max(depths):
            levels.append([inner for item in levels[-1] if item.parts for inner in item.parts[0].items])
            budget.left -= len(levels[-1]) // 8
        first, second = depths[:2]
        if first not in sets:
            sets[first] = set(levels[first])
        return len(sets[first]) < len(levels[first]) if first == second else not sets[first].isdisjoint(levels[second])

    for direction in among:
        if len(direction.pattern.crosses) <= len(items) and all(map(meet, direction.meetings)):
            for binding, rest in matches(direction.pattern, items, budget, direction.nonvoid):
                result = call([substitute(direction.target, dict(binding)), *rest])
                if result is not space if direction.law.directed else weight(result) < weight(space):
                    yield Rewrite(direction, binding, result)


def budget_for(form: Form) -> Budget:
    return Budget(_BASE_STEPS + _STEPS_PER_PART * sum(len(node.parts) for node in walk(form)))


def normalise(form: Form, laws: Sequence[Law] | None = None) -> Outcome:
    """Rewrite from the inside out, by the built-in laws or by `laws`.

    >>> from indicant import parse
    >>> normalise(parse("(a b) b ((c))")).form
    parse('(a) b c')
    """
    among = directions(built_in_laws() if laws is None else tuple(laws))
    budget = budget_for(form)
    normal: dict[Form, Form] = {}
    under_way: set[Form] = set()
    recent: list[str] = []
    applied: dict[str, None] = {}
    looped = False

    def work_on(current: Form) -> Generator[Form, Form, Form]:
        """Yields each subform whose normal form it needs. That keeps the nesting off Python's stack."""
        nonlocal looped
        visited: list[Form] = []
        while current not in normal:
            if current in under_way:
                looped = True
                break
            visited.append(current)
            under_way.add(current)
            if current.kind is CROSS:
                current = cross((yield current.parts[0]))
            elif current.kind is CALL:
                budget.left -= len(current.parts) // 4
                pieces = []
                for piece in _pieces(current):
                    pieces.append((yield piece))
                current = call(pieces)
            step = None if looped or budget.spent else next(rewrites(current, among, budget), None)
            if step is None:
                visited.append(current)
                break
            recent[:] = [*recent[-7:], step.direction.law.name]
            applied[step.direction.law.name] = None
            current = step.result
        else:
            current = normal[current]
        under_way.difference_update(visited)
        normal.update(dict.fromkeys(visited, current))
        return current

    stack = [work_on(form)]
    answer: Form | None = None
    while stack:
        try:
            wanted = next(stack[-1]) if answer is None else stack[-1].send(answer)
        except StopIteration as finished:
            stack.pop()
            answer = finished.value
        else:
            answer = normal.get(wanted)
            if answer is None:
                stack.append(work_on(wanted))
    assert answer is not None
    names = ", ".join(dict.fromkeys(recent))
    if looped:
        return Outcome(
            answer, "loop", f"the laws loop: {names} led back to a form that was being rewritten", tuple(applied)
        )
    if budget.spent:
        return Outcome(
            answer, "budget", "the budget ran out" + (f" while applying {names}" if names else ""), tuple(applied)
        )
    return Outcome(answer, "normal form", laws=tuple(applied))


def _pieces(space: Form) -> Sequence[Form]:
    """A space's items; or two halves of a wide one, since trying every pair of items would take quadratic time.

    Crosses with a common item go together, which is where laws such as J2 have most to gain.
    """
    items = space.parts
    if len(items) <= _WIDE:
        return items
    inside = [item.parts[0].items if item.parts else () for item in items]
    counts = Counter(inner for content in inside for inner in dict.fromkeys(content))
    common = next((inner for inner, count in counts.most_common() if len(items) // 8 < count < len(items)), None)
    sides = [i < len(items) // 2 if common is None else common in content for i, content in enumerate(inside)]
    return [call(item for item, side in zip(items, sides, strict=True) if side is wanted) for wanted in (True, False)]
