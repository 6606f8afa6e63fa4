"""A rule's value on a row is known when all completions of the row that satisfy the assumptions agree.

Three-valued evaluation settles most rows, and random completions show most of the others to be open.
What is left is solved, once for each distinct pattern of cells.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from indicant.forms.evaluation import Kleene, fold
from indicant.forms.form import Form, conjunction, cross, walk
from indicant.forms.ruleset import RuleSet
from indicant.proof import Reasoner
from indicant.proof.equivalence import Meaning
from indicant.rewrite.evaluation.inputs import Flags, Inputs, column_names, read_inputs
from indicant.tables.cells import fold_name
from indicant.tables.columns import Indices
from indicant.tables.reading import open_table
from indicant.tables.sources import Source
from indicant.tables.table import Table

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
    """The value of each rule on each row of a file or a data frame, as a pandas DataFrame of nullable Booleans.

    `attrs["broken"]` lists the rows that break each assumption.

    >>> rules = RuleSet({"adult": "age >= 18", "any_age": "age < 30 | age > 20"})
    >>> evaluate(rules, {"age": [17, None]}).to_numpy().tolist()
    [[False, True], [<NA>, True]]
    """
    import pandas as pd

    values: dict[str, list[NDArray[np.int8]]] = {}
    broken: dict[str, list[int]] = {}
    count = 0
    with Evaluator(rules) as evaluator:
        for result in map(evaluator.on, evaluator.batches(open_table(table, evaluator.column_names))):
            for name, column in result.values.items():
                values.setdefault(name, []).append(column)
            for text, rows in result.broken.items():
                broken.setdefault(text, []).extend((rows + count).tolist())
            count += len(result.table)
    index = table.index if isinstance(table, pd.DataFrame) else pd.RangeIndex(count)
    joined = ((name, np.concatenate(pieces)) for name, pieces in values.items())
    frame = pd.DataFrame({name: pd.arrays.BooleanArray(v == 1, v < 0) for name, v in joined}, index=index, copy=False)
    frame.attrs = {
        "broken": {text: index[rows].tolist() for text, rows in broken.items()},
        "uncomputed": result.uncomputed,
    }
    return frame


class Evaluator:
    """A rule set, ready to be evaluated on one batch of rows after another. Use it in a `with` block."""

    def __init__(self, rules: RuleSet) -> None:
        self.rules, meaning = rules, Meaning(rules)
        meaning.refuse_contradiction()
        shown = (rule for rule in rules.rules if not rule.is_entry or rule.head in rules.state)
        forms = {rule.label: meaning(rule.form) for rule in shown}
        self.leaves = [node for node in walk(*forms.values(), *meaning.assumed) if node.name]
        self.needed = {node for node in walk(*forms.values()) if node.name}
        self.column_names = column_names(self.leaves)
        self.reasoner = reasoner = Reasoner(self.leaves, rules.integers)
        bearing_on = meaning.assumptions.bearing_on
        self.targets = {name: _Target(form, bearing_on([form]), reasoner) for name, form in forms.items()}
        groups = dict.fromkeys(conjunction(bearing_on([form])) for form in meaning.assumed)
        self.facts = [_Target(form, (), reasoner) for form in (*meaning.assumed, *groups)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.reasoner.__exit__()

    def batches(self, source: Source) -> Iterator[Table]:
        """With only the columns that the rules may need."""
        wanted = set(map(_loosest, self.column_names))
        return source.batches_ahead(lambda name: _loosest(name) in wanted)

    def on(self, table: Table) -> Evaluation:
        inputs = read_inputs(table, self.leaves, self.needed, self.reasoner.encode, self.rules)
        targets = [*self.targets.values(), *self.facts]
        values = np.empty((len(targets), len(table)), np.int8)
        for start in range(0, len(table), _CHUNK_ROWS):
            rows = slice(start, min(start + _CHUNK_ROWS, len(table)))
            values[:, rows] = _Chunk(inputs, rows, self.reasoner).decide(targets)
        broken = {f"integer {variable}": rows for variable, rows in inputs.fractional.items()}
        broken |= self._broken_assumptions(values[len(self.targets) :] == 0)
        found: dict[str, Indices] = {text: np.flatnonzero(rows) for text, rows in broken.items() if rows.any()}
        for rows_broken in found.values():
            values[:, rows_broken] = -1
        return Evaluation(table, dict(zip(self.targets, values, strict=False)), found, inputs.uncomputed)

    def _broken_assumptions(self, fails: Flags) -> dict[str, Flags]:
        """`fails` has a row for each assumption, and then one for each group of them that bear on each other."""
        broken = {}
        for assumption, rows in zip(self.rules.assumptions, fails, strict=False):
            written = assumption.source.written.code if assumption.source else assumption.form.to_text("rules")
            broken[f"assume {' '.join(written.split())}"] = rows
        alone = fails[: len(self.rules.assumptions)].any(axis=0)
        broken["the assumptions together"] = fails.any(axis=0) & ~alone
        return broken


def _loosest(name: str) -> str:
    return fold_name(name).replace(" ", "")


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
