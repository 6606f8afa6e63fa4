"""What BLIF and ISCAS files have in common: ports, and gates that drive named wires."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from indicant.errors import InputError, Place, raise_all
from indicant.forms.form import Form, atom, reentry
from indicant.forms.registry import cycles
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Comment, Rule, Statement


class Gate(NamedTuple):
    output: str
    inputs: Sequence[str]
    function: Callable[[list[Form]], Form]
    place: Place


class Netlist:
    """Collects a circuit. Its outputs become rules and its inner wires registry entries, so nothing is flattened."""

    def __init__(self) -> None:
        self.ports: dict[str, dict[str, Place]] = {"input": {}, "output": {}}
        self.items: list[Gate | Comment] = []

    def declare(self, kind: str, name: str, place: Place) -> None:
        if name in self.ports[kind]:
            raise InputError(f"duplicate name: {name} is already an {kind}", _at(place, name))
        self.ports[kind][name] = place

    def rule_set(self, origin: Origin) -> RuleSet:
        inputs, outputs = self.ports["input"], self.ports["output"]
        if not outputs:
            raise InputError("the circuit has no outputs", Place(origin.file))
        signals = {name: atom(name) for name in inputs}
        for gate in self.items:
            if isinstance(gate, Gate):
                if gate.output in signals:
                    cause = f"duplicate name: {gate.output} is already an input or the output of a gate"
                    raise InputError(cause, _at(gate.place, gate.output))
                signals[gate.output] = atom(gate.output) if gate.output in outputs else reentry(gate.output)
        used = [(name, gate.place) for gate in self.items if isinstance(gate, Gate) for name in gate.inputs]
        undriven = [(name, place) for name, place in [*outputs.items(), *used] if name not in signals]
        raise_all(
            [InputError(f"{name} is neither an input nor driven by a gate", _at(p, name)) for name, p in undriven]
        )
        statements: list[Statement] = [
            Rule(head=signals[item.output], form=item.function([signals[i] for i in item.inputs]), place=item.place)
            if isinstance(item, Gate)
            else item
            for item in self.items
        ]
        gates = {rule.head: rule for rule in statements if isinstance(rule, Rule)}
        for head, *_ in cycles({head: rule.form for head, rule in gates.items()}):
            raise InputError(f"{head.name} depends on itself, but the circuit must be combinational", gates[head].place)
        statements += [Rule(head=atom(n), form=atom(n), place=place) for n, place in outputs.items() if n in inputs]
        return RuleSet.of(statements, origin._replace(inputs=tuple(inputs), outputs=tuple(outputs)))


def _at(place: Place, name: str) -> Place:
    return place._replace(column=place.text.rfind(name) + 1 or 1)
