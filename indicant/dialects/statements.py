"""The text of a statement's expression and comments, for every writer of line-based files."""

from __future__ import annotations

import re

from indicant.dialects.parsing import blank_comments
from indicant.dialects.printing import to_text
from indicant.dialects.spelling import complete
from indicant.errors import InputError
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Formula

_NETWORK_SPELLING = {"and": "&", "or": "|", "not": "!", "true": "1", "false": "0", "bare": ""}


class Expressions:
    """Prints the formulas of one rule set. What is unchanged keeps its text; the rest is spelled like it."""

    def __init__(self, rules: RuleSet, notation: str) -> None:
        self.notation = notation
        self.used: dict[str, str] = {}
        for statement in reversed(rules.statements):
            if isinstance(statement, Formula) and statement.source and statement.source.notation == notation:
                self.used |= statement.source.written.spelling

    def printed(self, formula: Formula) -> str:
        """The expression afresh, with its atoms in the order in which they were written."""
        source = formula.source
        own = source.written.spelling if source and source.notation == self.notation else {}
        spelling = _NETWORK_SPELLING if self.notation == "bnet" else complete({**self.used, **own})
        notation = "lof" if self.notation == "lof" else "rules"
        try:
            return to_text(formula.form, notation, source.written.leaves if source else (), spelling)
        except InputError as error:
            raise InputError(error.cause, formula.place) from None

    def on_one_line(self, formula: Formula) -> str:
        if formula.source and formula.is_as_written:
            return re.sub(r"\s*\n\s*", " ", blank_comments(formula.source.text)[0])
        return self.printed(formula)

    def lines(self, formula: Formula, lead: str, own_lead: bool) -> list[str]:
        """A whole statement. Comments from inside an expression that has changed move above it."""
        source = formula.source
        if source is None:
            return [lead + self.printed(formula)]
        lead = source.lead if own_lead and source.lead else lead
        tail = source.tail if own_lead else "".join("  " + comment for comment in blank_comments(source.tail)[1])
        if formula.is_as_written:
            return [lead + source.text + tail]
        if not blank_comments(source.text.partition("\n")[0])[0].strip():  # it began on the next line
            lead = lead.rstrip() + " "
        return [*blank_comments(source.text)[1], lead + self.printed(formula) + tail]
