"""`:learn`, whose options are those of `indicant learn`."""

from __future__ import annotations

from typing import Any

from indicant.commands.learn import OPTIONS, Evolved, run_learn
from indicant.session.commands import command
from indicant.session.lines import Span
from indicant.session.session import Session


@command("learn", "FILE --target COLUMN [OPTIONS]", OPTIONS)
def learn_rules(session: Session, span: Span, **options: Any) -> str:
    """Learn rules from a table, and define them as rule_1, rule_2 and so on. For the options, see :learn --help"""
    learned, state = run_learn(**options), session.state
    if isinstance(learned, Evolved):
        return learned.rules.to_text() + learned.summary
    if not learned.model.rules_.soft_atoms and not state.rules.is_network:
        rules = learned.model.to_ruleset()
        declared = [line for line in rules.declarations if not state.rules.declared(line.keyword) >= set(line.names)]
        session.state = state.defining([*declared, *rules.rules])
    return f"{learned.model.rules_}\n{learned}"
