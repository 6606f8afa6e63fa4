"""Commands about the session itself."""

from __future__ import annotations

from indicant.forms.names import quote
from indicant.forms.variables import leaf_text
from indicant.session.commands import COMMANDS, command
from indicant.session.lines import Span
from indicant.session.session import Session
from indicant.session.state import State

_LINES = [
    ("FORM", "Simplify a form: (a) is not a, and a b is a or b."),
    ("A = B", "Say whether an equation holds."),
    ("@NAME = FORM", "Define an entry, which may re-enter itself."),
]


@command("show", "[NAME]")
def show(session: Session, span: Span) -> str:
    """Show what has been defined, or one name."""
    state = session.state
    lets = {name: f":let {quote(name)} = {form}" for name, form in state.lets.items()}
    definitions = state.workbench.definitions if state.workbench else ()
    vectors = [(name, f":vec {quote(name)} = {text}") for name, text in definitions]
    if not span.text:
        lines = [*lets.values(), *(f":law {law}" for law in state.laws), state.rules.to_text("lof").strip("\n")]
        lines += [line for _, line in vectors]
        if state.facts:
            lines.append(f"{len(state.facts):,} facts")
        return "\n".join(filter(None, lines)) or "nothing is defined"
    rules = {
        name: f"{leaf_text(r.head)} = {r.form}"
        for r in state.rules.rules
        for name in (r.name, r.label, leaf_text(r.head))
    }
    known = {law.name: f":law {law}" for law in state.laws} | dict(vectors) | rules | lets
    if span.text not in known:
        raise span.error(f"{span.text} is not defined")
    return known[span.text]


@command("undo")
def undo(session: Session, span: Span) -> str:
    """Take back the last change."""
    if not session.earlier:
        raise span.error("there is nothing to undo")
    session.state = session.earlier.pop()
    return ""


@command("clear")
def clear(session: Session, span: Span) -> str:
    """Forget everything. :undo brings it back."""
    session.state = State()
    return ""


@command("help", "[COMMAND]")
def show_help(session: Session, span: Span) -> str:
    """List the commands, or explain one."""
    if name := span.text.removeprefix(":"):
        if name not in COMMANDS:
            raise span.error(f"there is no command :{name}")
        return f":{name} {COMMANDS[name].usage}\n{COMMANDS[name].help}"
    rows = [*_LINES, *((f":{c.name}", c.summary) for c in COMMANDS.values() if c.name)]
    return "\n".join([*(f"{usage:<13}{summary}" for usage, summary in rows), ":help COMMAND shows how to use one."])


@command("quit")
def leave(session: Session, span: Span) -> str:
    """Leave, as Ctrl-D does."""
    session.has_ended = True
    return ""
