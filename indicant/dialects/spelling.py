"""How an author spells the infix operators."""

from __future__ import annotations

from indicant.forms.statements import Spelling

# Operators that an author has not used yet are spelled in the family of those they have.
_ROLES = ("and", "or", "not", "true", "false", "in", "not in")
_FAMILIES = [
    dict(zip(_ROLES, family, strict=True))
    for family in (
        ("&", "|", "!", "true", "false", "in", "not in"),
        ("&&", "||", "!", "true", "false", "in", "not in"),
        ("∧", "∨", "¬", "true", "false", "in", "not in"),
        ("and", "or", "not", "true", "false", "in", "not in"),
        ("AND", "OR", "NOT", "TRUE", "FALSE", "IN", "NOT IN"),
        ("And", "Or", "Not", "True", "False", "In", "Not In"),
    )
]
_TRUTHS = [("1", "0"), ("true", "false"), ("TRUE", "FALSE"), ("True", "False")]


def complete(used: Spelling) -> Spelling:
    """The author's spellings, and matching ones for the operators they did not use."""
    family = max(_FAMILIES, key=lambda f: sum(f.get(role) == text for role, text in used.items()))
    spelling = {"xor": "xor", "implies": "->", "iff": "<->", **family}
    for true, false in _TRUTHS:
        if used.get("true") == true or used.get("false") == false:
            spelling |= {"true": true, "false": false}
    return spelling | dict(used)
