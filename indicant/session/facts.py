"""Commands on the fact memory."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from indicant.session.commands import command
from indicant.session.lines import Span
from indicant.session.session import Session
from indicant.storage.files import EncodedPath

if TYPE_CHECKING:
    from indicant.hdc import FactMemory

_SHOWN = 30
_PART = re.compile(r"""\[((?:[^][]|\[[^][]*\])+)\]|"([^"]+)"|`([^`]+)`|'([^']+)'(?!\S)|(\S+)""")


def _fact(span: Span) -> list[str]:
    separator = next((s for s in "|," if span.text.count(s) == 2 and not re.search(r'["`[]', span.text)), None)
    parts = span.text.split(separator) if separator else list(map("".join, _PART.findall(span.text)))
    if len(parts) != 3:
        raise span.error("expected a subject, a relation and an object; put a name of several words in [brackets]")
    return parts


def _without_flag(span: Span, pattern: str) -> tuple[str | None, Span]:
    """The flag that stands first or last, if one does, and the rest."""
    if first := re.match(rf"(?:{pattern})\b", span.text):
        return first[0], span.cut(first.end())
    if last := re.search(rf"\s({pattern})$", span.text):
        return last[1], span.cut(0, last.start())
    return None, span


def _file(span: Span) -> EncodedPath:
    """A file's name, which may have spaces, with any `--encoding NAME` before or after it."""
    option, span = _without_flag(span, r"--encoding[=\s]\s*\S+")
    return EncodedPath(span.path(), re.split(r"[=\s]+", option)[1] if option else None)


def _memory(session: Session, span: Span) -> FactMemory:
    if session.state.facts is None:
        raise span.error("there are no facts yet; add one with :fact, or a file of them with :facts")
    return session.state.facts


@command("fact", "SUBJECT RELATION OBJECT")
def add_fact(session: Session, span: Span) -> str:
    """Add a fact, as in :fact [Giorgio Chinaglia] sport soccer"""
    from indicant.hdc import FactMemory

    fact, state = _fact(span), session.state
    memory = FactMemory(state.bench.space) if state.facts is None else state.facts.copy()
    if not memory.add(*fact):
        return "that is known already"
    session.state = replace(state, facts=memory)
    return ""


@command("forget", "SUBJECT RELATION OBJECT")
def forget(session: Session, span: Span) -> str:
    """Remove a fact, and the names that no other fact has."""
    memory = _memory(session, span).copy()
    if not memory.remove(*_fact(span)):
        raise span.error("that is not one of the facts; its names must be written exactly")
    session.state = replace(session.state, facts=memory)
    return ""


@command("facts", "FILE [--header | --no-header] [--encoding NAME]")
def load_facts(session: Session, span: Span) -> str:
    """Add the facts of a file or a saved memory. Without a file, list those that the vectors hold."""
    from indicant.hdc import FactMemory

    state = session.state
    if not span.text:
        memory = _memory(session, span)
        lines = [f"[{s}] {relation} [{o}]" for s, relation, o in islice(memory.triples(), _SHOWN)]
        return "\n".join([*lines, f"{len(memory):,} in all"])
    header = None
    if flag := re.search(r"(?:^|\s)--(no-)?header(?!\S)", span.text):
        header = not flag[1]
        span = span._replace(text=(span.text[: flag.start()] + span.text[flag.end() :]).strip())
    memory = FactMemory.read(_file(span), state.bench.space, header)
    if state.facts is not None:
        memory = state.facts.merged(memory)
    elif state.workbench:  # a space that was chosen here stays
        memory = memory.in_space(state.workbench.space)
    session.state = replace(state, facts=memory, workbench=state.bench.in_space(memory.space))
    return f"{len(memory):,} facts about {len(memory.entities):,} names"


@command("examples", "FILE [--encoding NAME]")
def learn_phrasing(session: Session, span: Span) -> str:
    """Learn wordings from a file of questions with their answers."""
    memory = _memory(session, span).copy()
    report = memory.learn(_file(span))
    session.state = replace(session.state, facts=memory)
    return str(report)


@command("ask", "QUESTION [--explain]")
def ask(session: Session, span: Span) -> str:
    """Ask the facts: [A] / relation / ^relation, or the R of the R of A, or [A] ? [B]"""
    flag, span = _without_flag(span, "--explain")
    return "\n".join(_memory(session, span).ask(span.text, bool(flag), span.place).lines(_SHOWN))
