"""`:save` and `:load`.

A saved session is a rule set in the lof notation. What else it knows stands in `#:` lines, which other readers take
for comments.
"""

from __future__ import annotations

import os
import re
import shlex
from base64 import b64decode, b64encode
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

from indicant.dialects import formats, parsing
from indicant.dialects.text import read_statements
from indicant.errors import InputError, Place
from indicant.forms.form import MARK, atom
from indicant.forms.names import quote
from indicant.forms.ruleset import Origin, RuleSet, Structure
from indicant.forms.statements import Assumption, Comment, Declaration, Rule, Statement
from indicant.rewrite.laws import parse_law, read_laws
from indicant.runtime.terminal import Styled, visible
from indicant.session.commands import COMMANDS, command
from indicant.session.lines import Span
from indicant.session.state import State
from indicant.storage.files import Encoding, read_bytes, read_text, write_whole
from indicant.storage.inputs import note_input, record_of

if TYPE_CHECKING:
    from indicant.session.session import Session

VERSION = 1
_KIND = "rules as lof"  # a session is a rule set in that format, so either may be the new version of the other
_HEADER = re.compile(r"#: indicant session, version (\d+)\n")


def _settings(state: State) -> Iterator[str]:
    yield f"indicant session, version {VERSION}"
    if state.rules.is_network:
        yield "network " + " ".join(map(quote, state.rules.origin.inputs))
    yield from (f"let {quote(name)} = {form}" for name, form in state.lets.items())
    yield from (f"law {law}" for law in state.laws)
    yield from ["laws mine"] * (not state.built_in) + ["letters on"] * state.letters
    if bench := state.workbench:
        yield f"space {bench.space.dim} {bench.space.modulus} {bench.space.seed}"
        yield from (f"vec {quote(name)} = {text}" for name, text in bench.definitions)
    for name, held in (("facts", state.facts), ("context", state.context)):
        if held is not None:
            yield f"{name} {b64encode(held.to_bytes()).decode()}"


def _network(file: str, inputs: tuple[str, ...]) -> Origin:
    return Origin("bnet", file, inputs=inputs, structure=Structure.NETWORK)


def _archive(span: Span) -> tuple[bytes, str]:
    try:
        return b64decode(span.text), span.place.file
    except ValueError:
        raise span.error("this line is truncated or has been altered") from None


def _restored(text: str, file: str, scratch: Session) -> State:
    state = State()
    origin = Origin("lof", file)
    for number, line in enumerate(text.split("\n")[1:], 2):
        if setting := re.match(r"#: (\w+)", line):
            span = Span(line, Place(file, number, 1, line)).cut(setting.end())
            if setting[1] == "let" and (sides := span.sides())[1] is not None:
                name, form = (parsing.read(side.text, "lof", side.place).form for side in sides if side is not None)
                state = replace(state, lets={**state.lets, name.name: form})
            elif setting[1] == "law":
                state = replace(state, laws=(*state.laws, parse_law(span.text, span.place)))
            elif setting[1] in ("space", "vec"):
                scratch.state = state
                COMMANDS[setting[1]].run(scratch, span)
                state = scratch.state
            elif setting[1] == "facts":
                from indicant.hdc import FactMemory

                state = replace(state, facts=FactMemory.from_bytes(*_archive(span)))
            elif setting[1] == "context":
                from indicant.lattice import Context

                state = replace(state, context=Context.from_bytes(*_archive(span)))
            elif setting[1] == "network":
                nodes = parsing.read(span.text, "lof", span.place).leaves
                origin = _network(file, tuple(node.name for node in nodes))
            elif line in ("#: laws mine", "#: letters on"):
                state = replace(state, built_in=False) if setting[1] == "laws" else replace(state, letters=True)
            else:
                raise span.error(f"'{setting[1]}' is not a setting of a session")
    statements = [
        s for s in read_statements(text, file, "lof") if not (isinstance(s, Comment) and s.text.startswith("#:"))
    ]
    return replace(state, rules=RuleSet.of(statements, origin))


def _existing_rules(path: str, span: Span) -> RuleSet | None:
    """The rules of the file that is about to be replaced, if it has any that can be read.

    A table of facts or a context must not be replaced by rules, nor any other file by a session.
    """
    if path.lower().removesuffix(".gz").endswith((".nt", ".cxt")):
        raise span.error("save the session as .lof, its facts as .memory, or the context with :lattice -o FILE")
    if not os.path.isfile(path) or not os.path.getsize(path):
        return None
    if formats.has_known_extension(path):
        if formats.format_of(path) == "lof":
            return None
        was_input = record_of(path).is_input
        with suppress(InputError):
            return RuleSet.read(path)
        record_of(path).is_input = was_input  # a look at it makes it no input
        if formats.format_of(path) not in ("csv", "tsv", "xlsx"):
            return None
    elif read_bytes(path).startswith(b"#: indicant session"):
        note_input(path, _KIND)
        return None
    raise span.error(f"{path} holds something else than rules or a session; save under another name")


def _as_new_version(rules: RuleSet, existing: RuleSet) -> RuleSet:
    """The rules as an edit of a file: what the file says already keeps its text, and a sheet its other cells."""
    kept = {_content(statement): statement for statement in existing.statements}
    statements = [kept.get(_content(statement), statement) for statement in rules.statements]
    is_kept = existing.origin.sheet is not None or existing.origin.file == rules.origin.file
    return RuleSet.of(statements, existing.origin if is_kept else rules.origin)


def _content(statement: Statement) -> Hashable:
    if isinstance(statement, Rule):
        return statement.head, statement.form
    if isinstance(statement, Declaration):
        return statement.keyword, statement.names
    return statement.form if isinstance(statement, Assumption) else statement


@command("save", "FILE")
def save(session: Session, span: Span) -> str:
    """Save the session. With the extension of another format, such as .rules, save the rules alone.

    With .memory, save the facts alone, for `indicant ask`.
    """
    state, path = session.state, span.path()
    if path.lower().endswith(".memory"):
        if state.facts is None:
            raise span.error("there are no facts to save")
        state.facts.save(path)
        return f"wrote the facts to {path}"
    existing = _existing_rules(path, span)
    if formats.has_known_extension(path) and formats.format_of(path) != "lof":
        named = [Rule(head=atom(name), form=form) for name, form in state.lets.items()]
        if not (rules := state.defining([*named]).rules).statements:
            raise span.error("there are no rules to save; save the session as .lof, or its facts as .memory")
        if existing is None and state.loaded is not None and state.loaded.origin.format == formats.format_of(path):
            existing = state.loaded
        (rules if existing is None else _as_new_version(rules, existing)).write(path)
        return f"wrote the rules to {path}" + "; your laws are saved only with a session" * bool(state.laws)
    lines = "".join(f"#: {setting}\n" for setting in _settings(state))
    write_whole(path, Encoding().encode(lines + state.rules.to_text("lof")), _KIND)
    return f"wrote {path}"


@command("load", "FILE")
def load(session: Session, span: Span) -> str:
    """Load a saved session, a rule set, a .laws file, or a script of REPL lines. For facts, see :facts."""
    state, path = session.state, span.path()
    if path.lower().endswith((".memory", ".nt", ".nt.gz")):
        return COMMANDS["facts"].run(session, span)
    if path.lower().endswith(".cxt"):
        return COMMANDS["context"].run(session, span._replace(text=shlex.quote(path)))
    if PurePath(path).suffix.lower() == ".laws":
        laws = {law.name: law for law in (*state.laws, *read_laws(path))}
        session.state = replace(state, laws=tuple(laws.values()))
        return f"loaded {path}"
    is_rule_set = formats.has_known_extension(path)
    text = read_text(path) if not is_rule_set or formats.format_of(path) == "lof" else ""
    if header := _HEADER.match(text):
        if int(header[1]) > VERSION:
            raise InputError("this session was saved by a later version of indicant", Place(path, 1))
        session.state = _restored(text, path, type(session)())
        note_input(path, _KIND)
    elif is_rule_set:
        try:
            rules = RuleSet.read(path)
        except InputError as error:
            is_table = formats.format_of(path) in ("csv", "tsv", "xlsx")
            raise InputError(
                error.cause + "; for facts use :facts, and for a context :context" * is_table, error.place, error.others
            ) from None
        if state.rules.rules and state.rules.is_network != rules.is_network:
            raise span.error("names mean other things in a network than in other rules, so :clear these first")
        # A session holds its rules in the lof notation, which has no don't-cares.
        statements = rules.statements
        merged = state.defining([replace(s, care=MARK) if isinstance(s, Rule) else s for s in statements]).rules
        inputs = tuple(dict.fromkeys((*state.rules.origin.inputs, *rules.origin.inputs))) if rules.is_network else ()
        origin = _network(path, inputs) if rules.is_network else Origin("lof", path)
        session.state = replace(state, rules=RuleSet.of(merged.statements, origin), loaded=rules)
    else:
        outputs = [visible(output) for _, output in session.run_all(text, path, nested=True) if output]
        return Styled("\n".join(outputs))
    return f"loaded {path}"
