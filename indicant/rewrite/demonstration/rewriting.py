"""The engine's rewrites, recorded as steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from indicant.forms.form import Form
from indicant.minimise import Budget
from indicant.rewrite.demonstration.steps import Demonstration, Path, Step, make_step, spaces, with_space
from indicant.rewrite.engine import Rewrite, directions, rewrites, weight
from indicant.rewrite.laws import Law

MAX_DIRECTED_STEPS = 100
_SHOWN_OF_ENDLESS = 4
_MAX_GROWTH = 8
_STEPS_A_SPACE = 20_000


class Simplifier:
    """Applies laws one at a time. It remembers each space's first rewrite, since most spaces outlive a step."""

    def __init__(self, laws: Sequence[Law]) -> None:
        self.directions = directions(tuple(laws))
        self._first: dict[Form, Rewrite | None] = {}

    def _options(self, form: Form) -> Iterator[tuple[tuple[object, ...], Path, Rewrite]]:
        for path, space in spaces(form):
            if space not in self._first:
                self._first[space] = next(rewrites(space, self.directions, Budget(_STEPS_A_SPACE)), None)
            if rewrite := self._first[space]:
                change = tuple(new - old for new, old in zip(weight(rewrite.result), weight(space), strict=True))
                yield (not rewrite.direction.law.directed, change), path, rewrite

    def run(self, form: Form) -> Demonstration:
        """Take directed laws first, and otherwise the step that gains most."""
        steps: list[Step] = []
        reached = {form: 0}
        directed = 0
        start, note = form, ""
        while not note and (best := min(self._options(form), key=lambda option: option[0], default=None)):
            _, path, (direction, binding, _) = best
            steps.append(make_step(form, direction.law, binding, direction.source is direction.law.left, path))
            form = steps[-1].after
            directed += direction.law.directed and weight(form) >= weight(steps[-1].before)
            if reached.setdefault(form, len(steps)) < len(steps):
                note = f"the laws loop: {_names(steps[reached[form] :])} led back to an earlier form"
            elif directed >= MAX_DIRECTED_STEPS or form.complexity > 20 * start.complexity + 200:
                note = f"and so on: {_names(steps[-8:])} had not come to an end after {len(steps)} steps"
                del steps[_SHOWN_OF_ENDLESS:]
        return Demonstration(start, tuple(steps), note)


def single_steps(form: Form, laws: tuple[Law, ...]) -> dict[Form, Law]:
    """Every form that one law gives in one space, and that law."""
    return {
        with_space(form, path, rewrite.result): rewrite.direction.law
        for path, space in spaces(form)
        for rewrite in rewrites(space, directions(laws), Budget(_STEPS_A_SPACE))
    }


def _names(steps: Sequence[Step]) -> str:
    return ", ".join(dict.fromkeys(step.law.name for step in steps))


@lru_cache(maxsize=16)
def _both_ways(laws: tuple[Law, ...]) -> dict[Law, Law]:
    return {
        Law(law.name, source, target, directed=True): law
        for law in laws
        for source, target in ((law.left, law.right), (law.right, law.left))
        if set(target.leaves) <= set(source.leaves) and (source is law.left or any(not x.name for x in source.items))
    }


def neighbours(form: Form, laws: tuple[Law, ...], budget: Budget) -> Iterator[Step]:
    """The steps from a form, by laws in either direction, except those that would add a form out of nothing."""
    ways = _both_ways(laws)
    among = directions(tuple(ways))
    for path, space in spaces(form):
        for direction, binding, _ in rewrites(space, among, budget):
            law = ways[direction.law]
            budget.left -= 20 + 4 * len(path)
            yield make_step(form, law, binding, direction.source is law.left, path)


def shortest(left: Form, right: Form, laws: tuple[Law, ...], budget: Budget, below: int) -> Demonstration | None:
    """Search breadth first from both ends, for a demonstration of fewer than `below` steps."""
    trails = [{left: Demonstration(left)}, {right: Demonstration(right)}]
    fronts = [[left], [right]]
    most = max(left.complexity, right.complexity) + _MAX_GROWTH
    # A step that adds a form is only seen from its far end, so the search goes one level further than it seems to need.
    for depth in range(below):
        side = depth % 2
        reached = []
        for form in fronts[side]:
            for step in neighbours(form, laws, budget):
                if step.after not in trails[side] and step.after.complexity <= most:
                    trails[side][step.after] = trails[side][form].then(Demonstration(form, (step,)))
                    reached.append(step.after)
        meetings = [trails[0][form].then(trails[1][form].reversed()) for form in reached if form in trails[1 - side]]
        if best := min(meetings, key=lambda found: len(found.steps), default=None):
            return best if len(best.steps) < below else None
        if budget.spent:
            break
        fronts[side] = sorted(reached, key=weight)
    return None
