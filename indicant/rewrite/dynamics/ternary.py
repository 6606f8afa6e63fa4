"""The three-valued solution, with Varela's third value ½: a cross is 1 - x, and a call the largest of its items."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product

from indicant.forms.evaluation import Kleene, fold
from indicant.forms.form import Form
from indicant.rewrite.dynamics.system import System, label

MAX_ENUMERATED_INPUTS = 4


def three_valued(system: System) -> list[dict[str, float]]:
    """The solution with as many halves as possible: a node is 0 or 1 only where the inputs force that from any start.

    There is one for each value of the free inputs; or, if those are many, one in which they are all ½.
    """
    free = [leaf for leaf in system.inputs if leaf not in system.clamped]
    cases: list[Mapping[Form, int]] = [system.clamped]
    if len(free) <= MAX_ENUMERATED_INPUTS:
        cases = [system.clamped | dict(zip(free, row, strict=True)) for row in product((0, 1), repeat=len(free))]
        cases = [case for case in cases if fold([system.allowed], case.__getitem__, 1)[0]]
    true = Kleene((1 << len(cases)) - 1, 0)
    values = {
        leaf: Kleene(*(sum((case.get(leaf) == value) << i for i, case in enumerate(cases)) for value in (1, 0)))
        for leaf in system.variables
    }
    users: dict[Form, list[Form]] = {}
    pending = dict.fromkeys(system.next)
    while pending:
        node = pending.popitem()[0]
        (value,) = fold([system.next[node]], values.__getitem__, true)
        if value != values[node]:
            values[node] = value
            for user, form in () if users else system.next.items():
                for leaf in form.leaves:
                    users.setdefault(leaf, []).append(user)
            pending.update(dict.fromkeys(users.get(node, ())))
    values |= zip(system.outputs, fold(list(system.outputs.values()), values.__getitem__, true), strict=True)
    return [
        {
            label(leaf): 1 if value.true >> i & 1 else 0 if value.false >> i & 1 else 0.5
            for leaf, value in values.items()
        }
        for i in range(len(cases))
    ]
