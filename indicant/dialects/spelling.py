"""How an author spells the infix operators."""

from __future__ import annotations

from collections.abc import Mapping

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

Spelling = Mapping[str, str]
"""From an operator's role (`and`, `or`, `not`, `true`, `==`, `in`, ...) to its text. `range` is present
where the author writes `18 <= age < 65`, and `bare` where names never go in backticks."""


def complete(used: Spelling) -> Spelling:
    """The author's spellings, and matching ones for the operators they did not use."""
    family = max(_FAMILIES, key=lambda f: sum(f.get(role) == text for role, text in used.items()))
    spelling = dict(family)
    for true, false in _TRUTHS:
        if used.get("true") == true or used.get("false") == false:
            spelling |= {"true": true, "false": false}
    return spelling | dict(used)
