"""`.bnet`: a Boolean network, as lines of `target, function`."""

from __future__ import annotations

import re

from indicant.dialects.limitations import refuse_beyond_boolean
from indicant.dialects.options import Options
from indicant.dialects.statements import StatementWriter, read_source
from indicant.errors import InputError, Place, raise_all
from indicant.forms.form import atom
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Comment, Rule, Statement
from indicant.storage.files import decode

_NODE = r"\w[\w.]*"
_HEADER = re.compile(r"\s*targets?\s*[,;\t]\s*(?:factors?|functions?)\s*(?:[,;]\s*(?:probabilities\s*)?)?", re.I)
_TARGET = re.compile(rf"\s*({_NODE})\s*[,;\t]\s*")
_CONSTANTS = ("0", "1", "true", "false")


def read(data: bytes, origin: Origin, options: Options) -> RuleSet:
    text, encoding = decode(data, origin.file, options.encoding)
    lines = text.removesuffix("\n").split("\n") if text else []
    header = next((i for i, line in enumerate(lines) if _HEADER.fullmatch(line.partition("#")[0])), -1)
    statements: list[Statement] = []
    faults: list[InputError] = []
    for i, line in enumerate(lines):
        code = line.partition("#")[0].rstrip().rstrip(",; \t")
        place = Place(origin.file, i + 1, 1, line)
        target = _TARGET.match(line)
        if i == header or (not code and line.partition("#")[0].strip()):
            statements.append(Comment(line, "bnet"))
        elif not code:
            statements.append(Comment(line))
        elif i < header and not target:
            statements.append(Comment("# " + line))  # a title
        elif not target or target[1].lower() in _CONSTANTS:
            faults.append(InputError("expected 'target, function'", place))
        else:
            start = target.end()
            place = place.at(line, start)
            try:
                source = read_source(code[start:], "bnet", place, line[:start], line[len(code) :])
            except InputError as fault:
                faults.append(fault)
                continue
            statements.append(Rule.from_source(source, head=atom(target[1]), place=place))
    raise_all(faults)
    rules = RuleSet.of(statements, origin)
    nodes = dict.fromkeys([*rules, *(leaf.name for leaf in rules.leaves)])
    return RuleSet.of(statements, origin._replace(encoding=encoding, inputs=tuple(nodes)))


def fit(rules: RuleSet) -> RuleSet:
    """Refuse what a network cannot hold, and add the header that other tools expect."""
    if rules.is_network and not rules.registry:
        return rules
    refuse_beyond_boolean(rules, "a Boolean network (.bnet)")
    if rules.registry:
        cause = "a Boolean network (.bnet) has no references, so it cannot hold @ entries; write rules or lof instead"
        raise InputError(cause, Place(rules.origin.file))
    for rule in rules.rules:
        for leaf in (rule.head, *rule.form.leaves):
            if not re.fullmatch(_NODE, leaf.name) or leaf.name.lower() in _CONSTANTS:
                cause = f"'{leaf.name}' cannot name a node of a Boolean network (.bnet); write rules instead"
                raise InputError(cause, rule.place_of(leaf))
    return RuleSet.of([Comment("targets, factors", "bnet"), *rules.statements], rules.origin)


def write(rules: RuleSet) -> bytes:
    writer = StatementWriter(rules, "bnet")
    lines: list[str] = []
    for item in rules.statements:
        if isinstance(item, Rule):
            lines += writer.lines(item, f"{item.name}, ")
        elif isinstance(item, Comment) and item.format in ("", "bnet"):
            lines.append(item.text)
    return rules.origin.encoding.encode("".join(line + "\n" for line in lines))
