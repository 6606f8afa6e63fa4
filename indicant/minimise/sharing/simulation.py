"""What the nodes of a network compute: on sample inputs for guessing, and in a SAT solver for knowing."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping, Sequence

from indicant.forms.evaluation import truth_columns
from indicant.minimise.budget import Budget
from indicant.minimise.pruning import Clauses
from indicant.minimise.sharing.network import Network

MAX_EXHAUSTIVE = 14
_BLOCK = 32
_FIRST_BLOCKS, _MAX_BLOCKS = 32, 256
_MAX_SOLVER_VARIABLES = 1_500


class Samples:
    """A value of every input in each of many samples, as bit masks. With few inputs, that is every case."""

    def __init__(self, inputs: int) -> None:
        self.random = random.Random(0)
        self.exhaustive = inputs <= MAX_EXHAUSTIVE
        self.blocks = _FIRST_BLOCKS
        self.all = (1 << (1 << inputs if self.exhaustive else _BLOCK * self.blocks)) - 1
        self.columns = [self.all, *(truth_columns(inputs) if self.exhaustive else map(self._column, range(inputs)))]

    def _column(self, _: int) -> int:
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
            block = ones * value ^ 1 << self.random.randrange(1, max(_BLOCK, len(case))) & ones
            self.columns[variable] = self.columns[variable] & ~(ones << _BLOCK * slot) | block << _BLOCK * slot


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

    def care(self, gate: int, window: Sequence[int], exits: Sequence[int]) -> int:
        """The samples in which flipping the gate shows at the exits of a window of its dependents."""
        values = self.values
        self.simulate(self._around([gate, *window]))
        kept = {node: values[node] for node in (gate, *window)}
        values[gate] ^= self.samples.all
        for node in window:
            values[node] = self.product(self.network.fanins[node], values)
        care = 0
        for node in exits:
            care |= values[node] ^ kept[node]
        values.update(kept)
        return care

    def _around(self, nodes: list[int]) -> list[int]:
        return nodes + [literal >> 1 for node in nodes for literal in self.network.fanins[node]]

    def forget(self, nodes: Iterable[int]) -> None:
        for node in nodes:
            self.values.pop(node, None)
            self._literals.pop(node, None)

    def is_safe(self, gate: int, fanins: Sequence[int], window: Sequence[int], exits: Sequence[int]) -> bool | None:
        """Whether the exits stay the same with these fanins. If not, the samples learn why. None if it is too hard."""
        if self.samples.exhaustive:
            return True
        network = self.network
        roots = [*self._around([gate, *window]), *(literal >> 1 for literal in fanins)]
        if self._clauses and self._clauses.count > _MAX_SOLVER_VARIABLES + len(self._literals):
            self.close()
        clauses = self._clauses = self._clauses or Clauses(self.budget)

        def encode(operands: Iterable[int], changed: Mapping[int, int]) -> int:
            return clauses.all_of([(changed.get(x >> 1) or old[x >> 1]) * (-1 if x & 1 else 1) for x in operands])

        old = self._literals
        for node in network.cone(roots, old):
            old[node] = clauses.input(node) if 0 < node <= network.inputs else encode(network.fanins[node], {})
        new = {gate: encode(fanins, {})}
        for node in window:
            new[node] = encode(network.fanins[node], new)
        differences = [clauses.all_of([sign * old[node], -sign * new[node]]) for node in exits for sign in (1, -1)]
        differs = clauses.possible([-clauses.all_of([-difference for difference in differences])])
        if differs:
            model = clauses.solver.get_model()
            self.samples.learn({node: model[x - 1] > 0 for node, x in clauses.inputs.items() if x <= len(model)})
            self.values.clear()
        return None if differs is None else not differs
