"""The Distinction Engine as a scikit-learn classifier."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import replace
from math import inf
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from indicant.backends import Backend, resolve
from indicant.backends.protocol import Array
from indicant.errors import InputError
from indicant.forms import RuleSet
from indicant.learners.distinction.crisp import CrispStructure
from indicant.learners.distinction.engine import Engine, Structure
from indicant.learners.distinction.proposals import Limits
from indicant.learners.distinction.readout import crisp_rules, measured, narrowed, soft_rules
from indicant.learners.distinction.soft import REGIMES, SoftStructure
from indicant.learners.estimators import TableEstimator, checked_classes, checked_labels, class_numbers
from indicant.learners.features import Standardiser, is_polars_or_arrow
from indicant.learners.rules import Explanation, RuleList
from indicant.runtime.devices import one_thread
from indicant.runtime.progress import Progress
from indicant.storage.files import StrPath

if TYPE_CHECKING:
    from indicant.learners.distinction.diagnostics import Diagnostics

_PRESETS: dict[str, dict[str, Any]] = {
    "readable": {"backend": "newton", "energy": 70.0, "complexity_weight": 1.0, "energy_weight": 20.0},
    "paper": {"backend": "fisher", "energy": 10_000.0, "complexity_weight": 0.001, "energy_weight": 0.001},
}
_MAX_STEPS = 3000


class DistinctionClassifier(ClassifierMixin, TableEstimator):  # type: ignore[misc]
    """Learns weighted rules. `print(model.rules_)` shows them, and they are the whole model.

    Args:
        preset: "readable", or "paper" for Appendix A of the teleodynamic learning paper.
        backend: A name or a backend. This and the next three are the preset's own if they are None.
        energy: The endowment. Less gives a smaller model.
        complexity_weight, energy_weight: The factors of those terms of J.
        max_rules: No limit, or 64 under the paper's preset.
        max_atoms, max_features, max_votes: Readable: atoms in a rule, features in an atom, classes that a rule
        votes on.
        window: Readable: the rows on which structure is judged.
        regime, epochs: Paper: "A" never freezes, "B" freezes on schedule, "C" has no structural moves.

    >>> model = DistinctionClassifier(random_state=0).fit([[x] for x in range(100)], ["low"] * 30 + ["high"] * 70)
    >>> model.predict([[29], [30]]).tolist(), model.n_conditions_
    (['low', 'high'], 1)
    """

    def __init__(
        self,
        preset: str = "readable",
        *,
        backend: str | Backend | None = None,
        energy: float | None = None,
        complexity_weight: float | None = None,
        energy_weight: float | None = None,
        max_rules: int | None = None,
        max_atoms: int = 4,
        max_features: int = 3,
        max_votes: int = 4,
        window: int = 20_000,
        regime: str = "B",
        epochs: int = 20,
        random_state: Any = None,
    ) -> None:
        self.preset, self.backend, self.energy = preset, backend, energy
        self.complexity_weight, self.energy_weight = complexity_weight, energy_weight
        self.max_rules, self.max_atoms, self.max_features, self.max_votes = (
            max_rules,
            max_atoms,
            max_features,
            max_votes,
        )
        self.window, self.regime, self.epochs, self.random_state = window, regime, epochs, random_state

    def _settings(self) -> dict[str, Any]:
        for name, choices in (("preset", _PRESETS), ("regime", REGIMES)):
            if getattr(self, name) not in list(choices):
                raise InputError(f"{name} must be one of {', '.join(choices)}; not {getattr(self, name)!r}")
        for name in ("max_rules", "max_atoms", "max_features", "max_votes", "window", "epochs"):
            value = getattr(self, name)
            if not (isinstance(value, Integral) and int(value) >= 1) and (name, value) != ("max_rules", None):
                raise InputError(f"{name} must be a whole number from 1, not {value!r}")
        settings = {
            key: own if getattr(self, key) is None else getattr(self, key) for key, own in _PRESETS[self.preset].items()
        }
        for name, value in settings.items():
            if name != "backend" and not (
                isinstance(value, Real) and 0 <= float(value) < inf and (value or name != "energy")
            ):
                raise InputError(f"{name} must be a positive number, not {value!r}")
        return settings

    def _begin(self, values: Array) -> None:
        settings, classes = self._settings(), len(self.classes_)
        backend, weights = resolve(settings["backend"]), (settings["complexity_weight"], settings["energy_weight"])
        self._generator = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        structure: Structure
        if self.preset == "paper":
            self._standardiser = Standardiser.of(self.features_, values)
            width = len(self._standardiser.means)
            structure = SoftStructure(width, classes, backend, self._generator, self.regime, self.max_rules, *weights)
        else:
            limits = Limits(self.max_rules or inf, self.max_atoms, self.max_features, self.max_votes)
            structure = CrispStructure(
                self.features_, classes, backend, limits, self.window, settings["energy"], *weights
            )
        self.engine_ = Engine(structure, settings["energy"])

    def fit(self, X: Any, y: Any, progress: Progress | None = None) -> Self:
        values = self._learn_values(X)
        labels = checked_labels(y, len(values))
        self.classes_ = checked_classes(labels)
        self._begin(values)
        return self._learn(
            values, class_numbers(self.classes_, labels), str(getattr(y, "name", None) or ""), True, progress
        )

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Go on learning from more rows. If the first call does not show every class, give it `classes`."""
        if hasattr(self, "engine_"):
            table = self._table(X, reset=False)
            if self.preset != "paper":  # whose atoms have a fixed number of inputs
                self.features_ = self.features_.extended(table)
            labels = checked_labels(y, len(values := self.features_.values(table)))
        else:
            labels = checked_labels(y, len(values := self._learn_values(X)))
            self.classes_ = checked_classes(labels if classes is None else classes)
            self._begin(values)
        return self._learn(
            values, class_numbers(self.classes_, labels), str(getattr(y, "name", None) or ""), False, None
        )

    def _learn(self, values: Array, labels: Array, target: str, is_whole: bool, progress: Progress | None) -> Self:
        structure, classes = self.engine_.structure, self.classes_.tolist()
        with one_thread():  # the matrices are small, and results then repeat on any machine
            if isinstance(structure, SoftStructure):
                self._run_soft(self._standardiser(values), labels, self.epochs if is_whole else 0, progress)
                rules = soft_rules(structure.model, self.features_, self._standardiser, classes)
            else:
                assert isinstance(structure, CrispStructure)
                self._run_crisp(structure, values, labels, progress)
                is_complete = ~(np.isnan(values).any(0) | np.isnan(structure.window.values).any(0))
                rules = crisp_rules(structure.rules, self.features_, classes, is_complete)
                values, labels = (values, labels) if is_whole else (structure.window.values, structure.window.labels)
        rules = measured(rules, values, labels)
        if is_whole or not rules.soft_atoms:  # soft rules keep no window, and one batch does not stand for a stream
            rules = narrowed(rules, values)
        self.rules_: RuleList = replace(rules, target=target)
        self.n_conditions_ = self.rules_.conditions
        return self

    def _run_soft(self, inputs: Array, labels: Array, epochs: int, progress: Progress | None) -> None:
        """Without epochs, once through in the order given."""
        for epoch in range(max(epochs, 1)):
            for done, row in enumerate(
                self._generator.permutation(len(labels)).tolist() if epochs else range(len(labels))
            ):
                self.engine_.step(inputs[row : row + 1], labels[row : row + 1])
                if progress:
                    progress("learning", epoch * len(labels) + done, epochs * len(labels))
        if not self.engine_.structure.names:  # it died on the last row
            self.engine_.energy += 10
            self.engine_.step(inputs[:1], labels[:1])

    def _run_crisp(self, structure: CrispStructure, values: Array, labels: Array, progress: Progress | None) -> None:
        structure.features, rows = self.features_, np.arange(len(labels))
        if is_sampled := len(labels) > self.window:
            rows = np.sort(self._generator.choice(rows, self.window, replace=False))
        for _ in range(_MAX_STEPS):
            step, rows = self.engine_.step(values[rows], labels[rows]), rows[:0]
            if progress:
                progress(f"{step.rules} rules, {step.accuracy:.1%} right", 0, 0)
            if step.action == "noop" and (step.rules or not structure.may_be_forced):
                break
        else:
            warnings.warn(f"the rules were still changing after {_MAX_STEPS:,} steps", ConvergenceWarning, stacklevel=4)
        if is_sampled:
            structure.settle_on(values, labels)

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.rules_.predict_proba(self._table(X, reset=False))

    def explain(self, row: Any) -> Explanation:
        """Which rules fire on a row, and how their votes add up. The row is a Series, a dict, a list, or a
        table of one."""
        import pandas as pd

        check_is_fitted(self)
        if isinstance(row, Mapping | pd.Series):
            row = pd.DataFrame([dict(row)])
        is_table = is_polars_or_arrow(row) or np.ndim(row) == 2
        table = self._table(row if is_table else np.array([row], object), reset=False)
        if len(table) != 1:
            raise InputError(f"explain takes one row, not {len(table):,}")
        return self.rules_.explain_values(self.rules_.values(table)[0])

    def to_ruleset(self) -> RuleSet:
        return self.rules_.to_ruleset()

    def save(self, path: StrPath) -> None:
        """Save the rules. `RuleList.load` reads them, and predicts as this does."""
        self.rules_.save(path)

    @property
    def diagnostics_(self) -> Diagnostics:
        from indicant.learners.distinction.diagnostics import Diagnostics

        return Diagnostics(self.engine_, self.rules_)
