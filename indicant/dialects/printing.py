"""From expressions to text. What an author wrote is copied, and what is new is spelled and laid out like it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from indicant.dialects.spelling import complete
from indicant.errors import InputError
from indicant.forms.conditions import MIRRORED, Comparison, Opaque
from indicant.forms.expressions import AND, CONSTANT, GROUP, IFF, IMPLIES, LEAF, NOT, OR, XOR, Expression, is_mark
from indicant.forms.form import MARK, VOID, Form
from indicant.forms.reading_order import arrangement
from indicant.forms.statements import Remark, Spelling
from indicant.forms.translation import expression_of, in_crosses, with_conjunctions
from indicant.forms.variables import leaf_text

MAX_PRINTED_LITERALS = 10_000_000
_BINDING = {IFF: 0, IMPLIES: 1, OR: 2, XOR: 3, AND: 4, NOT: 5}
_TIGHTEST = 6
_FEW_LITERALS = 4
_OPERATOR_FIRST = re.compile(r"(\s*)(?:[&|^∧∨⊕→↔]|->|<->|(?:and|or|xor)(?![\w.]))", re.IGNORECASE)
_OPERATOR_ALONE = re.compile(r"\s*(?:&&?|\|\|?|[\^∧∨⊕→↔,]|->|<->|and|or|xor)?\s*", re.IGNORECASE)


class Piece(NamedTuple):
    """Some output, and the stretch of the source that it copies or stands for."""

    text: str
    start: int = -1
    end: int = -1


# Brackets that an edit has made necessary.
_OPEN, _CLOSE = Piece("("), Piece(")")


def to_text(form: Form, notation: str = "lof", order: Iterable[Form] = (), spelling: Spelling | None = None) -> str:
    """Print a form so that `parse` reads it back.

    A call has no order of its own: its items follow the leaves in `order`.
    """
    if notation not in ("lof", "rules"):
        raise InputError(f"unknown notation '{notation}'; use lof or rules")
    refuse_unprintable(form)
    if notation == "lof":
        return "".join([text for text, _ in lof_pieces(form, order=order)])
    return Printer(notation, spelling).text(with_conjunctions(expression_of(form, order)))


def refuse_unprintable(printed: Form | Expression) -> None:
    if printed.literals > MAX_PRINTED_LITERALS:
        raise InputError(f"written out in full, this form has more than {MAX_PRINTED_LITERALS:,} literals")


def lof_text(leaf: Form) -> str:
    return f"{{{leaf.name}}}" if leaf.condition else leaf_text(leaf)


def lof_pieces(
    form: Form, path: Sequence[Form] = (), marked: Form = VOID, order: Iterable[Form] = ()
) -> list[tuple[str, bool]]:
    """The brackets, names and spaces of a form's text.

    Each says whether it belongs to `marked`: some items of the space that the crosses of `path` lead to.
    """
    arrange = arrangement(form, order)
    out: list[tuple[str, bool]] = []
    stack: list[tuple[Form | None, bool, int]] = []

    def enter(space: Form, is_marked: bool, depth: int) -> None:
        """`depth` is how far along the path the space lies, or -1 if it is off the path."""
        sought = [] if depth < 0 else [path[depth]] if depth < len(path) else list(marked.items)
        entries: list[tuple[Form | None, bool, int]] = []
        for item in arrange(space):
            if is_sought := item in sought:
                sought.remove(item)
            on_path = is_sought and depth < len(path)
            entries.append((item, is_marked or (is_sought and not on_path), depth + 1 if on_path else -1))
        stack.extend(reversed(entries))

    enter(form, False, 0)
    while stack:
        item, is_marked, depth = stack.pop()
        if item is None:
            out.append((")", is_marked))
            continue
        content = item.content
        if out and out[-1][0] != "(" and not (out[-1][0] == ")" and content is not None):
            out.append((" ", is_marked and out[-1][1]))
        if content is None:
            out.append((lof_text(item), is_marked))
        else:
            out.append(("(", is_marked))
            stack.append((None, is_marked, -1))
            enter(content, is_marked, depth)
    return out or [("∅", False)]


class Printer:
    """Prints expressions in one notation.

    Args:
        code: the text that the expressions were read from, with spaces for its comments. Without it, all is new.
        remarks: its comments. The lines that they are about stay lines of their own.
    """

    def __init__(
        self, notation: str, spelling: Spelling | None = None, code: str = "", remarks: Sequence[Remark] = ()
    ) -> None:
        self.is_lof = notation == "lof"
        self.spelling = spelling or complete({})
        self.code = code
        self.remarks = remarks
        self.has_lines = "\n" in code

    def text(self, expression: Expression) -> str:
        return "".join([piece.text for piece in self.pieces(expression)])

    def pieces(self, expression: Expression) -> Iterator[Piece]:
        refuse_unprintable(expression)
        stack: list[Expression | Piece] = [in_crosses(expression) if self.is_lof else expression]
        brackets: list[Expression] = []
        while stack:
            item = stack.pop()
            if isinstance(item, Piece):
                if item is _OPEN and isinstance(content := stack[-1], Expression):
                    brackets.append(content)
                elif item is _CLOSE:
                    brackets.pop()
                is_break = brackets and item.start < 0 and "\n" in item.text
                yield self._break_within(item, brackets) if is_break else item
            elif item.is_written and self.code:
                yield Piece(self.code[item.start : item.end], item.start, item.end)
            else:
                stack += reversed(self._parts(item))

    def _break_within(self, gap: Piece, brackets: Sequence[Expression]) -> Piece:
        """New brackets with little in them take one line. In others, lines are indented further."""
        if brackets[-1].literals <= _FEW_LITERALS and not self.remarks:
            return Piece(re.sub(r"\s+", " ", gap.text))
        return Piece(gap.text.replace("\n", "\n" + "    " * len(brackets)))

    def _parts(self, node: Expression) -> list[Expression | Piece]:
        if node.operator is LEAF and node.operands and self.code:
            return self._list(node)
        if node.operator in (LEAF, CONSTANT):
            return [Piece(self._leaf(node.form), node.start, node.end)]
        if node.operator is GROUP or (node.operator is NOT and self.is_lof):
            return self._bracketed(node)
        if node.operator is NOT:
            return self._denied(node)
        operands = self._with_ranges(node.operands) if node.operator is AND else [(x, x) for x in node.operands]
        parts: list[Expression | Piece] = []
        for index, (operand, shown) in enumerate(operands):
            if index:
                parts.append(Piece(self._gap(node, operands[index - 1][0], operand)))
            needs_brackets = _BINDING.get(operand.operator, _TIGHTEST) < _BINDING[node.operator] or (
                operand.operator is node.operator is IMPLIES and index < len(operands) - 1
            )
            parts += [_OPEN, operand, _CLOSE] if needs_brackets and not self.is_lof else [shown]
        return parts

    def _leaf(self, form: Form) -> str:
        if not form.name and self.is_lof:
            return "()" if form is MARK else "∅"
        if not form.name:
            return self.spelling["true" if form is MARK else "false"]
        if self.is_lof:
            return lof_text(form)
        if isinstance(form.condition, Comparison):
            return form.condition.spelled(self.spelling.get(form.condition.relation, form.condition.relation))
        return form.name if "bare" in self.spelling else leaf_text(form)

    def _denied(self, node: Expression) -> list[Expression | Piece]:
        (operand,) = node.operands
        condition = operand.form.condition if operand.operator is LEAF else None
        if isinstance(condition, Comparison):
            turned = condition.negated()
            return [Piece(turned.spelled(self.spelling.get(turned.relation, turned.relation)), node.start, node.end)]
        sign = Piece(self.spelling["not"] + " " * self.spelling["not"].isalpha())
        is_relation = isinstance(condition, Opaque) and condition.is_relation
        if is_relation or _BINDING.get(operand.operator, _TIGHTEST) < _BINDING[NOT]:
            return [sign, _OPEN, operand, _CLOSE]
        return [sign, operand]

    def _bracketed(self, node: Expression) -> list[Expression | Piece]:
        """Brackets that the author wrote keep their shape, and the line breaks just inside them."""
        written = self.code[node.start : node.end]
        (content,) = node.operands
        if written[:1] + written[-1:] not in ("()", "[]", "<>") or (node.start, node.end) == (
            content.start,
            content.end,
        ):
            return [_OPEN, content, _CLOSE]
        inside = written[1:-1]
        opening = written[: len(written) - 1 - len(inside.lstrip())]
        closing = written[1 + len(inside.rstrip()) :]
        return [
            Piece(opening, node.start, node.start + len(opening)),
            content,
            Piece(closing, node.end - len(closing), node.end),
        ]

    def _list(self, node: Expression) -> list[Expression | Piece]:
        """A list that has lost some of its items. The first one is never among them."""
        first, last = node.operands[0], node.operands[-1]
        parts: list[Expression | Piece] = [Piece(self.code[node.start : first.end], node.start, first.end)]
        for before, item in pairwise(node.operands):
            parts += [Piece(self._line_break(",", before, item) or ", "), item]
        closing = re.search(r",?\s*[\])]\s*}?$", self.code[last.end : node.end])
        assert closing is not None
        return [*parts, Piece(closing[0], node.end - len(closing[0]), node.end)]

    def _with_ranges(self, operands: Sequence[Expression]) -> list[tuple[Expression, Expression | Piece]]:
        """Each operand with what is shown for it. If the author writes ranges, two new bounds become one."""
        shown: list[tuple[Expression, Expression | Piece]] = []
        for operand in operands:
            previous = shown[-1][1] if shown and "range" in self.spelling else None
            low, high = _comparison_of(previous), _comparison_of(operand)
            is_range = low and high and low.variable == high.variable and low.relation[0] + high.relation[0] == "><"
            if (
                is_range
                and low
                and high
                and isinstance(previous, Expression)
                and not self._are_apart(previous, operand)
            ):
                sign = MIRRORED[low.relation]
                upper = high.spelled(self.spelling.get(high.relation, high.relation))
                text = f"{low.constants[0].text} {self.spelling.get(sign, sign)} {upper}"
                shown[-1] = previous, Piece(text, previous.start, max(previous.end, operand.end))
            else:
                shown.append((operand, operand))
        return shown

    def _are_apart(self, left: Expression, right: Expression) -> bool:
        """Whether the author wrote both, side by side or on two lines, and not as a range."""
        if not self.code or left.end > right.start:
            return False
        between = self.code[left.end : right.start]
        return "\n" in between or (left.is_written and right.is_written and bool(_OPERATOR_ALONE.fullmatch(between)))

    def _gap(self, node: Expression, left: Expression, right: Expression) -> str:
        """What stands between two operands: the operator, with the author's spaces and line breaks."""
        sign = "" if self.is_lof else self.spelling[node.operator.value]
        between = self.code[left.end : right.start]
        is_spaced = between[:1].isspace() and between[-1:].isspace()
        if between and between.strip().lower() == sign.lower() and (is_spaced or not sign.isalpha()):
            return between
        if self.has_lines and (broken := self._line_break(sign, left, right)):
            return broken
        if self.is_lof:
            return "" if all(x.operator is NOT or is_mark(x) for x in (left, right)) else " "
        return f" {sign} "

    def _line_break(self, sign: str, left: Expression, right: Expression) -> str | None:
        """The operator with a line break, if the operands stood on different lines. It is placed as the author's."""
        line_start = self.code.rfind("\n", 0, right.start) + 1
        # An operand that was put together from several places may end after the next one starts.
        is_above = (left.end if left.end <= right.start else left.start) < line_start
        if not is_above and not self._needs_own_line(left, right):
            return None
        line = self.code[line_start:].partition("\n")[0] if line_start else self.code.split("\n")[1]
        indent = line[: len(line) - len(line.lstrip())]
        if sign and sign != "," and _OPERATOR_FIRST.match(line) is None and not _has_operators_first(self.code):
            return f" {sign}\n{indent}"
        return f"{sign}\n{indent}" if sign in ("", ",") else f"\n{indent}{sign} "

    def _needs_own_line(self, left: Expression, right: Expression) -> bool:
        """Operands that have changed places must still not share the line of a comment."""
        if "\n" not in self.code[right.start : left.end]:
            return False
        return any(r.start <= at < r.end for r in self.remarks for at in (right.start, left.end - 1))


def _has_operators_first(code: str) -> bool:
    return any(map(_OPERATOR_FIRST.match, code.split("\n")[1:]))


def _comparison_of(node: object) -> Comparison | None:
    if not isinstance(node, Expression):
        return None
    inner = node.operands[0] if node.operator is NOT else node
    condition = inner.form.condition if inner.operator is LEAF else None
    if not isinstance(condition, Comparison):
        return None
    return condition if inner is node else condition.negated()
