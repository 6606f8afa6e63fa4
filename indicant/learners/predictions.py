"""A learned model's classes for the rows of a table, as `indicant predict` reports them."""

from __future__ import annotations

import csv
import io
from typing import Any

from indicant.backends.objectives import softmax
from indicant.learners.rules import RuleList
from indicant.names import counted
from indicant.storage.cells import as_text
from indicant.storage.features import categories, category_key
from indicant.storage.table import read_table


class Predictions:
    def __init__(self, rules: RuleList, source: Any, sheet: str | None = None) -> None:
        self.rules, self.table = rules, read_table(source, rules.features.names, sheet)
        self._values = rules.values(self.table)
        scores = rules.scores(self._values)
        self.chances, self.labels = softmax(scores), [rules.classes[best] for best in scores.argmax(1).tolist()]

    def to_csv(self) -> str:
        columns = (
            self.table.rows.tolist(),
            (as_text(str(x)) for x in self.labels),
            self.chances.max(1).round(4).tolist(),
        )
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerows([("row", "prediction", "probability"), *zip(*columns, strict=True)])
        return text.getvalue()

    def explanations(self) -> str:
        rows = zip(self.table.rows, self._values, strict=True)
        return "".join(f"row {number}\n{self.rules.explain_values(row)}\n\n" for number, row in rows)

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": self.table.rows.tolist(),
            "predictions": self.labels,
            "classes": self.rules.classes,
            "probabilities": self.chances.round(6).tolist(),
        }

    def __str__(self) -> str:
        """With the accuracy, if the table has the target too."""
        summary = counted(len(self.table), "row")
        if self.rules.target and (column := self.table.find(self.rules.target)):
            names, codes = categories(column)
            pairs = zip(codes.tolist(), self.labels, strict=True)
            if right := [category_key(names[code]) == category_key(str(label)) for code, label in pairs if code >= 0]:
                summary += f"; {sum(right) / len(right):.1%} agree with the column {column.name}"
        return summary
