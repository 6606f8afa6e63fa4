"""A learned model's classes for the rows of a table, a batch at a time, as `indicant predict` reports them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from indicant.backends.protocol import Array
from indicant.learners.rules import RuleList
from indicant.names import counted
from indicant.runtime.progress import Progress
from indicant.storage.files import StrPath, write_whole
from indicant.tables.cells import fold_name
from indicant.tables.reading import open_table
from indicant.tables.schema import categories, category_key
from indicant.tables.table import Table
from indicant.tables.writing import Batch, NewColumn, annotate_table, format_for

_STEPS = 10_000  # a probability is written with four decimals


class Predictions:
    """With `keeps_all` it grows with the table, as the JSON has every row."""

    def __init__(self, rules: RuleList, table: Any, keeps_all: bool = False) -> None:
        self.rules, self.keeps_all = rules, keeps_all
        self.source = open_table(table, rules.features.names)
        self._count = self._compared = self._agreeing = 0
        self._target = ""
        self._missing: Counter[int] = Counter()
        self._new: Counter[int] = Counter()
        self._json: dict[str, list[Any]] = {"rows": [], "predictions": [], "probabilities": []}

    def write(self, path: StrPath | None, explain: bool = False, progress: Progress | None = None) -> None:
        """The table with the new columns. Explanations are one more; but plain text, if the name is not a table's."""
        batches = self._batches(explain)
        if explain and path is not None and not format_for(path):
            write_whole(path, map(_explanations, batches))
        else:
            annotate_table(self.source, batches, path, progress)

    def _batches(self, explain: bool) -> Iterator[Batch]:
        rules = self.rules
        wanted = {fold_name(name) for name in (rules.target, *(rules.features[index].name for index in rules.needed))}
        for table in self.source.batches_ahead(lambda name: fold_name(name) in wanted):
            values = rules.values(table)
            chances = rules.probabilities(values)
            best = chances.argmax(1)
            self._tally(table, values, chances, best)
            steps = np.rint(np.take_along_axis(chances, best[:, None], 1)[:, 0] * _STEPS).astype(np.int32)
            used = np.flatnonzero(np.bincount(steps, minlength=1))
            probability = NewColumn((used / _STEPS).tolist(), np.searchsorted(used, steps))
            added = {"prediction": NewColumn(rules.classes, best), "probability": probability}
            if explain:
                texts = [str(rules.explain_values(row)) for row in values]
                added["explanation"] = NewColumn(texts, np.arange(len(texts)))
            yield Batch(table, added)

    def _tally(self, table: Table, values: Array, chances: Array, best: Array) -> None:
        rules, unknowns = self.rules, self.rules.unknowns(values)
        self._count += len(table)
        self._missing.update(dict(zip(unknowns.features.tolist(), unknowns.missing.sum(0).tolist(), strict=True)))
        self._new.update(dict(zip(unknowns.features.tolist(), unknowns.new.sum(0).tolist(), strict=True)))
        if rules.target and (column := table.find(rules.target)):
            names, codes = categories(column)
            numbers = {category_key(str(label)): number for number, label in enumerate(rules.classes)}
            actual = np.array([*(numbers.get(category_key(name), -1) for name in names), -1])[codes]
            self._target = column.name
            self._compared += int(np.count_nonzero(codes >= 0))
            self._agreeing += int(np.count_nonzero(actual == best))
        if self.keeps_all:
            self._json["rows"] += table.rows.tolist()
            self._json["predictions"] += [rules.classes[number] for number in best.tolist()]
            self._json["probabilities"] += chances.round(6).tolist()

    def to_json(self) -> dict[str, Any]:
        return {**self._json, "classes": self.rules.classes}

    def __str__(self) -> str:
        """With the accuracy, if the table has the target too."""
        lines = []
        for index in self._missing:
            name, missing, new = self.rules.features[index].name, self._missing[index], self._new[index]
            if missing:
                lines.append(
                    f"{name} is missing in {counted(missing, 'row')}; its values in training are averaged over"
                )
            if new:
                lines.append(
                    f"{name} has a new or rare category in {counted(new, 'row')}, whose class is then less certain"
                )
        summary = counted(self._count, "row")
        if self._compared:
            summary += f"; {self._agreeing / self._compared:.1%} agree with the column {self._target}"
        return "\n".join([*lines, summary])


def _explanations(batch: Batch) -> bytes:
    pairs = zip(batch.table.rows.tolist(), batch.added["explanation"].values, strict=True)
    return "".join(f"row {number}\n{text}\n\n" for number, text in pairs).encode()
