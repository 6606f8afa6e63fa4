"""Neo: a graph of stochastic binary nodes, and the reward-modulated Hebbian rule by which it learns in its life."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from indicant.backends.protocol import Array, Batch, Learner, Objective, Report, require
from indicant.errors import InputError
from indicant.runtime.compiling import compiled


class Neo:
    """At each tick the nodes fire in order, and the last is the output.

    A node sees the inputs, a constant 1, and each node as ±1: an earlier one as it is now, and itself or a later one as
    it was at the last tick. `links` says which of those it reads.
    """

    description = "a Neo"

    def __init__(self, inputs: int, nodes: int = 1, seed: Any = 0) -> None:
        self.inputs, self.generator = inputs, np.random.default_rng(seed)
        self.weights, self.links = np.zeros((nodes, inputs + 1 + nodes)), np.zeros((nodes, inputs + 1 + nodes), bool)
        self.links[:, : inputs + 1] = self.links[-1, :-1] = True
        self.firing, self.energy = -np.ones(nodes), 0.0

    def live(
        self, inputs: Array, rewards: Array, rate: float = 0, limit: float = np.inf, centred: bool = True
    ) -> tuple[Array, float]:
        """A tick for each row, whose `rewards` are those of the outputs 0 and 1. Returns the outputs, and how far the
        weights have moved in all."""
        chances = self.generator.random((len(inputs), len(self.firing)))
        arrays = np.ascontiguousarray(inputs, float), np.ascontiguousarray(rewards, float), chances
        if arrays[0].shape != (len(inputs), self.inputs) or arrays[1].shape != (len(inputs), 2):
            raise InputError(f"each row needs {self.inputs} inputs and two rewards")
        return _live(self.weights, self.links, self.firing, *arrays, float(rate), float(limit), centred)


@compiled
def _live(
    weights: Array,
    links: Array,
    firing: Array,
    inputs: Array,
    rewards: Array,
    chances: Array,
    rate: float,
    limit: float,
    centred: bool,
) -> tuple[Array, float]:
    nodes, width = len(firing), inputs.shape[1]
    outputs, moved = np.empty(len(inputs), np.int64), 0.0
    seen, credit = np.ones(weights.shape), np.empty(nodes)
    for tick in range(len(inputs)):
        for node in range(nodes):
            total = 0.0
            for j in range(weights.shape[1]):
                seen[node, j] = links[node, j] * (
                    inputs[tick, j] if j < width else 1.0 if j == width else firing[j - width - 1]
                )
                total += weights[node, j] * seen[node, j]
            chance = 1 / (1 + np.exp(-total))
            fires = chances[tick, node] < chance
            firing[node], credit[node] = 2 * fires - 1, fires - chance * centred
        outputs[tick] = firing[-1] > 0
        reward = rewards[tick, outputs[tick]]
        for node in range(nodes if rate else 0):
            square = 0.0
            for j in range(weights.shape[1]):
                change = rate * credit[node] * (reward if centred else np.sign(reward)) * seen[node, j]
                weights[node, j] = min(limit, max(-limit, weights[node, j] + change))
                square += change * change
            moved += np.sqrt(square)
    return outputs, moved


@dataclass(frozen=True)
class Hebbian:
    """Targets are the right outputs, which earn ±1, or rows of the two outputs' rewards. It uses no objective.

    Args:
        cost: The energy that a unit of change in the weights takes.
        limit: Of a weight. Without one, a Neo that has grown sure never explores again.
        centred: Credit (fired − its chance) × reward. The paper credits a node only when it fires, and so cannot
            learn that silence is better.
    """

    rate: float = 0.1
    cost: float = 0.05
    limit: float = 3.0
    centred: bool = True

    def bind(self, model: Any, objective: Objective | None = None) -> Learner:
        require(model, "live", "neo", "stochastic binary nodes")
        return _Living(self, model)


@dataclass
class _Living:
    rule: Hebbian
    neo: Neo

    def step(self, batch: Batch) -> Report:
        """The loss is minus the mean reward."""
        rule, targets = self.rule, batch.targets
        rewards = targets if targets.ndim == 2 else np.where(targets[:, None] == np.arange(2), 1.0, -1.0)
        outputs, moved = self.neo.live(batch.inputs, rewards, rule.rate, rule.limit, rule.centred)
        earned = float(rewards[np.arange(len(outputs)), outputs].sum())
        self.neo.energy += earned - rule.cost * moved
        return Report(-earned / len(outputs))
