"""Resubstitution: each gate is rebuilt from signals that exist anyway, under its don't-cares.

Simulation proposes a change, SAT checks it, and a counterexample becomes a new sample. See Lee, Riener, Mishchenko,
Brayton and De Micheli, "A simulation-guided paradigm for logic synthesis and verification", 2022.
"""

from __future__ import annotations

import random
from collections.abc import Iterator

from indicant.minimise.budget import Budget
from indicant.minimise.sharing.network import ZERO, Equations, Network
from indicant.minimise.sharing.simulation import Samples, Simulation, Window

_MAX_WINDOW = 40
_MAX_POOL = 2_000
_MAX_DIVISORS = 120
_MAX_FANINS = 64
_ATTEMPTS = 6

_Change = tuple[list[int], list[int]]
"""The fanins that go, and those that come."""
_Signal = tuple[int, int]
"""A literal, and its leak: the samples in which the gate must be false, and this literal would not make it so."""


def resubstitute(
    equations: Equations, samples: Samples, budget: Budget, generator: random.Random, entry_cost: float
) -> Equations:
    """One sweep over the gates. Changes that save nothing are made too, since they open the way for others."""
    network = Network(equations)
    sweep = _Sweep(network, Simulation(network, samples, budget), generator, entry_cost)
    try:
        for gate in reversed(sweep.order):
            if budget.spent:
                break
            if network.is_gate(gate) and 0 < len(network.fanins[gate]) <= _MAX_FANINS:
                sweep.improve(gate)
    finally:
        sweep.simulation.close()
    return network.equations()


class _Sweep:
    def __init__(self, network: Network, simulation: Simulation, generator: random.Random, entry_cost: float) -> None:
        self.network = network
        self.simulation = simulation
        self.budget = simulation.budget
        self.random = generator
        self.entry_cost = entry_cost
        self.order = network.cone(network.outputs)
        self.support = [0] * len(network.fanins)
        """For each node, the inputs that it depends on, as a bit mask."""
        for node in self.order:
            self._update_support(node)
        self.by_last_input: dict[int, list[int]] = {}
        for node in self.order:
            if node not in network.outputs:
                self.by_last_input.setdefault(self.support[node].bit_length() - 1, []).append(node)
        self._pool_inputs = 0
        self._pool: list[int] = []

    def _update_support(self, node: int) -> None:
        support = 1 << node if 0 < node <= self.network.inputs else 0
        for literal in self.network.fanins[node]:
            support |= self.support[literal >> 1]
        self.support[node] = support

    def _nodes_within(self, allowed: int) -> list[int]:
        """The nodes that depend on no inputs but these. Neighbouring gates mostly ask for the same ones."""
        if self._pool_inputs != allowed:
            nodes: list[int] = []
            rest, barred = allowed, ~allowed
            while rest:
                last = rest.bit_length() - 1
                rest ^= 1 << last
                self.budget.left -= 1 + len(self.by_last_input.get(last, ())) // 16
                nodes += [node for node in self.by_last_input.get(last, ()) if not self.support[node] & barred]
            self._pool_inputs, self._pool = allowed, nodes
        return self._pool

    def improve(self, gate: int) -> None:
        """Make the best change that the samples allow. If SAT refutes it, choose again on the richer samples."""
        network, simulation = self.network, self.simulation
        dependents = network.dependents(gate)
        # No rule may come to depend on an input that it did not depend on before.
        allowed = ~0
        for node in dependents:
            if node in network.outputs:
                allowed &= self.support[node]
        nearest = dependents[:_MAX_WINDOW]
        window = self._window(gate, nearest)
        pool = self._candidates(gate, dependents, allowed)
        for _ in range(_ATTEMPTS):
            self.budget.left -= 20 + len(dependents) + len(pool) // 4
            change = self._best_change(gate, simulation.care(window), pool, allowed)
            if change is None:
                return
            dropped, added = change
            fanins = [literal for literal in network.fanins[gate] if literal not in dropped] + added
            safe = simulation.is_safe(window, fanins)
            if safe:
                network.rewire(gate, fanins)
                simulation.forget([gate, *nearest])
                for node in (gate, *dependents):
                    if node not in network.outputs:
                        self._update_support(node)
            if safe is not False:
                return

    def _window(self, gate: int, dependents: list[int]) -> Window:
        fanouts, inside = self.network.fanouts, {gate, *dependents}
        exits = [node for node in (gate, *dependents) if not fanouts[node] or not inside.issuperset(fanouts[node])]
        if gate in exits:  # then every change to it shows, whatever its dependents do
            return Window(gate, [], [gate])
        return Window(gate, dependents, exits)

    def _candidates(self, gate: int, dependents: list[int], allowed: int) -> list[int]:
        """The nodes in use that the gate could take as fanins without closing a cycle."""
        barred = {gate, *dependents}
        pool = [node for node in self._nodes_within(allowed) if self.network.fanouts[node] and node not in barred]
        if len(pool) > _MAX_POOL:
            own = self.support[gate]
            pool = [node for node in pool if self.support[node] & own][:_MAX_POOL]
        return pool

    def _best_change(self, gate: int, care: int, pool: list[int], allowed: int) -> _Change | None:
        best, best_score = None, -1.0
        for dropped, added in self._changes(gate, care, pool, allowed):
            self.budget.left -= 4
            saved = self.network.saving(gate, dropped, added, self.entry_cost)
            if saved < 0:
                continue
            # Between equals, prefer signals that are already popular, so that the others fall out of use.
            popularity = sum(min(len(self.network.fanouts[x >> 1]), 20) for x in added) / len(added) if added else 20
            score = saved + self.random.random() * popularity / 100
            if score > best_score:
                best, best_score = (dropped, added), score
        return best

    def _changes(self, gate: int, care: int, pool: list[int], allowed: int) -> Iterator[_Change]:
        """Changes that keep the gate's value on the `care` samples: with no new fanin, with one, and with several.

        An and-gate is right if each fanin holds on all of its on-set, and no sample of its off-set leaks through all.
        """
        on = self.simulation.values[gate] & care
        off = care ^ on
        if not on:
            yield self.network.fanins[gate], [ZERO]
            return
        worth = {x: self.network.saving(gate, [x], [], self.entry_cost) for x in self.network.fanins[gate]}
        fanins = _Fanins([(x, self._leak(x, off)) for x in sorted(worth, key=lambda x: -worth[x])], off)
        if dropped := fanins.redundant(off):
            yield dropped, []
        barred = ~allowed
        divisors = [
            (x, leak)
            for x in self._implied(on, pool)
            if x not in worth and not self.support[x >> 1] & barred and (leak := self._leak(x, off)) != off
        ]
        self.budget.left -= len(divisors) * (2 + len(worth) // 2)
        for literal, leak in divisors:
            if dropped := fanins.redundant(leak):
                yield dropped, [literal]
        # A dear fanin may be worth two or three others.
        for literal, stopped in fanins.stopped_alone():
            if worth[literal] < 2 or not divisors:
                break
            added, leak = self._greedy_cover(stopped, off, divisors, min(worth[literal], 4))
            if len(added) > 1:
                yield fanins.redundant(leak), added

    def _leak(self, literal: int, off: int) -> int:
        where_true = off & self.simulation.values[literal >> 1]
        return off ^ where_true if literal & 1 else where_true

    def _implied(self, on: int, pool: list[int]) -> list[int]:
        """Literals of the pool's nodes that hold on all of the on-set."""
        self.simulation.simulate(pool)
        values = self.simulation.values
        implied = []
        for node in pool:
            where_true = values[node] & on
            if not where_true:
                implied.append(2 * node + 1)
            elif where_true == on:
                implied.append(2 * node)
        return self.random.sample(implied, _MAX_DIVISORS) if len(implied) > _MAX_DIVISORS else implied

    def _greedy_cover(self, to_stop: int, off: int, divisors: list[_Signal], limit: float) -> tuple[list[int], int]:
        """Divisors that stop these samples, and what leaks through all of them. No divisors, if `limit` are too few."""
        chosen: list[int] = []
        joint_leak = off
        while to_stop and len(chosen) < limit:
            self.budget.left -= len(divisors)
            missed = [(leak & to_stop).bit_count() for _, leak in divisors]
            literal, leak = divisors[missed.index(min(missed))]
            if leak & to_stop == to_stop:
                break
            to_stop, joint_leak = to_stop & leak, joint_leak & leak
            chosen.append(literal)
        return ([], off) if to_stop else (chosen, joint_leak)


class _Fanins:
    """The fanins of an and-gate, dearest first, and how they share the work of stopping its off-set."""

    def __init__(self, signals: list[_Signal], off: int) -> None:
        self.off = off
        self.rows: list[tuple[int, int, int]] = []
        """Each literal, its leak, and what leaks through all the fanins after it."""
        leak_after = off
        for literal, leak in reversed(signals):
            self.rows.append((literal, leak, leak_after))
            leak_after &= leak
        self.rows.reverse()

    def redundant(self, to_stop: int) -> list[int]:
        """The fanins that can go together, when only these samples still have to be stopped."""
        dropped = []
        for literal, leak, leak_after in self.rows:
            if to_stop & leak_after:
                to_stop &= leak
            else:
                dropped.append(literal)
        return dropped

    def stopped_alone(self) -> Iterator[tuple[int, int]]:
        """Each fanin, and the samples that no other one stops."""
        leak_before = self.off
        for literal, leak, leak_after in self.rows:
            yield literal, leak_before & leak_after
            leak_before &= leak
