"""Forms and rule sets: building, parsing, printing, evaluating and storing them."""

from indicant.dialects.parsing import parse
from indicant.forms.evaluation import evaluate
from indicant.forms.form import MARK, VOID, Form, Kind, atom, call, cross, reentry
from indicant.forms.registry import Registry
from indicant.forms.ruleset import RuleSet
from indicant.forms.sympy_bridge import from_sympy, to_sympy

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
