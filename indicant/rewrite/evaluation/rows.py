"""A rule's value on a row is known when all completions of the row that satisfy the assumptions agree.

Three-valued evaluation settles most rows, and random completions show most of the others to be open.
What is left is solved, once for each distinct pattern of cells.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indicant.forms.evaluation import Kleene, fold
from indicant.forms.form import Form, conjunction, cross, walk
from indicant.forms.ruleset import RuleSet
from indicant.proof import Reasoner
from indicant.proof.equivalence import Meaning
from indicant.rewrite.evaluation.inputs import Flags, Inputs, column_names, read_inputs
from indicant.runtime.progress import Progress
from indicant.tables.columns import Indices
from indicant.tables.table import Table, read_table

if TYPE_CHECKING:
    import pandas as pd

_CHUNK_ROWS = 1 << 16
_COMPLETIONS = 24


class Evaluation(NamedTuple):
    table: Table
    values: dict[str, NDArray[np.int8]]
    """For each rule and state entry, 1, 0 or -1 (unknown) on each row."""
    broken: dict[str, Indices]
    """For each assumption that some rows break, the positions of those rows."""
    uncomputed: list[str]
    """The opaque conditions that the table says nothing about, and that so count as missing."""


def evaluate(rules: RuleSet, table: Any) -> pd.DataFrame:
    """The value of each rule on each row of a DataFrame or file, as nullable Booleans.

    `attrs["broken"]` lists the rows that break each assumption.

    >>> rules = RuleSet({"adult": "age >= 18", "any_age": "age < 30 | age > 20"})
    >>> evaluate(rules, {"age": [17, None]}).to_numpy().tolist()
    [[False, True], [<NA>, True]]
    """
    import pandas as pd

    result = evaluate_table(rules, table)
    index = table.index if isinstance(table, pd.DataFrame) else pd.RangeIndex(len(result.table))
    columns = {name: pd.arrays.BooleanArray(values == 1, values < 0) for name, values in result.values.items()}
    frame = pd.DataFrame(columns, index=index, copy=False)
    frame.attrs = {
        "broken": {text: index[rows].tolist() for text, rows in result.broken.items()},
        "uncomputed": result.uncomputed,
    }
    return frame


def evaluate_table(
    rules: RuleSet, source: Any, sheet: str | None = None, progress: Progress | None = None
) -> Evaluation:
    meaning = Meaning(rules)
    meaning.refuse_contradiction()
    forms = {rule.label: meaning(rule.form) for rule in rules.rules if not rule.is_entry or rule.head in rules.state}
    leaves = [node for node in walk(*forms.values(), *meaning.assumed) if node.name]
    table = read_table(source, column_names(leaves), sheet)
    needed = {node for node in walk(*forms.values()) if node.name}
    groups = {conjunction(meaning.assumptions.bearing_on([form])): None for form in meaning.assumed}
    with Reasoner(leaves, rules.integers) as reasoner:
        inputs = read_inputs(table, leaves, needed, reasoner.encode, rules.integers)
        targets = [_Target(form, meaning.assumptions.bearing_on([form]), reasoner) for form in forms.values()]
        facts = [_Target(form, (), reasoner) for form in (*meaning.assumed, *groups)]
        values = np.empty((len(targets) + len(facts), len(table)), np.int8)
        for start in range(0, len(table), _CHUNK_ROWS):
            if progress:
                progress("evaluating", start, len(table))
            rows = slice(start, min(start + _CHUNK_ROWS, len(table)))
            values[:, rows] = _Chunk(inputs, rows, reasoner).decide([*targets, *facts])
    failed = values[len(targets) :] == 0
    broken = {f"integer {variable}": rows for variable, rows in inputs.fractional.items()}
    for assumption, rows in zip(rules.assumptions, failed, strict=False):
        written = assumption.source.written.code if assumption.source else assumption.form.to_text("rules")
        broken[f"assume {' '.join(written.split())}"] = rows
    alone = failed[: len(rules.assumptions)].any(axis=0)
    broken["the assumptions together"] = failed.any(axis=0) & ~alone
    values[:, np.any(list(broken.values()), axis=0)] = -1
    found: dict[str, Indices] = {text: np.flatnonzero(rows) for text, rows in broken.items() if rows.any()}
    return Evaluation(table, dict(zip(forms, values, strict=False)), found, inputs.uncomputed)


class _Target:
    """A form to decide, given another."""

    def __init__(self, form: Form, given: Sequence[Form], reasoner: Reasoner) -> None:
        self.plain = form, *given
        self.form, self.given = reasoner.encode(form), reasoner.assuming(given)
        self.solved: dict[bytes, int] = {}


class _Chunk:
    """Some rows, with a bit for each."""

    def __init__(self, inputs: Inputs, rows: slice, reasoner: Reasoner) -> None:
        self.reasoner = reasoner
        self.count = rows.stop - rows.start
        self.all = (1 << self.count) - 1
        self.missing_flags = {leaf: flags[rows] for leaf, flags in inputs.missing.items()}
        self.missing = {leaf: _packed(self.missing_flags[leaf]) for leaf in inputs.values}
        self.values = {leaf: _packed(flags[rows]) & ~self.missing[leaf] for leaf, flags in inputs.values.items()}
        self.filled: dict[Form, int] = {}  # the value of every subform, with false in place of what is missing

    def flags(self, mask: int) -> Flags:
        data = np.frombuffer(mask.to_bytes((self.count + 7) // 8, "little"), np.uint8)
        return np.unpackbits(data, count=self.count, bitorder="little").view(bool)

    def decide(self, targets: Sequence[_Target]) -> NDArray[np.int8]:
        forms = [target.form for target in targets]
        results = np.empty((len(targets), self.count), np.int8)
        for result, mask in zip(results, fold(forms, self.values.__getitem__, self.all, self.filled), strict=True):
            result[:] = self.flags(mask)
        if not any(self.missing.values()):
            return results

        def three_valued(leaf: Form) -> Kleene:
            return Kleene(self.values[leaf], self.all ^ (self.values[leaf] | self.missing[leaf]))

        unsure = [self.all ^ (value.true | value.false) for value in fold(forms, three_valued, Kleene(self.all, 0))]
        for target, result, rows, left in zip(
            targets, results, unsure, self._not_shown_open(targets, unsure), strict=True
        ):
            result[self.flags(rows)] = -1
            if left:
                chosen = np.flatnonzero(self.flags(left))
                result[chosen] = self._solve(target, chosen)
        return results

    def _not_shown_open(self, targets: Sequence[_Target], unsure: list[int]) -> list[int]:
        generator = random.Random(0)
        left, seen = list(unsure), [[0, 0] for _ in targets]
        for _ in range(_COMPLETIONS):
            completed = {
                leaf: value | generator.getrandbits(self.count) & self.missing[leaf]
                for leaf, value in self.values.items()
            }
            known: dict[Form, int] = {}
            for index, target in enumerate(targets):
                if left[index]:
                    value, allowed = fold([target.form, target.given], completed.__getitem__, self.all, known)
                    seen[index][0] |= allowed & ~value
                    seen[index][1] |= allowed & value
                    left[index] &= ~(seen[index][0] & seen[index][1])
        return left

    def _solve(self, target: _Target, rows: Indices) -> NDArray[np.int8]:
        leaves = [node for node in walk(*target.plain) if node.name]
        encoded = list(map(self.reasoner.encode, leaves))
        states = np.empty((len(rows), len(leaves)), np.uint8)
        for index, mask in enumerate(fold(encoded, self.values.__getitem__, self.all, self.filled)):
            missing = self.missing_flags[leaves[index] if leaves[index] in self.missing_flags else encoded[index]]
            states[:, index] = np.where(missing[rows], 2, self.flags(mask)[rows])
        patterns, groups = np.unique(states.view(f"V{len(leaves)}").ravel(), return_inverse=True)
        literals = [(cross(form), form) for form in encoded]
        denial = cross(target.form)
        for pattern in map(bytes, patterns):
            if pattern not in target.solved:
                row = [target.given, *(pair[state] for pair, state in zip(literals, pattern, strict=True) if state < 2)]
                can_hold, can_fail = (self.reasoner.possible([*row, case]) for case in (target.form, denial))
                target.solved[pattern] = -1 if can_hold == can_fail else can_hold
        return np.array([target.solved[bytes(pattern)] for pattern in patterns], np.int8)[groups]


def _packed(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
