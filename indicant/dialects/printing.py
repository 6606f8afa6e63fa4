"""From forms to text, in either notation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice

from indicant.dialects.spelling import Spelling, complete
from indicant.errors import InputError
from indicant.forms.conditions import MIRRORED, Comparison, Opaque
from indicant.forms.form import CALL, CROSS, MARK, REENTRY, VOID, Form, atom, walk
from indicant.forms.names import natural_order, quote, quote_key
from indicant.forms.variables import subject

MAX_PRINTED_LITERALS = 10_000_000
_DEFAULT_SPELLING = complete({})
_OR, _AND, _NOT = range(3)  # how tightly the operator around a form binds

Arrangement = Callable[[Form], list[Form]]


def leaf_text(leaf: Form) -> str:
    """An atom or reference, as the infix notation writes it."""
    return quote_key(leaf.name) if leaf.kind is REENTRY else leaf.name if leaf.condition else quote(leaf.name)


def arrangement(form: Form, order: Iterable[Form] = ()) -> Arrangement:
    """A reading order for the items of each space: that of the leaves in `order`, or else of their names."""
    nodes = walk(form)
    by_name = sorted((node for node in nodes if node.name), key=lambda leaf: natural_order(leaf.name))
    rank: dict[str, int] = {}
    for leaf in chain(order, by_name):
        rank.setdefault(subject(leaf), len(rank))
    opening: dict[Form, tuple[int, ...]] = {}  # the ranks of a form's first few leaves
    arranged: dict[Form, list[Form]] = {}
    for node in nodes:
        if node.kind is CALL:
            arranged[node] = sorted(node.parts, key=lambda item: (opening[item], item.complexity, _bound(item)))
            opening[node] = tuple(islice(chain.from_iterable(map(opening.__getitem__, arranged[node])), 6))
        else:
            opening[node] = opening[node.parts[0]] if node.parts else (rank[subject(node)],) if node.name else ()
    return lambda space: arranged.get(space) or list(space.items)


def _bound(item: Form) -> tuple[bool, tuple[str, str]]:
    """Orders the comparisons of one variable so that a range reads from low to high."""
    leaf = item.parts[0] if item.kind is CROSS else item
    if not isinstance(leaf.condition, Comparison):
        return False, ("", "")
    return leaf.condition.relation.startswith("<") == (leaf is not item), natural_order(leaf.name)


def to_text(form: Form, notation: str = "lof", order: Iterable[Form] = (), spelling: Spelling | None = None) -> str:
    """Print a form so that `parse` reads it back.

    A call has no order of its own: its items follow the leaves in `order`.
    """
    if notation not in ("lof", "rules"):
        raise InputError(f"unknown notation '{notation}'; use lof or rules")
    if form.literals > MAX_PRINTED_LITERALS:
        raise InputError(f"written out in full, this form has more than {MAX_PRINTED_LITERALS:,} literals")
    if notation == "lof":
        return "".join([text for text, _ in lof_pieces(form, order=order)])
    return _Infix(arrangement(form, order), spelling or _DEFAULT_SPELLING).text(form)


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
            out.append((f"{{{item.name}}}" if item.condition else leaf_text(item), is_marked))
        else:
            out.append(("(", is_marked))
            stack.append((None, is_marked, -1))
            enter(content, is_marked, depth)
    return out or [("∅", False)]


_Piece = str | tuple[Form, int]


class _Infix:
    def __init__(self, arrange: Arrangement, spelling: Spelling) -> None:
        self.arrange = arrange
        self.spelling = spelling
        self.denial = spelling["not"] + " " * spelling["not"].isalpha()

    def text(self, form: Form) -> str:
        out: list[str] = []
        stack: list[_Piece] = [(form, _OR)]
        while stack:
            piece = stack.pop()
            if isinstance(piece, str):
                out.append(piece)
            else:
                stack += reversed(self._pieces(*piece))
        return "".join(out)

    def _pieces(self, form: Form, around: int) -> list[_Piece]:
        if not form.parts:
            return [self._leaf(form, around)]
        if form.kind is CALL:
            return self._joined("or", [[(item, _OR)] for item in self.arrange(form)], bracket=around > _OR)
        content = form.parts[0]
        # Read back, `a & b` would lose a doubled cross or a mark among its operands.
        if content.kind is CALL and all(item.content is None or _is_single(item) for item in content.parts):
            return self._joined("and", self._conjuncts(content), bracket=around > _AND)
        return self._denied(content, around)

    def _denied(self, form: Form, around: int) -> list[_Piece]:
        if isinstance(form.condition, Comparison):
            return [(atom(form.condition.negated()), around)]
        return [self.denial, (form, _NOT)]

    def _conjuncts(self, space: Form) -> list[list[_Piece]]:
        operands: list[list[_Piece]] = []
        previous = None
        for item in self.arrange(space):
            condition = (item.parts[0] if item.parts else item).condition
            current = None
            if isinstance(condition, Comparison):
                current = condition if item.parts else condition.negated()
            if previous and current and (written := self._range(previous, current)):
                operands[-1], current = [written], None
            else:
                operands.append([(item.parts[0], _AND)] if item.parts else self._denied(item, _AND))
            previous = current
        return operands

    def _range(self, low: Comparison, high: Comparison) -> str | None:
        if "range" in self.spelling and low.variable == high.variable and low.relation[0] + high.relation[0] == "><":
            sign = MIRRORED[low.relation]
            return f"{low.constants[0].text} {self.spelling.get(sign, sign)} {self._leaf(atom(high), _AND)}"
        return None

    def _joined(self, role: str, operands: list[list[_Piece]], bracket: bool) -> list[_Piece]:
        operator = f" {self.spelling[role]} "
        pieces = [piece for operand in operands for piece in (operator, *operand)][1:]
        return ["(", *pieces, ")"] if bracket else pieces

    def _leaf(self, form: Form, around: int) -> str:
        condition = form.condition
        if not form.name:
            return self.spelling["true" if form is MARK else "false"]
        if condition is None or (isinstance(condition, Opaque) and condition.is_call):
            return form.name if "bare" in self.spelling else leaf_text(form)
        text = form.name
        if isinstance(condition, Comparison):
            text = condition.spelled(self.spelling.get(condition.relation, condition.relation))
        return f"({text})" if around == _NOT else text


def _is_single(item: Form) -> bool:
    return item.kind is CROSS and item.parts[0].content is None
