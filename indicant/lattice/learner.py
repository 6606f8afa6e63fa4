"""Learning fuzzy concepts from a table, by how well they predict its outcomes (ActPC-Geom, section 7)."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from indicant.backends import Backend, Batch, resolve
from indicant.backends.protocol import Array
from indicant.errors import InputError
from indicant.forms import Form, RuleSet, parse
from indicant.forms.form import cross, substitute
from indicant.lattice.context import Context
from indicant.lattice.memberships import ConceptNetwork
from indicant.lattice.training import train
from indicant.learners import DistinctionClassifier
from indicant.learners.estimators import TableEstimator, checked_classes, checked_labels, class_numbers
from indicant.learners.features import Features, Standardiser
from indicant.rewrite import simplify
from indicant.rewrite.evaluation import Evaluator
from indicant.runtime.progress import Progress
from indicant.tables.table import Table

MAX_CONCEPTS = 40
_SPARE_UNITS, _MANY_VALUES, _DESCRIBED_ROWS = 8, 20, 2000


class Description(NamedTuple):
    form: Form
    fidelity: float
    """The share of the training rows on which the rule agrees with a membership of at least ½."""

    def __str__(self) -> str:
        return f"{self.form.to_text('rules')}  (fidelity {self.fidelity:.1%})"


class ConceptLearner(TransformerMixin, TableEstimator):  # type: ignore[misc]
    """`fit` learns concepts whose memberships predict y, and `transform` gives the memberships of those it kept.

    Args:
        max_concepts: Core ones included.
        core: Concepts by name. A rule, as text or a Form, is clamped. Examples are anchored: they are some rows, their
            positions in X, or a truth value for each row of X.
        task: "classes" or "numbers". By default, fractions and many different whole numbers are numbers.
    """

    concepts_: list[str]
    descriptions_: dict[str, Description]
    classes_: Array | None
    network_: ConceptNetwork
    standardiser_: Standardiser
    _clamped: RuleSet
    _units: list[int]
    _is_flipped: Array
    _means: Array
    _scales: Array

    def __init__(
        self,
        max_concepts: int = 12,
        *,
        core: Mapping[str, Any] | None = None,
        backend: str | Backend = "adam",
        steps: int = 4000,
        task: str | None = None,
        random_state: Any = None,
    ) -> None:
        self.max_concepts, self.core, self.backend = max_concepts, core, backend
        self.steps, self.task, self.random_state = steps, task, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _targets(self, y: Any, rows: int) -> Array:
        """One-hot classes, or standardised numbers."""
        given = np.asarray(y)
        is_numeric = given.dtype.kind in "iuf" and given.ndim > 0
        looks_numeric = is_numeric and (
            given.size > len(given) or (given % 1).any() or len(np.unique(given)) > _MANY_VALUES
        )
        if self.task == "numbers" or (self.task is None and looks_numeric):
            outcomes = check_array(given, ensure_2d=False, input_name="y").astype(float)
            if len(outcomes) != rows:
                raise InputError(f"there are {rows:,} rows but {len(outcomes):,} outcomes")
            if not outcomes.std(0).any():
                raise InputError("the outcome is the same in every row, so there is nothing to learn")
            self.classes_, self._means, self._scales = (
                None,
                outcomes.mean(0),
                np.where(outcomes.std(0) > 0, outcomes.std(0), 1),
            )
            return np.asarray(((outcomes - self._means) / self._scales).reshape(rows, -1), np.float32)
        self.classes_ = checked_classes(labels := checked_labels(y, rows))
        return np.asarray(np.eye(len(self.classes_), dtype=np.float32)[class_numbers(self.classes_, labels)])

    def _inputs(self, table: Table) -> Array:
        """The standardised features, and then the clamped concepts. One that is unknown for a row does not hold."""
        with Evaluator(self._clamped) as evaluator:
            found = evaluator.on(table).values
        dense = self.standardiser_(self.features_.values(table))
        return np.column_stack([dense, *(found[name] == 1 for name in self._clamped)]).astype(np.float32)

    def _anchor(self, name: str, examples: Any, dense: Array) -> Array:
        """The plane that parts a concept's examples from the other rows."""
        from sklearn.linear_model import LogisticRegression

        if np.ndim(examples) == 2:
            positives = self.standardiser_(self.features_.values(self._table(examples, reset=False)))
            others = dense[~np.isin(_fingerprints(dense), _fingerprints(positives))]
        else:
            is_example = np.zeros(len(dense), bool)
            try:
                is_example[np.asarray(examples)] = True
            except IndexError:
                raise InputError(
                    f"the examples of '{name}' are neither rows, nor positions, nor a truth value a row"
                ) from None
            positives, others = dense[is_example], dense[~is_example]
        if not len(positives) or not len(others):
            raise InputError(f"'{name}' needs some rows that are examples, and some that are not")
        labels = np.arange(len(positives) + len(others)) < len(positives)
        model = LogisticRegression(class_weight="balanced", max_iter=500).fit(np.vstack([positives, others]), labels)
        return np.append(model.coef_[0], model.intercept_)

    def fit(self, X: Any, y: Any, progress: Progress | None = None) -> Self:
        core = dict(self.core or {})
        if not isinstance(self.max_concepts, Integral) or not max(1, len(core)) <= self.max_concepts <= MAX_CONCEPTS:
            raise InputError(
                f"max_concepts must be from {max(1, len(core))} to {MAX_CONCEPTS}, not {self.max_concepts!r}"
            )
        if self.task not in (None, "classes", "numbers") or not isinstance(self.steps, Integral) or self.steps < 20:
            raise InputError('task must be "classes", "numbers" or None, and steps a whole number from 20')
        self.features_ = Features.of(table := self._table(X, reset=True))
        values = self.features_.values(table)
        targets = self._targets(y, len(values))
        self.standardiser_ = Standardiser.of(self.features_, values)
        exact = sorted(self.core.exact_variables) if isinstance(self.core, RuleSet) else []
        self._clamped = RuleSet(
            {name: rule for name, rule in core.items() if isinstance(rule, str | Form)}, exact=exact
        )
        anchored, inputs = [name for name in core if name not in self._clamped], self._inputs(table)
        width, units = len(self.standardiser_.means), self.max_concepts - len(self._clamped) + _SPARE_UNITS
        anchors = (
            np.array([self._anchor(name, core[name], inputs[:, :width]) for name in anchored]).reshape(-1, width + 1).T
        )
        generator = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        self.network_ = ConceptNetwork(width, units, anchors, len(self._clamped), targets.shape[1], generator)
        self.network_.labels = () if self.classes_ is None else self.classes_.tolist()
        train(
            self.network_,
            Batch(inputs, targets),
            are_classes=self.classes_ is not None,
            clamped=len(self._clamped),
            max_concepts=self.max_concepts,
            steps=self.steps,
            backend=resolve(self.backend),
            generator=generator,
            progress=progress,
        )
        memberships = self.network_.units.forward(inputs)
        found = [unit for unit in np.flatnonzero(self.network_.units.is_kept).tolist() if unit >= len(anchored)]
        # A unit and its complement predict alike, but their lattices differ. The rarer side is taken as the concept.
        shares = (memberships >= 0.5).mean(0)
        is_idle = np.isin(np.arange(units), [unit for unit in found if shares[unit] in (0, 1)])  # true of all or none
        self.network_.drop(~is_idle, memberships.mean(0))
        found = [unit for unit in found if not is_idle[unit]]
        found.sort(key=lambda unit: abs(shares[unit] - 0.5))
        places = {name: i for i, name in enumerate(anchored)} | {
            name: units + i for i, name in enumerate(self._clamped)
        }
        self._units = [*(places[name] for name in core), *found]
        self._is_flipped = np.array([False] * len(core) + [shares[unit] > 0.5 for unit in found], bool)
        fresh = [name for i in range(1, 2 * MAX_CONCEPTS + 1) if (name := f"concept_{i}") not in core]
        self.concepts_ = [*core, *fresh[: len(found)]]
        self.descriptions_ = {
            name: Description(self._clamped[name], 1.0) if name in self._clamped else _described(table, column >= 0.5)
            for name, column in zip(self.concepts_, self._kept(memberships).T, strict=True)
        }
        return self

    def _kept(self, memberships: Array) -> Array:
        kept = memberships[:, self._units].astype(float)
        return np.where(self._is_flipped, 1 - kept, kept)

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._kept(self.network_.units.forward(self._inputs(self._table(X, reset=False))))

    def standardised(self, X: Any) -> Array:
        """The rows as the network sees them: numbers standardised, and categories one-hot."""
        return self.standardiser_(self._values(X))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(self.concepts_, object)

    def predict_from(self, memberships: Array) -> Array:
        """The predictor's outcomes for memberships, such as thresholded ones."""
        check_is_fitted(self)
        network, given = self.network_, np.asarray(memberships, float)
        units = np.zeros((len(given), len(network.middle.matrix) - 1), np.float32)
        units[:, self._units] = np.where(self._is_flipped, 1 - given, given)
        outputs = network.head.forward(network.middle.forward(units))
        if self.classes_ is not None:
            return np.asarray(self.classes_[outputs.argmax(1)])
        return np.asarray(outputs.reshape(len(given), *np.shape(self._means)) * self._scales + self._means)

    def predict(self, X: Any) -> Array:
        return self.predict_from(self.transform(X))

    def score(self, X: Any, y: Any) -> float:
        """Accuracy for classes, and R² for numbers."""
        predictions = self.predict(X)
        return float((r2_score if self.classes_ is None else accuracy_score)(y, predictions))

    def context(
        self, X: Any, objects: Iterable[object] | None = None, steps: int = 4, logic: str | None = None
    ) -> Context:
        """The fuzzy context of some rows, with memberships rounded to so many steps. One step makes it crisp."""
        names = X.index if objects is None and hasattr(X, "iloc") else objects
        return Context(np.asarray(self.transform(X)), names, self.concepts_, steps=steps, logic=logic)


def _fingerprints(rows: Array) -> Array:
    rows = np.ascontiguousarray(rows, np.float32)
    return rows.view(f"V{4 * rows.shape[1]}").ravel()


def _described(table: Table, holds: Array) -> Description:
    """One rule of at most two atoms, or its negation."""
    sample = np.arange(0, len(holds), len(holds) // _DESCRIBED_ROWS + 1)
    form, fires = parse("true" if holds.mean() > 0.5 else "false", "rules"), np.full(len(holds), holds.mean() > 0.5)
    if 0 < holds[sample].sum() < len(sample):
        with warnings.catch_warnings(action="ignore"):
            rules = DistinctionClassifier(max_rules=1, max_atoms=2).fit(table.taking(sample), holds[sample]).rules_
        for rule in rules:
            opposites = {
                leaf: cross(parse(s.opposite().text(rules.features), "rules")) for leaf, s in rules.sums.items()
            }
            form = rule.form if 1 in rule.votes else simplify(cross(substitute(rule.form, opposites)))
            with Evaluator(RuleSet({"\n": form}, exact=rules.exact_columns)) as evaluator:
                fires = evaluator.on(table).values["\n"] == 1
    return Description(form, float((fires == holds).mean()))
