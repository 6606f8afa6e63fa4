"""Forms, equations, laws and demonstrations in the REPL."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import product

from indicant.dialects import parsing
from indicant.dialects.statements import StatementWriter, on_one_line, read_source
from indicant.errors import Undecided
from indicant.forms.evaluation import fold
from indicant.forms.form import ATOM, atom, walk
from indicant.forms.names import QUOTED, WORD, natural_order, unquote
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.soft import MAX_DEPTH, soft_value
from indicant.forms.statements import Rule
from indicant.forms.variables import leaf_text, refuse_mixed_types
from indicant.minimise import Effort
from indicant.proof import Claim, check_claims
from indicant.rewrite import built_in_laws, demonstration, simplify_rules
from indicant.rewrite.demonstration.export import save
from indicant.rewrite.laws import parse_law
from indicant.runtime.terminal import Styled, visible
from indicant.session.commands import command
from indicant.session.lines import Span
from indicant.session.session import Session
from indicant.session.state import State

MAX_TABLE_VARIABLES = 10


@command("")
def evaluate_line(session: Session, span: Span) -> str:
    """A bare line: a form to simplify, an entry to define, or an equation to decide."""
    state = session.state
    left, right = span.sides()
    if right is None:
        result, note = _simplified(state, state.as_typed(atom("\n"), state.resolve(left), left), "lof")
        return on_one_line(result, "lof") + note
    if re.fullmatch(rf"@(?:{WORD}|{QUOTED})", left.text):
        head = parsing.read(left.text, "lof", left.place).form
        session.state = state.defining([state.as_typed(head, state.read(right), right)])
        return ""
    return _refutation(state, left, right) or "holds"


def _simplified(state: State, rule: Rule, notation: str) -> tuple[Rule, str]:
    """A rule on its own, under the loaded assumptions; and a line that says why it stopped early, if it did."""
    refuse_mixed_types(rule.form.leaves)
    effort: Effort = "normal" if state.built_in else "fast"
    done = simplify_rules(state.alone(rule), effort, to=notation, laws=state.active_laws)
    note = done.reports[0].note
    return done.after.rules[0], f"\n(stopped early: {note})" if note else ""


def _refutation(state: State, left: Span, right: Span) -> str | None:
    one, other = state.resolve(left), state.resolve(right)
    refuse_mixed_types(walk(one, other))
    (verdict,) = check_claims([Claim(one, other, state.given(one, other))], state.rules.integers)
    if verdict.holds is None:
        raise Undecided("the budget ran out before the equation was decided")
    if verdict.holds:
        return None
    said = f"fails for {verdict.counterexample}"
    words = sorted(x.name for x in (one | other).leaves if x.kind is ATOM and re.fullmatch(r"[^\W\d_]{2,4}", x.name))
    if words and not state.letters:
        said += f"\n({words[0]} is read as one name; :letters on reads it as {' '.join(words[0])})"
    elif re.fullmatch(WORD, left.text) and one.name == left.text and one not in other.leaves and other.literals > 1:
        said += f"\n(to give a form a name, write :let {left.text} = ...)"
    return said


@command("logic", "EXPRESSION")
def logic(session: Session, span: Span) -> str:
    """Simplify an expression in the infix notation."""
    state = session.state
    source = read_source(span.text, "rules", span.place)
    given = state.meant(state.with_lets(source.written.form), span)
    rule = Rule.from_source(source, head=atom("\n"))
    if given is not rule.form:
        # What the names stand for has no place in this text, which then gives only the order and the spelling.
        rule = replace(rule.rewritten(state.written_out(source.written.expression)), source=None)
    result, note = _simplified(state, rule, "rules")
    spelled_alike = RuleSet.of([Rule.from_source(source, head=rule.head)], Origin())
    return StatementWriter(spelled_alike, "rules").on_one_line(result) + note


def _shown(session: Session, shown: demonstration.Demonstration, file: str | None) -> str:
    if file:
        save(shown, file)
        return f"wrote {file}"
    text = demonstration.export(shown, "terminal" if session.colour else "text")
    if shown.note:
        text += visible(f"\n({shown.note})")
    return Styled(text)


@command("steps", "FORM [-o FILE]")
def steps(session: Session, span: Span) -> str:
    """Simplify a form one law at a time.

    The part that the next step changes is marked. FILE is .txt, .md or .tex.
    """
    span, file = span.output_file()
    state = session.state
    return _shown(session, demonstration.simplification_steps(state.resolve(span), state.active_laws), file)


@command("prove", "A = B | C1 ... C9 [-o FILE]")
def prove(session: Session, span: Span) -> str:
    """Demonstrate an equation, or give a counterexample.

    `:prove C4` derives a consequence from J1, J2 and those before it. FILE is .txt, .md or .tex.
    """
    state = session.state
    span, file = span.output_file()
    left, right = span.sides()
    if right is None:
        if not re.fullmatch(r"[Cc]\d.*|[a-z ]{8,}", left.text):
            raise span.error("expected an equation A = B, or one of C1 to C9")
        return _shown(session, demonstration.derive(left.text), file)
    return _refutation(state, left, right) or _shown(
        session, demonstration.prove(state.resolve(left), state.resolve(right), state.laws), file
    )


@command("let", "NAME = FORM")
def let(session: Session, span: Span) -> str:
    """Give a form a name."""
    left, right = span.sides()
    if right is None or not re.fullmatch(rf"{WORD}|{QUOTED}", left.text):
        raise span.error("expected :let NAME = FORM; an entry is defined by a line @NAME = FORM")
    name = parsing.read(left.text, "lof", left.place).form.name
    session.state = replace(session.state, lets={**session.state.lets, name: session.state.read(right)})
    return ""


@command("letters", "on | off")
def letters(session: Session, span: Span) -> str:
    """Read `pr` as two names, as the book does."""
    session.state = replace(session.state, letters=span.switch())
    return ""


@command("law", "NAME: LEFT => RIGHT")
def law(session: Session, span: Span) -> str:
    """Add a law of your own, which is proved first.

    Its names stand for any form. With => it is always applied, before the built-in laws; with = only where it shrinks.
    """
    state = session.state
    label = re.match(r"[^:=()\[\]<>`{}]+:|", span.text)
    sides = State(letters=state.letters).spaced(span.cut(label.end() if label else 0))
    added = parse_law(f"{label[0] if label else ''} {sides.text}" if state.letters else span.text, span.place)
    session.state = replace(state, laws=(*(known for known in state.laws if known.name != added.name), added))
    return ""


@command("laws", "[mine | all]")
def laws(session: Session, span: Span) -> str:
    """List the laws in use, or choose whether the built-in ones are among them."""
    if span.text.lower() not in ("", "mine", "all"):
        raise span.error("expected mine or all")
    if span.text:
        session.state = replace(session.state, built_in=span.text.lower() == "all")
        return ""
    active = session.state.active_laws
    return "\n".join(map(str, built_in_laws() if active is None else active))


@command("table", "FORM [= FORM]")
def table(session: Session, span: Span) -> str:
    """Show a truth table. 1 is marked."""
    sides = [side for side in span.sides() if side is not None]
    forms = list(map(session.state.resolve, sides))
    leaves = sorted((node for node in walk(*forms) if node.name), key=lambda leaf: natural_order(leaf.name))
    if len(leaves) > MAX_TABLE_VARIABLES:
        raise span.error(f"a table may have at most {MAX_TABLE_VARIABLES} variables, and this has {len(leaves)}")
    names = list(map(leaf_text, leaves))
    titles = [" ".join(side.text.split()) or "∅" for side in sides]
    lines = [" ".join([*names, "│", " │ ".join(titles)])]
    for row in product((0, 1), repeat=len(leaves)):
        values = fold(forms, dict(zip(leaves, row, strict=True)).__getitem__, 1)
        cells = [str(value).ljust(len(text)) for value, text in zip((*row, *values), (*names, *titles), strict=True)]
        lines.append(" ".join([*cells[: len(row)], "│", " │ ".join(cells[len(row) :])]).rstrip())
    return "\n".join(lines)


@command("soft", "FORM NAME=VALUE ...")
def soft(session: Session, span: Span) -> str:
    """Evaluate a form softly, with atoms between 0 and 1.

    A cross is 1 - x and a call is a noisy or. Re-entry is followed 10 deep, or `--depth N`, and is 0.5 below that.
    """
    setting = rf"[\s,;]*(?:({WORD}|{QUOTED})\s*=\s*([^\s,;]+)|--depth\s+(\d{{1,4}})\b)"
    tail = re.search(rf"(?:\s(?:at|with|where)\s)?((?:{setting})*)[\s,;]*$", span.text)
    assert tail is not None
    values, depth = {}, MAX_DEPTH
    for name, number, given_depth in re.findall(setting, tail[1]):
        if given_depth:
            depth = int(given_depth)
        elif re.fullmatch(r"\d*\.?\d+(e-?\d+)?|\d+\.", number):
            values[unquote(name)] = float(number)
        else:
            raise span.error(f"{name} needs a value from 0 to 1")
    state = session.state
    return f"{soft_value(state.resolve(span.cut(0, tail.start())), values, state.rules.registry, depth):.6g}"


@command("draw", "[circles | graph] [FORM] [-o FILE]")
def draw(session: Session, span: Span) -> str:
    """Draw a form, or all rules and entries. FILE is .svg, .png or .txt."""
    from indicant.forms import drawing

    span, file = span.output_file()
    style = re.match(r"(crosses|circles|graph)(?!\S)", span.text)
    span, state = span.cut(style.end()) if style else span, session.state
    if not span.text and not state.rules.rules:
        raise span.error("there is nothing to draw; give a form, or define or load some rules")
    form = state.read(span)
    if form.kind is ATOM:  # the name of a rule means its form; an entry is drawn with its line of re-entry
        form = state.rules.definitions.get(form, form)
    subject = form if span.text else state.rules
    picture = drawing.draw(subject, style[1] if style else "crosses", state.rules.registry)
    if file is None:
        return picture.text().rstrip("\n")
    picture.save(file)
    return f"wrote {file}"
