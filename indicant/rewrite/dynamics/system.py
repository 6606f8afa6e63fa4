"""A rule set as a dynamical system."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from indicant.errors import InputError
from indicant.forms.conditions import Comparison
from indicant.forms.evaluation import fold
from indicant.forms.form import MARK, VOID, Form, atom, call, conjunction, cross
from indicant.forms.names import natural_order
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Rule
from indicant.names import resembling
from indicant.proof.encoding import Encoding
from indicant.proof.equivalence import Meaning

State = dict[str, int]
"""A value, 0 or 1, for every input, node and output, by name."""


class Found(NamedTuple):
    """Fixed points or attractors. An attractor is the list of its states."""

    attractors: list[list[State]]
    complete: bool
    """False if the search stopped at its limit."""


def label(leaf: Form) -> str:
    return Rule(head=leaf, form=leaf).label


class System:
    """Nodes are fed back, inputs are constants that may have either value, and outputs follow from both.

    `clamped` holds any of them at 0 or 1, by name.
    """

    def __init__(self, rules: RuleSet, clamped: Mapping[str, int] | None = None) -> None:
        declared = map(atom, rules.origin.inputs)
        self.names = {label(leaf): leaf for leaf in (*rules.definitions, *declared, *rules.leaves)}
        self.clamped = {self.find(name): value for name, value in (clamped or {}).items()}
        held = {leaf: MARK if value else VOID for leaf, value in self.clamped.items()}
        statements = (
            s.rewritten(held[s.head]) if isinstance(s, Rule) and s.head in held else s for s in rules.statements
        )
        changed = RuleSet.of(statements, rules.origin) if held else rules
        meaning = Meaning(changed, rules.state)
        meaning.refuse_contradiction()
        self.next: dict[Form, Form] = {}
        self.outputs: dict[Form, Form] = {}
        for rule in changed.rules:
            if rule.head in rules.state or not rule.is_entry:
                (self.next if rule.head in rules.state else self.outputs)[rule.head] = meaning(rule.form)
        free = (leaf for leaf in self.names.values() if leaf not in rules.definitions)
        self.inputs = sorted(free, key=lambda leaf: natural_order(leaf.name))
        # Assumptions about state are for simplifying; they cannot keep a system from going where its rules take it.
        assumed = [form for form in meaning.assumed if not any(leaf in self.next for leaf in form.leaves)]
        pinned = [
            leaf if value else cross(leaf)
            for leaf, value in self.clamped.items()
            if leaf in self.next or leaf in self.inputs
        ]
        self.allowed = conjunction([*assumed, *pinned, *_consistency(self.inputs, rules)])
        """The values that the inputs, and any clamped nodes, can have."""
        self.variables = [*self.inputs, *self.next]

    def find(self, name: str) -> Form:
        """A node, input or output by name. An entry's `@` may be left out."""
        for spelling in (name, name.strip("`"), f"@{name}"):
            if spelling in self.names:
                return self.names[spelling]
        close = resembling(name, self.names)
        raise InputError(f"there is nothing called '{name}'" + (f"; did you mean '{close[0]}'?" if close else ""))

    def states(self, rows: Sequence[Sequence[int]]) -> list[State]:
        """From values of `variables` to named states, outputs included."""
        columns = (
            {leaf: sum(row[i] << n for n, row in enumerate(rows)) for i, leaf in enumerate(self.variables)}
            if self.outputs
            else {}
        )
        derived = fold(list(self.outputs.values()), columns.__getitem__, (1 << len(rows)) - 1)
        names = list(map(label, (*self.variables, *self.outputs)))
        return [
            dict(zip(names, [*row, *(mask >> n & 1 for mask in derived)], strict=True)) for n, row in enumerate(rows)
        ]


def _consistency(inputs: list[Form], rules: RuleSet) -> list[Form]:
    """What keeps inputs that compare one variable, or spell one condition, from contradicting each other."""
    encoding = Encoding(inputs, rules.integers)
    facts = []
    for variable, samples in encoding.samples.items():
        tests = {
            x: x.condition.holds(samples)
            for x in inputs
            if isinstance(x.condition, Comparison) and x.condition.variable == variable
        }
        facts.append(
            call(conjunction(x if holds[i] else cross(x) for x, holds in tests.items()) for i in range(len(samples)))
        )
    twins = ((leaf, encoding(leaf)) for leaf in inputs if leaf.condition and not isinstance(leaf.condition, Comparison))
    return facts + [cross(leaf ^ twin) for leaf, twin in twins if leaf is not twin]
