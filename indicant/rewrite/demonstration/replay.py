"""The checker of demonstrations. It trusts nothing but Form, and searches for nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from indicant.forms.form import Form, call, cross, substitute
from indicant.rewrite.demonstration.steps import Demonstration
from indicant.rewrite.laws import Law


class FaultyStep(Exception):
    """A step is not what it claims to be."""


def replay(demonstration: Demonstration, laws: Collection[Law]) -> Form:
    """Carry out each step again, with `laws` as the only ones allowed, and return the form that they end in."""
    form = demonstration.start
    for number, step in enumerate(demonstration.steps, 1):
        if step.law not in laws:
            raise FaultyStep(f"step {number} uses {step.law.name}, which is not allowed here")
        if step.before is not form:
            raise FaultyStep(f"step {number} does not start where the one before it ended")
        sides = [substitute(side, dict(step.binding)) for side in (step.law.left, step.law.right)]
        old, new = sides if step.forward else reversed(sides)
        surroundings = []
        for item in step.path:
            if item.content is None:
                raise FaultyStep(f"the path of step {number} does not lead through crosses")
            surroundings.append(_take(form, item, number))
            form = item.content
        form = _take(form, old, number) | new
        for rest in reversed(surroundings):
            form = rest | cross(form)
        if form is not step.after:
            raise FaultyStep(f"step {number} does not give the form that it shows")
    return form


def _take(space: Form, part: Form, number: int) -> Form:
    held, wanted = Counter(space.items), Counter(part.items)
    if wanted - held:
        raise FaultyStep(f"what step {number} replaces is not at the place that it names")
    return call((held - wanted).elements())
