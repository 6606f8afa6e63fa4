"""Learning from one table that holds both features and a target, as `indicant learn` and `:learn` do."""

from __future__ import annotations

import warnings
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import normalize

import numpy as np

from indicant.backends.protocol import Array
from indicant.errors import InputError, Place
from indicant.forms import RuleSet, atom, reentry
from indicant.learners.distinction.atoms import between, number_text
from indicant.learners.features import has_many_times, times_left_out
from indicant.names import counted
from indicant.parallel import spread
from indicant.rewrite import simplify
from indicant.runtime.progress import Progress
from indicant.tables.columns import Column, Heading, TextColumn
from indicant.tables.identifiers import Identifier, find_identifiers
from indicant.tables.reading import read_table
from indicant.tables.schema import Kind, Numbers, categories, interpret, kind_of, refuse_totals
from indicant.tables.selection import ColumnNames, possible_headers, select_columns
from indicant.tables.table import Table

if TYPE_CHECKING:
    from indicant.learners import DistinctionClassifier

HELD_OUT = 0.3
_MANY_NUMBERS = 20


class Task(NamedTuple):
    """The rows that have a target."""

    features: Table
    target: Column
    notes: list[str]
    names: list[str]
    """Of the rows: from a column that names them, or else by their numbers."""

    @classmethod
    def of(
        cls, source: Any, target: str, ignore: ColumnNames = (), sheet: str | None = None, keep: ColumnNames = ()
    ) -> Task:
        """Columns that only number or name the rows are left out, and so is free text, but for those in `keep`."""
        table = read_table(source, [target, *possible_headers(ignore), *possible_headers(keep)], sheet)
        refuse_totals(table)
        goal = table.column(target)
        unwanted = {id(goal), *map(id, select_columns(table, ignore))}
        kept = set(map(id, select_columns(table, keep)))
        columns = [column for column in table.columns if id(column) not in unwanted]
        # Judged on all the rows, since leaving some out would break a count.
        identifiers, doubtful = find_identifiers([column for column in columns if id(column) not in kept])
        unwanted |= {id(identifier.column) for identifier in identifiers}
        unreadable = {
            id(column): note
            for column in columns
            if id(column) not in unwanted and (note := _why_unreadable(column, is_kept=id(column) in kept))
        }
        unwanted |= unreadable.keys()
        features = replace(table, columns=[column for column in columns if id(column) not in unwanted])

        known = np.flatnonzero(categories(goal).codes >= 0)
        notes = [f"left out {len(table) - len(known):,} rows without a {target}"] if len(known) < len(table) else []
        notes += map(_left_out, identifiers)
        notes += unreadable.values()
        notes += [
            f"kept {column.name} by its header, though its values could be row numbers; --ignore leaves it out"
            for column in doubtful
        ]
        if unreadable and not features.columns:
            raise InputError(f"there is nothing to learn from: {'; '.join(unreadable.values())}", Place(table.file))
        if identifiers and not features.columns:
            listed = ", ".join(identifier.column.name or "the unnamed column" for identifier in identifiers)
            cause = f"there is nothing to learn from but {listed}, which only names the rows; --keep overrules that"
            raise InputError(cause, Place(table.file))
        names = _row_names(table, identifiers[0].column if identifiers else None)
        return cls(features.taking(known), goal.taking(known), notes, [names[row] for row in known.tolist()])

    @property
    def outcomes(self) -> Numbers:
        """Of a continuous target."""
        held = interpret(self.target)
        return held if isinstance(held, Numbers) else Numbers(self.target.numbers())

    def in_thirds(self) -> Task:
        """With a continuous target cut into classes."""
        outcomes = self.outcomes
        values, levels = outcomes.values, np.unique(outcomes.values)
        firsts = np.unique(np.searchsorted(levels, np.quantile(values, [1 / 3, 2 / 3])).clip(1))
        if outcomes.kind is Kind.NUMBER:
            cuts = [between(float(levels[i - 1]), float(levels[i])) for i in firsts]
            ends = list(map(number_text, cuts))
        else:
            cuts = levels[firsts].tolist()
            ends = list(map(outcomes.text, cuts))
        texts = [f"below {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends)), f"{ends[-1]} or more"]
        target = TextColumn(Heading(self.target.name, self.target.fault), texts, np.searchsorted(cuts, values, "right"))
        return self._replace(
            target=target, notes=[*self.notes, f"for the rules, {target.name} is cut at {' and '.join(ends)}"]
        )

    @property
    def is_continuous(self) -> bool:
        labels = categories(self.target).labels
        try:
            held = interpret(self.target) if len(labels) > 2 else None
        except InputError:
            return False
        return isinstance(held, Numbers) and (
            len(labels) > max(_MANY_NUMBERS, len(held.values) / 20)
            or (len(labels) > 10 and bool((held.values % 1).any()))
        )

    @property
    def labels(self) -> Array:
        if self.is_continuous:
            cause = f"the target {self.target.name} is continuous, and rules predict classes; cut it into classes first"
            raise InputError(cause, Place(self.features.file))
        labels, codes = categories(self.target)
        return np.array(labels, object)[codes]


def _why_unreadable(column: Column, is_kept: bool) -> str:
    """A note on a column that no rule could say anything about; empty for any other."""
    kind = kind_of(column)
    if has_many_times(column, kind):
        return times_left_out(column.name)
    if kind is Kind.TEXT and not is_kept:
        return f"left out {column.name}, which is free text; --keep reads it as categories"
    return ""


def _left_out(identifier: Identifier) -> str:
    name = identifier.column.name or "the unnamed column"
    if identifier.is_by_header and identifier.column.name:
        return f"left out {name}, which by its header only names the rows; --keep overrules that"
    return f"left out {name}, which only names the rows"


def _row_names(table: Table, column: Column | None) -> list[str]:
    """A row without a name is called by its number in the file."""
    names = [f"row {number}" for number in table.rows.tolist()]
    if column is not None:
        labels, codes = categories(column, str)
        labels = [normalize("NFC", label) for label in labels]  # as a fact memory holds them
        for row, code in enumerate(codes.tolist()):
            if code >= 0:
                names[row] = f"row {labels[code]}" if labels[code].isdecimal() else labels[code]
    return names


class Learned(NamedTuple):
    model: DistinctionClassifier
    """Fitted on all the rows."""
    task: Task
    accuracies: list[float]
    """For each seed, that of a model of the same settings which was fitted without the held-out rows."""
    held_out: int
    notes: list[str]

    @property
    def accuracy(self) -> float | None:
        return float(np.mean(self.accuracies)) if self.accuracies else None

    def __str__(self) -> str:
        rules, labels = self.model.rules_, self.task.labels
        size = f"{counted(len(rules), 'rule')} with {counted(rules.conditions, 'condition')}, from {len(labels):,} rows"
        commonest = np.unique(labels, return_counts=True)[1].max() / len(labels)
        tested = f"held-out accuracy {self.accuracy or 0:.1%} on {self.held_out:,} rows"
        if len(self.accuracies) > 1:
            tested += (
                f" (mean of {len(self.accuracies)} seeds, {min(self.accuracies):.1%} to {max(self.accuracies):.1%})"
            )
        tested += f"; the commonest class has {commonest:.1%}"
        return "\n".join([*self.notes, f"{size}; {'no rows were held out' if self.accuracy is None else tested}"])


def held_out_rows(labels: Array, share: float = HELD_OUT, seed: int = 0) -> Array:
    """The same share of each class, but never a class's last row. scikit-learn's splitters refuse a class of one."""
    is_held, generator = np.zeros(len(labels), bool), np.random.default_rng(seed)
    _, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    for members in np.split(np.argsort(codes, kind="stable"), np.cumsum(counts)[:-1]):
        rows = generator.permutation(members)
        is_held[rows[: min(len(rows) - 1, round(share * len(rows)))]] = True
    return is_held


def _fitted(
    task: Task, settings: dict[str, Any], progress: Progress | None, split: tuple[int, Array]
) -> tuple[DistinctionClassifier, float, list[str]]:
    """A model fitted without the held-out rows, its accuracy on them, and its warnings."""
    from indicant.learners import DistinctionClassifier

    (seed, is_held), labels = split, task.labels
    model = DistinctionClassifier(random_state=seed, **settings)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        rows = task.features.taking(np.flatnonzero(~is_held)) if is_held.any() else task.features
        model.fit(rows, labels[~is_held], progress)
        accuracy = float((model.predict(task.features) == labels)[is_held].mean()) if is_held.any() else np.nan
    return model, accuracy, list(dict.fromkeys(str(warning.message) for warning in caught))


def learn(
    task: Task,
    held_out: float = HELD_OUT,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    seeds: int = 1,
    jobs: int = 1,
    **settings: Any,
) -> Learned:
    """Fit on all the rows; and measure accuracy on a stratified share of them, once for each of so many seeds."""
    labels = task.labels
    splits = [(each % 2**32, held_out_rows(labels, held_out, each)) for each in range(seed, seed + seeds)]
    splits = [(seed, np.zeros(len(labels), bool)), *(split for split in splits if split[1].any())]
    fits = spread(partial(_fitted, task, settings, progress if jobs == 1 else None), splits, jobs)
    model, _, notes = next(fits)
    accuracies: list[float] = []
    for _, accuracy, _ in fits:
        accuracies.append(accuracy)
        if progress and jobs != 1:
            progress("seeds", len(accuracies), seeds)
    model.rules_ = replace(model.rules_, target=task.target.name)
    return Learned(model, task, accuracies, int(splits[-1][1].sum()), [*task.notes, *notes])


def learn_by_neo(task: Task, backend: str, seed: int, progress: Progress | None = None) -> tuple[RuleSet, float]:
    """Evolve a Neo on a table of truth values. Returns its rules, and how often they are right on the rows in turn."""
    from indicant.forms.evaluation import fold
    from indicant.learners.evolution import evolve, read_out

    columns = task.features.columns
    try:
        inputs, outputs = np.array([column.truths() for column in columns]).T, task.target.truths()
    except InputError as error:
        raise InputError(f"a Neo reads only truth values; {error.cause}", error.place) from None
    names = [column.name for column in columns]
    rules = simplify(read_out(evolve(inputs, outputs, backend, seed=seed, progress=progress), names, task.target.name))
    state, right = {reentry(key): False for key in rules.registry}, 0
    for row, output in zip(inputs.astype(bool).tolist(), outputs, strict=True):
        values = state | dict(zip(map(atom, names), row, strict=True))
        guess, *following = fold([rules[task.target.name], *rules.registry.values()], values.__getitem__, True)
        state, right = dict(zip(state, following, strict=True)), right + (guess == output)
    return rules, float(right / len(outputs))
