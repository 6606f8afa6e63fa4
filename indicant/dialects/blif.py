"""`.blif`: a combinational circuit whose gates are sums of products."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import PurePath

from indicant.dialects.limitations import refuse_beyond_boolean
from indicant.dialects.netlist import Gate, Netlist
from indicant.dialects.options import Options
from indicant.errors import InputError, Place
from indicant.forms.form import (
    ATOM,
    CALL,
    CROSS,
    MARK,
    VOID,
    Form,
    call,
    conjunction,
    cross,
    opposite,
    reentry,
    substitute,
)
from indicant.forms.names import natural_order
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Comment, Rule, Statement
from indicant.storage.files import decode

_TIMING = re.compile(r"\.(area|delay|wire|(default_|max_)?(input|output)_|default_max_)")


def read(data: bytes, origin: Origin, options: Options) -> RuleSet:
    text, encoding = decode(data, origin.file, options.encoding)
    netlist = Netlist()
    model, ended, width = "", False, 0
    rows: list[tuple[str, str]] | None = None
    for place, words in _commands(text, origin.file, netlist):
        command = words[0].lower()
        if ended or (command == ".model" and model):
            raise InputError("only one model a file is supported; flatten the circuit first", place)
        if not command.startswith("."):
            if rows is None:
                raise InputError("expected a command such as .names", place)
            rows.append(_row(words, width, rows, place))
            continue
        rows = None
        if command == ".names" and len(words) > 1:
            rows, width = [], len(words) - 2
            netlist.items.append(Gate(words[-1], words[1:-1], partial(_cover, rows), place))
        elif command in (".inputs", ".outputs"):
            for name in words[1:]:
                netlist.declare(command[1:-1], name, place)
        elif command == ".model":
            model = " ".join(words[1:])
        elif command == ".end":
            ended = True
        elif _TIMING.match(command):
            netlist.items.append(Comment(" ".join(words), "blif"))
        else:
            raise InputError(f"{words[0]} is not supported here: only combinational .names gates are read", place)
    return netlist.rule_set(origin._replace(model=model, encoding=encoding))


def _commands(text: str, file: str, netlist: Netlist) -> Iterator[tuple[Place, list[str]]]:
    words: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        code, mark, comment = line.partition("#")
        if mark:
            netlist.items.append(Comment(mark + comment))
        if not words:
            place = Place(file, number, 1, line)
        words += code.rstrip().removesuffix("\\").split()
        if words and not code.rstrip().endswith("\\"):
            yield place, words
            words = []


def _row(words: list[str], width: int, rows: list[tuple[str, str]], place: Place) -> tuple[str, str]:
    pattern, value = "".join(words[:-1]), words[-1]
    if len(pattern) != width or value not in ("0", "1"):
        raise InputError(f"expected a row of {width} inputs and then 0 or 1", place)
    if stray := re.search(r"[^01-]", pattern):
        raise InputError(f"'{stray[0]}' is not 0, 1 or -", place.at(place.text, max(0, place.text.find(stray[0]))))
    if rows and rows[0][1] != value:
        raise InputError("the rows of one gate must all end in 1 or all in 0", place)
    return pattern, value


def _cover(rows: list[tuple[str, str]], inputs: list[Form]) -> Form:
    cover = call(cube(pattern, inputs) for pattern, _ in rows)
    return opposite(cover) if rows and rows[0][1] == "0" else cover


def cube(pattern: str, inputs: list[Form]) -> Form:
    return conjunction(x if bit == "1" else cross(x) for bit, x in zip(pattern, inputs, strict=True) if bit in "01")


def fit(rules: RuleSet) -> RuleSet:
    """Refuse what a circuit cannot hold, and give a wire to whatever lies deeper than a sum of products."""
    refuse_beyond_boolean(rules, "a circuit (.blif)")
    mentioned = set(rules.leaves)
    for rule in rules.rules:
        if rule.head in rules.state and rule.head in mentioned and not (rule.form is rule.head and not rule.is_entry):
            cause = f"{rule.label} is fed back, but a circuit (.blif) must be combinational; write rules instead"
            raise InputError(cause, rule.place)
    ports = {*rules.origin.inputs, *rules, *(leaf.name for leaf in rules.leaves if leaf.kind is ATOM)}
    if unfit := {name for name in ports if not _is_signal(name)}:
        uses = ((leaf, rule) for rule in rules.rules for leaf in (rule.head, *rule.form.leaves) if leaf.kind is ATOM)
        faults = ((leaf.name, rule.place_of(leaf)) for leaf, rule in uses if leaf.name in unfit)
        name, place = next(faults, (min(unfit), Place(rules.origin.file)))  # an input may have no use
        raise InputError(f"'{name}' cannot name a signal of a circuit (.blif)", place)
    taken = ports | set(rules.registry)
    fresh = (reentry(f"n{i}") for i in count(1) if f"n{i}" not in taken)
    renamed = {reentry(key): next(fresh) for key in rules.registry if key in ports or not _is_signal(key)}
    wires: dict[Form, Form] = {}
    pending: list[Rule] = []

    def literal(form: Form) -> Form:
        inner, positive = _bare(form)
        if not inner.name:
            if inner not in wires:
                wires[inner] = next(fresh)
                pending.append(Rule(head=wires[inner], form=inner))
            inner = wires[inner]
        return inner if positive else cross(inner)

    def product(item: Form) -> Form:
        inner, positive = _bare(item)
        if inner.kind is CALL and not positive:
            return cross(call(map(literal, inner.parts)))
        return literal(item) if inner.literals else item

    statements: list[Statement] = []
    for statement in rules.statements:
        if not isinstance(statement, Rule):
            statements.append(statement)
            continue
        head, form = (substitute(part, renamed) for part in (statement.head, statement.form))
        pending.append(replace(statement, head=head, form=form, expression=None))
        gates: list[Rule] = []
        while pending:
            gate = pending.pop()
            inner, positive = _bare(gate.form)
            cover = call(map(product, inner.items))
            inputs, rows = _table(cover if positive else opposite(cover))
            gates.append(gate.rewritten(_cover(rows, inputs)))  # just as the file will be read
        statements += reversed(gates)
    return RuleSet.of(statements, rules.origin)


def _is_signal(name: str) -> bool:
    return not re.search(r"[\s#]|\\$", name)


def _bare(form: Form) -> tuple[Form, bool]:
    """What is under a form's outer crosses, and whether their number is even."""
    positive = True
    while form.kind is CROSS:
        form, positive = form.parts[0], not positive
    return (VOID, not positive) if form is MARK else (form, positive)


def write(rules: RuleSet) -> bytes:
    origin = rules.origin
    driven = {rule.name for rule in rules.rules if rule.form is not rule.head}
    free = sorted((leaf.name for leaf in rules.leaves), key=natural_order)
    ports = {
        ".inputs": [name for name in dict.fromkeys([*origin.inputs, *free]) if name not in driven],
        ".outputs": list(dict.fromkeys([*origin.outputs, *rules])),
    }
    body: list[str] = []
    for item in rules.statements:
        if isinstance(item, Rule):
            body += item.comments
            if item.form is not item.head:
                inputs, rows = _table(item.form)
                body += [
                    " ".join([".names", *(x.name for x in inputs), item.name]),
                    *(" ".join(r).lstrip() for r in rows),
                ]
        elif isinstance(item, Comment) and item.format in ("", "blif") and item.text.strip():
            body.append(item.text)
    opening = next((i for i, line in enumerate(body) if not line.lstrip().startswith("#")), 0)
    model = re.sub(r"[\s\\]+", "_", origin.model or PurePath(origin.file).stem or "rules")
    lines = [*body[:opening], f".model {model}"]
    for command, names in ports.items():
        wrapped = textwrap.wrap(" ".join([command, *names]), 100, break_long_words=False, break_on_hyphens=False)
        lines.append(" \\\n ".join(wrapped))
    return origin.encoding.encode("\n".join([*lines, *body[opening:], ".end\n"]))


def _table(gate: Form) -> tuple[list[Form], list[tuple[str, str]]]:
    """The inputs and rows of a sum of products, or of its negation."""
    cover, positive = _bare(gate)
    if cover.kind is CALL and not positive and all(_bare(item)[0].name for item in cover.parts):
        cover, positive = cross(cover), True  # a plain and-gate is one row
    rows: list[dict[Form, str]] = []
    for item in cover.items:
        inner, even = _bare(item)
        # An item is a literal, a constant, or a cross over the opposites of a product's literals.
        required = [(inner, even)] if inner.name else [(x, not sign) for x, sign in map(_bare, inner.items)]
        row = {x: "01"[sign] for x, sign in required}
        if (inner.name or not even) and len(row) == len(set(required)):
            rows.append(row)
    if not rows and not positive:
        rows, positive = [{}], True
    inputs = sorted({x for row in rows for x in row}, key=lambda x: natural_order(x.name))
    patterns = sorted(("".join(row.get(x, "-") for x in inputs) for row in rows), reverse=True)
    return inputs, [(pattern, "01"[positive]) for pattern in patterns]
