"""A rule set as one graph of and-gates with negated edges, and what it would cost to write down.

A literal is `2 * node + negated`. Node 0 is true. A gate that is used twice or more is written as an entry.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from indicant.minimise.expr import AND, OR, TRUE, Expr, join, negate, size

ONE, ZERO = 0, 1
_MAX_HEIGHT = 40


class Equations(NamedTuple):
    """Variables 1 to `inputs` are free. Each entry defines a further variable, after those that it mentions."""

    inputs: int
    entries: dict[int, Expr]
    outputs: list[Expr]

    @property
    def literals(self) -> int:
        return sum(map(size, self.entries.values())) + sum(map(size, self.outputs))

    @property
    def next_variable(self) -> int:
        return max(self.entries, default=self.inputs) + 1


class Network:
    """Nodes are numbered in this order: true, the inputs, the gates, the outputs. Equal gates start as one node."""

    def __init__(self, equations: Equations) -> None:
        self.inputs = equations.inputs
        self.fanins: list[list[int]] = [[] for _ in range(self.inputs + 1)]
        self._gates: dict[tuple[int, ...], int] = {}
        self.literal_of = {variable: 2 * variable for variable in range(self.inputs + 1)}
        for variable, expr in equations.entries.items():
            self.literal_of[variable] = self._build(expr)
        roots = [self._build(expr) for expr in equations.outputs]
        # An output is a node of its own, with one fanin, so that replacing a gate needs no special case.
        self.outputs = range(len(self.fanins), len(self.fanins) + len(roots))
        self.fanins += [[root] for root in roots]
        self.fanouts: list[dict[int, None]] = [{} for _ in self.fanins]
        for node in self.cone(self.outputs):
            for literal in self.fanins[node]:
                self.fanouts[literal >> 1][node] = None

    def _build(self, expr: Expr) -> int:
        if isinstance(expr, int):
            return self.literal_of[expr >> 1] ^ (expr & 1)
        operator, _, operands = expr
        negated = operator == OR  # by De Morgan, an and-gate with every edge negated
        fanins = _simplified(self._build(operand) ^ negated for operand in operands)
        if len(fanins) == 1:
            return fanins[0] ^ negated
        key = tuple(sorted(fanins))
        if key not in self._gates:
            self._gates[key] = len(self.fanins)
            self.fanins.append(fanins)
        return 2 * self._gates[key] + negated

    def is_gate(self, node: int) -> bool:
        return self.inputs < node < self.outputs.start

    def cone(self, roots: Iterable[int], known: Container[int] = ()) -> list[int]:
        """The roots and all that they depend on, each after its fanins, leaving out what lies behind `known`."""
        order: list[int] = []
        seen: set[int] = set()
        stack: list[tuple[int, Iterator[int]]] = [(-1, (2 * root for root in roots))]
        while stack:
            _, unvisited = stack[-1]
            for literal in unvisited:
                node = literal >> 1
                if node not in seen and node not in known:
                    seen.add(node)
                    stack.append((node, iter(self.fanins[node])))
                    break
            else:
                finished, _ = stack.pop()
                order.append(finished)
        return order[:-1]  # without the node -1, which only held the roots

    def dependents(self, root: int) -> list[int]:
        """All that depends on a node, each before its fanouts."""
        order: list[int] = []
        seen: set[int] = set()
        stack = [(root, iter(self.fanouts[root]))]
        while stack:
            _, unvisited = stack[-1]
            for node in unvisited:
                if node not in seen:
                    seen.add(node)
                    stack.append((node, iter(self.fanouts[node])))
                    break
            else:
                finished, _ = stack.pop()
                order.append(finished)
        order.pop()  # the root itself
        return order[::-1]

    def saving(self, gate: int, dropped: Sequence[int], added: Sequence[int], entry_cost: float) -> float:
        """How many literals a change of a gate's fanins would save. An entry costs one more than a gate used once.

        A gate that loses its last use is saved whole, and so on down: its maximum fanout-free cone.
        """
        fanins, fanouts, inputs = self.fanins, self.fanouts, self.inputs
        uses: dict[int, int] = {}
        saved: float = len(dropped) - len(added)
        for literal in added:
            if (node := literal >> 1) > inputs:
                uses[node] = len(fanouts[node]) + 1
                if uses[node] == 2:
                    saved -= entry_cost
        stack = list(dropped)
        while stack:
            if (node := stack.pop() >> 1) > inputs:
                left = uses[node] = uses.get(node, len(fanouts[node])) - 1
                if left == 0:
                    saved += len(fanins[node]) - 1
                    stack += fanins[node]
                elif left == 1:
                    saved += entry_cost
        # An entry that is left with one fanin gives way to it, which saves an entry unless the fanin must become one.
        gives_way = len(added) == 1 and len(dropped) == len(fanins[gate])
        if gives_way and len(fanouts[gate]) > 1 and uses.get(added[0] >> 1) != 1:
            saved += entry_cost
        return saved

    def rewire(self, gate: int, fanins: Iterable[int]) -> None:
        """Give a gate new fanins. Gates left with one fanin give way to it, and unused ones go."""
        pending = {gate: list(fanins)}
        released: list[int] = []
        while pending:
            node, wanted = pending.popitem()
            for literal in self.fanins[node]:
                del self.fanouts[literal >> 1][node]
                released.append(literal >> 1)
            self.fanins[node] = operands = _simplified(wanted)
            for literal in operands:
                self.fanouts[literal >> 1][node] = None
            if len(operands) == 1 and self.is_gate(node):
                for user in self.fanouts[node]:
                    pending[user] = self.fanins[user]
            for user, literals in pending.items():
                pending[user] = [self._through(literal) for literal in literals]
        self._remove_unused(released)

    def _remove_unused(self, released: list[int]) -> None:
        while released:
            node = released.pop()
            if self.is_gate(node) and not self.fanouts[node]:
                for literal in self.fanins[node]:
                    del self.fanouts[literal >> 1][node]
                    released.append(literal >> 1)
                self.fanins[node] = []

    def _through(self, literal: int) -> int:
        """The same signal, from behind any gates that have one fanin."""
        while self.is_gate(literal >> 1) and len(self.fanins[literal >> 1]) == 1:
            literal = self.fanins[literal >> 1][0] ^ (literal & 1)
        return literal

    def equations(self, keep_even: bool = True) -> Equations:
        """Gates that are used once go into their user's expression.

        So do entries that save nothing (two literals, used twice), unless `keep_even`.
        """
        entries: dict[int, Expr] = {}
        written: dict[int, Expr] = {0: TRUE}
        heights = [0] * len(self.fanins)
        for node in self.cone(self.outputs):
            if node <= self.inputs:
                written.setdefault(node, 2 * node)
                continue
            fanins, uses = self.fanins[node], len(self.fanouts[node])
            expr = join(AND, [negate(written[x >> 1]) if x & 1 else written[x >> 1] for x in fanins])
            heights[node] = 1 + max(heights[x >> 1] for x in fanins)
            is_even = uses == 2 and size(expr) == 2
            is_shared = uses > 1 and (keep_even or not is_even)
            is_too_deep = uses > 0 and heights[node] > _MAX_HEIGHT  # what works on expressions recurses
            if is_shared or is_too_deep:
                entries[node], written[node], heights[node] = expr, 2 * node, 0
            else:
                written[node] = expr
        return Equations(self.inputs, entries, [written[node] for node in self.outputs])


def _simplified(operands: Iterable[int]) -> list[int]:
    """The fanins of an and-gate without repeats and constants. A constant gate has that constant as its one fanin."""
    distinct = dict.fromkeys(operands)
    distinct.pop(ONE, None)
    if ZERO in distinct or any(literal ^ 1 in distinct for literal in distinct):
        return [ZERO]
    return list(distinct) or [ONE]
