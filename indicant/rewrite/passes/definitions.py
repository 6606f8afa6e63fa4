"""Which of a rule set's abbreviations can tell something about a rule that uses them."""

from __future__ import annotations

from collections.abc import Mapping

from indicant.forms.form import Form, opposite
from indicant.proof import Assumptions, topic

_MAX_DEFINED_LITERALS = 40


def definitions_below(form: Form, abbreviations: Mapping[Form, Form], assumptions: Assumptions) -> dict[Form, Form]:
    """`@k <-> body` for the nearest abbreviations that a form uses, if they have anything in common with it."""
    if form.literals > _MAX_DEFINED_LITERALS:
        return {}
    leaves = form.leaves
    used: dict[Form, Form] = {}
    room = _MAX_DEFINED_LITERALS
    for leaf in leaves:
        if leaf in abbreviations and leaf not in used and (body := abbreviations[leaf]).literals <= room:
            used[leaf] = body
            room -= body.literals
            leaves += body.leaves
    topics = list(map(topic, leaves))
    is_informative = len(set(topics)) < len(topics) or any(each in assumptions.about for each in topics)
    if not is_informative and all(body.literals for body in used.values()):
        return {}
    return {head: (opposite(head) | body) & (head | opposite(body)) for head, body in used.items()}
