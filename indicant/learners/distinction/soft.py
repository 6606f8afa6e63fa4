"""The paper's preset: soft forms over dense halfspaces, judged on one sample at a time (Appendix A)."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf

import numpy as np
from scipy.special import expit

from indicant.backends import Backend, Batch, Model, cross_entropy
from indicant.backends.protocol import Array, Checked
from indicant.forms.form import Form, atom, call, cross, reentry, walk
from indicant.forms.registry import Registry
from indicant.forms.soft import SoftForms
from indicant.learners.distinction.engine import Move

REGIMES = {"A": (inf, inf), "B": (500, 20), "C": (inf, 0)}
"""The steps and the moves after which structure is frozen."""
MAX_RULES = 64
_REWARD, _GENESIS_COST, _WEDGE_COST = 10.0, 5.0, 8.0
_RELIABILITY_RATE, _RIDGE, _MEMORY = 0.1, 1.0, 500
_LEAST_POSITIVES, _LEAST_NEGATIVES = 2, 1


@dataclass
class Hypothesis:
    serial: int
    form: Form
    outcome: int
    alpha: float
    reliability: float = 0.5
    positives: list[Array] = field(default_factory=list)
    negatives: list[Array] = field(default_factory=list)

    @property
    def weight(self) -> float:
        return self.alpha * (0.5 + 0.5 * self.reliability)


class SoftModel(Model):
    """Hypotheses as a model for a backend. `planes` has a row of weights and a bias for each atom there may be."""

    description = "the paper's soft rules"

    def __init__(self, planes: Array, classes: int) -> None:
        self.parameters, self._shape, self.classes = planes.ravel().copy(), planes.shape, classes
        self.hold([], {}, 0)

    @property
    def planes(self) -> Array:
        return self.parameters.reshape(self._shape)

    def hold(self, hypotheses: list[Hypothesis], entries: Mapping[str, Form], atoms: int) -> None:
        self.hypotheses, self.entries, self.atoms = hypotheses, entries, atoms
        forms = list(map(Registry(entries).expand, (h.form for h in hypotheses)))
        self._forms = SoftForms(forms, [atom(f"a{i}") for i in range(atoms)])
        self._votes = np.eye(self.classes)[[h.outcome for h in hypotheses]]
        self.complexity = sum(form.complexity for form in (*entries.values(), *(h.form for h in hypotheses)))

    def forward(self, inputs: Array) -> Array:
        planes = self.planes[: self.atoms]
        self._inputs, self._atoms = inputs, expit(inputs @ planes[:, :-1].T + planes[:, -1])
        # For one sample, Python's floats are ten times as quick as arrays.
        self._values = self._forms.values(self._atoms[0].tolist() if len(inputs) == 1 else self._atoms.T)
        self.firing = np.array([self._values[root] for root in self._forms.roots]).reshape(-1, len(inputs)).T
        self._weighted = self._votes * np.array([h.weight for h in self.hypotheses]).reshape(-1, 1)
        return np.asarray(self.firing @ self._weighted)

    def backward(self, gradient: Array) -> Array:
        by_forms = self._weighted @ gradient.T
        slopes = self._forms.gradient(self._values, by_forms[:, 0].tolist() if len(gradient) == 1 else by_forms)
        by_sums = np.array(slopes).reshape(self.atoms, len(gradient)) * (self._atoms * (1 - self._atoms)).T
        result = np.zeros(self._shape)
        result[: self.atoms, :-1], result[: self.atoms, -1] = by_sums @ self._inputs, by_sums.sum(1)
        return result.ravel()


class SoftStructure:
    def __init__(
        self,
        width: int,
        classes: int,
        backend: Backend,
        generator: np.random.Generator,
        regime: str,
        max_rules: int | None,
        complexity_weight: float,
        energy_weight: float,
    ) -> None:
        self.backend, self.generator = backend, generator
        self.complexity_weight, self.energy_weight = complexity_weight, energy_weight
        self.max_steps, self.max_moves = REGIMES[regime]
        self.max_rules = max(max_rules or MAX_RULES, classes)
        self._blank = SoftModel(np.zeros((self.max_rules, width + 1)), classes)
        self._serials, self.accuracy, self.mean_loss = 0, 0.0, 0.0
        self.clear()

    def clear(self) -> None:
        self.model = SoftModel(self._blank.planes, self._blank.classes)
        self.learner = Checked(self.backend, self.model, cross_entropy)
        self.steps = self.moves_made = 0

    @property
    def complexity(self) -> float:
        return self.model.complexity

    @property
    def names(self) -> Mapping[int, object]:
        return {h.serial: h.form for h in self.model.hypotheses}

    def energy_term(self, cost: float, energy: float) -> float:
        return self.energy_weight * cost if cost <= energy else inf

    def observe(self, inputs: Array, labels: Array) -> float:
        self.batch, self.label, self.steps = Batch(inputs, labels), int(labels[0]), self.steps + 1
        logits, hypotheses = self.model.forward(inputs), self.model.hypotheses
        self.mean_loss = cross_entropy(logits, labels)[0]
        self.is_right = bool(hypotheses) and int(logits.argmax()) == self.label
        self.accuracy = float(self.is_right)
        firing = (h for h, value in zip(hypotheses, self.model.firing[0].tolist(), strict=True) if value > 0.5)
        self.winner = winner = min(firing, key=lambda h: h.form.complexity + 5 * (1 - h.reliability), default=None)
        self._is_covered = any(h.outcome == self.label for h in hypotheses)
        if winner:
            winner.reliability += _RELIABILITY_RATE * ((winner.outcome == self.label) - winner.reliability)
            memory = winner.positives if winner.outcome == self.label else winner.negatives
            if not self._is_frozen:
                memory[:] = [*memory[1 - _MEMORY :], inputs[0].copy()]
        return _REWARD if self.is_right else -_REWARD

    @property
    def _is_frozen(self) -> bool:
        return self.steps >= self.max_steps or self.moves_made >= self.max_moves

    def _loss(self, model: SoftModel) -> float:
        return cross_entropy(model.forward(self.batch.inputs), self.batch.targets)[0]

    def adapt(self) -> Move:
        if self.winner and self._is_covered:
            self.learner.step(self.batch)
        return Move("noop", self.mean_loss if self._is_frozen else self._loss(self.model))

    def required(self) -> Move | None:
        return None if self._is_covered else self._genesis(is_counted=False)

    def moves(self, objective: Callable[[Move], float]) -> Iterator[Move]:
        uncovered = self.model.classes - len({h.outcome for h in self.model.hypotheses})
        if self._is_frozen or len(self.model.hypotheses) + uncovered >= self.max_rules:
            return
        if (winner := self.winner) is None:
            yield self._genesis(is_counted=True)
        elif (
            not self.is_right
            and len(winner.positives) >= _LEAST_POSITIVES
            and len(winner.negatives) >= _LEAST_NEGATIVES
        ):
            yield self._wedge(winner)

    def _newborn(self, form: Form) -> Hypothesis:
        alpha = 1 + 0.05 * self.generator.random()
        return Hypothesis(self._serials, form, self.label, alpha, positives=[self.batch.inputs[0].copy()])

    def _move(
        self,
        action: str,
        cost: float,
        plane: Array,
        hypotheses: list[Hypothesis],
        entries: Mapping[str, Form],
        is_counted: bool,
    ) -> Move:
        after = SoftModel(self.model.planes, self.model.classes)
        after.planes[self.model.atoms] = plane
        after.hold(hypotheses, entries, self.model.atoms + 1)
        return Move(
            action,
            self._loss(after),
            after.complexity - self.complexity,
            cost,
            partial(self._become, after, is_counted),
        )

    def _become(self, after: SoftModel, is_counted: bool) -> None:
        self.model.parameters[:] = after.parameters
        self.model.hold(after.hypotheses, after.entries, after.atoms)
        self._serials, self.moves_made = self._serials + 1, self.moves_made + is_counted

    def _genesis(self, is_counted: bool) -> Move:
        model, direction = self.model, self.generator.standard_normal(self.batch.inputs.shape[1])
        direction /= np.linalg.norm(direction)
        plane = np.append(direction, 0.1 - direction @ self.batch.inputs[0])
        hypotheses = [*model.hypotheses, self._newborn(atom(f"a{model.atoms}"))]
        return self._move("genesis", _GENESIS_COST, plane, hypotheses, model.entries, is_counted)

    def _wedge(self, winner: Hypothesis) -> Move:
        model = self.model
        samples = np.array([*winner.positives, *winner.negatives, self.batch.inputs[0]])
        sides = np.where(np.arange(len(samples)) < len(winner.positives), 1.0, -1.0)
        design = np.column_stack([samples, np.ones(len(samples))])
        plane = np.linalg.solve(design.T @ design + _RIDGE * np.eye(design.shape[1]), design.T @ sides)
        separator, shared, entries = atom(f"a{model.atoms}"), winner.form, dict(model.entries)
        # ReEntry compression. A wedge is the one move that makes a subform recur. Soft values stay as they are.
        if len(walk(shared)) > 1:
            key = str(len(entries) + 1)
            entries[key], shared = shared, reentry(key)
        shrunk = replace(winner, form=cross(call([cross(shared), cross(separator)])))
        exception = self._newborn(cross(call([cross(shared), separator])))
        hypotheses = [*(shrunk if h is winner else h for h in model.hypotheses), exception]
        return self._move("wedge", _WEDGE_COST, plane, hypotheses, entries, is_counted=True)
