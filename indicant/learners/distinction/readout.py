"""From the engine's state to the rules that are printed, and that predict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from indicant.backends.protocol import Array
from indicant.forms import Form, parse
from indicant.forms.form import conjunction
from indicant.learners.distinction.atoms import CrispRule, Halfspace, Membership, NullTest
from indicant.learners.distinction.soft import SoftModel
from indicant.learners.features import FEW_ROWS, UNSEEN, Features, Standardiser
from indicant.learners.rules import Rule, RuleList, SoftAtom
from indicant.learners.unknowns import StandIns
from indicant.rewrite import simplify

_RARELY = 0.01


def crisp_rules(rules: Sequence[CrispRule], features: Features, classes: Sequence[Any], is_complete: Array) -> RuleList:
    """Votes are rounded to hundredths. With two classes, a vote against one is written as a vote for the other."""
    base = np.array([rules[0].votes.get(k, 0.0) for k in range(len(classes))])
    printed: list[Rule] = []
    sums: dict[Form, Halfspace] = {}
    null_tests: dict[Form, NullTest] = {}
    for rule in rules[1:]:
        condition, votes = rule.condition, rule.votes
        if _reads_better_negated(rule, len(classes), is_complete):
            base[list(votes)] += list(votes.values())
            condition, votes = (condition[0].opposite(),), {k: -weight for k, weight in votes.items()}
        leaves = {parse(atom.text(features), "rules"): atom for atom in condition}
        sums |= {leaf: atom for leaf, atom in leaves.items() if isinstance(atom, Halfspace) and len(atom.features) > 1}
        null_tests |= {leaf: atom for leaf, atom in leaves.items() if isinstance(atom, NullTest)}
        if len(classes) == 2:
            votes = {int(votes[1] > 0): abs(votes[1])}
        ranked = sorted(votes.items(), key=lambda vote: (vote[1] < 0, -abs(vote[1])))
        form = conjunction(leaves)
        simpler = simplify(form) if len({atom.features for atom in condition}) < len(condition) else form
        printed.append(Rule(simpler if simpler.literals else form, {k: round(weight, 2) for k, weight in ranked}))
    printed.sort(key=lambda rule: (next(iter(rule.votes)), -abs(next(iter(rule.votes.values())))))
    return RuleList(features, classes, (base - base.min()).round(2).tolist(), printed, sums, null_tests=null_tests)


def _reads_better_negated(rule: CrispRule, classes: int, is_complete: Array) -> bool:
    """A lone null test is about the cells that are missing. Any other lone atom speaks for a class rather than against
    it, where no missing cell tells the two apart."""
    atom, *others = rule.condition
    if others:
        return False
    if isinstance(atom, NullTest):
        return not atom.is_null
    return classes > 2 and max(rule.votes.values(), key=abs) < 0 and bool(is_complete[list(atom.features)].all())


def soft_rules(model: SoftModel, features: Features, standardiser: Standardiser, classes: Sequence[Any]) -> RuleList:
    """Planes are written in the table's units. A weight keeps four digits, and the bias makes up for that."""

    def short(value: float) -> float:
        return float(f"{value:.4g}")

    owners, categories, means, scales = standardiser
    atoms = {}
    for number, plane in enumerate(model.planes[: model.atoms]):
        weights = list(map(short, plane[:-1] / scales))
        terms = [term for term in zip(owners.tolist(), categories.tolist(), weights, strict=True) if term[2]]
        atoms[f"a{number}"] = SoftAtom(terms, round(float(plane[-1] - means @ weights), 4))
    rules = [Rule(h.form, {h.outcome: round(h.weight, 2)}) for h in model.hypotheses]
    centres = {int(i): round(float(m), 3 - int(np.log10(s))) for i, c, m, s in zip(*standardiser, strict=True) if c < 0}
    return RuleList(features, classes, [0.0] * len(classes), rules, {}, atoms, dict(model.entries), centres)


def measured(rules: RuleList, values: Array, labels: Array) -> RuleList:
    """With each rule's coverage and reliability on these rows."""
    found = []
    for rule, fires in zip(rules, (rules.firing(values) > 0.5).T, strict=True):
        first, weight = next(iter(rule.votes.items()))
        is_right = (labels[fires] == first) == (weight >= 0)
        found.append(
            rule._replace(coverage=float(fires.mean()), reliability=float(is_right.mean()) if fires.any() else 0.0)
        )
    return replace(rules, rules=found)


def narrowed(rules: RuleList, values: Array) -> RuleList:
    """Without the categories that no rule names, and with stand-ins from these rows for cells that are unknown."""
    features, atoms, needed = list(rules.features.features), rules.crisp_atoms, set(rules.needed)
    stand_ins = {}
    for index, (feature, column) in enumerate(zip(rules.features.features, values.T, strict=True)):
        own = [atom for atom in atoms if index in atom.features]
        if feature.kind == "category":
            named = {feature.labels[code] for atom in own if isinstance(atom, Membership) for code in atom.codes}
            # A soft atom weighs every category.
            features[index] = feature.narrowed(feature.labels if rules.soft_atoms else named, column)
        present = column[~np.isnan(column)]
        if index not in needed or not len(present):
            continue
        is_rarely_missing = len(column) - len(present) < min(FEW_ROWS, _RARELY * len(column))
        replace_missing = is_rarely_missing and not any(isinstance(atom, NullTest) for atom in own)
        if feature.kind == "category":
            # The last place is that of UNSEEN, for categories past the limit.
            renumbered = np.array([*features[index].numbers(feature.labels), UNSEEN])
            stand_ins[index] = StandIns.of_categories(renumbered[present.astype(int)], replace_missing)
        elif replace_missing:
            bounds = [atom.bound for atom in own if isinstance(atom, Halfspace) and len(atom.features) == 1]
            stand_ins[index] = StandIns.of_numbers(present, bounds, bool(rules.soft_atoms) or len(bounds) < len(own))
    return replace(rules, features=Features(tuple(features)), stand_ins=stand_ins)
