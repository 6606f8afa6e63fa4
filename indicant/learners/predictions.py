"""A learned model's classes for the rows of a table, as `indicant predict` reports them."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from indicant.errors import InputError, Place
from indicant.learners.rules import RuleList
from indicant.names import counted
from indicant.storage.files import StrPath, write_whole
from indicant.tables import workbook
from indicant.tables.delimited import joined_rows
from indicant.tables.features import categories, category_key
from indicant.tables.table import read_table

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_OTHER_FORMATS = (".xls", ".xlsm", ".ods", ".parquet", ".feather", ".json", ".jsonl", ".html", ".gz", ".zip")


class Predictions:
    def __init__(self, rules: RuleList, source: Any, sheet: str | None = None) -> None:
        self.rules, self.table = rules, read_table(source, rules.features.names, sheet)
        self._values = rules.values(self.table)
        self.chances = rules.probabilities(self._values)
        self.labels = [rules.classes[best] for best in self.chances.argmax(1).tolist()]

    def write(self, path: StrPath, explain: bool = False) -> None:
        """As .csv, .tsv or .xlsx, where explanations are one more column. Any other name gets CSV, or their text."""
        suffix = PurePath(path).suffix.lower()
        if suffix in _OTHER_FORMATS:
            raise InputError(f"predictions are written as csv, tsv or xlsx, not as {suffix[1:]}", Place(str(path)))
        if explain and suffix not in _TABLE_SUFFIXES:
            pairs = zip(self.table.rows, self._explanations(), strict=True)
            data = "".join(f"row {number}\n{text}\n\n" for number, text in pairs).encode()
        elif suffix == ".xlsx":
            data = workbook.new_workbook(self._rows(explain))
        else:
            data = joined_rows(self._rows(explain), "\t" if suffix == ".tsv" else ",").encode()
        write_whole(path, data)

    def _rows(self, explain: bool) -> list[tuple[object, ...]]:
        columns: dict[str, list[Any]] = {
            "row": self.table.rows.tolist(),
            "prediction": self.labels,
            "probability": self.chances.max(1).round(4).tolist(),
        }
        if explain:
            columns["explanation"] = self._explanations()
        return [tuple(columns), *zip(*columns.values(), strict=True)]

    def _explanations(self) -> list[str]:
        return [str(self.rules.explain_values(row)) for row in self._values]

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
        return "\n".join([*self._notes(), summary])

    def _notes(self) -> list[str]:
        unknowns, notes = self.rules.unknowns(self._values), []
        for index, missing, new in zip(unknowns.features, unknowns.missing.sum(0), unknowns.new.sum(0), strict=True):
            name = self.rules.features[index].name
            if missing:
                notes.append(
                    f"{name} is missing in {counted(missing, 'row')}; its values in training are averaged over"
                )
            if new:
                notes.append(
                    f"{name} has a new or rare category in {counted(new, 'row')}, whose class is then less certain"
                )
        return notes
