"""Deciding whether forms are equal: by truth table, decision diagram or SAT, under counted budgets."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cache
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
_MAX_DIAGRAM_FAILURES = {_SMALL_DIAGRAM: 20, _LARGE_DIAGRAM: 1}
CONFLICTS = 300_000

Model = dict[Form, bool]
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


def check_claims(claims: Sequence[Claim], integers: Container[str] = (), related: bool = False) -> list[Verdict]:
    """Decide each claim. Claims that are `related` are about one circuit: they share a solver and a budget."""
    verdicts = [Verdict(True, "identity")] * len(claims)
    hard: list[tuple[int, Encoding, Claim]] = []
    failures = dict.fromkeys(_MAX_DIAGRAM_FAILURES, 0)

    def settle(index: int, encoding: Encoding, method: str, model: Model | None) -> None:
        leaves = [node for node in walk(*claims[index]) if node.name] if model is not None else []
        verdicts[index] = Verdict(model is None, method, None if model is None else encoding.decode(model, leaves))

    def by_diagram(index: int, encoding: Encoding, claim: Claim, capacity: int) -> bool:
        if related and failures[capacity] >= _MAX_DIAGRAM_FAILURES[capacity]:
            return False
        try:
            settle(index, encoding, "BDD", _by_diagram(claim, Diagrams(capacity, encoding.selectors.values())))
        except MemoryError:
            failures[capacity] += 1
            return False
        return True

    # Related claims meet in one solver, so they must agree on what the fresh atoms mean.
    common = Encoding(walk(*(form for claim in claims for form in claim)), integers) if related else None
    for index, claim in enumerate(claims):
        if claim.left is claim.right:
            continue
        nodes = walk(*claim)
        encoding = common or Encoding([node for node in nodes if node.condition], integers)
        if not encoding.is_plain:
            nodes = walk(*(claim := Claim(*map(encoding, claim))))
        leaves = [node for node in nodes if node.name]
        if len(leaves) <= MAX_TABLE_VARIABLES and len(nodes) << len(leaves) <= _MAX_TABLE_BITS:
            settle(index, encoding, "truth table", _by_table(claim, leaves))
        elif not by_diagram(index, encoding, claim, _SMALL_DIAGRAM):
            hard.append((index, encoding, claim))
    for batch in [hard] * bool(hard) if related else ([one] for one in hard):
        with FormSolver(CONFLICTS) as solver:
            if related:
                solver.sweep([form for _, _, claim in batch for form in claim])
            for index, encoding, claim in batch:
                try:
                    settle(index, encoding, "SAT", _by_sat(claim, solver))
                except Undecided:
                    if not by_diagram(index, encoding, claim, _LARGE_DIAGRAM):
                        verdicts[index] = Verdict(None)
    return verdicts


def _by_table(claim: Claim, leaves: list[Form]) -> Model | None:
    columns = dict(zip(leaves, _columns(len(leaves)), strict=True))
    left, right, care = fold(claim, columns.__getitem__, (1 << (1 << len(leaves))) - 1)
    if not (rows := (left ^ right) & care):
        return None
    row = (rows & -rows).bit_length() - 1
    return {leaf: bool(row >> bit & 1) for bit, leaf in enumerate(leaves)}


def _by_diagram(claim: Claim, diagrams: Diagrams) -> Model | None:
    left, right, care = diagrams.of(claim)
    return diagrams.model((left ^ right) & care)


def _by_sat(claim: Claim, solver: FormSolver) -> Model | None:
    left, right, care = map(solver.literal, claim)
    if left != right and (solver.possible([care, left, -right]) or solver.possible([care, -left, right])):
        return solver.model(node for node in walk(*claim) if node.name)
    return None
