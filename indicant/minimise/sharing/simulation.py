"""What the nodes of a network compute: on sample inputs for guessing, and in a SAT solver for knowing."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from indicant.forms.evaluation import truth_columns
from indicant.minimise.budget import Budget
from indicant.minimise.clauses import Clauses
from indicant.minimise.sharing.network import Network

MAX_EXHAUSTIVE = 14
_BLOCK = 32
_FIRST_BLOCKS, _MAX_BLOCKS = 32, 256
_MAX_SOLVER_VARIABLES = 1_500


class Window(NamedTuple):
    """A gate and its nearest dependents. A change to the gate is safe if it shows at none of the exits."""

    gate: int
    dependents: list[int]
    """Each before its fanouts."""
    exits: list[int]
    """The nodes of the window that are outputs, or are used outside it."""

    @property
    def nodes(self) -> list[int]:
        return [self.gate, *self.dependents]


class Samples:
    """A value of every input in each of many samples, as bit masks. With few inputs, that is every case."""

    def __init__(self, inputs: int) -> None:
        self.random = random.Random(0)
        self.exhaustive = inputs <= MAX_EXHAUSTIVE
        self.blocks = _FIRST_BLOCKS
        count = 1 << inputs if self.exhaustive else _BLOCK * self.blocks
        self.all = (1 << count) - 1
        columns = truth_columns(inputs) if self.exhaustive else [self._random_column() for _ in range(inputs)]
        self.columns = [self.all, *columns]

    def _random_column(self) -> int:
        """Half fair, a quarter mostly 0 and a quarter mostly 1: long products are rarely true on fair samples."""
        quarter = _BLOCK * _FIRST_BLOCKS // 4
        a, b, c, d = (self.random.getrandbits(quarter) for _ in range(4))
        return self.random.getrandbits(2 * quarter) << 2 * quarter | (a & b) << quarter | c | d

    def learn(self, case: Mapping[int, bool]) -> None:
        """Add a case that told two functions apart, and its neighbours. Once full, the oldest cases make room."""
        slot = self.blocks if self.blocks < _MAX_BLOCKS else self.random.randrange(_FIRST_BLOCKS, _MAX_BLOCKS)
        self.blocks = min(self.blocks + 1, _MAX_BLOCKS)
        self.columns[0] = self.all = (1 << _BLOCK * self.blocks) - 1
        ones = (1 << _BLOCK) - 1
        for variable, value in case.items():
            # Sample 0 of the block is the case itself. Each variable is flipped in at most one of the others.
            flip = (1 << self.random.randrange(1, max(_BLOCK, len(case)))) & ones
            block = (ones if value else 0) ^ flip
            others = self.columns[variable] & ~(ones << _BLOCK * slot)
            self.columns[variable] = others | (block << _BLOCK * slot)


class Simulation:
    """Node values and solver literals are both made when they are asked for, and forgotten when they go stale."""

    def __init__(self, network: Network, samples: Samples, budget: Budget) -> None:
        self.network = network
        self.samples = samples
        self.budget = budget
        self.values: dict[int, int] = {}
        self._clauses: Clauses | None = None
        self._literals: dict[int, int] = {}

    def close(self) -> None:
        if self._clauses:
            self._clauses.close()
        self._clauses, self._literals = None, {}

    def simulate(self, nodes: Iterable[int]) -> None:
        values, network = self.values, self.network
        if missing := [node for node in nodes if node not in values]:
            for node in (stale := network.cone(missing, values)):
                is_input = node <= network.inputs
                values[node] = self.samples.columns[node] if is_input else self.product(network.fanins[node], values)
            self.budget.left -= 2 * len(stale)

    def product(self, fanins: Iterable[int], values: Mapping[int, int]) -> int:
        ones, zeros = self.samples.all, 0
        for literal in fanins:
            if literal & 1:
                zeros |= values[literal >> 1]
            else:
                ones &= values[literal >> 1]
        return ones ^ (ones & zeros)

    def care(self, window: Window) -> int:
        """The samples in which flipping the window's gate shows at its exits."""
        values = self.values
        self.simulate(self._with_fanins(window.nodes))
        kept = {node: values[node] for node in window.nodes}
        values[window.gate] ^= self.samples.all
        for node in window.dependents:
            values[node] = self.product(self.network.fanins[node], values)
        care = 0
        for node in window.exits:
            care |= values[node] ^ kept[node]
        values.update(kept)
        return care

    def _with_fanins(self, nodes: list[int]) -> list[int]:
        return nodes + [literal >> 1 for node in nodes for literal in self.network.fanins[node]]

    def forget(self, nodes: Iterable[int]) -> None:
        for node in nodes:
            self.values.pop(node, None)
            self._literals.pop(node, None)

    def is_safe(self, window: Window, fanins: Sequence[int]) -> bool | None:
        """Whether the exits stay the same if the gate gets these fanins, or None if that is too hard to tell.

        The change must have passed on the samples. If it is not safe after all, they learn the counterexample.
        """
        if self.samples.exhaustive:
            return True
        if self._clauses and self._clauses.variable_count > _MAX_SOLVER_VARIABLES + len(self._literals):
            self.close()  # it is mostly stale gates by now, which slow every question down
        clauses = self._clauses = self._clauses or Clauses(self.budget)
        differs = clauses.possible([self._miter(window, fanins, clauses)])
        if differs:
            model = clauses.solver.get_model()
            self.samples.learn({node: model[x - 1] > 0 for node, x in clauses.inputs.items() if x <= len(model)})
            self.values.clear()
        return None if differs is None else not differs

    def _miter(self, window: Window, fanins: Sequence[int], clauses: Clauses) -> int:
        """The solver's literal for: some exit differs between the window as it is and a copy with these fanins."""
        network, old = self.network, self._literals

        def encode(operands: Iterable[int], changed: Mapping[int, int]) -> int:
            return clauses.all_of([(changed.get(x >> 1) or old[x >> 1]) * (-1 if x & 1 else 1) for x in operands])

        roots = [*self._with_fanins(window.nodes), *(literal >> 1 for literal in fanins)]
        for node in network.cone(roots, old):
            old[node] = clauses.input(node) if 0 < node <= network.inputs else encode(network.fanins[node], {})
        new = {window.gate: encode(fanins, {})}
        for node in window.dependents:
            new[node] = encode(network.fanins[node], new)
        return clauses.any_of(
            [clauses.all_of([sign * old[node], -sign * new[node]]) for node in window.exits for sign in (1, -1)]
        )
