"""What the infix grammars build as they reduce: forms, and a record of how they were written."""

from __future__ import annotations

import re
from datetime import date
from decimal import Decimal
from operator import itemgetter
from typing import Any, NamedTuple

from indicant.dialects.spelling import Spelling
from indicant.forms.conditions import MIRRORED, ORDERINGS, SYNONYMS, Comparison, Constant, Opaque
from indicant.forms.form import MARK, VOID, Form, atom, call, conjunction, cross, opposite, parity, reentry
from indicant.forms.names import QUOTED, STRING, unquote

_TRUTHS = {"true": MARK, "1": MARK, "false": VOID, "0": VOID}


class Fault(Exception):
    """A cause and an offset into the text being parsed."""


class Written(NamedTuple):
    """A form, with what only its text can tell."""

    form: Form
    leaves: list[Form]
    """Every occurrence of an atom or reference, from left to right."""
    offsets: list[int]
    """Where each of those starts."""
    clutter: int
    """Constants and negated comparisons: what costs no literal, but a tidy rule does without."""
    spelling: Spelling


class Builder:
    def begin(self, text: str) -> None:
        self.text = text
        self.leaves: list[tuple[int, Form]] = []
        self.clutter = 0
        self.spelling: dict[str, str] = {}

    def finish(self, result: Any) -> Written:
        form = self.form(result)
        self.leaves.sort(key=itemgetter(0))
        leaves, offsets = [leaf for _, leaf in self.leaves], [offset for offset, _ in self.leaves]
        return Written(form, leaves, offsets, self.clutter, self.spelling)

    def form(self, item: Any) -> Form:
        raise NotImplementedError

    def leaf(self, offset: int, form: Form) -> Form:
        self.leaves.append((offset, form))
        return form

    def named(self, token: Any) -> Form:
        name = token.value
        form = reentry(unquote(name[1:])) if name[0] == "@" else atom(unquote(name))
        self.leaves.append((token.start_pos, form))
        return form


class _Chain(NamedTuple):
    """Operands of one associative operator. They are joined last, so that a long chain takes linear time."""

    operator: str
    operands: list[Form]


class _Term(NamedTuple):
    """A stretch of text whose meaning depends on its use. It answers to a token's attributes."""

    type: str
    start_pos: int
    end_pos: int
    parts: Any = None


class InfixBuilder(Builder):
    """Serves rules.lark and bnet.lark. A value is a Form, a chain, a token or a term."""

    def _chain(self, operator: str, left: Any, right: Any) -> _Chain:
        if type(left) is _Term or type(right) is _Term:
            left, right = _bare(left), _bare(right)
        grow_left = type(left) is _Chain and left.operator == operator
        if type(right) is _Chain and right.operator == operator:
            if not grow_left:
                right.operands.append(self.form(left))
                return right
            if len(left.operands) < len(right.operands):
                left, right = right, left
            left.operands.extend(right.operands)
        elif grow_left:
            left.operands.append(self.form(right))
        else:
            return _Chain(operator, [self.form(left), self.form(right)])
        return left  # type: ignore[no-any-return]

    def both(self, parts: list[Any]) -> _Chain:
        self.spelling["and"] = parts[1].value
        return self._chain("and", parts[0], parts[2])

    def either(self, parts: list[Any]) -> _Chain:
        self.spelling["or"] = parts[1].value
        return self._chain("or", parts[0], parts[2])

    def xor(self, parts: list[Any]) -> _Chain:
        return self._chain("xor", parts[0], parts[2])

    def iff(self, parts: list[Any]) -> _Chain:
        return self._chain("iff", parts[0], parts[2])

    def implication(self, parts: list[Any]) -> _Chain:
        return self._chain("or", opposite(self.form(parts[0])), parts[2])

    def denial(self, parts: list[Any]) -> Form:
        self.spelling["not"] = parts[0].value
        form = self.form(parts[1])
        self.clutter += isinstance(form.condition, Comparison)
        return cross(form)

    def form(self, item: Any) -> Form:
        """Read a value as a truth value."""
        if type(item) is _Term:
            item = _bare(item)
        if type(item) is Form:
            return item
        if type(item) is _Chain:
            if item.operator == "and":
                return conjunction(item.operands)
            if item.operator == "or":
                return call(item.operands)
            odd = parity(item.operands)
            return opposite(odd) if item.operator == "iff" and len(item.operands) % 2 == 0 else odd
        kind = item.type
        if kind in ("NODE", "TRUTH", "NUMBER") and item.value.lower() in _TRUTHS:
            constant = _TRUTHS[item.value.lower()]
            self.spelling["true" if constant is MARK else "false"] = item.value
            self.clutter += 1
            return constant
        if kind in ("NODE", "NAME", "QUOTED_NAME", "REFERENCE"):
            return self.named(item)
        if kind == "application":
            return self._opaque(item, item, is_call=True)
        hint = "; a name with other characters goes in backticks" if kind in ("arithmetic", "STRING") else ""
        raise Fault(f"{self._source(item, item)} is a value, not a condition{hint}", item.start_pos)

    def group(self, parts: list[Any]) -> _Term:
        return _Term("group", parts[0].start_pos, parts[2].end_pos, _bare(parts[1]))

    def sequence(self, parts: list[Any]) -> _Term:
        return _Term("sequence", parts[0].start_pos, parts[-1].end_pos, parts[1:-1])

    def application(self, parts: list[Any]) -> _Term:
        return _Term("application", parts[0].start_pos, parts[-1].end_pos)

    def arithmetic(self, parts: list[Any]) -> _Term:
        start, end = parts[0].start_pos, parts[-1].end_pos
        if end - start <= 10 and re.fullmatch(r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}", self.text[start:end]):
            raise Fault(f"{self.text[start:end]} looks like a date; write it as YYYY-MM-DD", start)
        return _Term("arithmetic", start, end)

    def signed(self, parts: list[Any]) -> _Term:
        kind = "NUMBER_WITH_SIGN" if parts[1].type == "NUMBER" else "arithmetic"
        return _Term(kind, parts[0].start_pos, parts[1].end_pos)

    def comparison(self, parts: list[Any]) -> Form:
        left, sign, right = parts
        relation = SYNONYMS.get(sign.value, sign.value)
        self.spelling[relation] = sign.value
        for subject, other, seen_from_subject in ((left, right, relation), (right, left, MIRRORED[relation])):
            if other.type == "TRUTH" and relation not in ORDERINGS and subject.type != "arithmetic":
                form = self.form(subject)
                return form if (other.lower() == "true") == (relation == "==") else opposite(form)
            name, constant = _variable(subject), self._constant(other)
            if name and constant and not (constant.type == "string" and relation in ORDERINGS):
                return self.leaf(left.start_pos, atom(Comparison(name, seen_from_subject, (constant,))))
        return self._opaque(left, right)

    def range(self, parts: list[Any]) -> Form:
        if {SYNONYMS.get(sign.value, sign.value)[0] for sign in parts[1::2]} not in ({"<"}, {">"}):
            raise Fault("a range takes two comparisons that point the same way, as in 1 <= x < 5", parts[3].start_pos)
        self.spelling["range"] = ""
        return self.comparison(parts[:3]) & self.comparison(parts[2:])

    def membership(self, parts: list[Any]) -> Form:
        subject, denial, word, listed = parts
        self.spelling["in"] = word.value
        relation = "in" if denial is None else "not in"
        members: list[Any] = listed.parts if listed.type == "sequence" else [listed if listed.type == "group" else None]
        constants = [self._constant(member) for member in members]
        name = _variable(subject)
        if not name or None in constants:
            return self._opaque(subject, listed)
        known = tuple(constant for constant in constants if constant)
        if not known:
            self.clutter += 2
            return VOID if denial is None else MARK
        if known[0].type == "number" and re.search(
            r"\d,0\d\d\b|\b\d{1,3},\d{3}\b.*, |, .*\b\d{1,3},\d{3}\b", self._source(listed, listed)
        ):
            raise Fault(
                "a comma parts the items of a list; write numbers without thousands separators", listed.start_pos
            )
        for member, constant in zip(members, known, strict=True):
            if constant.type != known[0].type:
                raise Fault(f"this list mixes a {known[0].type} and a {constant.type}", member.start_pos)
        return self.leaf(subject.start_pos, atom(Comparison(name, relation, known)))

    def _source(self, first: Any, last: Any) -> str:
        return re.sub(r"\s*\n\s*", " ", self.text[first.start_pos : last.end_pos])

    def _constant(self, item: Any) -> Constant | None:
        item = _bare(item)
        kind = getattr(item, "type", None)
        if kind in ("NUMBER", "NUMBER_WITH_SIGN"):
            text = "".join(self._source(item, item).split())
            return Constant(Decimal(text), text)
        if kind == "STRING":
            escapes = {item[0] * 2: item[0], "\\n": "\n", "\\\\": "\\", "\\'": "'", '\\"': '"'}
            value = re.sub(rf"\\.|{item[0] * 2}", lambda match: escapes.get(match[0], match[0]), item[1:-1])
            return Constant(value, item.value)
        if kind == "DATE":
            try:
                return Constant(date.fromisoformat(item), item.value)
            except ValueError as error:
                raise Fault(f"{item} is not a date: {error}", item.start_pos) from None
        return None

    def _opaque(self, first: Any, last: Any, is_call: bool = False) -> Form:
        text = self._source(first, last)
        # Tests among a call's arguments are part of this one atom.
        while self.leaves and self.leaves[-1][0] > first.start_pos:
            self.leaves.pop()
        tokens = re.findall(rf"{STRING}|{QUOTED}|[\w.]+|[<>=!]+|\S", text)
        if "@" in tokens:
            raise Fault("a reference cannot stand inside a comparison or a call", first.start_pos)
        key = " ".join(SYNONYMS.get(token, token) for token in tokens)
        return self.leaf(first.start_pos, atom(Opaque(text, key, is_call)))


def _bare(item: Any) -> Any:
    return item.parts if type(item) is _Term and item.type == "group" else item


def _variable(item: Any) -> str | None:
    item = _bare(item)
    return unquote(item.value) if getattr(item, "type", None) in ("NAME", "QUOTED_NAME") else None
