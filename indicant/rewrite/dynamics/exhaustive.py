"""The attractors of a small system, from all of its states. A set of states is an int with a bit for each."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from indicant.forms.evaluation import fold, truth_columns
from indicant.rewrite.dynamics.system import Found, State, System

MAX_VARIABLES = 20


class StateSpace:
    """Clamped variables take no room, so clamping can make a system small enough."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.free = [leaf for leaf in system.variables if leaf not in system.clamped]
        self.all = (1 << (1 << len(self.free))) - 1
        self.columns = dict(zip(self.free, truth_columns(len(self.free)), strict=True))
        columns = {leaf: self.all * value for leaf, value in system.clamped.items()} | self.columns
        (self.allowed,) = fold([system.allowed], columns.__getitem__, self.all)
        # For each node's bit, the states in which an update would change it.
        self.unstable = {
            bit: fold([system.next[leaf]], columns.__getitem__, self.all)[0] ^ columns[leaf]
            for bit, leaf in enumerate(self.free)
            if leaf in system.next
        }

    @staticmethod
    def fits(system: System) -> bool:
        return sum(leaf not in system.clamped for leaf in system.variables) <= MAX_VARIABLES

    def states(self, numbers: list[int]) -> list[State]:
        bits = {leaf: bit for bit, leaf in enumerate(self.free)}
        clamped = self.system.clamped
        return self.system.states(
            [[n >> bits[x] & 1 if x in bits else clamped[x] for x in self.system.variables] for n in numbers]
        )

    def synchronous_cycles(self, limit: int) -> Found:
        """The cycles of two states or more, when all nodes are updated at once."""
        import numpy as np

        count = 1 << len(self.free)

        def flags(mask: int) -> np.ndarray:
            return np.unpackbits(
                np.frombuffer(mask.to_bytes(count // 8 + 1, "little"), np.uint8), count=count, bitorder="little"
            )

        successor = np.arange(count, dtype=np.int32)
        for bit, unstable in self.unstable.items():
            successor ^= flags(unstable).astype(np.int32) << bit
        far = successor
        for _ in self.unstable:  # after 2^n steps, every state has reached its cycle
            far = far[far]
        pending = np.zeros(count, bool)
        pending[far] = True
        pending &= flags(self.allowed).view(bool) & (successor != np.arange(count))
        cycles: list[list[State]] = []
        while pending.any() and len(cycles) < limit:
            cycle = [int(pending.argmax())]
            while (following := int(successor[cycle[-1]])) != cycle[0]:
                cycle.append(following)
            pending[cycle] = False
            cycles.append(self.states(cycle))
        return Found(cycles, not pending.any())

    def _flipped(self, states: int, bit: int) -> int:
        high = states & self.columns[self.free[bit]]
        return high >> (1 << bit) | (states ^ high) << (1 << bit)

    def _closure(self, states: int, forward: bool) -> int:
        """All that single updates lead to from these states, or from which they lead here."""
        while True:
            before = states
            for bit, unstable in self.unstable.items():
                states |= self._flipped(states & unstable, bit) if forward else self._flipped(states, bit) & unstable
            if states == before:
                return states

    def _terminal_components(self) -> Iterator[int]:
        """Xie and Beerel's search. A state that can reach an attractor, and is not in it, is in no other."""
        moving = 0
        for unstable in self.unstable.values():
            moving |= unstable
        remaining = self.allowed & ~self._closure(self.all ^ moving, forward=False)
        candidates = remaining
        while remaining:
            seed = (candidates or remaining) & -(candidates or remaining)
            ahead, behind = self._closure(seed, forward=True), self._closure(seed, forward=False)
            remaining &= ~behind
            candidates = ahead & remaining
            if not ahead & ~behind:
                yield ahead

    def asynchronous_attractors(self, limit: int) -> tuple[list[tuple[int, dict[str, int | None]]], bool]:
        """The attractors of two states or more, when one node is updated at a time.

        Each is its number of states, and the value of each name in it: None where that varies.
        """
        found = list(islice(self._terminal_components(), limit + 1))
        system = self.system
        columns = {leaf: self.all * value for leaf, value in system.clamped.items()} | self.columns
        masks = fold([*system.variables, *system.outputs.values()], columns.__getitem__, self.all) if found else []
        names = self.states([0])[0]
        return [
            (states.bit_count(), {name: _value_in(states, mask) for name, mask in zip(names, masks, strict=True)})
            for states in found[:limit]
        ], len(found) <= limit


def _value_in(states: int, mask: int) -> int | None:
    return 1 if mask & states == states else None if mask & states else 0
