"""The variables that atoms are about, and their types."""

from __future__ import annotations

from collections.abc import Iterable

from indicant.errors import InputError
from indicant.forms.conditions import Comparison
from indicant.forms.form import ATOM, REENTRY, Form
from indicant.forms.names import quote, quote_key


def leaf_text(leaf: Form) -> str:
    """An atom or reference, as the infix notation writes it."""
    return quote_key(leaf.name) if leaf.kind is REENTRY else leaf.name if leaf.condition else quote(leaf.name)


def subject(leaf: Form) -> str:
    """What an atom is about: the variable of a comparison, otherwise its own name."""
    return leaf.condition.variable if isinstance(leaf.condition, Comparison) else leaf.name


def type_of(form: Form) -> str | None:
    """The type that an atom gives its variable. References and opaque conditions have no variable."""
    if isinstance(form.condition, Comparison):
        return form.condition.type
    return "truth value" if form.kind is ATOM and form.condition is None else None


def refuse_mixed_types(forms: Iterable[Form]) -> None:
    known: dict[str, str] = {}
    for form in forms:
        if (kind := type_of(form)) and known.setdefault(subject(form), kind) != kind:
            raise InputError(f"{subject(form)} is used as two types: a {known[subject(form)]} and a {kind}")
