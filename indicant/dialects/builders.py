"""What the infix grammars build as they reduce: an expression, and a record of how its operators are spelled."""

from __future__ import annotations

from typing import Any, NamedTuple

from indicant.dialects.values import Fault, Phrase, ValueBuilder, unbracketed
from indicant.forms.conditions import MIRRORED, ORDERINGS, SYNONYMS, Comparison, Opaque
from indicant.forms.expressions import (
    AND,
    CONSTANT,
    GROUP,
    IFF,
    IMPLIES,
    ITEM,
    LEAF,
    NOT,
    OR,
    XOR,
    Expression,
    Operator,
)
from indicant.forms.form import MARK, VOID, Form, atom, reentry
from indicant.forms.names import unquote
from indicant.forms.terms import Constant, Operation

_TRUTHS = {"true": MARK, "1": MARK, "false": VOID, "0": VOID}
_NAMES = frozenset({"NODE", "NAME", "QUOTED_NAME", "REFERENCE"})
_NOT_ARITHMETIC = {
    "^": "^ means xor here; write ** for a power, and xor for the logical operator",
    "&": "& means and here; to test bits, write a call such as bitand(flags, 2) == 2",
    "|": "| means or here; to test bits, write a call such as bitor(flags, 2) == 2",
}


class _Chain(NamedTuple):
    """The operands of one operator so far. They are joined last, so that a long chain takes linear time."""

    operator: Operator
    operands: list[Expression]


def named(token: Any) -> Expression:
    name = token.value
    form = reentry(unquote(name[1:])) if name[0] == "@" else atom(unquote(name))
    return Expression(LEAF, (), token.start_pos, token.end_pos, True, form)


def _is_number(item: Any) -> bool:
    return getattr(item, "type", None) == "NUMBER" and item.value not in _TRUTHS


def _is_comparison(item: Any) -> bool:
    condition = item.form.condition if type(item) is Expression and item.operator is LEAF else None
    return isinstance(condition, Comparison) or (isinstance(condition, Opaque) and condition.is_relation)


def _compares_constants(item: Any) -> bool:
    term = getattr(item.form.condition, "term", None) if _is_comparison(item) else None
    return isinstance(term, Operation) and all(isinstance(side, Constant) for side in term.operands)


class InfixBuilder(ValueBuilder):
    """Serves rules.lark and bnet.lark. An item is an Expression, a chain, a token or a Phrase."""

    def finish(self, item: Any) -> Expression:
        return self.condition(item)

    def condition(self, item: Any) -> Expression:
        """Read an item as a truth value."""
        if type(item) is Expression:
            return item
        if type(item) is _Chain:
            return Expression(item.operator, item.operands, item.operands[0].start, item.operands[-1].end, True)
        kind = item.type
        if kind in ("NODE", "TRUTH", "NUMBER") and (constant := _TRUTHS.get(item.value.lower())) is not None:
            self.spelling["true" if constant is MARK else "false"] = item.value
            return Expression(CONSTANT, (), item.start_pos, item.end_pos, True, constant)
        if kind in _NAMES:
            return named(item)
        if kind == "group":
            return Expression(GROUP, (self.condition(item.parts),), item.start_pos, item.end_pos, True)
        if kind == "application":
            return self._opaque(item, item, self.term(item))
        hint = "; a name with other characters goes in backticks" if kind in ("arithmetic", "signed", "STRING") else ""
        raise Fault(f"{self.source(item, item)} is a value, not a condition{hint}", item.start_pos)

    def _chain(self, operator: Operator, left: Any, sign: Any, right: Any) -> _Chain:
        if sign.value in _NOT_ARITHMETIC and self.has_values:
            self._refuse_arithmetic(left, sign, right)
        if type(left) is _Chain and left.operator is operator:
            left.operands.append(self.condition(right))
            return left
        return _Chain(operator, [self.condition(left), self.condition(right)])

    def _refuse_arithmetic(self, left: Any, sign: Any, right: Any) -> None:
        """`dx^2 >= 9` and `flags & 2 == 2` would be read as logic, and mean nonsense."""
        while type(left) is _Chain:
            left = left.operands[-1]
        while type(right) is _Chain:
            right = right.operands[0]
        is_arithmetic = _is_number(left) or _is_number(right) or _compares_constants(right)
        if sign.value == "^":
            is_tight = not self.text[sign.start_pos - 1].isspace() and not self.text[sign.end_pos].isspace()
            is_arithmetic |= any(getattr(side, "type", None) == "arithmetic" for side in (left, right))
            is_arithmetic |= _is_comparison(right) and self.text[right.start].isdigit()
            is_arithmetic |= is_tight and (_is_comparison(left) or _is_comparison(right))
        if is_arithmetic:
            raise Fault(_NOT_ARITHMETIC[sign.value], sign.start_pos)

    def both(self, parts: list[Any]) -> _Chain:
        self.spelling["and"] = parts[1].value
        return self._chain(AND, *parts)

    def either(self, parts: list[Any]) -> _Chain:
        self.spelling["or"] = parts[1].value
        return self._chain(OR, *parts)

    def xor(self, parts: list[Any]) -> _Chain:
        self.spelling["xor"] = parts[1].value
        return self._chain(XOR, *parts)

    def iff(self, parts: list[Any]) -> _Chain:
        self.spelling["iff"] = parts[1].value
        return self._chain(IFF, *parts)

    def implication(self, parts: list[Any]) -> _Chain:
        premise, arrow, rest = parts
        self.spelling["implies"] = arrow.value
        if type(rest) is _Chain and rest.operator is IMPLIES:
            rest.operands.insert(0, self.condition(premise))
            return rest
        return _Chain(IMPLIES, [self.condition(premise), self.condition(rest)])

    def denial(self, parts: list[Any]) -> Expression:
        self.spelling["not"] = parts[0].value
        operand = self.condition(parts[1])
        return Expression(NOT, (operand,), parts[0].start_pos, operand.end, True)

    def group(self, parts: list[Any]) -> Expression | Phrase:
        opening, inner, closing = parts
        if type(inner) not in (Expression, _Chain):  # it may yet turn out to be a value
            return Phrase("group", opening.start_pos, closing.end_pos, unbracketed(inner))
        return Expression(GROUP, (self.condition(inner).bare,), opening.start_pos, closing.end_pos, True)

    def comparison(self, parts: list[Any]) -> Expression:
        left, sign, right = parts
        left, right = self.phrase(left), self.phrase(right)
        relation = SYNONYMS.get(sign.value, sign.value)
        self.spelling[relation] = sign.value
        for subject, other, seen_from_subject in ((left, right, relation), (right, left, MIRRORED[relation])):
            if other.type == "TRUTH" and relation not in ORDERINGS and subject.type != "arithmetic":
                is_affirmed = (other.lower() == "true") == (relation == "==")
                return self._truth_test(subject, is_affirmed, left.start_pos, right.end_pos)
            name, constant = self.variable(subject), self.constant(other)
            if name and constant and not (constant.type == "string" and relation in ORDERINGS):
                form = atom(Comparison(name, seen_from_subject, (constant,)))
                return Expression(LEAF, (), left.start_pos, right.end_pos, True, form)
        return self._opaque(left, right, Operation(relation, (self.term(left), self.term(right))))

    def _truth_test(self, subject: Any, is_affirmed: bool, start: int, end: int) -> Expression:
        """`flag == true` is `flag`, and `flag == false` is `not flag`."""
        tested = subject.parts if subject.type == "condition" else self.condition(subject)
        if not is_affirmed:
            return Expression(NOT, (tested,), start, end, True)
        if tested.operator is LEAF:
            return Expression(LEAF, (), start, end, True, tested.form)
        return Expression(GROUP, (tested.bare,), start, end, True)

    def range(self, parts: list[Any]) -> Expression:
        if {SYNONYMS.get(sign.value, sign.value)[0] for sign in parts[1::2]} not in ({"<"}, {">"}):
            raise Fault("a range takes two comparisons that point the same way, as in 1 <= x < 5", parts[3].start_pos)
        self.spelling["range"] = ""
        low, high = self.comparison(parts[:3]), self.comparison(parts[2:])
        return Expression(AND, (low, high), low.start, high.end, True)

    def membership(self, parts: list[Any]) -> Expression:
        subject, denial, word, listed = parts
        subject, listed = self.phrase(subject), self.phrase(listed)
        self.spelling["in"] = word.value
        relation = "in" if denial is None else "not in"
        name, members = self.variable(subject), self.members(listed)
        if not name or members is None:
            return self._opaque(subject, listed, Operation(relation, (self.term(subject), self.term(listed))))
        form: Form = VOID if denial is None else MARK
        if not members:
            empty = Expression(ITEM, (), listed.start_pos, listed.end_pos, True)
            return Expression(CONSTANT, (empty,), subject.start_pos, listed.end_pos, True, form)
        form = atom(Comparison(name, relation, tuple(constant for constant, _ in members)))
        items = [Expression(ITEM, (), item.start_pos, item.end_pos, True) for _, item in members]
        return Expression(LEAF, items, subject.start_pos, listed.end_pos, True, form)

    def _opaque(self, first: Any, last: Any, term: Any) -> Expression:
        return Expression(LEAF, (), first.start_pos, last.end_pos, True, atom(self.opaque(first, last, term)))

    def phrase(self, item: Any) -> Any:
        if type(item) not in (Expression, _Chain):
            return item
        expression = self.condition(item)
        return Phrase("condition", expression.start, expression.end, expression)
