"""Forms and rule sets: building, parsing, printing, evaluating and storing them."""

from indicant.forms.evaluation import evaluate
from indicant.forms.form import MARK, VOID, Form, Kind, atom, call, cross, reentry
from indicant.forms.registry import Registry
from indicant.forms.ruleset import RuleSet
from indicant.forms.sympy_bridge import from_sympy, to_sympy


def parse(text: str, notation: str = "lof") -> Form:
    """Read one expression. The notation is `lof` or `rules`, and is never guessed.

    >>> parse("a & b", "rules") is parse("((a)(b))")
    True

    Raises:
        InputError: the text is not an expression of that notation.
    """
    from indicant.dialects.parsing import read_form

    return read_form(text, notation)


__all__ = [
    "MARK",
    "VOID",
    "Form",
    "Kind",
    "Registry",
    "RuleSet",
    "atom",
    "call",
    "cross",
    "evaluate",
    "from_sympy",
    "parse",
    "reentry",
    "to_sympy",
]
