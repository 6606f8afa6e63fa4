"""From forms to equations for the search, and back to forms with new entries."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from indicant.forms.form import Form
from indicant.forms.registry import dependency_order
from indicant.minimise.expr import variables
from indicant.minimise.theory import Theory
from indicant.minimise.translation import to_expr, to_form
from indicant.minimise.windows import is_shallow as can_share

__all__ = ["Shared", "can_share", "share"]


class Shared(NamedTuple):
    form: Form
    entries: dict[Form, Form]
    """Those that this form is the first to need, each after those that it mentions."""


def share(
    outputs: Mapping[Form, Form],
    wires: Mapping[Form, Form],
    names: Iterator[Form],
    integers: Container[str],
    effort: str,
) -> dict[Form, Shared]:
    """The outputs with what recurs among them factored into entries. The result is not always smaller.

    Args:
        outputs: forms by name, each of which must pass `can_share`.
        wires: the definitions of references that mean nothing by themselves. New entries take their place.
        names: references for the new entries.
    """
    from indicant.minimise.sharing.network import Equations
    from indicant.minimise.sharing.search import search

    forms = [*outputs.values(), *wires.values()]
    inputs = dict.fromkeys(leaf for form in forms for leaf in form.leaves if leaf not in wires)
    theory = Theory(list(inputs), (), integers, reserved=1)  # variable 0 is the network's constant
    literal_of, negation_of = theory.literal_of, theory.negation_of
    numbered = dict(enumerate(dependency_order(wires), theory.usable))
    for variable, head in numbered.items():
        literal_of[head], negation_of[head] = 2 * variable, 2 * variable + 1
    entries = {variable: to_expr(wires[head], literal_of, negation_of) for variable, head in numbered.items()}
    exprs = [to_expr(form, literal_of, negation_of) for form in outputs.values()]
    found = search(Equations(theory.usable - 1, entries, exprs), effort)

    leaves = dict(enumerate(theory.leaves))
    shared = {}
    for head, expr in zip(outputs, found.outputs, strict=True):
        new: dict[Form, Form] = {}
        needed = variables(expr)[::-1]
        while needed:
            if needed[-1] in leaves:
                needed.pop()
            elif missing := [variable for variable in variables(found.entries[needed[-1]]) if variable not in leaves]:
                needed += reversed(missing)
            else:
                leaves[needed[-1]] = name = next(names)
                new[name] = to_form(found.entries[needed.pop()], leaves)
        shared[head] = Shared(to_form(expr, leaves), new)
    return shared
