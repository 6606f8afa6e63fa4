"""A list of weighted rules. It is the whole of a learned model: what it prints is what it computes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple, overload

import numpy as np

from indicant.backends.objectives import softmax
from indicant.backends.protocol import Array
from indicant.forms import Form, Registry, RuleSet, parse
from indicant.forms.conditions import ORDERINGS, Comparison
from indicant.forms.form import walk
from indicant.forms.names import quote, quote_key
from indicant.forms.soft import SoftForms
from indicant.learners.distinction.atoms import Atom, Halfspace, Membership, NullTest, number_text
from indicant.learners.features import Features, Matching, as_table
from indicant.learners.unknowns import StandIns, Unknowns
from indicant.storage import archive
from indicant.storage.files import StrPath, display_name, read_bytes, write_whole
from indicant.storage.inputs import note_input

KIND, VERSION = "rule model", 3
"""Version 2 does not say how cells match a feature's labels. Version 1 has no null tests and no stand-ins either, and
lists every column with all its categories."""
_ROWS_AT_ONCE = 50_000


class Rule(NamedTuple):
    form: Form
    votes: Mapping[int, float]
    """What it adds to the score of some classes, by their numbers; the class that it speaks for comes first."""
    coverage: float = 0.0
    """The share of the training rows on which it fires."""
    reliability: float = 0.0
    """The share of those on which its first vote points the right way."""


class SoftAtom(NamedTuple):
    """The logistic function of a sum. A term is a feature, the category that it marks or −1, and a weight."""

    terms: Sequence[tuple[int, int, float]]
    bias: float


class Explanation(NamedTuple):
    """Why one row got its class."""

    prediction: Any
    fired: list[tuple[str, dict[Any, float]]]
    """Each rule's text and what it added, after the base scores."""
    scores: dict[Any, float]
    probabilities: dict[Any, float]
    notes: Sequence[str] = ()
    """On cells that the model knows nothing about."""

    def __str__(self) -> str:
        totals = [("total", self.scores)]
        width = min(60, max(len(text) for text, _ in self.fired + totals))
        lines = [f"{text:<{width}}  {_votes_text(votes)}" for text, votes in self.fired + totals]
        lines += self.notes
        return "\n".join([*lines, f"→ {self.prediction}, with probability {self.probabilities[self.prediction]:.2f}"])


def _votes_text(votes: Mapping[Any, float]) -> str:
    return ", ".join(f"{label} {weight:+z.2f}" for label, weight in votes.items())


@dataclass(frozen=True, repr=False)
class RuleList(Sequence[Rule]):
    """Each class's score is its base plus the votes of the rules that fire. The highest wins, and the first on
    a tie. For cells of a kind that training never showed, see `Unknowns`."""

    features: Features
    classes: Sequence[Any]
    base: Sequence[float]
    rules: Sequence[Rule]
    sums: Mapping[Form, Halfspace] = field(default_factory=dict)
    """How to compute the atoms that compare a sum of features."""
    soft_atoms: Mapping[str, SoftAtom] = field(default_factory=dict)
    """Under the paper's preset; there a rule fires to a degree."""
    entries: Mapping[str, Form] = field(default_factory=dict)
    means: Mapping[int, float] = field(default_factory=dict)
    """What soft atoms take for a missing number."""
    target: str = ""
    null_tests: Mapping[Form, NullTest] = field(default_factory=dict)
    """The atoms such as `income == null`."""
    stand_ins: Mapping[int, StandIns] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rules)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | Sequence[Rule]:
        return self.rules[index]

    @property
    def _forms(self) -> list[Form]:
        return list(map(Registry(self.entries).expand, (rule.form for rule in self)))

    def _test(self, leaf: Form) -> Atom:
        if leaf in self.sums:
            return self.sums[leaf]
        if leaf in self.null_tests:
            return self.null_tests[leaf]
        if not isinstance(comparison := leaf.condition, Comparison):
            return Halfspace((self.features.names.index(leaf.name),), (1,), 1, True)
        index, relation = self.features.names.index(comparison.variable), comparison.relation
        values: list[Any] = [constant.value for constant in comparison.constants]
        if relation not in ORDERINGS:
            return Membership((index,), tuple(map(self.features[index].labels.index, values)), relation in ("==", "in"))
        bound = float(values[0].toordinal() if comparison.type == "date" else values[0])
        return Halfspace(
            (index,), (1,), np.nextafter(bound, np.inf) if relation in ("<=", ">") else bound, ">" in relation
        )

    def _features_of(self, leaf: Form) -> Sequence[int]:
        soft = self.soft_atoms.get(leaf.name)
        return [feature for feature, _, _ in soft.terms] if soft else self._test(leaf).features

    @property
    def crisp_atoms(self) -> list[Atom]:
        return [self._test(node) for node in walk(*self._forms) if node.name and node.name not in self.soft_atoms]

    @property
    def needed(self) -> list[int]:
        """The features that some rule reads."""
        return sorted({i for node in walk(*self._forms) if node.name for i in self._features_of(node)})

    @property
    def exact_columns(self) -> list[str]:
        """Those in which the rules tell letter case apart."""
        features = (self.features[index] for index in self.needed)
        return [feature.name for feature in features if feature.matching is not Matching.FOLDED]

    @property
    def conditions(self) -> int:
        """Mentions of features, over all that is printed."""
        if self.soft_atoms:
            return sum(len(atom.terms) for atom in self.soft_atoms.values())
        return sum(rule.form.literals + sum(len(self._features_of(x)) - 1 for x in rule.form.leaves) for rule in self)

    def _degree(self, leaf: Form, values: Array) -> Array:
        if soft := self.soft_atoms.get(leaf.name):
            sums = np.full(len(values), soft.bias)
            for feature, category, weight in soft.terms:
                column = values[:, feature]
                sums += weight * (
                    column == category if category >= 0 else np.nan_to_num(column, nan=self.means[feature])
                )
            return np.asarray(0.5 + 0.5 * np.tanh(sums / 2))
        test = self._test(leaf)
        if isinstance(test, NullTest):
            return test.holds(values).astype(float)
        return np.where(np.isnan(values[:, test.features]).any(1), np.nan, test.holds(values))

    def firing(self, values: Array) -> Array:
        """Of shape (rows, rules). A crisp rule that compares a missing cell does not fire."""
        forms = self._forms
        leaves = [node for node in walk(*forms) if node.name]
        soft, firing = SoftForms(forms, leaves), np.empty((len(values), len(forms)))
        for start in range(0, len(values), _ROWS_AT_ONCE):
            found = soft.values(self._degree(leaf, values[start : start + _ROWS_AT_ONCE]) for leaf in leaves)
            for column, root in enumerate(soft.roots):
                firing[start : start + _ROWS_AT_ONCE, column] = found[root]
        return np.nan_to_num(firing, copy=False)

    def scores(self, values: Array) -> Array:
        """As the rules are written."""
        table = np.array([[rule.votes.get(k, 0) for k in range(len(self.classes))] for rule in self])
        return np.asarray((self.firing(values) @ table.reshape(-1, len(self.classes)) + self.base).round(9))

    def unknowns(self, values: Array) -> Unknowns:
        return Unknowns(self.stand_ins, [feature.kind == "category" for feature in self.features.features], values)

    def probabilities(self, values: Array) -> Array:
        return self.unknowns(values).probabilities(lambda rows: softmax(self.scores(rows)))

    def values(self, table: Any) -> Array:
        """Of a file, a DataFrame, an array or a mapping of columns. Only the columns that rules read must be there."""
        return self.features.values(as_table(table, self.features.names), self.needed)

    def predict(self, table: Any) -> Array:
        return np.asarray(np.array(self.classes)[self.predict_proba(table).argmax(1)])

    def predict_proba(self, table: Any) -> Array:
        return self.probabilities(self.values(table))

    def explain_values(self, row: Array) -> Explanation:
        unknowns, chances = self.unknowns(row[None]), self.probabilities(row[None])
        scores, firing = (unknowns.averaged(function, unknowns.missing) for function in (self.scores, self.firing))
        fired = [("base", dict(zip(self.classes, self.base, strict=True)))]
        for rule, degree in zip(self, firing[0].tolist(), strict=True):
            if degree:
                text = rule.form.to_text("rules") + (f" (to degree {degree:.2f})" if degree < 1 else "")
                fired.append((text, {self.classes[k]: degree * weight for k, weight in rule.votes.items()}))
        totals, probabilities = (dict(zip(self.classes, each[0].tolist(), strict=True)) for each in (scores, chances))
        notes = [
            f"{self.features[index].name} {remark}"
            for is_unknown, remark in (
                (unknowns.missing[0], "is missing, so its values in training are averaged over"),
                (unknowns.new[0], "has a new or rare category, which makes the class less certain"),
            )
            for index in unknowns.features[is_unknown]
        ]
        return Explanation(self.classes[int(chances.argmax())], fired, totals, probabilities, notes)

    def _definitions(self) -> list[str]:
        def term(feature: int, category: int, weight: float) -> str:
            name = quote(self.features[feature].name)
            marked = f"({Membership((feature,), (category,), True).text(self.features)})" if category >= 0 else name
            return f" {'-' if weight < 0 else '+'} {number_text(abs(weight))} * {marked}"

        lines = [
            f"{name} = σ({number_text(bias)}{''.join(term(*t) for t in terms)})"
            for name, (terms, bias) in self.soft_atoms.items()
        ]
        lines += [f"{quote_key(key)} = {form.to_text('rules')}" for key, form in self.entries.items()]
        means = ", ".join(
            f"{quote(self.features[i].name)} {number_text(mean)}"
            for i, mean in self.means.items()
            if i not in self.stand_ins
        )
        return [*lines, f"a missing number counts as: {means}"] if means else lines

    def _rows(self) -> list[tuple[str, str, str, str]]:
        rows = [
            (
                form.to_text("rules"),
                _votes_text({self.classes[k]: w for k, w in votes.items()}),
                f"{coverage:.1%}",
                f"{reliability:.1%}",
            )
            for form, votes, coverage, reliability in self
        ]
        return [*rows, ("always", _votes_text(dict(zip(self.classes, self.base, strict=True))), "", "")]

    def __str__(self) -> str:
        *rows, (always, base, _, _) = self._rows()
        left, middle = (
            min(limit, max(len(row[i]) for row in [*rows, (always, "")])) for i, limit in enumerate((56, 36))
        )
        lines = [
            f"{text:<{left}} → {votes:<{middle}}  covers {share:>6}, reliability {right:>6}"
            for text, votes, share, right in rows
        ]
        return "\n".join([*lines, f"{always:<{left}} → {base}", *self._definitions()])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        cell = '<{0} style="text-align:left">{1}</{0}>'.format
        head = "".join(cell("th", title) for title in ("if", "then add", "coverage", "reliability"))
        body = "".join(f"<tr>{''.join(cell('td', escape(text)) for text in row)}</tr>" for row in self._rows())
        return f"<table><tr>{head}</tr>{body}</table>" + "".join(
            f"<p>{escape(line)}</p>" for line in self._definitions()
        )

    def to_ruleset(self) -> RuleSet:
        """Each rule's condition, with its votes in a comment. Soft atoms appear as plain names."""
        if not self.rules:
            return RuleSet()
        prefix = "rule_"
        while any(name.startswith(prefix) for name in self.features.names):
            prefix += "_"
        *rows, (_, base, _, _) = self._rows()
        comments = (" ".join(votes.split()) for votes in (base, *(row[1] for row in rows)))
        lines = [
            f"# always: {next(comments)}",
            *(f"exact {quote(name)}" for name in self.exact_columns if not self.soft_atoms),
            *(f"{quote_key(key)} = {form.to_text('rules')}" for key, form in self.entries.items()),
        ]
        lines += [f"{prefix}{number} = {row[0]}  # {next(comments)}" for number, row in enumerate(rows, 1)]
        return RuleSet.parse("\n".join(lines) + "\n")

    def to_json(self) -> dict[str, Any]:
        rules = [
            {
                "if": form.to_text("rules"),
                "votes": {str(self.classes[k]): w for k, w in votes.items()},
                "coverage": coverage,
                "reliability": reliability,
            }
            for form, votes, coverage, reliability in self
        ]
        base = dict(zip(map(str, self.classes), self.base, strict=True))
        return {
            "target": self.target,
            "rules": rules,
            "base": base,
            "where": self._definitions(),
            "conditions": self.conditions,
        }

    def save(self, path: StrPath) -> None:
        """In the product's versioned format. It holds the rules, and of the training table only what they need."""
        write_whole(path, self.to_bytes(), KIND)

    def to_bytes(self) -> bytes:
        needed = set(self.needed)
        content = {
            "features": self.features.to_json(needed),
            "classes": self.classes,
            "base": self.base,
            "rules": [(form.to_text("rules"), list(votes.items()), *shares) for form, votes, *shares in self],
            "sums": list(self.sums.values()),
            "soft_atoms": self.soft_atoms,
            "entries": {key: form.to_text("rules") for key, form in self.entries.items()},
            "means": [(index, mean) for index, mean in self.means.items() if index in needed],
            "target": self.target,
            "null_tests": list(self.null_tests.values()),
            "stand_ins": list(self.stand_ins.items()),
        }
        return archive.Archive(KIND, VERSION, content, {}).to_bytes()

    @classmethod
    def load(cls, path: StrPath) -> RuleList:
        model = cls.from_bytes(read_bytes(path), display_name(path))
        note_input(path, KIND)
        return model

    @classmethod
    def from_bytes(cls, data: bytes, file: str = "") -> RuleList:
        with archive.opened(data, file, KIND, VERSION) as (_, _, saved, _):
            features = Features.from_json(saved["features"])
            sums = [Halfspace(tuple(columns), tuple(weights), *rest) for columns, weights, *rest in saved["sums"]]
            null_tests = [NullTest((index,), is_null) for (index,), is_null in saved.get("null_tests", [])]
            return cls(
                features,
                saved["classes"],
                saved["base"],
                [Rule(parse(text, "rules"), dict(votes), *shares) for text, votes, *shares in saved["rules"]],
                {parse(atom.text(features), "rules"): atom for atom in sums},
                {name: SoftAtom(*atom) for name, atom in saved["soft_atoms"].items()},
                {key: parse(text, "rules") for key, text in saved["entries"].items()},
                dict(saved["means"]),
                saved["target"],
                {parse(atom.text(features), "rules"): atom for atom in null_tests},
                {index: StandIns(*each) for index, each in saved.get("stand_ins", [])},
            )
