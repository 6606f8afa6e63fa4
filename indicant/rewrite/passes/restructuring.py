"""Replacing a rule, or the largest parts of it that may be replaced, by what a search finds for their forms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

from indicant.forms.expressions import AND, GROUP, IFF, LEAF, MAX_EDITED_HEIGHT, OR, XOR, Expression, combined, joined
from indicant.forms.form import Form, atom
from indicant.forms.statements import Remark
from indicant.forms.translation import in_crosses
from indicant.proof import topic
from indicant.rewrite.passes.alignment import align
from indicant.rewrite.passes.records import StopReason

_MAX_PAIRED_OPERANDS = 16
_MAX_ATTEMPTS = 3_000

_Within = Callable[[Expression], Expression]
"""From a new version of a part, to the whole rule with that in its place."""


class Restructuring:
    """Improves one rule. A part is tried on its own only where a guard, a comment or an xor stops the whole.

    Args:
        smallest: the search, from a form to the smallest equal one that it finds.
        guarded: a whole rule in an order that keeps the original's guards, or None. Not given if nothing can fail.
        remarks: the rule's comments. No replacement mixes a commented line with another line.
        has_connectives: whether the notation has more than *or* and *not*.
    """

    def __init__(
        self,
        original: Expression,
        smallest: Callable[[Form], Form],
        guarded: Callable[[Expression], Expression | None] | None,
        remarks: Sequence[Remark],
        has_connectives: bool,
    ) -> None:
        self.smallest, self.guarded, self.has_connectives = smallest, guarded, has_connectives
        self.original = original
        self.lines = sorted({(remark.start, remark.end) for remark in remarks})
        starts = [node.start for node in original.nodes() if not node.parts] if remarks else []
        self.lines_with_leaves = {line for line in self.lines if _has_any(line, starts)}
        self.stop: StopReason | None = None
        self._tried: set[tuple[Expression, ...]] = set()

    def improved(self, rule: Expression) -> Expression:
        self.stop = None
        self._tried.discard((rule,))
        while len(self._tried) < _MAX_ATTEMPTS:
            better = next(filter(None, (self._attempt(rule, *part) for part in self._parts(rule))), None)
            if better is None:
                return rule
            if self.stop is None and not _has_parity(rule):  # the search has had the whole rule, and is done
                return better
            rule, self.stop = better, None
        self.stop = StopReason.BUDGET
        return rule

    def _attempt(
        self, rule: Expression, operands: tuple[Expression, ...], part: Expression, within: _Within
    ) -> Expression | None:
        """The whole rule with a smaller version of one part, if there is one and it is allowed."""
        if operands in self._tried and part is not rule:
            return None
        self._tried.add(operands)
        is_free = self._is_free(part)
        if not is_free and part is not rule:
            return None
        for candidate in sorted(self._candidates(part), key=lambda candidate: candidate.size):
            if not candidate.size.improves_on(part.size):
                continue
            if not is_free:
                self.stop = StopReason.COMMENT
                return None
            whole: Expression | None = within(candidate)
            if whole is not None and self.guarded:
                whole = self.guarded(whole)
            if whole is None:
                self.stop = self.stop or StopReason.GUARD
            elif whole.size.improves_on(rule.size):
                return whole
        return None

    def _candidates(self, part: Expression) -> Iterator[Expression]:
        form = self.smallest(part.form)
        if form is not part.form or part.clutter:
            aligned = align(form, part, original=self.original)
            yield aligned if self.has_connectives else in_crosses(aligned)
        if _has_parity(part):
            stand_ins: dict[Form, Expression] = {}
            abstract = _with_stand_ins(part, stand_ins)
            yield align(self.smallest(abstract), part, stand_ins, original=self.original)

    def _parts(self, rule: Expression) -> Iterator[tuple[tuple[Expression, ...], Expression, _Within]]:
        """What may be replaced, largest first: the nodes that it is made of, itself, and its place."""
        yield (rule,), rule, partial(_within_brackets_of, rule)
        if (self.stop or _has_parity(rule)) and rule.height <= MAX_EDITED_HEIGHT:
            yield from self._parts_below(rule, lambda whole: whole)

    def _parts_below(
        self, node: Expression, within: _Within
    ) -> Iterator[tuple[tuple[Expression, ...], Expression, _Within]]:
        for chosen in self._selections(node):
            yield chosen, joined(node.operator, chosen), partial(_with_replacement, within, node, chosen)
        for operand in node.parts:
            if operand.parts:
                place = partial(_with_replacement, within, node, (operand,))
                if operand.operator is not GROUP:  # its content is tried instead, so that the brackets stay
                    yield (operand,), operand, place
                yield from self._parts_below(operand, place)

    def _selections(self, node: Expression) -> Iterator[tuple[Expression, ...]]:
        """Some operands of a chain: those of each commented line, those of no such line, and related pairs."""
        if node.operator not in (AND, OR) or len(node.operands) < 3:
            return
        by_lines: dict[frozenset[tuple[int, int]], list[Expression]] = {}
        for operand in node.operands:
            by_lines.setdefault(self._commented_lines(operand), []).append(operand)
        yield from (tuple(group) for group in by_lines.values() if 1 < len(group) < len(node.operands))
        if self.guarded and len(node.operands) <= _MAX_PAIRED_OPERANDS:
            topics = {operand: {topic(leaf) for leaf in operand.form.leaves} for operand in node.operands}
            yield from ((a, b) for a, b in combinations(node.operands, 2) if topics[a] & topics[b])

    def _commented_lines(self, node: Expression) -> frozenset[tuple[int, int]]:
        """Those that have some of its leaves, or one of its brackets where a line has no leaf."""
        near = [line for line in self.lines if line[0] < node.end and node.start < line[1]]
        nodes = list(node.nodes()) if near else []
        leaves = [each.start for each in nodes if each.operator is LEAF]
        edges = [at for each in nodes if each.operator in (LEAF, GROUP) for at in (each.start, each.end - 1)]
        return frozenset(
            line
            for line in near
            if _has_any(line, leaves if line in self.lines_with_leaves else edges)
            or any(x.operator is LEAF and x.start < line[0] < x.end for x in nodes)
        )

    def _is_free(self, part: Expression) -> bool:
        """Whether it touches no commented line, or lies wholly within one."""
        lines = self._commented_lines(part)
        return all(start <= leaf.start and leaf.end <= end for start, end in lines for leaf in part.leaves)


def _has_any(line: tuple[int, int], offsets: Sequence[int]) -> bool:
    start, end = line
    return any(start <= offset < end for offset in offsets)


def _within_brackets_of(rule: Expression, replacement: Expression) -> Expression:
    """Brackets around a whole rule stay. They are often there so that it can run over several lines."""
    return rule.with_operands([replacement]) if rule.operator is GROUP else replacement


def _has_parity(node: Expression) -> bool:
    return node.literals < node.form.literals


def _with_stand_ins(node: Expression, stand_ins: dict[Form, Expression]) -> Form:
    """The node's form, with an atom in place of each xor. A line break cannot be part of a user's name."""
    if node.operator in (XOR, IFF):
        name = atom(f"\n{node.form.digest}")
        stand_ins.setdefault(name, node)
        return name
    if not _has_parity(node):
        return node.form
    return combined(node.operator, [_with_stand_ins(operand, stand_ins) for operand in node.chain()])


def _with_replacement(
    within: _Within, node: Expression, chosen: tuple[Expression, ...], replacement: Expression
) -> Expression:
    operands = [replacement if x is chosen[0] else x for x in node.operands if x not in chosen[1:]]
    return within(node.with_operands(operands))
