"""A statement's expression and comments, as every line-based file and every rule sheet reads and writes them."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TypeVar

from indicant.dialects import parsing
from indicant.dialects.printing import Piece, Printer, refuse_unprintable, to_text
from indicant.dialects.remarks import Commented, blank_comments, remarks_in, with_remarks, with_subject
from indicant.dialects.spelling import complete
from indicant.errors import NOWHERE, InputError, Place
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Formula, Source
from indicant.forms.translation import in_crosses, with_conjunctions

F = TypeVar("F", bound=Formula)

_NETWORK_SPELLING = {"and": "&", "or": "|", "not": "!", "true": "1", "false": "0", "bare": ""}


def read_source(text: str, notation: str, place: Place = NOWHERE, lead: str = "", tail: str = "") -> Source:
    """Read an expression that may have comments within it."""
    written = parsing.read(blank_comments(text).rstrip(), notation, place)
    return Source(notation, written, text, lead, tail, remarks_in(text))


def translated(formula: F, notation: str) -> F:
    """The formula with the operators of another notation, in the same order."""
    source = formula.source
    if source is None or source.notation == notation:
        return formula
    expression = formula.expression
    if expression is not None:
        expression = in_crosses(expression) if notation == "lof" else with_conjunctions(in_crosses(expression))
    return replace(formula, expression=expression, source=source._replace(notation=notation, is_translated=True))


def on_one_line(formula: Formula, notation: str = "rules") -> str:
    """The expression without its comments, as a message quotes it."""
    return StatementWriter(RuleSet(), notation).on_one_line(translated(formula, notation))


def _flattened(code: str) -> str:
    return re.sub(r"\s*\n\s*", " ", code).strip()


class StatementWriter:
    """Prints the formulas of one rule set, which must be in its notation. What is new is spelled like the rest."""

    def __init__(self, rules: RuleSet, notation: str) -> None:
        self.notation = notation
        self.used: dict[str, str] = {}
        for statement in reversed(rules.statements):
            if isinstance(statement, Formula) and statement.source and not statement.source.is_translated:
                self.used |= statement.source.written.spelling

    def edited(self, formula: Formula) -> Commented:
        """The expression with the author's layout, and each comment beside its clause."""
        source = formula.source
        if source is not None and formula.is_as_written:
            return Commented(source.text, [])
        if source is None or source.is_translated or formula.expression is None:
            return Commented(self.on_one_line(formula), self.remarks(formula))
        code, start = source.written.code, source.written.expression.start
        pieces = list(self._printer(formula).pieces(formula.expression))
        if not formula.expression.literals and source.has_commented_clauses:  # no line is left for a comment
            pieces = [Piece(piece.text) for piece in pieces]
        return with_remarks(code[:start], pieces, code, source.remarks)

    def on_one_line(self, formula: Formula) -> str:
        if formula.source and formula.is_as_written:
            return _flattened(formula.source.written.code)
        printer = self._printer(formula)
        if formula.expression is None:
            order = formula.source.written.leaves if formula.source else ()
            return to_text(formula.form, "lof" if printer.is_lof else "rules", order, printer.spelling)
        return _flattened(printer.text(formula.expression))

    def remarks(self, formula: Formula) -> list[str]:
        """The comments within an expression, for where they cannot stay. Each has the code that it is about."""
        source = formula.source
        return [with_subject(remark, source.written.code) for remark in source.remarks] if source else []

    def _printer(self, formula: Formula) -> Printer:
        try:
            refuse_unprintable(formula.expression or formula.form)
        except InputError as error:
            raise InputError(error.cause, formula.place) from None
        source = formula.source if formula.source and not formula.source.is_translated else None
        own = source.written.spelling if source else {}
        spelling = _NETWORK_SPELLING if self.notation == "bnet" else complete({**self.used, **own})
        if source is None:
            return Printer(self.notation, spelling)
        return Printer(self.notation, spelling, source.written.code, source.remarks)

    def lines(self, formula: Formula, lead: str, keeps_layout: bool = True) -> list[str]:
        """A whole statement. `lead` introduces it, unless it has its own. Displaced comments go above it."""
        source = formula.source
        if source is None:
            return [lead + self.on_one_line(formula)]
        if (source.lead or "\n" in source.text) and not source.is_translated and keeps_layout:
            text, displaced = self.edited(formula)
            lead = source.lead or lead
            return [*displaced, (lead.rstrip() if text.startswith("\n") else lead) + text + source.tail]
        _, mark, comment = source.tail.partition("#")
        remarks, tail = self.remarks(formula), [mark + comment] if mark else []
        if not source.has_commented_clauses:
            remarks, tail = [], remarks + tail
        return [*remarks, "  ".join([lead + self.on_one_line(formula), *tail])]
