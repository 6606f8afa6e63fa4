"""`eval`: a table with a column for each rule, a batch of rows at a time, and the summary of that."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import numpy as np

from indicant.forms.ruleset import RuleSet
from indicant.names import counted
from indicant.rewrite.evaluation import Evaluation, Evaluator
from indicant.runtime.progress import Progress
from indicant.tables import TableFile
from indicant.tables.reading import open_table
from indicant.tables.writing import Batch, NewColumn, annotate_table

_VERDICTS = (False, True, None)
_ROWS_NAMED = 8


class Tally:
    """What the batches add up to. With `keeps_all` it grows with the table, as the JSON has every value."""

    def __init__(self, keeps_all: bool) -> None:
        self.keeps_all = keeps_all
        self.count = self.unknown = 0
        self.rows: list[int] = []
        self.values: dict[str, list[bool | None]] = {}
        self.broken: dict[str, list[int]] = {}
        self.broken_counts: Counter[str] = Counter()
        self.uncomputed: list[str] = []

    def add(self, result: Evaluation) -> None:
        self.count, self.uncomputed = self.count + len(result.table), result.uncomputed
        self.rows += result.table.rows.tolist() if self.keeps_all else []
        for name, column in result.values.items():
            self.unknown += int(np.count_nonzero(column < 0))
            self.values.setdefault(name, []).extend(np.array(_VERDICTS)[column].tolist() if self.keeps_all else [])
        for text, rows in result.broken.items():
            named = self.broken.setdefault(text, [])
            named += result.table.rows[rows if self.keeps_all else rows[: _ROWS_NAMED - len(named)]].tolist()
            self.broken_counts[text] += len(rows)

    def to_json(self) -> dict[str, Any]:
        return {"rows": self.rows, "values": self.values, "broken": self.broken, "uncomputed": self.uncomputed}

    def __str__(self) -> str:
        done = f"{counted(len(self.values), 'rule')} on {counted(self.count, 'row')}"
        lines = [f"{done}; {counted(self.unknown, 'value')} unknown"]
        for text, rows in self.broken.items():
            further = self.broken_counts[text] - len(rows)
            named = ", ".join(map(str, rows)) + (f" and {further:,} more" if further else "")
            lines.append(f"  row {named} breaks {text}" if len(rows) == 1 else f"  rows {named} break {text}")
        for text in self.uncomputed:
            has_quoted_date = re.search(r"[\"']\d{4}-\d\d-", text)
            remedy = "write a date without quotes" if has_quoted_date else "give it a column with that header"
            lines.append(f"  {text} cannot be computed from the table and counts as missing; {remedy}")
        return "\n".join(lines)


def annotate(rules: RuleSet, table: TableFile, output: str | None, keeps_all: bool, progress: Progress | None) -> Tally:
    tally = Tally(keeps_all)
    with Evaluator(rules) as evaluator:
        source = open_table(table, evaluator.column_names)

        def batch(result: Evaluation) -> Batch:
            tally.add(result)
            return Batch(result.table, {name: NewColumn(_VERDICTS, codes) for name, codes in result.values.items()})

        annotate_table(source, map(batch, map(evaluator.on, evaluator.batches(source))), output, progress)
    return tally
