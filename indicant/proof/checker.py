"""Deciding whether forms are equal: by truth table, decision diagram or SAT, under counted budgets."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from indicant.errors import Undecided
from indicant.forms.evaluation import fold, truth_columns
from indicant.forms.form import MARK, Form, walk
from indicant.proof.diagrams import Diagrams
from indicant.proof.encoding import Counterexample, Encoding
from indicant.proof.solver import FormSolver

MAX_TABLE_VARIABLES = 16
_MAX_TABLE_BITS = 1 << 29
_SMALL_DIAGRAM, _LARGE_DIAGRAM = 1 << 16, 1 << 22
# After so many blow-ups among related claims, the rest would most likely blow up too.
_MAX_DIAGRAM_FAILURES = {_SMALL_DIAGRAM: 20, _LARGE_DIAGRAM: 1}
CONFLICTS = 300_000

Model = dict[Form, bool]
"""Values of the encoded atoms that refute a claim. Each method finds one, or None if the claim holds."""
_columns = cache(truth_columns)


class Claim(NamedTuple):
    """That two forms are equal wherever `care` holds. References count as free variables."""

    left: Form
    right: Form
    care: Form = MARK


class Verdict(NamedTuple):
    holds: bool | None
    """None if the budget ran out."""
    method: str = ""
    counterexample: Counterexample | None = None


class _Question(NamedTuple):
    """A claim as plain Boolean forms, with its place in the list and the encoding that made it so."""

    number: int
    claim: Claim
    encoding: Encoding


def check_claims(claims: Sequence[Claim], integers: Container[str] = (), related: bool = False) -> list[Verdict]:
    """Decide each claim by the cheapest method that can: a truth table, a small diagram, SAT, then a large diagram.

    >>> from indicant import parse
    >>> above_4, from_5 = parse("x > 4", "rules"), parse("x >= 5", "rules")
    >>> check_claims([Claim(above_4, from_5)], integers={"x"})
    [Verdict(holds=True, method='truth table', counterexample=None)]
    >>> print(check_claims([Claim(above_4, from_5)])[0].counterexample)
    x = 4.5

    Args:
        integers: the variables that take whole numbers only.
        related: whether the claims are about one circuit. They then share a solver and a budget.
    """
    return _Checker(claims, related).run(integers)


class _Checker:
    def __init__(self, claims: Sequence[Claim], related: bool) -> None:
        self.claims = claims
        self.related = related
        self.verdicts = [Verdict(True, "identity")] * len(claims)
        self.diagram_failures = dict.fromkeys(_MAX_DIAGRAM_FAILURES, 0)

    def run(self, integers: Container[str]) -> list[Verdict]:
        # Related claims meet in one solver, so they must agree on what the fresh atoms mean.
        common = Encoding(walk(*chain(*self.claims)), integers) if self.related else None
        hard: list[_Question] = []
        for number, claim in enumerate(self.claims):
            if claim.left is claim.right:
                continue
            nodes = walk(*claim)
            encoding = common or Encoding([node for node in nodes if node.condition], integers)
            if not encoding.is_plain:
                claim = Claim(*map(encoding, claim))
                nodes = walk(*claim)
            question = _Question(number, claim, encoding)
            if not (self._try_table(question, nodes) or self._try_diagram(question, _SMALL_DIAGRAM)):
                hard.append(question)
        if not self.related:
            for question in hard:
                self._try_sat([question])
        elif hard:
            self._try_sat(hard)
        return self.verdicts

    def _try_table(self, question: _Question, nodes: list[Form]) -> bool:
        leaves = [node for node in nodes if node.name]
        if len(leaves) > MAX_TABLE_VARIABLES or len(nodes) * 2 ** len(leaves) > _MAX_TABLE_BITS:
            return False
        self._record(question, "truth table", _by_table(question.claim, leaves))
        return True

    def _try_diagram(self, question: _Question, capacity: int) -> bool:
        if self.related and self.diagram_failures[capacity] >= _MAX_DIAGRAM_FAILURES[capacity]:
            return False
        try:
            model = _by_diagram(question.claim, Diagrams(capacity, question.encoding.selectors.values()))
        except MemoryError:
            self.diagram_failures[capacity] += 1
            return False
        self._record(question, "BDD", model)
        return True

    def _try_sat(self, questions: list[_Question]) -> None:
        """In one solver. A large diagram is the last resort: parity, for one, is hard for SAT and easy for diagrams."""
        with FormSolver(CONFLICTS) as solver:
            if self.related:
                solver.sweep([form for question in questions for form in question.claim])
            for question in questions:
                try:
                    self._record(question, "SAT", _by_sat(question.claim, solver))
                except Undecided:
                    if not self._try_diagram(question, _LARGE_DIAGRAM):
                        self.verdicts[question.number] = Verdict(None)

    def _record(self, question: _Question, method: str, model: Model | None) -> None:
        if model is None:
            self.verdicts[question.number] = Verdict(True, method)
        else:
            leaves = [node for node in walk(*self.claims[question.number]) if node.name]
            self.verdicts[question.number] = Verdict(False, method, question.encoding.decode(model, leaves))


def _by_table(claim: Claim, leaves: list[Form]) -> Model | None:
    columns = dict(zip(leaves, _columns(len(leaves)), strict=True))
    all_rows = (1 << 2 ** len(leaves)) - 1
    left, right, care = fold(claim, columns.__getitem__, all_rows)
    differing = (left ^ right) & care
    if not differing:
        return None
    row = (differing & -differing).bit_length() - 1  # the first of them
    return {leaf: bool(row >> bit & 1) for bit, leaf in enumerate(leaves)}


def _by_diagram(claim: Claim, diagrams: Diagrams) -> Model | None:
    left, right, care = diagrams.of(claim)
    return diagrams.model((left ^ right) & care)


def _by_sat(claim: Claim, solver: FormSolver) -> Model | None:
    left, right, care = map(solver.literal, claim)
    if left != right and (solver.possible([care, left, -right]) or solver.possible([care, -left, right])):
        return solver.model(node for node in walk(*claim) if node.name)
    return None
