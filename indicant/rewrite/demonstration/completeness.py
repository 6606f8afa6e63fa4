"""A demonstration of any true equation, by induction on its variables as in the book's completeness proof.

C6 splits both sides on a variable. C2 then carries the variable, or its cross, into each copy and clears it out of
them. That leaves two equations with one variable fewer; with none, arithmetic decides.
"""

from __future__ import annotations

from collections import Counter

from indicant.errors import Undecided
from indicant.forms.evaluation import fold, truth_columns
from indicant.forms.form import MARK, VOID, Form, atom, call, cross, substitute
from indicant.forms.names import natural_order
from indicant.rewrite.demonstration.rewriting import Simplifier
from indicant.rewrite.demonstration.steps import Demonstration, content, without
from indicant.rewrite.laws import built_in_laws

MAX_STEPS = 50_000
_A, _B, _P = map(atom, "abp")


class Induction:
    def __init__(self, leaves: list[Form]) -> None:
        self.laws = {law.name.split()[0]: law for law in built_in_laws()}  # C2, C3, C6, excluded (middle)
        self.simplifier = Simplifier(built_in_laws())
        self.columns = dict(zip(leaves, truth_columns(len(leaves)), strict=True))
        self.true = (1 << (1 << len(leaves))) - 1
        self.tables: dict[Form, int] = {}
        self.steps_left = MAX_STEPS

    def equal(self, left: Form, right: Form) -> bool:
        one, other = fold([left, right], self.columns.__getitem__, self.true, self.tables)
        return one == other

    def demonstrate(self, left: Form, right: Form) -> Demonstration:
        """The two forms must be equal."""
        if left is right:
            return Demonstration(left)
        if closer := self._by_parts(left, right):
            return closer
        down, up = self.simplifier.run(left), self.simplifier.run(right)
        self.steps_left -= len(down.steps) + len(up.steps)
        if self.steps_left < 0:
            raise Undecided(f"the equation holds, but a demonstration would take more than {MAX_STEPS:,} steps")
        if down.end is not up.end:
            down = down.then(self._by_parts(down.end, up.end) or self._by_cases(down.end, up.end))
        return down.then(up.reversed()).without_detours()

    def _by_parts(self, left: Form, right: Form) -> Demonstration | None:
        """Leave alone what the sides share, if the rest is equal by itself."""
        if left.content is not None and right.content is not None:
            return Demonstration(left).under(self.demonstrate(left.content, right.content))
        shared = call((Counter(left.items) & Counter(right.items)).elements())
        if shared is not VOID and self.equal(*(rests := (without(left, shared), without(right, shared)))):
            return Demonstration(left).beside(self.demonstrate(*rests))
        return None

    def _by_cases(self, left: Form, right: Form) -> Demonstration:
        def remainder(variable: Form) -> tuple[int, tuple[str, str]]:
            """How much is left to do after a split on this variable."""
            pairs = [
                [self.simplifier.run(substitute(side, {variable: value})).end for side in (left, right)]
                for value in (VOID, MARK)
            ]
            return sum(one.literals + other.literals for one, other in pairs if one is not other), natural_order(
                variable.name
            )

        variable = min((left | right).leaves, key=remainder)
        (down, lefts), (up, rights) = self._split(left, variable), self._split(right, variable)
        for beside, one, other in zip((variable, cross(variable)), lefts, rights, strict=True):
            down = down.under(Demonstration(cross(one) | beside).under(self.demonstrate(one, other)))
        self.steps_left -= len(up.steps)
        return down.then(up.reversed())

    def _split(self, form: Form, variable: Form) -> tuple[Demonstration, list[Form]]:
        """Show that a form is `((f0) x)((f1)(x))`, where f0 and f1 are free of x."""
        shown = Demonstration(form).apply(self.laws["C6"], {_A: form, _B: variable}, forward=False)
        cases = []
        for beside in (variable, cross(variable)):
            cleared, case = self._clear(form, variable, beside)
            shown = shown.under(cleared)
            cases.append(case)
        return shown, cases

    def _clear(self, inside: Form, variable: Form, beside: Form) -> tuple[Demonstration, Form]:
        """Show that `(inside) beside` is `(cleared) beside`, and return the cleared form too.

        `beside` is the variable or its cross. Recurses on depth, which the prover limits.
        """
        generation = self.laws["C2"]
        shown = Demonstration(cross(inside) | beside)

        def change(after: Form, inner: Demonstration | None = None) -> None:
            nonlocal shown, inside
            if inner is not None:
                shown = shown.under(inner)
            elif len(after.items) > len(inside.items):
                shown = shown.apply(generation, {_A: inside, _B: beside}, forward=False)
            else:
                shown = shown.apply(generation, {_A: after, _B: beside})
            inside = after

        if variable not in inside.leaves:
            return shown, inside
        if beside not in inside.items:
            change(inside | beside)
        if beside is not variable and variable in inside.items:
            marked = Demonstration(inside).apply(self.laws["excluded"], {_P: variable})
            if marked.end is not MARK:
                marked = marked.apply(self.laws["C3"], {_A: without(marked.end, MARK)})
            change(MARK, marked)
            return shown, MARK
        for item in [item for item in inside.items if item is not beside and variable in item.leaves]:
            deeper = Demonstration(inside).beside(self._clear(content(item), variable, beside)[0])
            change(deeper.end, deeper)
        while beside in inside.items:
            change(without(inside, beside))
        return shown, inside
