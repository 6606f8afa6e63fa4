"""Implications between attributes: the canonical basis, association rules, and both as rule sets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, overload

import numpy as np

from indicant.errors import InputError
from indicant.forms import RuleSet, atom
from indicant.lattice.bits import Truths, Words
from indicant.lattice.concepts import Concepts, Members, attributes_in, listed
from indicant.lattice.order import Lattice
from indicant.lattice.relation import Names
from indicant.runtime.progress import Progress

_CHUNK = 4096


def _at_most(grade: float) -> str:
    """Two thirds must not be written as a decimal above two thirds."""
    return f"{grade:g}" if float(f"{grade:g}") == grade else f"{(grade - 1e-12) * 1e11 // 1 / 1e11:.11f}"


class Implication(NamedTuple):
    premise: Members
    conclusion: Members
    """Without what the premise has."""
    support: float
    """The share of the objects that have both."""
    confidence: float = 1.0

    def __str__(self) -> str:
        return f"{listed(self.premise)} → {listed(self.conclusion)}"

    def to_text(self) -> str:
        """In the notation of rules. A graded attribute is a number that is compared with its grade."""

        def side(members: Members) -> str:
            names = {name: atom(name).to_text("rules") for name in members}
            if isinstance(members, Mapping):
                return " & ".join(f"{text} >= {_at_most(members[name])}" for name, text in names.items())
            return " & ".join(names.values())

        return " -> ".join(filter(None, map(side, (self.premise, self.conclusion))))


def _closed(columns: Words, premises: Words, closures: Words, usable: Truths | bool) -> Words:
    while True:
        applying = ~(premises & ~columns).any(1) & usable
        gained = np.bitwise_or.reduce(closures[applying], 0) & ~columns
        if not gained.any():
            return columns
        columns = columns | gained


class Basis(Sequence[Implication]):
    """The Duquenne–Guigues basis: the fewest implications from which all that hold follow. Best supported first."""

    def __init__(self, concepts: Concepts, progress: Progress | None = None) -> None:
        self.context = concepts.context
        premises, closures, weights = self.context.incidence.basis(concepts.tree, progress)
        order = np.argsort(-weights, kind="stable")
        self._premises, self._closures, self._weights = premises[order], closures[order], weights[order]
        if self.context.logic != "crisp":
            self._take_grades_as_ordered()

    def _take_grades_as_ordered(self) -> None:
        """That a grade implies the lower ones goes without saying. Premises get them, and some then say nothing."""
        incidence, thresholds = self.context.incidence, self.context.thresholds
        kept = np.ones(len(self), bool)
        for start in range(0, len(self), _CHUNK):
            columns = incidence.unpacked(self._premises[start : start + _CHUNK])
            has_gap = (columns[:, 1:] & ~columns[:, :-1] & (np.diff(thresholds.attributes) == 0)).any(1)
            for i in np.flatnonzero(has_gap):
                filled = incidence.packed(thresholds.reaching(thresholds.highest(columns[i])))
                kept[start + i] = False
                self._premises[start + i] = premise = _closed(filled, self._premises, self._closures, kept)
                kept[start + i] = (premise != self._closures[start + i]).any()
        self._premises, self._closures, self._weights = self._premises[kept], self._closures[kept], self._weights[kept]

    def __len__(self) -> int:
        return len(self._weights)

    @overload
    def __getitem__(self, index: int) -> Implication: ...
    @overload
    def __getitem__(self, index: slice) -> list[Implication]: ...
    def __getitem__(self, index: int | slice) -> Implication | list[Implication]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        context, premise = self.context, self._premises[index]
        support = int(self._weights[index]) / max(context.incidence.size, 1)
        return Implication(
            attributes_in(context, premise), attributes_in(context, self._closures[index], premise), support
        )

    def _following(self, attributes: Names) -> Words:
        return _closed(self.context.columns_of(attributes), self._premises, self._closures, True)

    def closure(self, attributes: Names) -> Members:
        """All that follows from some attributes by these implications."""
        return attributes_in(self.context, self._following(attributes))

    def entails(self, premise: Names, conclusion: Names) -> bool:
        return not (self.context.columns_of(conclusion) & ~self._following(premise)).any()

    def to_ruleset(self, assume: bool = False) -> RuleSet:
        """A rule for each implication or, with `assume`, an `assume` line for each."""
        if not len(self):
            return RuleSet()
        prefix = "implication_"
        while any(name.startswith(prefix) for name in self.context.attributes):
            prefix += "_"
        heads = ("assume" if assume else f"{prefix}{number} =" for number in range(1, len(self) + 1))
        return RuleSet.parse("".join(f"{head} {rule.to_text()}\n" for head, rule in zip(heads, self, strict=True)))

    def __repr__(self) -> str:
        return f"<Basis of {len(self):,} implications>"


def association_rules(lattice: Lattice, min_confidence: float, progress: Progress | None = None) -> list[Implication]:
    """The basis's supported implications, then a rule along each edge that keeps enough of its objects."""
    if not 0 <= min_confidence <= 1:
        raise InputError(f"a confidence lies between 0 and 1, not {min_confidence}")
    context, weights = lattice.context, lattice.weights[lattice.edges]
    confidences = weights[:, 1] / np.maximum(weights[:, 0], 1)
    rules = [rule for rule in Basis(lattice, progress) if rule.support]
    for edge in np.flatnonzero((confidences >= min_confidence - 1e-12) & (confidences > 0)):
        upper, lower = (lattice[int(position)] for position in lattice.edges[edge])
        gained = attributes_in(context, lower.columns, upper.columns)
        rules.append(Implication(upper.intent, gained, lower.support, float(confidences[edge])))
    return sorted(rules, key=lambda rule: (-rule.confidence, -rule.support))
