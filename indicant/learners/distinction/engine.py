"""The Distinction Engine's step function (Algorithm 1 of the teleodynamic learning paper), for either preset."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, Protocol

from indicant.backends.protocol import Array


class Move(NamedTuple):
    """A change of structure, or noop."""

    action: str
    loss: float
    """Of the state that it leads to."""
    growth: float = 0.0
    """Of complexity."""
    cost: float = 0.0
    """In energy."""
    apply: Callable[[], None] = lambda: None


class Observation(NamedTuple):
    """One step. J of the chosen move is the sum of the three terms."""

    action: str
    loss_term: float
    complexity_term: float
    energy_term: float
    mean_loss: float
    accuracy: float
    complexity: float
    energy: float
    rules: int


class Structure(Protocol):
    """The hypotheses, their parameters and the history: all in which the presets differ."""

    complexity_weight: float

    @property
    def accuracy(self) -> float: ...

    @property
    def mean_loss(self) -> float: ...

    @property
    def complexity(self) -> float: ...

    @property
    def names(self) -> Mapping[int, object]:
        """The living hypotheses, by their serial numbers."""

    def observe(self, inputs: Array, labels: Array) -> float:
        """Predict, remember, and return the energy that the predictions earn."""

    def adapt(self) -> Move:
        """The inner dynamics: let the backend change the parameters. Returns noop."""

    def required(self) -> Move | None:
        """A genesis that cannot wait."""

    def moves(self, objective: Callable[[Move], float]) -> Iterable[Move]: ...

    def energy_term(self, cost: float, energy: float) -> float:
        """Infinite for a move that cannot be afforded."""

    def clear(self) -> None: ...


class Engine:
    def __init__(self, structure: Structure, energy: float, decay: float = 1.0) -> None:
        self.structure, self.endowment, self.energy, self.decay = structure, energy, energy, decay
        self.observations: list[Observation] = []
        self.first_loss = 0.0
        self.lives: dict[int, list[int | None]] = {}
        """For each hypothesis, the step of its birth and that of its death."""

    def _terms(self, move: Move) -> tuple[float, float, float]:
        structure = self.structure
        return move.loss, structure.complexity_weight * move.growth, structure.energy_term(move.cost, self.energy)

    def _objective(self, move: Move) -> float:
        return sum(self._terms(move))

    def step(self, inputs: Array, labels: Array) -> Observation:
        structure = self.structure
        self.energy = self.decay * self.energy + structure.observe(inputs, labels)
        if not self.observations:
            self.first_loss = structure.mean_loss
        if self.energy <= 0:
            # The paper leaves the energy at 0, from which nothing can ever be afforded again.
            warnings.warn("the engine ran out of energy, lost its rules and began again; give it more", stacklevel=2)
            self.energy = self.endowment
            move = Move("death", structure.mean_loss, apply=structure.clear)
        else:
            noop = structure.adapt()
            move = structure.required() or min([noop, *structure.moves(self._objective)], key=self._objective)
        terms = self._terms(move)
        move.apply()
        self.energy -= move.cost
        if move.action != "noop":
            for serial in self.lives.keys() | structure.names.keys():
                life = self.lives.setdefault(serial, [len(self.observations), None])
                if life[1] is None and serial not in structure.names:
                    life[1] = len(self.observations)
        state = structure.mean_loss, structure.accuracy, structure.complexity, self.energy, len(structure.names)
        self.observations.append(Observation._make((move.action, *terms, *state)))
        return self.observations[-1]
