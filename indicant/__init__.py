"""Make rules smaller and prove it: a toolkit for symbolic and compositional reasoning."""

from typing import TYPE_CHECKING, Any

from indicant.errors import InputError, Undecided
from indicant.forms import Form, RuleSet, parse
from indicant.rewrite import check, equivalent, simplify

if TYPE_CHECKING:
    from indicant.rewrite.evaluation import evaluate

__version__ = "0.1.0"
__all__ = ["Form", "InputError", "RuleSet", "Undecided", "check", "equivalent", "evaluate", "parse", "simplify"]


def __getattr__(name: str) -> Any:
    if name != "evaluate":
        raise AttributeError(f"module 'indicant' has no attribute '{name}'")
    from indicant.rewrite.evaluation import evaluate  # it needs numpy, which simplifying does not

    return evaluate
