"""Resubstitution: each gate is rebuilt from signals that exist anyway, under its don't-cares."""

from __future__ import annotations

import random
from collections.abc import Iterator

from indicant.minimise.budget import Budget
from indicant.minimise.sharing.network import ZERO, Equations, Network
from indicant.minimise.sharing.simulation import Samples, Simulation

_MAX_WINDOW = 40
_MAX_POOL = 2_000
_MAX_DIVISORS = 120
_MAX_FANINS = 64
_ATTEMPTS = 6

_Change = tuple[list[int], list[int]]
"""The fanins that go, and those that come."""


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
        for node in self.order:
            self._update_support(node)
        self.by_last_input: dict[int, list[int]] = {}
        for node in self.order:
            if node not in network.outputs:
                self.by_last_input.setdefault(self.support[node].bit_length() - 1, []).append(node)
        self._pool: tuple[int, list[int]] = 0, []

    def _update_support(self, node: int) -> None:
        support = 1 << node if 0 < node <= self.network.inputs else 0
        for literal in self.network.fanins[node]:
            support |= self.support[literal >> 1]
        self.support[node] = support

    def _nodes_within(self, allowed: int) -> list[int]:
        if self._pool[0] != allowed:
            nodes: list[int] = []
            rest, barred = allowed, ~allowed
            while rest:
                last = rest.bit_length() - 1
                rest ^= 1 << last
                self.budget.left -= 1 + len(self.by_last_input.get(last, ())) // 16
                nodes += [node for node in self.by_last_input.get(last, ()) if not self.support[node] & barred]
            self._pool = allowed, nodes
        return self._pool[1]

    def improve(self, gate: int) -> None:
        network, simulation = self.network, self.simulation
        dependents = network.dependents(gate)
        # No rule may come to depend on an input that it did not depend on before.
        allowed = -1
        for node in dependents:
            if node in network.outputs:
                allowed &= self.support[node]
        window = dependents[:_MAX_WINDOW]
        inside = {gate, *window}
        exits = [
            node
            for node in (gate, *window)
            if not network.fanouts[node] or not inside.issuperset(network.fanouts[node])
        ]
        if exits[0] == gate:
            window, exits = [], [gate]
        barred = {gate, *dependents}
        pool = [n for n in self._nodes_within(allowed) if network.fanouts[n] and n not in barred]
        if len(pool) > _MAX_POOL:
            own = self.support[gate]
            pool = [node for node in pool if self.support[node] & own][:_MAX_POOL]
        for _ in range(_ATTEMPTS):
            self.budget.left -= 20 + len(dependents) + len(pool) // 4
            care = simulation.care(gate, window, exits)
            change = self._best_change(gate, care, pool, allowed)
            if change is None:
                return
            fanins = [literal for literal in network.fanins[gate] if literal not in change[0]] + change[1]
            safe = simulation.is_safe(gate, fanins, window, exits)
            if safe:
                network.rewire(gate, fanins)
                simulation.forget(inside)
                for node in (gate, *dependents):
                    if node not in network.outputs:
                        self._update_support(node)
            if safe is not False:
                return

    def _best_change(self, gate: int, care: int, pool: list[int], allowed: int) -> _Change | None:
        best, most = None, -0.01
        for dropped, added in self._changes(gate, care, pool, allowed):
            self.budget.left -= 4
            saved = self.network.saving(gate, dropped, added, self.entry_cost)
            # Between equals, prefer signals that are already popular, so that the others fall out of use.
            popular = sum(min(len(self.network.fanouts[x >> 1]), 20) for x in added) / len(added) if added else 20
            if saved >= 0 and (saved := saved + self.random.random() * popular / 100) > most:
                best, most = (dropped, added), saved
        return best

    def _changes(self, gate: int, care: int, pool: list[int], allowed: int) -> Iterator[_Change]:
        network, values = self.network, self.simulation.values
        on = values[gate] & care
        off = care ^ on
        if not on:
            yield network.fanins[gate], [ZERO]
            return

        def passed(literal: int) -> int:
            """The samples in which the gate must be false, and this fanin would not make it so."""
            return off ^ (off & values[literal >> 1]) if literal & 1 else off & values[literal >> 1]

        worth = {x: network.saving(gate, [x], [], self.entry_cost) for x in network.fanins[gate]}
        fanins = sorted(worth, key=lambda literal: -worth[literal])
        passes = list(map(passed, fanins))
        after = [off]  # what passes all the fanins after each one
        for mask in reversed(passes[1:]):
            after.append(after[-1] & mask)
        after.reverse()

        def redundant(through: int) -> list[int]:
            """The fanins that can go, dearest first, when only `through` still has to be stopped."""
            dropped = []
            for literal, mask, later in zip(fanins, passes, after, strict=True):
                if through & later:
                    through &= mask
                else:
                    dropped.append(literal)
            return dropped

        if dropped := redundant(off):
            yield dropped, []
        self.simulation.simulate(pool)
        implied = [2 * node + (not both) for node in pool if (both := values[node] & on) == on or not both]
        if len(implied) > _MAX_DIVISORS:
            implied = self.random.sample(implied, _MAX_DIVISORS)
        barred = ~allowed
        divisors = [
            (x, mask)
            for x in implied
            if x not in worth and not self.support[x >> 1] & barred and (mask := passed(x)) != off
        ]
        self.budget.left -= len(divisors) * (2 + len(fanins) // 2)
        for literal, mask in divisors:
            if dropped := redundant(mask):
                yield dropped, [literal]
        # A dear fanin may be worth two or three others, chosen greedily.
        before = off
        for literal, mask, later in zip(fanins, passes, after, strict=True):
            if worth[literal] < 2 or not divisors:
                break
            needed, before = before & later, before & mask
            added: list[int] = []
            through = off
            while needed and len(added) < min(worth[literal], 4):
                self.budget.left -= len(divisors)
                choice, chosen = min(divisors, key=lambda divisor: (divisor[1] & needed).bit_count())
                if chosen & needed == needed:
                    break
                needed, through = needed & chosen, through & chosen
                added.append(choice)
            if not needed and len(added) > 1:
                yield redundant(through), added
