"""Make rules smaller and prove it: a toolkit for symbolic and compositional reasoning."""

from typing import TYPE_CHECKING

from indicant.errors import InputError, Undecided
from indicant.forms import Form, RuleSet, parse
from indicant.runtime.exports import on_first_use

if TYPE_CHECKING:
    from indicant.rewrite import check, equivalent, simplify
    from indicant.rewrite.evaluation import evaluate
else:
    __getattr__ = on_first_use(
        __name__, {"indicant.rewrite": "check equivalent simplify", "indicant.rewrite.evaluation": "evaluate"}
    )

__version__ = "0.1.0"
__all__ = ["Form", "InputError", "RuleSet", "Undecided", "check", "equivalent", "evaluate", "parse", "simplify"]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
