"""From one example to the laws with variables that it may be an instance of.

A candidate opens some crosses, which become its pattern. All other items are parts of its variables: those that stand
in just the same spaces, on both sides, make one variable.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from indicant.forms.form import Form, atom, call, cross, substitute
from indicant.learners.chemistry.pairs import Pair

MAX_CROSSES, MAX_VARIABLES = 5, 4
_MAX_OPENINGS = 120
_VARIABLES = tuple(map(atom, "abcd"))


def _spaces(form: Form, opened: frozenset[Form]) -> list[Form]:
    """The outermost space first."""
    spaces = [form]
    for space in spaces:
        spaces += [item.content for item in space.items if item in opened and item.content is not None]
    return spaces


def _abstracted(pair: Pair, opened: frozenset[Form]) -> Pair | None:
    left = _spaces(pair.before, opened)
    known = {item for space in left for item in space.items if item not in opened}
    right = [pair.after]
    for space in right:  # on the right, all is pattern that the left does not give
        for item in space.items:
            if item not in known:
                if item.content is None or len(right) > 2 * MAX_CROSSES:
                    return None
                right.append(item.content)
    places: dict[Form, list[int]] = defaultdict(list)
    for number, space in enumerate(left + right):
        for item in space.items:
            if item in known:
                places[item].append(number)
    # What stands once on each side, outermost, is only the setting in which the law was applied.
    groups = {tuple(numbers): item for item, numbers in places.items() if numbers != [0, len(left)]}
    if len(groups) > MAX_VARIABLES:
        return None
    variables = dict(zip(groups.values(), _VARIABLES, strict=False))

    def pattern(space: Form) -> Form:
        crosses = (
            cross(pattern(item.content)) for item in space.items if item not in known and item.content is not None
        )
        return call([*crosses, *(variables[item] for item in space.items if item in variables)])

    return Pair(pattern(pair.before), pattern(pair.after))


def canonical(law: Pair) -> Pair:
    """One spelling for laws that differ only in their variables' names."""
    leaves = law.before.leaves
    renamings = (dict(zip(leaves, names, strict=True)) for names in permutations(_VARIABLES[: len(leaves)]))
    spellings = (Pair(*(substitute(side, dict(renaming)) for side in law)) for renaming in renamings)
    return min(
        spellings, key=lambda pair: tuple(str(side).replace("(", "").replace(")", "") + str(side) for side in pair)
    )


def candidates(pair: Pair) -> Iterator[Pair]:
    """The most general first."""
    for site in pair.sites():
        openings: list[frozenset[Form]] = [frozenset()]
        seen = set(openings)
        for opened in openings:
            if (law := _abstracted(site, opened)) and law.before is not law.after and law.before.items:
                yield law
            for space in _spaces(site.before, opened):
                for item in space.items:
                    wider = opened | {item}
                    is_allowed = len(openings) < _MAX_OPENINGS and item.content is not None and wider not in seen
                    if is_allowed and len(_spaces(site.before, wider)) <= MAX_CROSSES + 1:
                        seen.add(wider)
                        openings.append(wider)
