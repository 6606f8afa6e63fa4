"""Finding demonstrations. Every one is replayed by the checker before it is returned."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from indicant.errors import InputError
from indicant.forms import parse
from indicant.forms.form import Form
from indicant.minimise import Budget
from indicant.proof.equivalence import counterexample
from indicant.rewrite.demonstration.completeness import Induction
from indicant.rewrite.demonstration.replay import FaultyStep, replay
from indicant.rewrite.demonstration.rewriting import Simplifier, shortest
from indicant.rewrite.demonstration.steps import Demonstration
from indicant.rewrite.laws import Law, built_in_laws
from indicant.rewrite.pipeline import simplify

MAX_COMPLEXITY = 400
MAX_VARIABLES = 12
_SEARCH_STEPS = 60_000


def prove(left: Form, right: Form, laws: Sequence[Law] = ()) -> Demonstration:
    """A demonstration that `left = right`, from the built-in laws and any others. Short ones are preferred.

    >>> from indicant import parse
    >>> [step.law.name for step in prove(parse("a"), parse("((a) b) a")).steps]
    ['C4 occultation']

    Raises:
        InputError: the equation is false, with a counterexample, or it is past the limits.
        Undecided: it is true, but the demonstration grew too long.
    """
    _refuse_too_large(left, right)
    leaves = (left | right).leaves
    if any(leaf.condition for leaf in leaves):
        raise InputError("the laws know nothing of comparisons, so a demonstration cannot hold one")
    if case := counterexample(left, right):
        raise InputError(f"the equation fails for {case}")
    if len(leaves) > MAX_VARIABLES:
        raise InputError(f"the equation holds, but a demonstration may have at most {MAX_VARIABLES} variables")
    allowed = (*laws, *built_in_laws())
    found = Induction(leaves).demonstrate(left, right)
    if len(found.steps) > 1:
        found = shortest(left, right, allowed, Budget(_SEARCH_STEPS), below=len(found.steps)) or found
    return _checked(found, right, allowed)


def simplification_steps(form: Form, laws: Sequence[Law] | None = None) -> Demonstration:
    """Simplify a form one law at a time. With the built-in laws, it ends where `simplify` does."""
    _refuse_too_large(form)
    allowed = built_in_laws() if laws is None else tuple(laws)
    shown = Simplifier(allowed).run(form)
    leaves = form.leaves
    if laws is None and len(leaves) <= MAX_VARIABLES and not any(leaf.condition for leaf in leaves):
        smallest = simplify(form)
        if (smallest.literals, smallest.complexity) < (shown.end.literals, shown.end.complexity):
            shown = shown.then(prove(shown.end, smallest)).without_detours()
    return _checked(shown, shown.end, allowed)


def derive(name: str) -> Demonstration:
    """One of the consequences C1 to C9, from J1, J2 and the consequences before it."""
    laws = {law.name.split()[0]: law for law in reversed(built_in_laws())}
    allowed = [laws["J1"], laws["J2"]]
    for block in Path(__file__).with_name("consequences.txt").read_text().strip().split("\n\n")[1:]:
        (title, first), *lines = (line.split(" | ") for line in block.split("\n"))
        if name.lower() in (title.lower(), laws[title].name.lower(), laws[title].name.split(" ", 1)[1]):
            shown = Demonstration(parse(first))
            for law, text in lines:
                step = shortest(shown.end, parse(text), (laws[law],), Budget(10 * _SEARCH_STEPS), below=2)
                if step is None:
                    raise FaultyStep(f"{law} does not lead to {text}")
                shown = shown.then(step)
            return _checked(shown, laws[title].right, allowed)
        allowed.append(laws[title])
    raise InputError(f"'{name}' is not one of the consequences C1 to C9")


def _refuse_too_large(*forms: Form) -> None:
    if max(form.complexity for form in forms) > MAX_COMPLEXITY:
        raise InputError(f"a demonstration may have forms of at most {MAX_COMPLEXITY} names and crosses")


def _checked(demonstration: Demonstration, end: Form, laws: Sequence[Law]) -> Demonstration:
    if replay(demonstration, laws) is not end:
        raise FaultyStep("the demonstration ends in another form")
    return demonstration
