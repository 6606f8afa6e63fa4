"""Which of a rule set's assumptions bear on a given rule."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from indicant.forms.conditions import Comparison, Opaque
from indicant.forms.form import Form


def topic(leaf: Form) -> Hashable:
    """Leaves with different topics are independent of each other."""
    condition = leaf.condition
    if isinstance(condition, Comparison):
        return condition.variable
    return (condition.key,) if isinstance(condition, Opaque) else leaf


class Assumptions:
    """Assumed forms, indexed by their topics."""

    def __init__(self, forms: Sequence[Form]) -> None:
        self.topics = {form: [topic(leaf) for leaf in form.leaves] for form in forms}
        self.about: dict[Hashable, list[Form]] = {}
        for form, topics in self.topics.items():
            for each in topics:
                self.about.setdefault(each, []).append(form)

    def bearing_on(self, forms: Iterable[Form], max_literals: float = float("inf")) -> list[Form]:
        """Those that a chain of common topics links to the forms, nearest first."""
        if not self.about:
            return []
        found: dict[Form, None] = {}
        topics = [topic(leaf) for form in forms for leaf in form.leaves]
        visited: set[Hashable] = set()
        for each in topics:
            for form in () if each in visited else self.about.get(each, ()):
                if form not in found and form.literals <= max_literals:
                    found[form] = None
                    max_literals -= form.literals
                    topics += self.topics[form]
            visited.add(each)
        return list(found)
